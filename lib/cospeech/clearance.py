"""How far each hand is from the tablet, torso, head and other hand, on simple shapes that enclose them."""

from __future__ import absolute_import, division

import math

import numpy as np

from cospeech.kinematics import left_arm_point

MYPY = False
if MYPY:
    from typing import Any, Tuple

HAND_RADIUS_M = 0.055
_TABLET_X, _TABLET_Z = 0.0839, 0.0625
_TABLET_SIN, _TABLET_COS = math.sin(math.radians(30)), math.cos(math.radians(30))
_TABLET_HALF_DEPTH, _TABLET_HALF_WIDTH, _TABLET_HALF_HEIGHT = 0.008, 0.123, 0.0875
_TORSO_X, _TORSO_TOP_Z, _TORSO_RADIUS, _HIP_Z = -0.015, 0.05, 0.11, -0.139
_HEAD_X, _HEAD_Z, _HEAD_RADIUS = -0.038, 0.28, 0.18  # Holds the head at any yaw and pitch.
_ALONG_M, _BELOW_M = 0.2195, 0.005  # The middle of the hand itself; NAOqi's hand centre is what it grasps.

# No gap changes by more per radian of each joint: its distance to the hand, and a tenth more for the hips.
LEVERS_M = 1.1 * np.array([0, 0] + [0.405, 0.405, 0.222, 0.222, 0.005, 0] * 2 + [0.19])


def _body_gaps_m(x, y, z, hip_roll_rad, sqrt):
    # type: (Any, Any, Any, Any, Any) -> Tuple[Any, Any, Any]
    forward, up = x - _TABLET_X, z - _TABLET_Z
    depth = abs(_TABLET_COS * forward + _TABLET_SIN * up) - _TABLET_HALF_DEPTH
    height = abs(_TABLET_COS * up - _TABLET_SIN * forward) - _TABLET_HALF_HEIGHT
    width = abs(y) - _TABLET_HALF_WIDTH
    tablet = depth * depth * (depth > 0) + height * height * (height > 0) + width * width * (width > 0)
    forward, above = x - _TORSO_X, z - _TORSO_TOP_Z
    aside = y - (_HIP_Z - z) * (z < _HIP_Z) * hip_roll_rad
    torso = forward * forward + aside * aside + above * above * (above > 0)
    forward, up = x - _HEAD_X, z - _HEAD_Z
    return (
        sqrt(tablet + 1e-12) - HAND_RADIUS_M,  # Not of zero, where a root has no slope to learn from.
        sqrt(torso) - (_TORSO_RADIUS + HAND_RADIUS_M),
        sqrt(forward * forward + y * y + up * up) - (_HEAD_RADIUS + HAND_RADIUS_M),
    )


def gaps_m(pose, maths=math):
    # type: (Any, Any) -> Tuple[Any, ...]
    """Left hand to tablet, torso and head; the same for the right; then hand to hand. Negative is too near.

    `pose` holds 15 floats, or 15 arrays if `maths` is numpy or a library like it.
    """
    left_x, left_y, left_z = left_arm_point(pose[2:7], _ALONG_M, _BELOW_M, maths)
    # The body is symmetric, so the right hand is measured as its mirror image.
    x, y, z = left_arm_point((pose[8], -pose[9], -pose[10], -pose[11], -pose[12]), _ALONG_M, _BELOW_M, maths)
    sqrt = maths.sqrt
    left, right = _body_gaps_m(left_x, left_y, left_z, pose[14], sqrt), _body_gaps_m(x, y, z, -pose[14], sqrt)
    x, y, z = left_x - x, left_y + y, left_z - z
    return left + right + (sqrt(x * x + y * y + z * z) - 2 * HAND_RADIUS_M,)


def clearance_m(poses):
    # type: (np.ndarray) -> np.ndarray
    """The smallest gap of each pose."""
    return np.min(gaps_m(poses.T, np), axis=0)
