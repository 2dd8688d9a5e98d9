"""Where Pepper's arms are, in metres in the torso's frame: x forward, y left, z up."""

from __future__ import absolute_import, division

import math

import numpy as np

from cospeech.joints import LEFT_ARM, mirror

MYPY = False
if MYPY:
    from typing import Any, Sequence, Tuple

_SHOULDER_X, _SHOULDER_Y, _SHOULDER_Z = -0.057, 0.14974, 0.08682
_ELBOW_X, _ELBOW_Y, _ELBOW_Z = 0.1812, 0.015, 0.00013
_TILT_SIN, _TILT_COS = math.sin(-0.157079), math.cos(-0.157079)
_HAND_X, _HAND_Z = 0.0695, -0.0303

SHOULDERS_M = np.array([[_SHOULDER_X, _SHOULDER_Y, _SHOULDER_Z], [_SHOULDER_X, -_SHOULDER_Y, _SHOULDER_Z]])
UPPER_ARM_M = math.hypot(_ELBOW_X, _ELBOW_Y)
FOREARM_M = 0.15


def left_arm_point(angles, along_m, below_m, maths=math):
    # type: (Sequence[Any], float, float, Any) -> Tuple[Any, Any, Any]
    """A point fixed to the left hand, `along_m` from the elbow down the forearm, and `below_m` palmwards.

    `angles` runs from ShoulderPitch to WristYaw: floats, or arrays if `maths` is numpy. The chain is
    written out because the safety stage calls this for single poses, where numpy would cost ten times more.
    """
    sin, cos = maths.sin, maths.cos
    pitch, roll, twist, bend, wrist = angles
    y, z = below_m * sin(wrist), -below_m * cos(wrist)
    s, c = sin(bend), cos(bend)
    x, y = c * along_m - s * y, s * along_m + c * y
    s, c = sin(twist), cos(twist)
    y, z = c * y - s * z + _ELBOW_Y, s * y + c * z
    x, z = _TILT_COS * x + _TILT_SIN * z + _ELBOW_X, _TILT_COS * z - _TILT_SIN * x + _ELBOW_Z
    s, c = sin(roll), cos(roll)
    x, y = c * x - s * y, s * x + c * y
    s, c = sin(pitch), cos(pitch)
    return c * x + s * z + _SHOULDER_X, y + _SHOULDER_Y, c * z - s * x + _SHOULDER_Z


ELBOW_M, WRIST_M, HAND_M = (0.0, 0.0), (FOREARM_M, 0.0), (FOREARM_M + _HAND_X, -_HAND_Z)


def arm_points(poses):
    # type: (np.ndarray) -> Tuple[np.ndarray, np.ndarray, np.ndarray]
    """Elbows, wrists and hand centres, each shaped (frames, 2, 3), left then right."""
    poses = np.asarray(poses, dtype=np.float64)
    angles = list(np.array([poses[:, LEFT_ARM].T[:5], mirror(poses)[:, LEFT_ARM].T[:5]]).transpose(1, 2, 0))
    side = np.array([[1, 1, 1], [1, -1, 1]])
    elbows, wrists, hands = [
        np.dstack(left_arm_point(angles, along_m, below_m, np)) * side
        for along_m, below_m in (ELBOW_M, WRIST_M, HAND_M)
    ]
    return elbows, wrists, hands
