"""Annotation files to an interaction corpus. Files that share a name, up to the extension, are one take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.gaze.model import label_key
from cospeech.hearing import Hearing
from cospeech.voice import STEP_SAMPLES
from cospeech_host.audio_file import AUDIO_SUFFIXES, MAX_HOURS, read_audio
from cospeech_host.motion_file import interpolate
from cospeech_host.tables import Table, TableError, name_key, read_table
from cospeech_training.gaze import datasets
from cospeech_training.gaze.corpus import ANGLES, RATE_HZ, Corpus, Take, check_replaceable, write_corpus
from cospeech_training.gaze.tiers import Tier, column_tier, frame_at, listed_tiers, read_elan, read_textgrid

_TIER_READERS = {".eaf": read_elan, ".textgrid": read_textgrid}
_TABLES = (".csv", ".tsv")
_HEAD_FILE_ENDING = ".head"  # For angles beside a CSV of annotations: game1.csv and game1.head.csv.
_SIGNAL_OF_COLUMN = {"f0": "f0", **{prefix + angle: angle for angle in ANGLES for prefix in ("", "head")}}
_LONGEST_GAP_S = 0.5


@dataclass(frozen=True)
class Choices:
    tiers: Mapping[str, str]  # By stream. If empty, every tier is a stream of its own name.
    labels: Mapping[str, Sequence[str]]
    presence: Sequence[str]
    degrees: bool

    @classmethod
    def parse(
        cls, streams: Sequence[str], labels: Sequence[str], presence: Sequence[str], degrees: bool
    ) -> "Choices":
        """From NAME=TIER, NAME=LABEL,LABEL and NAME."""
        tiers = {label_key(name): tier or name for name, _, tier in (each.partition("=") for each in streams)}
        pairs = [each.partition("=") for each in labels]
        if len(tiers) < len(streams) or "" in tiers or not all(listed for _, _, listed in pairs):
            raise CospeechError("give each stream once, as --stream NAME=TIER, and --labels as NAME=A,B,C")
        allowed = {label_key(name): listed.split(",") for name, _, listed in pairs}
        return cls(tiers, allowed, list(map(label_key, presence)), degrees)


@dataclass
class _Recording:
    paths: list[Path]
    tiers: list[Tier] = field(default_factory=list)
    signals: dict[str, np.ndarray] = field(default_factory=dict)  # Angles and F0, at 25 Hz.

    def tier(self, name: str) -> Tier:
        found = [tier for tier in self.tiers if name_key(tier.name) == name_key(name)]
        found = [tier for tier in found if tier.name == name] or found
        if len(found) != 1:
            problem = f"{len(found)} tiers are named '{name}'" if found else f"no tier '{name}' at any time"
            names = ", ".join(f"'{tier.name}'" for tier in self.tiers) or "none"
            raise CospeechError(f"{', '.join(map(str, self.paths))}: {problem}; the tiers are {names}")
        return found[0]


def ingest(source: Path, out: Path, choices: Choices, credits: str = "") -> None:
    check_replaceable(out)
    corpus = datasets.read_if_known(source)
    if corpus is None:
        corpus = Corpus(read_takes(source, choices), f"Annotations from {source.resolve().name}.", credits)
    elif choices != Choices({}, {}, [], False) or credits:
        raise CospeechError(
            f"{source} is a known data set with fixed streams: give only --source and --corpus"
        )
    write_corpus(out, corpus)
    print(f"Wrote {out}: {corpus.summary()}")


def read_takes(source: Path, choices: Choices) -> list[Take]:
    files = tqdm(_files_by_take(source).items(), "Reading", unit="take", delay=1, disable=None)
    recordings = {name: _read(paths, choices.degrees) for name, paths in files}
    found = {label_key(tier.name): tier.name for each in recordings.values() for tier in each.tiers}
    wanted = choices.tiers or dict(sorted(found.items()))
    if not wanted:
        raise CospeechError(f"{source} holds no labelled stream")
    for name in (*choices.labels, *choices.presence):
        if name not in wanted:
            raise CospeechError(f"there is no stream '{name}'; the streams are {', '.join(wanted)}")
    return [_take(name, recording, wanted, choices) for name, recording in recordings.items()]


def _files_by_take(source: Path) -> dict[str, list[Path]]:
    folder = source if source.is_dir() else source.parent
    takes: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*") if source.is_dir() else folder.glob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in (*_TIER_READERS, *_TABLES, *AUDIO_SUFFIXES) and not is_hidden:
            name = path.relative_to(folder).with_suffix("").as_posix().removesuffix(_HEAD_FILE_ENDING)
            takes.setdefault(name, []).append(path)
    takes = {
        name: paths
        for name, paths in takes.items()
        if (source.is_dir() or source in paths)
        and any(path.suffix.lower() not in AUDIO_SUFFIXES for path in paths)
    }
    if not takes:
        raise CospeechError(f"{source}: found no .eaf, .TextGrid or .csv file")
    return takes


def _read(paths: list[Path], degrees: bool) -> _Recording:
    recording = _Recording(paths)
    for path in paths:
        suffix = path.suffix.lower()
        if suffix in _TIER_READERS:
            recording.tiers += _TIER_READERS[suffix](path)
        elif suffix in _TABLES:
            _add_table(recording, path, degrees)
        else:
            recording.signals.setdefault("f0", _f0_hz(read_audio(path)))
    return recording


def _add_table(recording: _Recording, path: Path, degrees: bool) -> None:
    try:
        table = read_table(path, ["tier", "start", "end", "label"])
    except TableError as not_a_listing:
        try:
            table = read_table(path, ["time"])
        except TableError:
            raise TableError(f"{not_a_listing} (a table of frames needs a column named time)") from None
        _add_frames(recording, table, degrees)
    else:
        recording.tiers += listed_tiers(table)


def _add_frames(recording: _Recording, table: Table, degrees: bool) -> None:
    times_s = table.numbers(["time"])[:, 0]
    if len(times_s) < 2:
        raise TableError(f"{table.path}: it needs at least two rows")
    is_sound = (np.diff(times_s, prepend=-1e-9) > 0) & (times_s <= MAX_HOURS * 3600)
    if not is_sound.all():
        problem = f"times are seconds that rise from row to row, from 0 to {MAX_HOURS} hours"
        raise table.error(int(is_sound.argmin()), problem)
    edges_s = np.append(times_s, times_s[-1] + np.median(np.diff(times_s)))
    for name in table.header:
        if signal := _SIGNAL_OF_COLUMN.get(name_key(name)):
            values = table.numbers([name])[:, 0]
            values = np.where(values > 0, values, np.nan) if signal == "f0" else _rad(table, name, degrees)
            recording.signals[signal] = resample(times_s, values, frame_at(edges_s[-1]))
        elif name_key(name) not in ("", "time"):
            recording.tiers.append(column_tier(table, name, edges_s))


def _rad(table: Table, name: str, degrees: bool) -> np.ndarray:
    angles = table.numbers([name])[:, 0]
    if (too_large := np.abs(angles) > (180 if degrees else np.pi)).any():
        row, remedy = int(too_large.argmax()), "angles run from -180 to 180" if degrees else "use --degrees"
        raise table.error(row, f"{name} is {angles[row]:g}: {remedy}")
    return np.radians(angles) if degrees else angles


def resample(times_s: np.ndarray, values: np.ndarray, frames: int) -> np.ndarray:
    """At 25 Hz; unknown before the first row and across a long gap."""
    wanted_s = np.arange(frames) / RATE_HZ
    gaps_s = np.diff(times_s, prepend=-np.inf, append=times_s[-1])
    is_in_gap = gaps_s[np.searchsorted(times_s, wanted_s + 1e-6)] > _LONGEST_GAP_S
    return np.where(is_in_gap, np.nan, interpolate(times_s, values, wanted_s))


def _f0_hz(samples: np.ndarray) -> np.ndarray:
    """By the robot's own pitch tracker, whose steps are 25 Hz too."""
    hearing, f0_hz = Hearing("prosody"), np.full(len(samples) // STEP_SAMPLES, np.nan)
    for step in range(len(f0_hz)):
        hearing.feed(samples[step * STEP_SAMPLES : (step + 1) * STEP_SAMPLES])
        if hearing.voice.voiced:
            f0_hz[step] = 2**hearing.voice.pitch_octaves
    return f0_hz


def _take(name: str, recording: _Recording, wanted: Mapping[str, str], choices: Choices) -> Take:
    tiers, signals = {stream: recording.tier(tier) for stream, tier in wanted.items()}, recording.signals
    frames = max(frame_at(tier.end_s()) for tier in tiers.values())
    if not frames:
        raise CospeechError(f"{recording.paths[0]}: the tiers {', '.join(wanted.values())} are empty")

    def fitted(signal: str) -> np.ndarray:
        values = signals.get(signal, np.zeros(0))[:frames]
        return np.pad(values, (0, frames - len(values)), constant_values=np.nan)

    streams = {
        stream: tier.stream(frames, choices.labels.get(stream, ()), stream in choices.presence)
        for stream, tier in tiers.items()
    }
    head_rad = np.column_stack(list(map(fitted, ANGLES))) if signals.keys() & ANGLES else None
    return Take(name, name, streams, head_rad, fitted("f0") if "f0" in signals else None)
