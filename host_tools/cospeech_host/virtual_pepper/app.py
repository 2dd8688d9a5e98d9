"""Putting the cospeech package on a virtual Pepper."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from cospeech.errors import CospeechError
from cospeech_host.paths import SHIPPED_MODELS
from cospeech_host.robot.package import build_package
from cospeech_host.virtual_pepper.handle import VirtualPepper
from cospeech_host.virtual_pepper.waiting import wait_until

PROCESS_NAME = "cospeech.cospeech"
OWN_MODEL_NAME = "custom"


def install_app(pepper: VirtualPepper, model_dir: Path | None = None) -> Any:
    """Build and install the real package, choose a model, and return CoSpeech once it answers."""
    with tempfile.TemporaryDirectory() as folder:
        pkg = Path(folder) / "cospeech.pkg"
        pkg.write_bytes(build_package())
        pepper.install(pkg)
    manager = pepper.service("ALServiceManager")
    wait_until(
        lambda: pepper.has_service("CoSpeech") or not manager.isServiceRunning(PROCESS_NAME), 60, "CoSpeech"
    )
    if not pepper.has_service("CoSpeech"):
        log = (pepper.service_log_folder / PROCESS_NAME).read_text(errors="replace")
        raise CospeechError(f"the service ended as it started:\n{log}")
    service = pepper.service("CoSpeech")
    if model_dir:
        service.setSetting("model", _model_name(pepper, model_dir))
    return service


def _model_name(pepper: VirtualPepper, model_dir: Path) -> str:
    if model_dir.parent == SHIPPED_MODELS:
        return model_dir.name
    on_robot = pepper.home / ".local/share/cospeech/models" / OWN_MODEL_NAME
    on_robot.mkdir(parents=True, exist_ok=True)
    for name in ("model.json", "model.tflite"):
        shutil.copy(model_dir / name, on_robot)
    return OWN_MODEL_NAME
