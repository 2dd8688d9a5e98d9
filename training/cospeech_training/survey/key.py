"""What each trial really shows. The key stays with the researcher; the page knows only "a" and "b"."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from cospeech.errors import CospeechError
from cospeech_host.tables import read_text

FORMAT_VERSION = 1
KEY_FILE = "key.json"
SPEECH_KINDS = ("natural", "synthetic")
RATINGS = (1, 2, 3, 4, 5)
MATCHED, MISMATCHED = "matched", "mismatched"


@dataclass(frozen=True)
class Trial:
    """`kind` says what `a` and `b` are.

    "models": the labels of two models. "mismatch": MATCHED and MISMATCHED, in either order, both made
    by `model`. "attention" and "sound": nothing; these are checks, which want `expected` for both robots.
    """

    kind: str
    speech: str = ""
    clip: str = ""
    subject: str = ""
    a: str = ""
    b: str = ""
    model: str = ""
    expected: int = 0


@dataclass(frozen=True)
class Key:
    survey: str
    models: list[str]
    trials: dict[str, Trial]


def write_key(folder: Path, key: Key) -> None:
    stored = {"format_version": FORMAT_VERSION, **asdict(key)}
    (folder / KEY_FILE).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def read_key(folder: Path) -> Key:
    path = folder / KEY_FILE
    if not path.is_file():
        raise CospeechError(f"{path}: no such file; --out must name the folder that the survey was built in")
    try:
        stored = json.loads(read_text(path))
        if stored["format_version"] != FORMAT_VERSION:
            raise CospeechError(f"{path}: this cospeech reads only format version {FORMAT_VERSION}")
        trials = {name: Trial(**fields) for name, fields in stored["trials"].items()}
        return Key(stored["survey"], stored["models"], trials)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise CospeechError(f"{path}: damaged, or not a survey's key") from None
