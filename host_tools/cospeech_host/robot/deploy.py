"""Build the package, send it and have each robot install it. The robot's half is onboard/install_py2.py."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import fabric

from cospeech.errors import CospeechError, ModelError
from cospeech_host.choregraphe.manifest import Manifest
from cospeech_host.choregraphe.project import read_manifest
from cospeech_host.paths import PROJECT_ROOT, SHIPPED_MODELS, find_model
from cospeech_host.robot.fleet import Report, addresses, for_each_robot
from cospeech_host.robot.package import build_package
from cospeech_host.robot.remote import ConnectionLost, converse

DEPLOY_TIMEOUT_S = 900
# The upload, both versions packed and unpacked, the largest model, and as much again.
NEEDED_BYTES = 30_000_000


@dataclass(frozen=True)
class Release:
    manifest: Manifest
    files: dict[str, bytes]
    model: str | None = None

    def install(self, connection: fabric.Connection, report: Report) -> None:
        version = self.manifest.version
        needs = {"naoqi_range": self.manifest.naoqi_range, "needed_bytes": NEEDED_BYTES}
        if_lost = "nothing has changed on the robot"
        try:
            with converse(
                connection,
                "install_py2.install",
                DEPLOY_TIMEOUT_S,
                version=version,
                model=self.model,
                **needs,
            ) as robot:
                robot.receive()
                report(f"Uploading {sum(map(len, self.files.values())) / 1e3:.0f} kB")
                robot.send({name: _upload(content) for name, content in self.files.items()})
                previous = robot.receive()["previous"]
                if_lost = "the robot goes back to what it had by itself"
                robot.send("install")
                report(f"Checksum correct; installing {version}" + (f" over {previous}" if previous else ""))
                status = robot.receive()
                if_lost = "either version may be running, and `invoke status` shows which"
                robot.send("keep")
                robot.receive()
        except ConnectionLost as error:
            raise CospeechError(f"{error}; {if_lost}") from error
        report(f"cospeech {status['version']} is installed and answers, with the model '{status['model']}'")
        for warning in status["warnings"]:
            report(f"warning: {warning}")


def _upload(content: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(content).decode(), "sha256": hashlib.sha256(content).hexdigest()}


def _model_files(name_or_dir: str) -> tuple[str, dict[str, bytes]]:
    """A shipped model is in the package already. The robot has one gaze model, under a fixed name."""
    from cospeech.gaze.model import load_gaze_model
    from cospeech.model import load_model, read_folder
    from cospeech_app import gazing
    from cospeech_app.settings import MODEL_NAME

    folder = find_model(name_or_dir).resolve()
    try:
        is_gaze = read_folder(folder)[0].get("kind") == "gaze"
    except ModelError as error:
        raise ModelError(f"cannot use the model in {folder}: {error}") from None
    (load_gaze_model if is_gaze else load_model)(folder)
    if not is_gaze and (folder.name == gazing.MODEL_NAME or not MODEL_NAME.match(folder.name)):
        raise CospeechError(
            f"the folder's name, '{folder.name}', becomes the model's: "
            f"use up to 64 of A-Z a-z 0-9 - _ . and not '{gazing.MODEL_NAME}'"
        )
    names = () if folder.parent == SHIPPED_MODELS.resolve() else ("model.json", "model.tflite")
    files = {f"model/{name}": (folder / name).read_bytes() for name in names}
    return gazing.MODEL_NAME if is_gaze else folder.name, files


def deploy(robots: Sequence[str], model: str = "", root: Path = PROJECT_ROOT) -> None:
    robots = addresses(robots)
    name, files = _model_files(model) if model else (None, {})
    release = Release(read_manifest(root), {"cospeech.pkg": build_package(root), **files}, name)
    for_each_robot(robots, release.install)
