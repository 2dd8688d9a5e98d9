"""The repertoire: each shape is the posture that a stroke starts from and the one that it ends in."""

from dataclasses import dataclass

import numpy as np

RECORDED_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Shape:
    ready: np.ndarray
    apex: np.ndarray


@dataclass(frozen=True)
class Kind:
    share: float  # of gestures
    two_handed: float  # share made with both hands
    repeats: float  # chance that the next accent repeats the stroke
    shapes: tuple[Shape, ...]
    recorded: tuple[Shape, ...] = ()  # from motion clips

    def draw(self, rng: np.random.Generator) -> Shape:
        """A recorded shape more often than not, unless there are so few that they would soon repeat."""
        is_recorded = rng.random() < min(RECORDED_SHARE, len(self.recorded) / (len(self.recorded) + 6))
        shapes = self.recorded if is_recorded else self.shapes
        return shapes[rng.integers(len(shapes))]


Repertoire = dict[str, Kind]


def _shapes(*pairs: tuple[tuple[float, ...], tuple[float, ...]]) -> tuple[Shape, ...]:
    units = np.array([0.01, 0.01, 0.01, 1, 1, 1])
    return tuple(Shape(units * ready, units * apex) for ready, apex in pairs)


# Postures (see posture.py), with the wrist in centimetres: forward, outward, up, elbow, palm, opening.
# fmt: off
BUILT_IN: Repertoire = {
    "beat": Kind(0.21, 0.55, 0.7, _shapes(
        ((22, 3, -12, 0.15, 0.1, 0.72), (16, 4, -20, 0.15, 0.3, 0.85)),
        ((24, 4, -8, 0.15, 0.1, 0.75), (19, 3, -17, 0.15, 0.2, 0.88)),
        ((21, 8, -13, 0.20, 0.5, 0.72), (14, 9, -20, 0.20, 0.7, 0.88)),
    )),
    "offer": Kind(0.22, 0.55, 0.5, _shapes(
        ((14, 3, -20, 0.20, 0.3, 0.65), (24, 6, -15, 0.12, 1.0, 0.95)),
        ((15, 2, -20, 0.20, 0.1, 0.65), (25, 3, -14, 0.10, 0.6, 0.90)),
        ((18, 1, -17, 0.20, 0.3, 0.65), (23, 9, -17, 0.12, 0.9, 0.95)),
    )),
    "sweep": Kind(0.13, 0.4, 0.3, _shapes(
        ((21, 2, -14, 0.25, 0.2, 0.68), (15, 16, -14, 0.30, 0.9, 0.95)),
        ((21, 3, -15, 0.25, -0.3, 0.72), (14, 15, -16, 0.35, -0.4, 0.90)),
        ((16, 3, -19, 0.20, 0.3, 0.68), (20, 14, -11, 0.30, 0.9, 0.95)),
    )),
    "gather": Kind(0.07, 0.8, 0.5, _shapes(
        ((17, 12, -14, 0.30, 0.5, 0.90), (20, 1, -16, 0.25, 0.1, 0.72)),
        ((25, 8, -12, 0.20, 0.6, 0.90), (17, 2, -18, 0.25, 0.1, 0.68)),
    )),
    "lift": Kind(0.15, 0.45, 0.35, _shapes(
        ((15, 4, -20, 0.15, 0.3, 0.68), (23, 6, -9, 0.15, 0.7, 0.92)),
        ((13, 5, -22, 0.15, 0.5, 0.70), (21, 9, -13, 0.20, 1.0, 0.92)),
    )),
    "settle": Kind(0.08, 0.7, 0.15, _shapes(
        ((21, 4, -15, 0.25, -0.4, 0.72), (13, 6, -23, 0.25, -0.6, 0.88)),
        ((16, 4, -22, 0.15, 0.2, 0.68), (5, 7, -29, 0.22, 0.4, 0.80)),
    )),
    "invite": Kind(0.14, 0.7, 0.3, _shapes(
        ((10, 5, -25, 0.15, 0.2, 0.65), (22, 5, -21, 0.12, 0.9, 0.95)),
        ((11, 7, -23, 0.20, 0.2, 0.65), (23, 2, -19, 0.12, 0.7, 0.92)),
    )),
}
# fmt: on

# Where a hand waits while the other one talks.
WAITING = np.array([0.16, 0.025, -0.195, 0.18, 0.05, 0.66])
HANGING = np.array([0.08, 0.045, -0.28, 0.16, -0.2, 0.6])
