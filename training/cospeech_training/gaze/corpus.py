"""An interaction corpus: labelled streams, head angles and pitch of voice at 25 Hz, in one .npz file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.gaze.model import NO_LABEL
from cospeech_host.atomic import replacing
from cospeech_training.arrays import read_arrays

FORMAT_VERSION = 1
RATE_HZ = 25
ANGLES = ("pitch", "roll", "yaw")  # The paper's H1, H2 and H3.
SPEECH, GAZE = "speech", "gaze"

_KIND = "cospeech interaction corpus"


@dataclass(frozen=True, eq=False)
class Stream:
    """A label for every frame, as an index into `labels`."""

    labels: tuple[str, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, frame_labels: Sequence[str] | np.ndarray) -> "Stream":
        labels, codes = np.unique(frame_labels, return_inverse=True)
        return cls(tuple(labels.tolist()), codes.astype(np.int8))

    def coded(self, labels: Sequence[str]) -> np.ndarray:
        """Each frame's index in `labels`, or -1."""
        return np.array([labels.index(own) if own in labels else -1 for own in self.labels])[self.codes]

    def one_hot(self, labels: Sequence[str]) -> np.ndarray:
        return (self.coded(labels)[:, None] == np.arange(len(labels))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Take:
    """One person in one interaction. Takes of one `group` are held out together."""

    name: str
    group: str
    streams: Mapping[str, Stream]
    head_rad: np.ndarray | None = None  # (frames, 3); NaN where unknown
    f0_hz: np.ndarray | None = None  # NaN where unvoiced

    def __len__(self) -> int:
        return len(next(iter(self.streams.values())).codes)

    @property
    def head(self) -> np.ndarray:
        if self.head_rad is None or np.isnan(self.head_rad).all():
            raise CospeechError(f"the take {self.name} has no head angles (columns {', '.join(ANGLES)})")
        return self.head_rad


@dataclass(frozen=True, eq=False)
class Corpus:
    takes: Sequence[Take]
    description: str  # Says whether the data is real or simulated; every report opens with it.
    credits: str = ""

    @cached_property
    def streams(self) -> dict[str, list[str]]:
        """Each stream's labels, as found in the data. Frames with no annotation have none of them."""
        return {
            name: sorted({label for take in self.takes for label in take.streams[name].labels} - {NO_LABEL})
            for name in self.takes[0].streams
        }

    @property
    def groups(self) -> list[str]:
        return sorted({take.group for take in self.takes})

    @property
    def minutes(self) -> float:
        return sum(map(len, self.takes)) / RATE_HZ / 60

    def labels(self, stream: str) -> list[str]:
        if stream not in self.streams:
            raise CospeechError(f"the corpus has no stream '{stream}'; it has {', '.join(self.streams)}")
        if not self.streams[stream]:
            raise CospeechError(f"the stream '{stream}' has no annotation in any take")
        return self.streams[stream]

    def one_hot(self, take: Take, streams: Sequence[str]) -> np.ndarray:
        """(frames, labels of all the streams)."""
        parts = [take.streams[name].one_hot(self.labels(name)) for name in streams]
        return np.hstack([np.zeros((len(take), 0), np.float32), *parts])

    def summary(self) -> str:
        streams = [f"{name} ({', '.join(labels)})" for name, labels in self.streams.items()]
        with_head = sum(take.head_rad is not None for take in self.takes)
        size = f"{len(self.takes)} takes, {self.minutes:.1f} minutes, {with_head} with head angles"
        return f"{size}. Streams: {'; '.join(streams)}."


def check_replaceable(path: Path) -> None:
    if path.suffix != ".npz":
        raise CospeechError(f"{path}: an interaction corpus is a file whose name ends in .npz")
    if path.exists():
        try:
            read_corpus(path)
        except CospeechError:
            raise CospeechError(f"{path} is not a corpus and would be lost; choose another name") from None


def write_corpus(path: Path, corpus: Corpus) -> None:
    check_replaceable(path)
    arrays, takes = {}, []
    for index, take in enumerate(corpus.takes):
        labels = {name: stream.labels for name, stream in take.streams.items()}
        takes.append({"name": take.name, "group": take.group, "streams": labels})
        codes = np.array([stream.codes for stream in take.streams.values()])
        for key, rows in (("codes", codes), ("head_rad", take.head_rad), ("f0_hz", take.f0_hz)):
            if rows is not None:
                arrays[f"{key}.{index}"] = rows
    about = {"description": corpus.description, "credits": corpus.credits, "takes": takes}
    contents = json.dumps({"kind": _KIND, "format_version": FORMAT_VERSION, **about})
    with replacing(path) as temporary:
        np.savez_compressed(temporary, contents=contents, **arrays)


def read_corpus(path: Path) -> Corpus:
    stored = read_arrays(path)
    try:
        contents = json.loads(stored["contents"].item())
        if (contents["kind"], contents["format_version"]) != (_KIND, FORMAT_VERSION):
            raise CospeechError(f"{path}: this release reads corpora of format {FORMAT_VERSION} only")
        takes = [_take(stored, index, about) for index, about in enumerate(contents["takes"])]
        if not takes or not all(_is_whole(take, takes[0].streams) for take in takes):
            raise CospeechError(f"{path} is damaged: its arrays do not match its list of takes and labels")
        return Corpus(takes, contents["description"], contents["credits"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, SystemError):
        raise CospeechError(f"{path} is not an interaction corpus; gaze-ingest makes one") from None


def _take(stored: Mapping[str, np.ndarray], index: int, about: dict) -> Take:
    named = zip(about["streams"].items(), stored[f"codes.{index}"], strict=True)
    streams = {name: Stream(tuple(labels), codes) for (name, labels), codes in named}
    signals = stored.get(f"head_rad.{index}"), stored.get(f"f0_hz.{index}")
    return Take(about["name"], about["group"], streams, *signals)


def _is_whole(take: Take, streams: Mapping[str, Stream]) -> bool:
    if not streams or take.streams.keys() != streams.keys():
        return False
    signals = (take.head_rad, (len(take), len(ANGLES))), (take.f0_hz, (len(take),))
    return all(
        own.codes.ndim == 1
        and own.codes.dtype.kind in "iu"
        and ((own.codes >= 0) & (own.codes < len(own.labels))).all()
        for own in take.streams.values()
    ) and all(rows is None or (rows.shape, rows.dtype.kind) == (shape, "f") for rows, shape in signals)
