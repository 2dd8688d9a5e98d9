"""Pepper's joints, from the maker's documentation and URDF.

Kept apart from `cospeech.joints` on purpose: a wrong limit in the core must show up against this table.
"""

from typing import Any

import numpy as np

# name: minimum, maximum, top speed per second, Stand, Crouch
_TABLE = {
    "HeadYaw": (-2.0857, 2.0857, 7.33998, -0.008, 0.0),
    "HeadPitch": (-0.7068, 0.4451, 9.22756, -0.212, 0.445),
    "LShoulderPitch": (-2.0857, 2.0857, 7.33998, 1.580, 1.12),
    "LShoulderRoll": (0.0087, 1.5620, 9.22756, 0.117, 0.06),
    "LElbowYaw": (-2.0857, 2.0857, 7.33998, -1.218, -0.49),
    "LElbowRoll": (-1.5620, -0.0087, 9.22756, -0.518, -0.01),
    "LWristYaw": (-1.8239, 1.8239, 17.3835, -0.031, -0.8),
    "LHand": (0.02, 0.98, 12.56, 0.590, 0.6),
    "HipRoll": (-0.5149, 0.5149, 2.27032, -0.005, 0.0),
    "HipPitch": (-1.0385, 1.0385, 2.93276, -0.026, -1.038),
    "KneePitch": (-0.5149, 0.5149, 2.93276, 0.0, 0.51),
    "RShoulderPitch": (-2.0857, 2.0857, 7.33998, 1.580, 1.12),
    "RShoulderRoll": (-1.5620, -0.0087, 9.22756, -0.115, -0.06),
    "RElbowYaw": (-2.0857, 2.0857, 7.33998, 1.226, 0.49),
    "RElbowRoll": (0.0087, 1.5620, 9.22756, 0.518, 0.01),
    "RWristYaw": (-1.8239, 1.8239, 17.3835, 0.028, 0.8),
    "RHand": (0.02, 0.98, 12.56, 0.589, 0.6),
}
NAMES = list(_TABLE)
MIN_RAD, MAX_RAD, TOP_SPEED_RAD_S, STAND_RAD, CROUCH_RAD = np.array(list(_TABLE.values())).T
POSTURES = {
    "Stand": STAND_RAD,
    "StandInit": STAND_RAD,
    "StandZero": np.clip(0.0, MIN_RAD, MAX_RAD),
    "Crouch": CROUCH_RAD,
}
CHAINS = {"Head": [0, 1], "LArm": list(range(2, 8)), "Leg": [8, 9, 10], "RArm": list(range(11, 17))}
_GROUPS = {
    **CHAINS,
    **dict.fromkeys(["Body", "JointActuators"], list(range(len(NAMES)))),
    "Joints": [column for column, name in enumerate(NAMES) if "Hand" not in name],
    "Actuators": [NAMES.index("LHand"), NAMES.index("RHand")],
    **{name: [column] for column, name in enumerate(NAMES)},
}

_HEAD_YAW, _HEAD_PITCH_MIN, _HEAD_PITCH_MAX = np.radians(
    [[33.33, 61.6, 91.4, 119.5], [-40.5, -35.2, -35.1, -35.0], [25.5, 20.9, 13.5, 13.5]]
)
_LEFT_ELBOW_YAW, _ELBOW_BEND_MAX = np.radians([[-60.0, 0.0, 99.5, 119.5], [78.0, 89.5, 89.5, 83.0]])


def columns(names: Any) -> list[int]:
    """The columns of a joint, chain or group, or of a list of those."""
    listed = names if isinstance(names, list) else [names]
    for name in listed:
        if not isinstance(name, str) or name not in _GROUPS:
            raise ValueError(f"{name!r} is not a joint, chain or group")
    return [column for name in listed for column in _GROUPS[name]]


def reachable(pose: np.ndarray) -> np.ndarray:
    """The nearest pose within the joint limits, the coupled ones included."""
    pose = np.clip(pose, MIN_RAD, MAX_RAD)
    pose[1] = max(pose[1], np.interp(abs(pose[0]), _HEAD_YAW, _HEAD_PITCH_MIN))
    pose[1] = min(pose[1], np.interp(abs(pose[0]), _HEAD_YAW, _HEAD_PITCH_MAX))
    pose[5] = max(pose[5], -np.interp(pose[4], _LEFT_ELBOW_YAW, _ELBOW_BEND_MAX))
    pose[14] = min(pose[14], np.interp(-pose[13], _LEFT_ELBOW_YAW, _ELBOW_BEND_MAX))
    return pose
