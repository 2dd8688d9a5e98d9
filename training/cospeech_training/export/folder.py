"""The model folder: model.tflite, model.json, a readable card, and weights to fine-tune from."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from cospeech.errors import CospeechError, ModelError
from cospeech.model import FORMAT_VERSION
from cospeech_host.atomic import replacing_folder

WEIGHTS_FILE = "weights.npz"
MODEL_FILES = {"model.tflite", "model.json", "README.md", WEIGHTS_FILE}


def check_replaceable(folder: Path) -> None:
    """Refuses a place where writing a model would destroy anything but an earlier model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise CospeechError(f"cannot write the model to {folder}: a file has that name")
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    foreign = sorted(names - MODEL_FILES if "model.tflite" in names else names)
    if foreign:
        raise CospeechError(
            f"{folder} holds {foreign[0]}, which is no part of a model: choose another folder"
        )


def write_model(
    folder: Path, data: bytes, card: Mapping[str, Any], weights: Mapping[str, Any] | None = None
) -> None:
    """Writes the whole folder or nothing. ``weights`` are the float arrays, by name."""
    check_replaceable(folder)
    card = {"format_version": FORMAT_VERSION, **card}
    with replacing_folder(folder) as temporary:
        (temporary / "model.tflite").write_bytes(data)
        (temporary / "model.json").write_text(json.dumps(card, indent=2, allow_nan=False) + "\n", "utf-8")
        (temporary / "README.md").write_text(_readable(folder.resolve().name, card), "utf-8")
        if weights:
            np.savez(temporary / WEIGHTS_FILE, **weights)


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(folder / WEIGHTS_FILE) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise ModelError(f"cannot fine-tune {folder}: its {WEIGHTS_FILE} is missing or damaged") from error


def _readable(name: str, card: Mapping[str, Any]) -> str:
    sections = {key: value for key, value in card.items() if isinstance(value, Mapping) and value}
    lines = [f"# Model {_plain(name)}", ""]
    if "description" in card:
        lines += [_plain(card["description"]), ""]
    lines += _table({key: card[key] for key in card if key not in sections and key != "description"})
    for title, fields in sections.items():
        lines += ["", f"## {title.capitalize()}", "", *_table(fields)]
    if card.get("checks", {}).get("steps_equal_to_tflite_runtime") == 0:
        lines += ["", "Not compared with tflite-runtime, which was not installed."]
    return "\n".join(lines) + "\n"


def _table(fields: Mapping[str, Any]) -> list[str]:
    return ["| Field | Value |", "|---|---|", *(f"| {key} | {value} |" for key, value in _rows(fields))]


def _rows(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in fields.items():
        label = prefix + _plain(key.replace("_", " "))
        if isinstance(value, Mapping):
            yield from _rows(value, f"{label}: ")
        else:
            yield label, ", ".join(map(_plain, value)) if isinstance(value, list | tuple) else _plain(value)


def _plain(value: object) -> str:
    """Names and credits come from users' files, and must stay text in Markdown."""
    text = f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
    return "".join(f"\\{c}" if c in "\\`*[]<>|" else c for c in text)
