"""Finds the recordings under a path, and pairs each with its audio by name."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cospeech_host.audio_file import AUDIO_SUFFIXES
from cospeech_training.ingest.body import SourceError
from cospeech_training.ingest.datasets import is_repeat

MOTION_SUFFIXES = (".bvh", ".npz", ".csv")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".mpg", ".wmv", ".3gp")

_FORMAT_FOLDER = re.compile(
    r"(bvh|npz|csv|smplx?|smplxflame_\d+|mocap|motion|pose|video|wave?(16k)?|audio|sound|speech)s?", re.I
)
_JOINT_COLUMN = re.compile(rb"head.?(yaw|pitch)|shoulder.?(pitch|roll)|elbow.?(yaw|roll)|hip.?roll", re.I)


@dataclass(frozen=True)
class Recording:
    path: Path
    folder_subject: str  # whom its place suggests that it shows
    sounds: tuple[Path, ...]  # the nearest audio or video files of the same name

    def sound(self) -> Path:
        if not self.sounds:
            raise SourceError(f"no audio named {self.path.stem}.wav (or .flac, .mp3, ...) to pair it with")
        if len(self.sounds) > 1:
            raise SourceError(f"its audio could be {self.sounds[0]} or {self.sounds[1]}; put one beside it")
        return self.sounds[0]


def find_recordings(source: Path, corpus: Path) -> list[Recording]:
    source, corpus = Path(os.path.abspath(source)), corpus.resolve()
    if source.is_file():
        if not _is_recording(source):
            raise SourceError(f"{source}: expected a video or one of {', '.join(MOTION_SUFFIXES)}")
        paths, root = [source], source.parent
    elif source.is_dir():
        paths, root = list(_walk(source, corpus)), source
    else:
        raise SourceError(f"{source}: no such file or folder")
    takes = [path for path in paths if path == source or _is_take(path)]
    sounds, elsewhere = _by_stem([*paths, *_neighbours(root)]), _sounds_kept_apart(paths, takes)
    recordings = [
        Recording(
            path, _folder_subject(path, root), _nearest(path, sounds[_stem(path)]) or elsewhere.get(path, ())
        )
        for path in takes
    ]
    # A video that belongs with motion capture of the same name is there for its sound.
    captured = {(_place(path), _stem(path)) for path in takes if not is_video(path)}
    recordings = [
        found
        for found in recordings
        if not (is_video(found.path) and (_place(found.path), _stem(found.path)) in captured)
    ]
    if not recordings:
        raise SourceError(f"{source}: holds no video, BVH, .npz or motion CSV")
    return recordings


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def _is_recording(path: Path) -> bool:
    return is_video(path) or path.suffix.lower() in MOTION_SUFFIXES


def _is_take(path: Path) -> bool:
    """Downloads also hold listings, labels and weights."""
    if not _is_recording(path) or is_repeat(path) or path.name.endswith(".person.npz"):
        return False
    if path.suffix.lower() != ".csv":
        return True
    with path.open("rb") as file:
        return bool(_JOINT_COLUMN.search(file.read(1 << 14).replace(b"\0", b"")))


def _walk(folder: Path, corpus: Path) -> Iterator[Path]:
    visited = {corpus}
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _neighbours(folder: Path) -> Iterator[Path]:
    """The files of `folder`, and of folders beside it with names like `wav` or `audio`."""
    beside = [path for path in folder.parent.glob("*") if _FORMAT_FOLDER.fullmatch(path.name)]
    return (path for near in [folder, *beside] for path in near.glob("*") if path.is_file())


def _by_stem(paths: Iterable[Path]) -> Mapping[str, set[Path]]:
    sounds = defaultdict(set)
    for path in paths:
        if path.suffix.lower() in AUDIO_SUFFIXES + VIDEO_SUFFIXES:
            sounds[_stem(path)].add(path)
    return sounds


def _nearest(path: Path, sounds: set[Path]) -> tuple[Path, ...]:
    """Never another speaker's: `bvh/ann/1.bvh` pairs with `wav/ann/1.wav`, but not with `wav/bob/1.wav`."""

    def rank(sound: Path) -> tuple[bool, int]:
        return sound.parent != path.parent, (AUDIO_SUFFIXES + VIDEO_SUFFIXES).index(sound.suffix.lower())

    candidates = [sound for sound in sounds - {path} if _place(sound) == _place(path)]
    return tuple(sorted(sound for sound in candidates if rank(sound) == min(map(rank, candidates))))


def _sounds_kept_apart(paths: list[Path], takes: list[Path]) -> dict[Path, tuple[Path, ...]]:
    """Where folders hold motion alone or audio alone, a name that only one take has is enough to pair by."""
    audio = [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
    mixed = {*map(_place, audio)} & {*map(_place, takes)}
    sounds = _by_stem(path for path in audio if _place(path) not in mixed)
    uses = Counter(map(_stem, takes))
    lone = (path for path in takes if _place(path) not in mixed and uses[_stem(path)] == 1)
    return {path: tuple(sorted(sounds[_stem(path)])) for path in lone}


def _stem(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem).casefold()


def _place(path: Path) -> tuple[str, ...]:
    return tuple(part for part in path.parent.parts if not _FORMAT_FOLDER.fullmatch(part))


def _folder_subject(path: Path, root: Path) -> str:
    """The first folder under the source that is not named for a format; else the source folder itself."""
    names = [*path.parent.relative_to(root).parts, *reversed(root.parts[1:])]
    return next((name for name in names if not _FORMAT_FOLDER.fullmatch(name)), "speaker").lstrip(".")
