"""The head's path: still between shifts, and a minimum-jerk curve for each."""

from __future__ import absolute_import, division

from math import ceil, sqrt

import numpy as np

from cospeech.gaze.model import STEP_FRAMES
from cospeech.joints import FREE_MAX_RAD, FREE_MIN_RAD, HEAD_PITCH, HEAD_YAW, POSE_RATE_HZ, REST_RAD

MYPY = False
if MYPY:
    from typing import Dict, List, Tuple

    Direction = Tuple[float, float]  # HeadYaw and HeadPitch, in radians.

AHEAD = (float(REST_RAD[HEAD_YAW]), float(REST_RAD[HEAD_PITCH]))
MOST_YAW_RAD = 1.5
YAW_GAIN = 0.25  # The gesture model's own turns are as wide as a glance, and would hide where the gaze is.
# Under half of the safety stage's caps: the rest is left for the nods that ride on a shift.
PEAK_SPEED_RAD_S, PEAK_ACCELERATION_RAD_S2 = 1.2, 7.0

_HIGHEST_RAD, _LOWEST_RAD = float(FREE_MIN_RAD[HEAD_PITCH]) + 0.01, float(FREE_MAX_RAD[HEAD_PITCH]) - 0.01
_NOD_UP_RAD, _NOD_DOWN_RAD = 0.2, 0.3
_SPEED_PER_RAD, _ACCELERATION_PER_RAD = 1.875, 5.7735  # The peaks of a minimum-jerk move that takes 1 s.
_STEP_S = STEP_FRAMES / POSE_RATE_HZ
_LEAST_STEPS = 2
_curves = {}  # type: Dict[int, np.ndarray]


def reachable(direction):
    # type: (Direction) -> Direction
    yaw, pitch = direction
    return max(-MOST_YAW_RAD, min(MOST_YAW_RAD, yaw)), max(_HIGHEST_RAD, min(_LOWEST_RAD, pitch))


def distance_rad(one, other):
    # type: (Direction, Direction) -> float
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))


def _curve(steps):
    # type: (int) -> np.ndarray
    """The weights of the old and new direction: a shift, and then one step of stillness."""
    if steps not in _curves:
        time = np.minimum(np.arange(1, (steps + 1) * STEP_FRAMES + 1) / (steps * STEP_FRAMES), 1.0)
        done = time**3 * (10 - 15 * time + 6 * time**2)
        _curves[steps] = np.column_stack((1 - done, done))
    return _curves[steps]


def _terms(direction):
    # type: (Direction) -> List[float]
    """What to add to yaw and pitch, and the pitch's gain: near a joint limit, nods shrink to fit."""
    yaw, pitch = direction
    gain = min(1.0, (pitch - _HIGHEST_RAD) / _NOD_UP_RAD, (_LOWEST_RAD - pitch) / _NOD_DOWN_RAD)
    return [yaw - YAW_GAIN * AHEAD[0], pitch - gain * AHEAD[1], gain]


class Head(object):
    def __init__(self, direction):
        # type: (Direction) -> None
        self.direction = reachable(direction)  # Where it points, or will once the shift has ended.
        self._plan(self.direction, _LEAST_STEPS)
        self._frame = self._shift_frames = _LEAST_STEPS * STEP_FRAMES

    @property
    def is_still(self):
        # type: () -> bool
        return self._frame >= self._shift_frames

    def shift_to(self, direction):
        # type: (Direction) -> None
        """From stillness, at the start of a step, to a reachable direction."""
        size_rad = distance_rad(self.direction, direction)
        duration_s = max(
            _SPEED_PER_RAD * size_rad / PEAK_SPEED_RAD_S,
            sqrt(_ACCELERATION_PER_RAD * size_rad / PEAK_ACCELERATION_RAD_S2),
        )
        self._plan(direction, max(_LEAST_STEPS, int(ceil(duration_s / _STEP_S))))

    def add_to(self, poses):
        # type: (np.ndarray) -> None
        """Turns the next poses, in place. They do not reach past the end of a step."""
        start = self._frame
        stop = start + len(poses)
        poses *= self._gains[start:stop]
        poses += self._offsets[start:stop]
        self._frame = min(stop, self._shift_frames)

    def added_to(self, pose):
        # type: (np.ndarray) -> np.ndarray
        frame = self._frame
        self._frame += frame < self._shift_frames
        return pose * self._gains[frame] + self._offsets[frame]

    def _plan(self, direction, steps):
        # type: (Direction, int) -> None
        terms = _curve(steps).dot(np.array((_terms(self.direction), _terms(direction))))
        # Whole rows, because numpy adds those several times faster than two columns of them.
        self._offsets = np.zeros((len(terms), len(REST_RAD)))
        self._offsets[:, :2] = terms[:, :2]
        self._gains = np.ones(self._offsets.shape)
        self._gains[:, HEAD_YAW], self._gains[:, HEAD_PITCH] = YAW_GAIN, terms[:, 2]
        self.direction, self._frame, self._shift_frames = direction, 0, steps * STEP_FRAMES
