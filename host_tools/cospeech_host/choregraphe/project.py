"""Keeps the manifest, the .pml, the behaviours and the files on disk in step."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_host.choregraphe.box_scripts import SCRIPTS, stale_boxes, with_current_scripts
from cospeech_host.choregraphe.manifest import Manifest
from cospeech_host.choregraphe.pml import listed_files, pml_text

MANIFEST, PML = "manifest.xml", "cospeech.pml"
# An allow-list, so that recordings, notes and editors' backups left in the tree never reach a robot.
_ROBOT_FILES = {
    "app": ("*.py", "models/*/model.json", "models/*/model.tflite"),
    "behavior": ("behavior.xar", "*.dlg", "*.top"),
    "html": ("*.html", "*.css", "*.js", "*.png", "*.svg"),
    "lib": ("*.py",),
}
_NOT_FOR_THE_ROBOT = (
    *(".ci", ".git", ".gitattributes", ".gitignore", ".metadata", ".venv", "CHANGELOG.md", "README.md"),
    *("dist", "docs", "host_tools", "out", "pyproject.toml", "run.py", "tasks.py", "tests", "training"),
    SCRIPTS.as_posix(),
)
_DIALOG_CODES = {"en_US": "enu", "fr_FR": "frf", "ja_JP": "jpj"}
_REMEDY = "run `invoke project`"


def robot_files(root: Path) -> list[str]:
    found = {
        path.relative_to(root).as_posix()
        for folder, patterns in _ROBOT_FILES.items()
        for pattern in patterns
        for path in (root / folder).rglob(pattern)
    }
    return sorted({MANIFEST, "LICENSE", "icon.png"} | {file for file in found if "/." not in file})


def read_manifest(root: Path) -> Manifest:
    try:
        return Manifest.parse((root / MANIFEST).read_bytes())
    except (ParseError, KeyError, ValueError) as error:
        raise CospeechError(f"{MANIFEST} is damaged or incomplete: {error}") from error


def _code_version(root: Path) -> str:
    return re.findall(r'__version__ = "(.+)"', (root / "lib/cospeech/__init__.py").read_text("utf-8"))[0]


def _behaviours(files: list[str]) -> list[str]:
    return [file for file in files if file.endswith(".xar")]


def _listing_problems(root: Path, files: list[str], for_choregraphe: bool) -> Iterator[str]:
    listed = listed_files((root / PML).read_bytes())
    for file in sorted(listed - set(files)):
        if (root / file).exists():
            yield f"{PML} lists {file}, which is not a robot file and would be left out: {_REMEDY}"
        elif for_choregraphe:
            yield f"{PML} lists {file}, which is missing: {_REMEDY}"
    if for_choregraphe:
        yield from (f"{PML} does not list {file}: {_REMEDY}" for file in files if file not in listed)


def _behaviour_problems(root: Path, files: list[str], manifest: Manifest) -> Iterator[str]:
    present = {str(PurePosixPath(xar).parent) for xar in _behaviours(files)}
    for folder in sorted(present ^ set(manifest.behaviours)):
        yield f"the behaviour {folder} is missing from {MANIFEST if folder in present else 'the disk'}"
    for xar in _behaviours(files):
        for box in stale_boxes(root, xar):
            yield f"the box {box} in {xar} differs from its source in {SCRIPTS.as_posix()}: {_REMEDY}"
    (launched,) = re.findall(r'PROCESS = "(.+)"', (root / SCRIPTS / "link.py").read_text("ascii"))
    if launched not in manifest.services:
        yield f"the boxes launch the service {launched}, which {MANIFEST} does not declare"


def _dialog_problems(root: Path, files: list[str], manifest: Manifest) -> Iterator[str]:
    declared = {topic["path"]: topic for topic in manifest.topics}
    present = {file for file in files if file.endswith(".top")}
    for file in sorted(present ^ set(declared)):
        yield f"the topic {file} is missing from {MANIFEST if file in present else 'the disk'}"
    for file in sorted(present & set(declared)):
        name, locale = declared[file]["topicName"], declared[file]["language"]
        code, text = _DIALOG_CODES.get(locale, ""), (root / file).read_text("utf-8")
        if not text.startswith(f"topic: ~{name}()\nlanguage: {code}"):
            yield f"{file} does not begin as the {locale} topic {name} that {MANIFEST} declares"
        if f":{Path(file).name}" not in (root / file).with_name(f"{name}.dlg").read_text("utf-8"):
            yield f"{name}.dlg does not list {file}"
        for called in re.findall(r'runBehavior\("(.+?)"', text):
            if called.removeprefix(f"{manifest.uuid}/") not in manifest.behaviours:
                yield f"{file} runs {called}, which {MANIFEST} does not declare"


def _problems(root: Path, for_choregraphe: bool) -> Iterator[str]:
    manifest, files = read_manifest(root), robot_files(root)
    if manifest.version != _code_version(root):
        yield f"{MANIFEST} has version {manifest.version} and the code {_code_version(root)}: {_REMEDY}"
    for name, command in manifest.services.items():
        if command.split()[1] not in files:
            yield f"the service {name} runs {command.split()[1]}, which is missing"
    yield from _listing_problems(root, files, for_choregraphe)
    yield from _behaviour_problems(root, files, manifest)
    yield from _dialog_problems(root, files, manifest)


def check_project(root: Path, for_choregraphe: bool = True) -> None:
    """Only Choregraphe needs the .pml to be complete: our own package is built from the files on disk."""
    try:
        found = list(_problems(root, for_choregraphe))
    except (ParseError, ExpatError) as error:
        raise CospeechError(f"{PML} or a behavior.xar is not well-formed XML: {error}") from error
    if found:
        raise CospeechError(found[0] + (f" (and {len(found) - 1} more)" if len(found) > 1 else ""))


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def update_project(root: Path) -> None:
    """Rewrite what follows from the sources: the version, the file list and the boxes' scripts."""
    manifest, files = read_manifest(root), robot_files(root)
    version = rb"\g<1>" + _code_version(root).encode()
    _write(
        root / MANIFEST, re.sub(rb'(<package\b[^>]* version=")[^"]*', version, (root / MANIFEST).read_bytes())
    )
    _write(root / PML, pml_text(manifest.uuid, files, manifest.topics, _NOT_FOR_THE_ROBOT).encode())
    for xar in _behaviours(files):
        if stale_boxes(root, xar):
            _write(root / xar, with_current_scripts(root, xar))
