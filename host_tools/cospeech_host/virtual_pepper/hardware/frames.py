"""Where the torso and head are, from the link lengths and signs of the maker's URDF."""

import numpy as np

KNEE_HEIGHT_M, THIGH_M, PELVIS_M, WAIST_M = 0.334, 0.268, 0.079, 0.139
TORSO_HEIGHT_M = KNEE_HEIGHT_M + THIGH_M + PELVIS_M + WAIST_M
NECK_IN_TORSO_M = np.array([-0.038, 0.0, 0.1699])
_X, _Y, _Z = range(3)


def _link(axis: int, angle_rad: float, then_m: object = (0, 0, 0)) -> np.ndarray:
    """A turn about an axis, and then a step along the turned axes."""
    turn, step = np.eye(4), np.eye(4)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    turn[np.ix_([first, second], [first, second])] = [[cos, -sin], [sin, cos]]
    step[:3, 3] = then_m
    return turn @ step


def position_6d(part: str, angles: dict[str, float], in_torso: bool) -> list[float]:
    """x, y, z and the turns about them, of "Torso" or "Head", in the torso's or the robot's frame."""
    if part not in ("Torso", "Head"):
        raise ValueError("the virtual Pepper locates only Torso and Head")
    chain = [
        _link(_Z, 0, (0, 0, KNEE_HEIGHT_M)),
        _link(_Y, -angles["KneePitch"], (0, 0, THIGH_M)),
        _link(_Y, -angles["HipPitch"], (0, 0, PELVIS_M)),
        _link(_X, -angles["HipRoll"], (0, 0, WAIST_M)),
    ]
    frame = np.eye(4) if in_torso else np.linalg.multi_dot(chain)
    if part == "Head":
        frame = (
            frame
            @ _link(_Z, 0, NECK_IN_TORSO_M)
            @ _link(_Z, angles["HeadYaw"])
            @ _link(_Y, angles["HeadPitch"])
        )
    turns = [
        np.arctan2(frame[2, 1], frame[2, 2]),
        -np.arcsin(frame[2, 0]),
        np.arctan2(frame[1, 0], frame[0, 0]),
    ]
    return [float(value) for value in (*frame[:3, 3], *turns)]
