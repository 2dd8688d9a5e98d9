"""Boxes hold their scripts inline. The sources are in behavior/scripts/, where tools can read them."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.dom import minidom

SCRIPTS = Path("behavior", "scripts")
_SOURCE_OF_BOX = {
    "CoSpeech Activity": "activity.py",
    "CoSpeech Command": "command.py",
    "Gesture While Listening": "listen.py",
    "Look At": "look.py",
    "Play With Gestures": "play.py",
    "Say With Gestures": "say.py",
}
_TYPING = re.compile(r"^ *# type: .*\n|  # (type|noqa): .*|^MYPY = False\nif MYPY:\n.*\n\n", re.MULTILINE)


def _script(root: Path, box: str) -> str:
    link, own = ((root / SCRIPTS / name).read_text("ascii") for name in ("link.py", _SOURCE_OF_BOX[box]))
    return _TYPING.sub("", own.replace("from link import CoSpeechLink\n", link))


def _stale(root: Path, behaviour: minidom.Document) -> Iterator[tuple[str, minidom.Element]]:
    for box in behaviour.getElementsByTagName("Box"):
        name = box.getAttribute("name")
        if name in _SOURCE_OF_BOX:
            content = box.getElementsByTagName("content")[0]
            embedded = "".join(node.nodeValue or "" for node in content.childNodes)
            if embedded.strip() != _script(root, name).strip():
                yield name, content


def stale_boxes(root: Path, xar: str) -> list[str]:
    return [name for name, _ in _stale(root, minidom.parse(str(root / xar)))]


def with_current_scripts(root: Path, xar: str) -> bytes:
    behaviour = minidom.parse(str(root / xar))
    for name, content in _stale(root, behaviour):
        content.childNodes[:] = [behaviour.createCDATASection(_script(root, name))]
    return behaviour.toxml("UTF-8").replace(b"?><", b"?>\n<", 1) + b"\n"
