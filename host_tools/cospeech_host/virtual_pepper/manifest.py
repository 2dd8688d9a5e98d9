"""What the robot reads from a package's manifest.xml."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cospeech_host.virtual_pepper.qichat import Topic


class Behavior(NamedTuple):
    name: str  # <uuid>/<path>
    uuid: str
    folder: Path
    nature: str
    triggers: list[tuple[str | None, str]]  # locale, sentence


class Package:
    """A package in a folder. Its uuid is the folder's name, as for `.lastUploadedChoregrapheBehavior`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.uuid = folder.name
        self.manifest = ElementTree.parse(folder / "manifest.xml").getroot()
        self.version = self.manifest.get("version", "")
        self.topics = [
            Topic((folder / topic.attrib["path"]).read_text("utf-8-sig"))
            for topic in self.manifest.findall("contents/dialogContent/topic")
        ]

    def services(self) -> dict[str, ElementTree.Element]:
        return {f"{self.uuid}.{each.get('name')}": each for each in self.manifest.findall("services/service")}

    def behaviors(self) -> list[Behavior]:
        return [
            Behavior(
                f"{self.uuid}/{content.attrib['path']}",
                self.uuid,
                self.folder / content.attrib["path"],
                content.findtext("nature", "").strip(),
                [
                    (each.get("lang"), each.text or "")
                    for each in content.findall("triggerSentences/sentence")
                ],
            )
            for content in self.manifest.findall("contents/behaviorContent")
        ]

    def check_requirements(self, naoqi_version: str) -> None:
        models = [each.get("model", "") for each in self.manifest.findall("requirements/robotRequirement")]
        if models and not any(model.startswith("JULIETTE") for model in models):
            raise ValueError("the package is not made for Pepper")
        running = _numbers(naoqi_version)
        for wanted in self.manifest.findall("requirements/naoqiRequirement"):
            oldest, newest = _numbers(wanted.get("minVersion", "")), _numbers(wanted.get("maxVersion", ""))
            if running < oldest or running[: len(newest)] > newest:
                raise ValueError(f"the package is not made for NAOqi {naoqi_version}")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
