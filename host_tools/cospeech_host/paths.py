"""Where the project's own files are, in a checkout and in an installed wheel."""

import json
import os
from pathlib import Path

from cospeech.errors import ModelError

_PACKAGE = Path(__file__).resolve().parent
_IS_CHECKOUT = _PACKAGE.parent.name == "host_tools"

PROJECT_ROOT = _PACKAGE.parents[1] if _IS_CHECKOUT else _PACKAGE.parent / "cospeech_project"
SHIPPED_MODELS = PROJECT_ROOT / "app" / "models"
SAMPLE_SPEECH = _PACKAGE / "assets" / "sample.ogg"
# Other people's recordings, with open/ and research/ inside, for tests and benchmarks.
RECORDINGS = Path(os.environ.get("COSPEECH_DATA", PROJECT_ROOT.parent / "shared" / "data"))


def find_model(name_or_dir: str | Path, kind: str = "gesture") -> Path:
    """The folder of a shipped model by its name, or of any model by its path."""
    shipped = {card.parent.name: card.parent for card in SHIPPED_MODELS.glob("*/model.json")}
    if name_or_dir in shipped:
        return shipped[str(name_or_dir)]
    folder = Path(name_or_dir).expanduser()
    if not folder.is_dir():
        cards = {name: json.loads((path / "model.json").read_bytes()) for name, path in shipped.items()}
        names = sorted(name for name, card in cards.items() if card["kind"] == kind)
        raise ModelError(f"no model '{name_or_dir}': give a model folder or one of {', '.join(names)}")
    return folder


def robot_python() -> Path | None:
    """The 32-bit Python 2.7 that `.ci/build-robot-python` makes, if this machine has it."""
    built = Path.home() / ".cache" / "cospeech" / "robot-python" / "bin" / "python2.7"
    interpreter = Path(os.environ.get("COSPEECH_ROBOT_PYTHON", built))
    return interpreter if interpreter.is_file() else None
