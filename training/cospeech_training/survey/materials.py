"""The recordings and models that a survey is made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ
from cospeech_host.audio_file import AUDIO_SUFFIXES, SAMPLE_RATE_HZ, stream_audio
from cospeech_host.paths import find_model
from cospeech_host.preview.sound import loudness
from cospeech_training.corpus import read_info

LONGEST_CLIP_S = {"natural": 15, "synthetic": 40}  # as in the paper
SHORTEST_CLIP_S = 2
MAX_CLIPS = 200
SUBJECT_MARK = "{subject}"


@dataclass(frozen=True, eq=False)
class Clip:
    speech: str
    name: str
    subject: str
    samples: np.ndarray


@dataclass(frozen=True)
class Entrant:
    """A model to be rated. A `location` that holds SUBJECT_MARK names one model for each speaker."""

    label: str
    location: str

    @property
    def personal(self) -> bool:
        return SUBJECT_MARK in self.location

    def folder(self, clip: Clip) -> Path:
        return find_model(self.location.replace(SUBJECT_MARK, clip.subject))


def name_entrants(locations: Sequence[str], labels: Sequence[str]) -> list[Entrant]:
    if not locations:
        raise CospeechError("name the models to rate with --model, or analyse a survey with --answers")
    if labels and len(labels) != len(locations):
        raise CospeechError(f"{len(labels)} labels for {len(locations)} models; give one --label for each")
    labels = labels or [Path(place.replace(SUBJECT_MARK, "")).name.strip("-_") for place in locations]
    if len(set(labels)) < len(labels) or not all(labels):
        raise CospeechError(f"the models need different names, not {', '.join(labels)}; give each a --label")
    return [Entrant(_plain_cell(label), place) for label, place in zip(labels, locations, strict=True)]


def read_clips(folder: Path, speech: str) -> list[Clip]:
    """Every recording under `folder`, or a corpus's test takes. A subfolder's name is its speaker's."""
    if not folder.is_dir():
        raise CospeechError(f"{folder}: no such folder of {speech} speech")
    found = (path.relative_to(folder) for path in sorted(folder.rglob("*")))
    paths = [
        path
        for path in found
        if path.suffix.lower() in AUDIO_SUFFIXES and not any(part.startswith(".") for part in path.parts)
    ]
    if held_out := {take for take, split in read_info(folder).splits.items() if split == "test"}:
        paths = [path for path in paths if path.with_suffix("").as_posix() in held_out]
    if not 1 <= len(paths) <= MAX_CLIPS:
        raise CospeechError(f"{folder}: {len(paths)} recordings; a survey takes 1 to {MAX_CLIPS} of a kind")
    return [
        Clip(speech, path.as_posix(), _plain_cell(path.parent.name), _opening(folder / path, speech))
        for path in paths
    ]


def _opening(path: Path, speech: str) -> np.ndarray:
    """The start of a recording. A long one is cut in the quietest moment shortly before the limit."""
    limit = LONGEST_CLIP_S[speech] * SAMPLE_RATE_HZ
    samples = np.zeros(0, np.int16)
    for block in stream_audio(path):
        samples = np.concatenate([samples, block])
        if len(samples) > limit:
            earliest = limit - 3 * SAMPLE_RATE_HZ
            level = np.convolve(loudness(samples[earliest:limit], POSE_RATE_HZ), np.ones(7), "valid")
            samples = samples[: earliest + (int(level.argmin()) + 3) * SAMPLE_RATE_HZ // POSE_RATE_HZ]
            break
    if len(samples) < SHORTEST_CLIP_S * SAMPLE_RATE_HZ or not samples.any():
        raise CospeechError(f"{path}: silent, or shorter than {SHORTEST_CLIP_S} s")
    # One level for all, so that raters set their volume once.
    return (samples * (0.7 * 32767 / np.abs(samples.astype(np.int32)).max())).astype(np.int16)


def _plain_cell(name: str) -> str:
    if name.lstrip().startswith(("=", "+", "-", "@")):
        raise CospeechError(f"a spreadsheet would take the name {name!r} for a formula; rename it")
    return name
