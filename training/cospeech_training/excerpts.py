"""A stretch of a take, as the frames that the robot would hear and the poses that went with them."""

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cospeech.features import HOP_SAMPLES, SAMPLE_RATE_HZ
from cospeech.hearing import ROW_SHAPES, hear
from cospeech.joints import JOINTS, to_unit
from cospeech_training.corpus import CorpusError, Take

FRAMES_PER_S = SAMPLE_RATE_HZ // HOP_SAMPLES
MAX_LENGTH_GAP_S = 2.0
# Folds and searches come back to the same takes. Long takes are not kept, which bounds the memory.
CACHED_TAKES, LARGEST_CACHED_BYTES = 48, 12 << 20


class Frames(NamedTuple):
    """A row for each step of the network. The arrays are read-only."""

    features: np.ndarray  # float16, running-normalised exactly as on the robot
    speaking: np.ndarray
    poses: np.ndarray  # float32, all 15 joints scaled to [0, 1], NaN where unknown


@dataclass(frozen=True)
class Excerpt:
    take: Take
    start_s: float = 0.0
    stop_s: float = math.inf

    def __str__(self) -> str:
        return f"{self.take.subject}/{self.take.name}"

    def duration_s(self) -> float:
        return max(min(self.stop_s, _duration_s(self.take, file_stamp(self.take))) - self.start_s, 0.0)

    def cut(self, at_s: float, gap_s: float = 0.0) -> tuple["Excerpt", "Excerpt"]:
        """What comes before ``at_s`` into this excerpt, and what comes ``gap_s`` after that."""
        return replace(self, stop_s=self.start_s + at_s), replace(self, start_s=self.start_s + at_s + gap_s)

    def frames(self, features: str) -> Frames:
        """The normalisation runs from the take's start: it knows only the past, as on the robot."""
        is_short = self.take.audio_path.stat().st_size <= LARGEST_CACHED_BYTES
        whole = (_cached_frames if is_short else _frames)(self.take, features, file_stamp(self.take))
        times_s = _times_s(len(whole.poses), features)
        rows = slice(*np.searchsorted(times_s, [self.start_s, self.stop_s]))
        return Frames(*(array[rows] for array in whole))


def file_stamp(take: Take) -> tuple[int, ...]:
    """Changes when the take's files do."""
    stats = [path.stat() for path in (take.audio_path, take.motion_path)]
    return tuple(number for stat in stats for number in (stat.st_size, stat.st_mtime_ns))


@functools.lru_cache(maxsize=1 << 16)
def _duration_s(take: Take, stamp: tuple[int, ...]) -> float:
    return len(take.audio()) / SAMPLE_RATE_HZ


def _times_s(rows: int, features: str) -> np.ndarray:
    return np.arange(rows) * ROW_SHAPES[features][1] / FRAMES_PER_S


def _frames(take: Take, features: str, stamp: tuple[int, ...]) -> Frames:
    samples, motion = take.audio(), take.motion()
    audio_s, motion_s = len(samples) / SAMPLE_RATE_HZ, motion.times_s[-1]
    if abs(audio_s - motion_s) > MAX_LENGTH_GAP_S:
        raise CorpusError(f"{take.motion_path}: {motion_s:.1f} s of motion for {audio_s:.1f} s of audio")
    if not samples.any():
        raise CorpusError(f"{take.audio_path}: the audio is silent")
    if np.isnan(motion.angles).all():
        raise CorpusError(f"{take.motion_path}: it has no known angle")
    rows, speaking = hear(samples, features)
    times_s = _times_s(len(rows), features)
    poses = to_unit(motion.at(times_s), JOINTS).clip(0, 1)
    poses[(times_s < motion.times_s[0]) | (times_s > motion_s)] = np.nan
    frames = Frames(rows.astype(np.float16), speaking, poses.astype(np.float32))
    for array in frames:
        array.flags.writeable = False
    return frames


_cached_frames = functools.lru_cache(maxsize=CACHED_TAKES)(_frames)
