"""How well retargeted wrists follow the person's."""

from dataclasses import dataclass

import numpy as np

from cospeech import kinematics
from cospeech.joints import JOINTS
from cospeech_host.motion_file import Motion
from cospeech_host.person import Person

_STILL_M2 = 1e-6


@dataclass(frozen=True, eq=False)
class Fidelity:
    """Sums over tracked frames, so that adding two pools their takes."""

    sums: np.ndarray  # rows: Pepper times person, Pepper squared, person squared; columns: x, y, z

    def __add__(self, other: "Fidelity") -> "Fidelity":
        return Fidelity(self.sums + other.sums)

    @property
    def correlation(self) -> float:
        """Over both wrists and all three axes."""
        return _correlation(self.sums.sum(axis=1))

    @property
    def size(self) -> float:
        """Pepper's RMS distance from its mean, over the person's."""
        return float(np.sqrt(self.sums[1].sum() / self.sums[2].sum()))

    def __str__(self) -> str:
        if self.sums[2].sum() < _STILL_M2:
            return "the wrists do not move"
        axes = "forward {:.2f}, sideways {:.2f}, up {:.2f}".format(*map(_correlation, self.sums.T))
        return f"wrists correlate at {self.correlation:.2f} ({axes}), at {self.size:.2f} times the size"


def measure_fidelity(motion: Motion, person: Person) -> Fidelity:
    """Each wrist's mean position is removed first, so posture earns nothing."""
    sums = np.zeros((3, 3))
    robot_m = kinematics.arm_points(np.nan_to_num(motion.at(motion.times_s, JOINTS)))[1]
    for robot, human in zip(robot_m.swapaxes(0, 1), person.pair("Wrist").swapaxes(0, 1), strict=True):
        if (seen := np.isfinite(human[:, 0])).any():
            robot, human = (path[seen] - path[seen].mean(axis=0) for path in (robot, human))
            sums += [(robot * human).sum(axis=0), (robot**2).sum(axis=0), (human**2).sum(axis=0)]
    return Fidelity(sums)


def _correlation(sums: np.ndarray) -> float:
    return float(sums[0] / np.sqrt(sums[1] * sums[2] + 1e-30))
