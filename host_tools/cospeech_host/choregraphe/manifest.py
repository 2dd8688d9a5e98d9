"""What manifest.xml declares."""

from dataclasses import dataclass
from xml.etree import ElementTree


@dataclass(frozen=True)
class Manifest:
    uuid: str
    version: str
    behaviours: list[str]  # Folders, relative to the package.
    topics: list[dict[str, str]]  # Each has a topicName, a language and a path.
    services: dict[str, str]  # Name: command line.
    naoqi_range: tuple[str, str]

    @classmethod
    def parse(cls, text: bytes) -> "Manifest":
        root = ElementTree.fromstring(text)
        (naoqi,) = root.iter("naoqiRequirement")
        return cls(
            uuid=root.attrib["uuid"],
            version=root.attrib["version"],
            behaviours=[content.attrib["path"] for content in root.iter("behaviorContent")],
            topics=[
                {"topicName": dialog.attrib["topicName"], **topic.attrib}
                for dialog in root.iter("dialogContent")
                for topic in dialog
            ],
            services={
                service.attrib["name"]: service.attrib["execStart"] for service in root.iter("service")
            },
            naoqi_range=(naoqi.attrib["minVersion"], naoqi.attrib["maxVersion"]),
        )
