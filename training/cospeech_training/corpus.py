"""A corpus: `<subject>/<take>.wav` beside `<take>.csv`, and an optional `corpus.json`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ
from cospeech_host.atomic import replacing
from cospeech_host.audio_file import AUDIO_SUFFIXES, read_audio, write_audio
from cospeech_host.motion_file import Motion, read_motion, write_motion
from cospeech_host.person import PERSON_JOINTS, Person
from cospeech_host.tables import read_text
from cospeech_training.arrays import read_arrays

FORMAT_VERSION = 1
SPLITS = ("train", "val", "test")

_INFO_FILE = "corpus.json"


class CorpusError(CospeechError):
    """A corpus folder is missing, empty or damaged."""


@dataclass(frozen=True)
class Take:
    """One recording of one subject. Its files are read only when asked for."""

    subject: str
    name: str
    split: str | None  # one of SPLITS, or None where the corpus does not say
    audio_path: Path
    motion_path: Path

    def audio(self) -> np.ndarray:
        """16 kHz mono int16."""
        return read_audio(self.audio_path)

    def motion(self) -> Motion:
        """Pepper's angles from the audio's start. NaN is unknown: keep it out of any loss."""
        return read_motion(self.motion_path)

    def person(self) -> Person | None:
        """The person behind `motion`, frame for frame; None unless the take was retargeted."""
        path = _person_path(self.motion_path)
        if not path.exists():
            return None
        points_m = read_arrays(path, ["pos"]).get("pos", np.zeros(0))
        if points_m.shape[1:] != (len(PERSON_JOINTS), 3) or points_m.dtype.kind not in "fiu":
            raise CorpusError(f"{path}: `pos` must be numbers shaped (frames, {len(PERSON_JOINTS)}, 3)")
        return Person(points_m.astype(float))


@dataclass
class CorpusInfo:
    """`corpus.json`. The keys of `splits` are "subject/take"."""

    credits: list[str] = field(default_factory=list)
    licence: str = ""
    splits: dict[str, str] = field(default_factory=dict)


def open_corpus(folder: str | Path) -> list[Take]:
    """Every take, sorted by subject and name."""
    folder = Path(folder)
    if not folder.is_dir():
        raise CorpusError(f"{folder}: no such folder; make a corpus with `cospeech ingest`")
    splits = read_info(folder).splits
    takes = [
        take for subject in _visible(folder) if subject.is_dir() for take in _subject_takes(subject, splits)
    ]
    if not takes:
        raise CorpusError(f"{folder}: no takes; expected <subject>/<take>.wav beside <take>.csv")
    # A misspelt name would let a held-out take into training.
    names = {f"{take.subject}/{take.name}" for take in takes}
    strays = [name for name, split in splits.items() if split != "train" and name not in names]
    if strays and any(take.split is None for take in takes):
        raise CorpusError(f"{folder / _INFO_FILE}: there is no take {strays[0]}; correct or remove its split")
    return takes


def write_take(
    folder: str | Path,
    subject: str,
    name: str,
    samples: np.ndarray,
    motion: Motion,
    person: Person | None = None,
) -> Take:
    """Add or replace a take. Nothing appears until all its files are written, the CSV last."""
    subject_folder = Path(folder) / check_name(subject)
    audio_path = subject_folder / f"{check_name(name)}.wav"
    motion_path = subject_folder / f"{name}.csv"
    subject_folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as staged:
        write_motion(staged.enter_context(replacing(motion_path)), motion)
        write_audio(staged.enter_context(replacing(audio_path)), samples)
        if person is None:
            _person_path(motion_path).unlink(missing_ok=True)
        else:
            with open(staged.enter_context(replacing(_person_path(motion_path))), "wb") as file:
                points = person.points_m.astype(np.float32)
                np.savez(file, joints=PERSON_JOINTS, pos=points, fps=POSE_RATE_HZ)
    return Take(subject, name, None, audio_path, motion_path)


def check_name(name: str) -> str:
    """`name`, if it can name a subject or a take without leaving the corpus folder."""
    if not name.strip() or name.startswith(".") or any(sign in name for sign in "/\\\0"):
        raise CorpusError(f"{name!r} cannot name a subject or take: no slashes or leading dot")
    return name


def read_info(folder: str | Path) -> CorpusInfo:
    """The corpus's credits, licence and splits; empty where it has no `corpus.json`."""
    path = Path(folder) / _INFO_FILE
    if not path.exists():
        return CorpusInfo()
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path}: not valid JSON ({error})") from None
    if not isinstance(stored, dict) or stored.pop("format_version", 1) != FORMAT_VERSION:
        raise CorpusError(f"{path}: expected an object with format_version {FORMAT_VERSION}")
    defaults = asdict(CorpusInfo())
    for key, value in stored.items():
        if key not in defaults:
            raise CorpusError(f"{path}: unknown key {key!r}; expected {', '.join(defaults)}")
        if not isinstance(value, type(defaults[key])):
            raise CorpusError(f"{path}: {key} should look like {json.dumps(defaults[key])}")
    info = CorpusInfo(**stored)
    for take, split in info.splits.items():
        info.splits[take] = str(split).strip().lower()
        if info.splits[take] not in SPLITS:
            raise CorpusError(f"{path}: {take} has split {split!r}; expected {', '.join(SPLITS)}")
    return info


def update_info(
    folder: str | Path,
    credits: Iterable[str] = (),
    licence: str = "",
    splits: Mapping[str, str] | None = None,
) -> None:
    """Add to `corpus.json`, keeping what it already says."""
    info = read_info(folder)
    info.credits = list(dict.fromkeys([*info.credits, *credits]))
    if licence not in info.licence:
        info.licence = "; ".join(filter(None, [info.licence, licence]))
    info.splits.update(splits or {})
    stored = {"format_version": FORMAT_VERSION, **asdict(info)}
    Path(folder).mkdir(parents=True, exist_ok=True)
    with replacing(Path(folder) / _INFO_FILE) as temporary:
        temporary.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def _subject_takes(subject: Path, splits: Mapping[str, str]) -> Iterable[Take]:
    files = _visible(subject)
    audio = {
        path.stem: path
        for suffix in reversed(AUDIO_SUFFIXES)  # so that a wav wins
        for path in files
        if path.suffix.lower() == suffix
    }
    for path in files:
        if path.suffix.lower() == ".csv":
            if path.stem not in audio:
                raise CorpusError(f"{path}: no {path.stem}.wav beside it")
            split = splits.get(f"{subject.name}/{path.stem}")
            yield Take(subject.name, path.stem, split, audio[path.stem], path)


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _person_path(motion_path: Path) -> Path:
    return motion_path.with_suffix(".person.npz")
