"""Motion as people make it: overlapping moves, each with a bell-shaped speed, from target to target."""

import numpy as np

from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S

# Of a minimum-jerk move over unit distance in unit time.
_PEAK_SPEED, _PEAK_ACCELERATION = 1.875, 5.774
# Overlapping moves add up, so each may use only a share of the safety stage's caps.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.93, 0.7


def render(spans_s: np.ndarray, targets: np.ndarray, columns: slice, frames: int) -> np.ndarray:
    """Angles of some joints, from rest through (moves, joints) targets over (moves, 2) starts and ends.

    No move overtakes an earlier one, so every frame is a weighted mean of targets and keeps their limits.
    """
    targets = np.vstack([REST_RAD[columns], targets])
    changes = np.diff(targets, axis=0)
    starts_s = np.maximum.accumulate(spans_s[:, 0])
    ends_s = np.maximum.accumulate(np.maximum(spans_s[:, 1], starts_s + _shortest_s(changes, columns)))
    times_s = np.arange(frames) / POSE_RATE_HZ
    angles = targets[np.searchsorted(ends_s, times_s, side="right")]
    for start_s, end_s, change in zip(starts_s, ends_s, changes, strict=True):
        during = slice(*np.searchsorted(times_s, (start_s, end_s)))
        phase = (times_s[during, None] - start_s) / (end_s - start_s)
        angles[during] += change * phase**3 * (10 - 15 * phase + 6 * phase**2)
    return angles


def _shortest_s(changes: np.ndarray, columns: slice) -> np.ndarray:
    by_speed = _PEAK_SPEED * np.abs(changes) / (_SPEED_SHARE * MAX_SPEED_RAD_S[columns])
    squared = _PEAK_ACCELERATION * np.abs(changes) / (_ACCELERATION_SHARE * MAX_ACCELERATION_RAD_S2[columns])
    return np.maximum(by_speed, np.sqrt(squared)).max(axis=1)
