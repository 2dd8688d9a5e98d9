"""Turns where a hand should be into arm angles that are polite, reachable and clear of the body.

A posture is six numbers for a left arm (a right arm is its mirror image): the wrist's metres forward,
outward and up from the shoulder; how far the elbow lifts sideways, in radians; the palm's turn, from -1
(down) through 0 (inward) to 1 (up); and the hand's opening, from 0 to 1.
"""

import numpy as np

from cospeech.clearance import clearance_m
from cospeech.joints import LEFT_ARM, REST_RAD, RIGHT_ARM, mirror
from cospeech.kinematics import SHOULDERS_M, WRIST_M, left_arm_point

WRIST = slice(0, 3)
FORWARD, OUTWARD, UP, ELBOW, PALM, OPENING = range(6)

# Gesture space ends below the shoulder.
_LEAST = np.array([0.02, -0.04, -0.30, 0.08, -0.7, 0.55])
_MOST = np.array([0.27, 0.21, -0.03, 0.45, 1.0, 0.95])
NEAREST_M = 0.25  # the elbow bends no further
HEIGHTS_M = (-0.25, -0.19, -0.08)
FARTHEST_M = (0.315, 0.3, 0.27)  # at those heights: a raised arm is always bent
INNERMOST_M = (0.025, -0.02, -0.04)  # and a low hand stays beside the hip, not before the crotch
LEAST_OPENING = (0.55, 0.62, 0.78)  # half-closed hands at chest height would look like a boxer's
CLEARANCE_M = 0.038  # of each target: the way between two, and the sway of the hip, use up about half
_OUTWARD_STEP_M = 0.008
_PALM_TURN_RAD = 1.35

# ShoulderPitch, ShoulderRoll, ElbowYaw, ElbowRoll: comfortable, and inside the coupled limits.
_LOW_RAD, _HIGH_RAD = np.array([0.5, 0.06, -2.0, -1.32]), np.array([1.75, 0.95, -0.6, -0.35])
_FIRST_GUESS_RAD = np.array([1.3, 0.2, -1.4, -1.1])
_WRIST_YAW_RAD = 1.6
_ELBOW_WEIGHT_M, _DAMPING_M = 0.03, 0.015  # the wrist error that counts as much as one radian


def within_reach(posture: np.ndarray) -> np.ndarray:
    """The nearest posture in gesture space."""
    reached = np.minimum(np.maximum(posture, _LEAST), _MOST)
    reached[OUTWARD] = max(reached[OUTWARD], np.interp(reached[UP], HEIGHTS_M, INNERMOST_M))
    reached[OPENING] = max(reached[OPENING], np.interp(reached[UP], HEIGHTS_M, LEAST_OPENING))
    distance_m = length_m(reached)
    farthest_m = float(np.interp(reached[UP], HEIGHTS_M, FARTHEST_M))
    reached[WRIST] *= min(max(distance_m, NEAREST_M), farthest_m) / distance_m
    return reached


def length_m(change: np.ndarray) -> float:
    """How far a change of posture takes the wrist."""
    return float(change[WRIST] @ change[WRIST]) ** 0.5


def arm_angles(postures: np.ndarray) -> np.ndarray:
    """The left arm's six angles for each posture, moved outward wherever the hand would come too near."""
    postures = postures.copy()
    angles = np.empty_like(postures)
    pending = np.arange(len(postures))
    for _ in range(20):
        angles[pending] = _solve(postures[pending])
        pending = pending[clearance_m(both_arms(angles[pending], angles[pending])) < CLEARANCE_M]
        if not len(pending):
            break
        postures[pending, OUTWARD] += _OUTWARD_STEP_M
    return angles


def both_arms(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Poses from two sets of left-arm angles, with the head and hip at rest."""
    poses = np.tile(REST_RAD, (len(left), 1))
    poses[:, LEFT_ARM] = right
    poses[:, RIGHT_ARM] = mirror(poses)[:, RIGHT_ARM]
    poses[:, LEFT_ARM] = left
    return poses


def postures_of(angles: np.ndarray) -> np.ndarray:
    """The postures of (frames, 6) left-arm angles."""
    palm = -(angles[:, 2] + angles[:, 4] + np.pi / 2) / _PALM_TURN_RAD
    return np.column_stack([_wrists_m(angles[:, :4]), angles[:, 1], palm, angles[:, 5]])


def _solve(postures: np.ndarray) -> np.ndarray:
    """Damped least squares on the wrist's place, with the elbow's lift as a weak wish."""
    nudge_rad = 1e-4
    wanted = postures[:, :4] * (1, 1, 1, _ELBOW_WEIGHT_M)
    angles = np.tile(_FIRST_GUESS_RAD, (len(postures), 1))
    for _ in range(8):
        trials = angles[:, None] + nudge_rad * np.eye(5, 4, -1)
        reached = np.concatenate([_wrists_m(trials), _ELBOW_WEIGHT_M * trials[..., 1:2]], axis=-1)
        slopes = (reached[:, 1:] - reached[:, :1]) / nudge_rad
        normal = slopes @ slopes.transpose(0, 2, 1) + _DAMPING_M**2 * np.eye(4)
        step = np.linalg.solve(normal, slopes @ (wanted - reached[:, 0])[..., None])[..., 0]
        angles = np.clip(angles + step.clip(-0.4, 0.4), _LOW_RAD, _HIGH_RAD)
    wrist_yaw = -np.pi / 2 - _PALM_TURN_RAD * postures[:, PALM] - angles[:, 2]
    return np.column_stack([angles, wrist_yaw.clip(-_WRIST_YAW_RAD, _WRIST_YAW_RAD), postures[:, OPENING]])


def _wrists_m(angles: np.ndarray) -> np.ndarray:
    return (
        np.stack(left_arm_point([*np.moveaxis(angles, -1, 0), 0.0], *WRIST_M, np), axis=-1) - SHOULDERS_M[0]
    )


REST_POSTURE = postures_of(REST_RAD[None, LEFT_ARM])[0]
