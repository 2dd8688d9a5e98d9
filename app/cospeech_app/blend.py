"""Carries the robot from wherever it is onto a new stream of targets."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.joints import POSE_RATE_HZ

_PEAK_SPEED_RAD_S = 1.0
_SHORTEST_S = 0.5
_SMOOTHSTEP_PEAK = 1.5


class Blend(object):
    """Fades out the gap between pose and target, so that the stream's gestures show in full at once."""

    def __init__(self, pose, first_target):
        # type: (np.ndarray, np.ndarray) -> None
        self._gap = np.where(np.isfinite(first_target), pose - first_target, 0.0)
        duration_s = max(_SHORTEST_S, _SMOOTHSTEP_PEAK * np.abs(self._gap).max() / _PEAK_SPEED_RAD_S)
        self._ticks = int(duration_s * POSE_RATE_HZ)
        self._tick = 0

    @property
    def finished(self):
        # type: () -> bool
        return self._tick >= self._ticks

    def advance(self, target):
        # type: (np.ndarray) -> np.ndarray
        if self._tick >= self._ticks:
            return target
        self._tick += 1
        progress = self._tick / self._ticks
        return target + self._gap * (1 - progress * progress * (3 - 2 * progress))
