"""Pepper's arm angles for a person's bone directions. A right arm is solved as its mirror image.

Arrays here are (frames, 2, ...). The four angles are ShoulderPitch, ShoulderRoll, ElbowYaw and ElbowRoll.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cospeech import joints, kinematics
from cospeech.kinematics import FOREARM_M, UPPER_ARM_M, left_arm_point
from cospeech_training.ingest.vectors import angle_between, dot, length, ramp, unit

_ARM = slice(joints.LEFT_ARM.start, joints.LEFT_ARM.start + 4)
_MARGIN_RAD = 0.02  # Room for the smoothing filter's overshoot.
_LOW_RAD, _HIGH_RAD = joints.MIN_RAD[_ARM] + _MARGIN_RAD, joints.MAX_RAD[_ARM] - _MARGIN_RAD
_REST_RAD = joints.REST_RAD[_ARM]

_NEAREST_WRIST_M = 0.25  # From the shoulder, with the elbow bent to its limit.
_SOFTNESS_M = 0.015
_FORWARD_BIAS = np.array([0.7, 0, 0])
_SHIFT_SECONDS = 3
_SHIFT_ROUNDS = 2
# How many metres of wrist error weigh as much as one radian away from the person's own angle.
_LIKENESS_M_RAD = np.array([0.04, 0.02, 0.04, 0.015])
_SOLVER_STEPS = 8
_LONGEST_STEP_RAD = 0.3


def solve_arms(upper_arms: np.ndarray, forearms: np.ndarray) -> np.ndarray:
    """(frames, 2, 4) angles whose wrists trace the person's paths, moved out to where Pepper reaches."""
    own_rad = _own_angles(upper_arms, forearms)
    goals_m = _within_reach(UPPER_ARM_M * upper_arms + FOREARM_M * forearms)
    angles = own_rad = own_rad.clip(_lowest_rad(own_rad), _HIGH_RAD)
    for _ in range(_SOLVER_STEPS):
        angles = _step(angles, own_rad, goals_m)
    return angles


def wrist_yaws(angles: np.ndarray, forearms: np.ndarray, thumb_sides: np.ndarray) -> np.ndarray:
    """(frames, 2) WristYaw that faces each palm as the person's does."""
    along, leftward, upward = _forearm_axes(angles)
    # Pepper's forearm may point elsewhere than the person's: carry the hand across by the shortest turn.
    halfway = unit(along + forearms)
    thumbs = thumb_sides - 2 * dot(thumb_sides, halfway)[..., None] * halfway
    yaws_rad = np.arctan2(-dot(thumbs, upward), -dot(thumbs, leftward))  # At zero, the thumb is on the right.
    return _steadied(yaws_rad, 0.0, 1.0)


def _own_angles(upper_arms: np.ndarray, forearms: np.ndarray) -> np.ndarray:
    """The angles that copy both bones, however far past Pepper's limits that is."""
    x, y, z = np.moveaxis(upper_arms, -1, 0)
    angles = np.zeros((*x.shape, 4))
    # Pitch means nothing for an arm held straight out to the side, nor yaw for a straight elbow.
    angles[..., 0] = _steadied(np.arctan2(-z, x), _REST_RAD[0] / 2, ramp(np.hypot(x, z), 0.05, 0.4))
    elbow_x, elbow_y, _ = _point(np.zeros(4), 0.0)
    angles[..., 1] = np.arcsin(y.clip(-1, 1)) - np.arctan2(elbow_y, elbow_x)
    along, leftward, upward = _forearm_axes(angles)
    bend_rad = angle_between(forearms, along)
    yaw_rad = np.arctan2(-dot(forearms, upward), -dot(forearms, leftward))
    angles[..., 2] = _steadied(yaw_rad, _REST_RAD[2], ramp(bend_rad, *np.radians([5, 30])))
    angles[..., 3] = -bend_rad
    return angles


def _steadied(angle_rad: np.ndarray, neutral_rad: float, trust: np.ndarray | float) -> np.ndarray:
    """Fades to neutral where the angle is not to be trusted, and on the far side, where it would wrap."""
    away_rad = (angle_rad - neutral_rad + np.pi) % (2 * np.pi) - np.pi
    return neutral_rad + away_rad * trust * ramp(np.abs(away_rad), np.pi, 0.75 * np.pi)


def _within_reach(wrists_m: np.ndarray) -> np.ndarray:
    """People hold their hands nearer than Pepper can. A slow shift outwards leaves each stroke its shape."""
    for _ in range(_SHIFT_ROUNDS):
        push_m = _pushed_out(wrists_m) - wrists_m
        wrists_m = wrists_m + gaussian_filter1d(push_m, _SHIFT_SECONDS * joints.POSE_RATE_HZ, axis=0)
    return _pushed_out(wrists_m)


def _pushed_out(wrists_m: np.ndarray) -> np.ndarray:
    """Away from the shoulder, and more forward than not: depth is what an audience sees least."""
    distance_m = length(wrists_m)
    wanted_m = _NEAREST_WRIST_M + _SOFTNESS_M * np.logaddexp(0, (distance_m - _NEAREST_WRIST_M) / _SOFTNESS_M)
    way = unit(wrists_m / (distance_m[..., None] + 1e-9) + _FORWARD_BIAS)
    along_m = dot(wrists_m, way)
    return wrists_m + way * (np.sqrt(along_m**2 + np.abs(wanted_m**2 - distance_m**2)) - along_m)[..., None]


def _step(angles: np.ndarray, own_rad: np.ndarray, goals_m: np.ndarray) -> np.ndarray:
    """One Gauss-Newton step for all frames at once, holding still each joint that presses on a limit."""
    nudge_rad = 1e-5
    wrists_m = _point(angles, FOREARM_M)
    slopes = np.stack([_point(angles + nudge, FOREARM_M) - wrists_m for nudge in nudge_rad * np.eye(4)], -2)
    slopes /= nudge_rad
    pull = dot(slopes, (goals_m - wrists_m)[..., None, :]) + _LIKENESS_M_RAD**2 * (own_rad - angles)
    pressed = np.where(pull < 0, angles <= _lowest_rad(angles), angles >= _HIGH_RAD)
    stiffness = slopes @ slopes.swapaxes(-1, -2)
    stiffness[..., range(4), range(4)] += 2 * _LIKENESS_M_RAD**2 + 1e3 * pressed
    step = np.linalg.solve(stiffness, pull[..., None])[..., 0]
    step /= np.maximum(1, length(step) / _LONGEST_STEP_RAD)[..., None]
    return (angles + step).clip(_lowest_rad(angles + step), _HIGH_RAD)


def _lowest_rad(angles: np.ndarray) -> np.ndarray:
    lowest = np.broadcast_to(_LOW_RAD, angles.shape).copy()
    lowest[..., 3] = _MARGIN_RAD - np.interp(
        angles[..., 2], joints.ELBOW_YAW_KNOTS_RAD, joints.ELBOW_BEND_MAX_RAD
    )
    return lowest


def _point(angles: np.ndarray, along_m: float, below_m: float = 0.0) -> np.ndarray:
    """A point on the forearm, from the shoulder."""
    point = left_arm_point([*np.moveaxis(angles, -1, 0), 0.0], along_m, below_m, np)
    return np.stack(point, axis=-1) - kinematics.SHOULDERS_M[0]


def _forearm_axes(angles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    elbow = _point(angles, 0.0)
    along, upward = _point(angles, 1.0) - elbow, _point(angles, 0.0, -1.0) - elbow
    return along, np.cross(upward, along), upward
