"""What every reader hands to the retargeter: a person's upper body, in the file's own axes and unit."""

from dataclasses import dataclass

import numpy as np

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ

SIDES = ("Left", "Right")
MIN_RATE_HZ, MAX_RATE_HZ = 5, 2000
MAX_JOINTS = 1000
MIN_TAKE_S, MAX_TAKE_HOURS = 0.5, 2


class SourceError(CospeechError):
    """A recording cannot be used."""


@dataclass(frozen=True, eq=False)
class Body:
    """Pairs are left, then right. NaN marks whatever the source lacks or lost."""

    times_s: np.ndarray
    pelvis: np.ndarray  # (frames, 3)
    shoulders: np.ndarray  # (frames, 2, 3)
    elbows: np.ndarray
    wrists: np.ndarray
    head: np.ndarray  # (frames, 3): the head joint, or failing that the neck
    head_tilt: np.ndarray  # (frames, 3): from neck to head; gives nods where head_axes is unknown
    head_axes: np.ndarray  # (frames, 3, 3): any three axes fixed to the skull, as columns
    thumb_sides: np.ndarray  # (frames, 2, 3): across each palm, towards the thumb
    finger_curls_rad: np.ndarray  # (frames, 2): from the palm to the fingers' middle bones
    rough_up: np.ndarray | None = None  # (3,): used only if the pelvis is never seen


def unknown(*shape: int) -> np.ndarray:
    return np.full(shape, np.nan)


def frame_times(frames: int, rate_hz: float) -> np.ndarray:
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise SourceError(f"its frame rate, {rate_hz:g} a second, is outside {MIN_RATE_HZ} to {MAX_RATE_HZ}")
    check_duration(frames / rate_hz)
    return np.arange(frames) / rate_hz


def pose_times(times_s: np.ndarray) -> np.ndarray:
    """The 50 Hz times from 0 to the end of the last frame."""
    duration_s = times_s[-1] + (min(np.median(np.diff(times_s)), 1 / MIN_RATE_HZ) if len(times_s) > 1 else 0)
    check_duration(duration_s)
    return np.arange(round(duration_s * POSE_RATE_HZ)) / POSE_RATE_HZ


def check_duration(duration_s: float) -> None:
    if not MIN_TAKE_S <= duration_s <= MAX_TAKE_HOURS * 3600:
        raise SourceError(
            f"lasts {duration_s:.2f} s; a take must last {MIN_TAKE_S} s to {MAX_TAKE_HOURS} hours"
        )
