"""A person's own motion, kept beside a take to score against and to show next to Pepper."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

PERSON_JOINTS = (
    "Pelvis", "Neck", "Head", "Nose",
    "LeftShoulder", "LeftElbow", "LeftWrist",
    "RightShoulder", "RightElbow", "RightWrist",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Person:
    """The person's bone directions on Pepper's link lengths, at 50 Hz, low-passed at 4 Hz.

    `points_m` is (frames, PERSON_JOINTS, 3) in Pepper's torso frame (x forward, y left, z up),
    as `cospeech.kinematics.arm_points` gives them. NaN marks what was not seen.
    """

    points_m: np.ndarray

    def pair(self, joint: str) -> np.ndarray:
        """(frames, 2, 3), left then right, for "Shoulder", "Elbow" or "Wrist"."""
        return self.points_m[:, [PERSON_JOINTS.index(side + joint) for side in ("Left", "Right")]]

    def wrist_paths_m(self) -> np.ndarray:
        """(frames, 2, 3): each wrist relative to its shoulder."""
        return self.pair("Wrist") - self.pair("Shoulder")
