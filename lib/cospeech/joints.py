"""Pepper's gesturing joints and their limits. "Poses" are (frames, 15) radians, in the order of JOINTS."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.errors import CospeechError

MYPY = False
if MYPY:
    from typing import List, Sequence

POSE_RATE_HZ = 50

_TABLE = (
    # name, min, max, top speed, rest
    ("HeadYaw", -2.0857, 2.0857, 7.33998, 0.0),
    ("HeadPitch", -0.7068, 0.4451, 9.22756, -0.212),
    ("LShoulderPitch", -2.0857, 2.0857, 7.33998, 1.580),
    ("LShoulderRoll", 0.0087, 1.5620, 9.22756, 0.116),
    ("LElbowYaw", -2.0857, 2.0857, 7.33998, -1.222),
    ("LElbowRoll", -1.5620, -0.0087, 9.22756, -0.518),
    ("LWristYaw", -1.8239, 1.8239, 17.3835, -0.030),
    ("LHand", 0.02, 0.98, 12.56, 0.590),
    ("RShoulderPitch", -2.0857, 2.0857, 7.33998, 1.580),
    ("RShoulderRoll", -1.5620, -0.0087, 9.22756, -0.116),
    ("RElbowYaw", -2.0857, 2.0857, 7.33998, 1.222),
    ("RElbowRoll", 0.0087, 1.5620, 9.22756, 0.518),
    ("RWristYaw", -1.8239, 1.8239, 17.3835, 0.030),
    ("RHand", 0.02, 0.98, 12.56, 0.590),
    ("HipRoll", -0.5149, 0.5149, 2.27032, 0.0),
)
JOINTS = tuple(row[0] for row in _TABLE)
PAPER_JOINTS = tuple(name for name in JOINTS if not name.endswith(("WristYaw", "Hand")))
_NUMBERS = np.array([row[1:] for row in _TABLE]).T.copy()
_NUMBERS.setflags(write=False)
MIN_RAD, MAX_RAD, TOP_SPEED_RAD_S, REST_RAD = _NUMBERS

HEAD_YAW, HEAD_PITCH = 0, 1
LEFT_ARM, RIGHT_ARM = slice(2, 8), slice(8, 14)
LEFT_ELBOW_YAW, LEFT_ELBOW_ROLL, RIGHT_ELBOW_YAW, RIGHT_ELBOW_ROLL = 4, 5, 10, 11

# The shells limit head pitch by |head yaw|, and the elbow's bend by its yaw (given here for the left arm).
HEAD_YAW_KNOTS_RAD = np.radians([33.33, 61.6, 91.4, 119.5])
HEAD_PITCH_MIN_RAD = np.radians([-40.5, -35.2, -35.1, -35.0])
HEAD_PITCH_MAX_RAD = np.radians([25.5, 20.9, 13.5, 13.5])
ELBOW_YAW_KNOTS_RAD = np.radians([-60.0, 0.0, 99.5, 119.5])
ELBOW_BEND_MAX_RAD = np.radians([78.0, 89.5, 89.5, 83.0])

# Within these, the coupled limits hold whatever the other joints do.
FREE_MIN_RAD, FREE_MAX_RAD = MIN_RAD.copy(), MAX_RAD.copy()
FREE_MIN_RAD[[HEAD_PITCH, LEFT_ELBOW_ROLL]] = HEAD_PITCH_MIN_RAD.max(), -ELBOW_BEND_MAX_RAD.min()
FREE_MAX_RAD[[HEAD_PITCH, RIGHT_ELBOW_ROLL]] = HEAD_PITCH_MAX_RAD.min(), ELBOW_BEND_MAX_RAD.min()

_MIRROR_ORDER = [0, 1, 8, 9, 10, 11, 12, 13, 2, 3, 4, 5, 6, 7, 14]
_MIRROR_SIGN = np.array([-1, 1] + [1, -1, -1, -1, -1, 1] * 2 + [-1])


def columns(names):
    # type: (Sequence[str]) -> List[int]
    for name in names:
        if name not in JOINTS:
            raise CospeechError("unknown joint %r; the joints are %s" % (name, ", ".join(JOINTS)))
    return [JOINTS.index(name) for name in names]


def complete(angles, names):
    # type: (np.ndarray, Sequence[str]) -> np.ndarray
    """Poses from the named joints' angles, with every other joint at rest."""
    poses = np.tile(REST_RAD, (len(angles), 1))
    poses[:, columns(names)] = angles
    return poses


def mirror(poses):
    # type: (np.ndarray) -> np.ndarray
    return poses[..., _MIRROR_ORDER] * _MIRROR_SIGN


def to_unit(angles, names):
    # type: (np.ndarray, Sequence[str]) -> np.ndarray
    """Each joint's range mapped onto [0, 1]."""
    chosen = columns(names)
    return (angles - MIN_RAD[chosen]) / (MAX_RAD - MIN_RAD)[chosen]


def from_unit(unit, names):
    # type: (np.ndarray, Sequence[str]) -> np.ndarray
    chosen = columns(names)
    return MIN_RAD[chosen] + unit * (MAX_RAD - MIN_RAD)[chosen]


def clip_to_limits(poses):
    # type: (np.ndarray) -> np.ndarray
    """A copy within every joint's range and the coupled head and elbow limits."""
    poses = np.clip(poses, MIN_RAD, MAX_RAD)
    turn_rad = np.abs(poses[..., HEAD_YAW])
    poses[..., HEAD_PITCH] = np.clip(
        poses[..., HEAD_PITCH],
        np.interp(turn_rad, HEAD_YAW_KNOTS_RAD, HEAD_PITCH_MIN_RAD),
        np.interp(turn_rad, HEAD_YAW_KNOTS_RAD, HEAD_PITCH_MAX_RAD),
    )
    left_rad = np.interp(poses[..., LEFT_ELBOW_YAW], ELBOW_YAW_KNOTS_RAD, ELBOW_BEND_MAX_RAD)
    right_rad = np.interp(-poses[..., RIGHT_ELBOW_YAW], ELBOW_YAW_KNOTS_RAD, ELBOW_BEND_MAX_RAD)
    poses[..., LEFT_ELBOW_ROLL] = np.maximum(poses[..., LEFT_ELBOW_ROLL], -left_rad)
    poses[..., RIGHT_ELBOW_ROLL] = np.minimum(poses[..., RIGHT_ELBOW_ROLL], right_rad)
    return poses
