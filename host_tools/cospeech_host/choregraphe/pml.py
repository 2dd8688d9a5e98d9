"""The .pml project file: Choregraphe's list of what goes into a package."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

_SECTIONS = ("BehaviorDescriptions", "Dialogs", "Resources", "Topics", "IgnoredPaths")


def xml_text(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def pml_text(
    name: str, files: Iterable[str], topics: Iterable[dict[str, str]] = (), ignored: Iterable[str] = ()
) -> str:
    root = Element("Package", name=name, format_version="4")
    SubElement(root, "Manifest", src="manifest.xml")
    behaviours, dialogs, resources, topic_list, ignored_paths = (SubElement(root, tag) for tag in _SECTIONS)
    topic_of_path = {topic["path"]: topic for topic in topics}
    for file in files:
        path = PurePosixPath(file)
        if path.suffix == ".xar":
            SubElement(behaviours, "BehaviorDescription", name=path.stem, src=str(path.parent), xar=path.name)
        elif path.suffix == ".dlg":
            SubElement(dialogs, "Dialog", name=path.stem, src=file)
        elif topic := topic_of_path.get(file):
            described = {"topicName": topic["topicName"], "language": topic["language"]}
            SubElement(topic_list, "Topic", {"name": path.stem, "src": file, **described})
        elif file != "manifest.xml":
            SubElement(resources, "File", name=path.stem, src=file)
    for file in ignored:
        SubElement(ignored_paths, "Path", src=file)
    return xml_text(root)


def listed_files(text: bytes) -> set[str]:
    return {
        PurePosixPath(entry.attrib["src"], entry.get("xar", "")).as_posix()
        for entry in ElementTree.fromstring(text).iter()
        if "src" in entry.attrib and entry.tag != "Path"
    }
