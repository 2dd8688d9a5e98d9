"""SMPL-X poses on a plain skeleton, so that the licensed body model is not needed.

Only bone directions reach Pepper, and those depend little on a person's shape.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from cospeech_training.ingest.body import SIDES, Body, SourceError
from cospeech_training.ingest.joint_names import Rig
from cospeech_training.ingest.skeleton import body_from_tree

# Joints in the file: where the 15 joints of the left hand start. SMPL-X, SMPL-H, SMPL, and the body alone.
_FIRST_FINGER = {55: 25, 52: 22, 24: None, 22: None}
_JOINTS_PER_HAND = 15

# joint: (parent, offset in metres). The T pose, with x to the left, y up and z forward; palms face down.
_SPINE = {
    0: (-1, (0, 0, 0)),
    3: (0, (0, 0.11, -0.03)),
    6: (3, (0, 0.13, -0.005)),
    9: (6, (0, 0.055, 0.03)),
    12: (9, (0, 0.165, -0.03)),
    15: (12, (0, 0.16, 0.02)),
}
# The left collar, shoulder, elbow and wrist. Each one's right twin is the next joint.
_ARM = {
    13: (0.045, 0.085, -0.01),
    16: (0.11, 0.055, -0.015),
    18: (0.26, -0.055, -0.035),
    20: (0.25, 0.01, -0.01),
}
_KNUCKLES = {
    "Index": (0.10, -0.01, 0.02),
    "Middle": (0.11, -0.005, -0.005),
    "Little": (0.085, -0.015, -0.045),
}


def body_from_smplx(times_s: np.ndarray, poses: np.ndarray) -> Body:
    """`poses` holds an axis-angle rotation per joint: (frames, 165) or (frames, 55, 3)."""
    values = poses[0].size
    if values % 3 or values // 3 not in _FIRST_FINGER:
        raise SourceError(f"`poses` has {values} values a frame; expected 165 (SMPL-X), 156, 72 or 66")
    turns = poses.reshape(len(poses), -1, 3)
    rig, parents, offsets = _skeleton(values // 3)

    def local(joint: int) -> tuple[np.ndarray, np.ndarray]:
        known = np.isfinite(turns[:, joint]).all(axis=1)
        rotations = Rotation.from_rotvec(np.nan_to_num(turns[:, joint])).as_matrix()
        rotations[~known] = np.nan
        return np.broadcast_to(offsets[joint], (len(turns), 3)), rotations

    return body_from_tree(times_s, rig, parents, offsets, local)


def _skeleton(joint_count: int) -> tuple[Rig, list[int], np.ndarray]:
    parents, offsets = [-1] * joint_count, np.zeros((joint_count, 3))
    rig = Rig({"Pelvis": 0, "Neck": 12, "Head": 15}, {})
    for joint, (parent, offset) in _SPINE.items():
        parents[joint], offsets[joint] = parent, offset

    def add_chain(parent: int, joints: list[int], bones: list, twin: int) -> None:
        for joint, bone in zip(joints, bones, strict=True):
            parents[joint], offsets[joint] = parent, np.multiply(bone, (1 - 2 * twin, 1, 1))
            parent = joint

    for twin, side in enumerate(SIDES):
        arm = [joint + twin for joint in _ARM]
        add_chain(9, arm, list(_ARM.values()), twin)
        rig.joints.update({side + "Shoulder": arm[1], side + "Elbow": arm[2], side + "Wrist": arm[3]})
        if (first := _FIRST_FINGER[joint_count]) is not None:
            for order, (finger, knuckle) in enumerate(_KNUCKLES.items()):
                start = first + twin * _JOINTS_PER_HAND + 3 * order
                rig.fingers[side + finger] = chain = [start, start + 1, start + 2]
                add_chain(arm[3], chain, [np.multiply(knuckle, share) for share in (1, 0.3, 0.25)], twin)
    return rig, parents, offsets
