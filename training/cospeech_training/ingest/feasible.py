"""Bends a whole motion until Pepper can follow it. Knowing the future, this adds no lag, as a live limiter must."""

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter1d, maximum_filter1d, minimum_filter1d

from cospeech import joints
from cospeech.clearance import gaps_m
from cospeech.joints import POSE_RATE_HZ, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S

_ROUNDS = 12
_LEAST_GAP_M, _WANTED_GAP_M = 0.008, 0.02
_GAP_STRIDE_FRAMES = 3
_DODGE_STEPS = 4  # of that stride: a dodge starts this early, and ends this late
_DODGING = [side.start + joint for side in (joints.LEFT_ARM, joints.RIGHT_ARM) for joint in range(3)]
_CAP_SHARE = 0.95
_MAX_EASINGS = 2000


def make_feasible(poses: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Poses within the limits and caps, clear of the body. `present` (frames, 2) says which arms are real."""
    poses = _within_caps(poses)
    for _ in range(_ROUNDS):
        dodge = _dodge(poses[::_GAP_STRIDE_FRAMES], present[::_GAP_STRIDE_FRAMES])
        if not dodge.any():
            break
        held = np.repeat(dodge, _GAP_STRIDE_FRAMES, axis=0)[: len(poses)]
        poses[:, _DODGING] += gaussian_filter1d(held, _DODGE_STEPS * _GAP_STRIDE_FRAMES / 2, axis=0)
        poses = _within_caps(poses)
    return poses


def _dodge(poses: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The least change to the arms that opens each pose's narrowest gap, spread over its neighbours."""
    gaps = _gaps(poses)
    gaps[~np.column_stack([np.repeat(present, 3, axis=1), present.all(axis=1)])] = np.inf
    near = np.flatnonzero(gaps.min(axis=1) < _LEAST_GAP_M)
    worst = gaps[near].argmin(axis=1)
    nudge_rad = 1e-3
    nudges = nudge_rad * np.eye(len(joints.JOINTS))[_DODGING]
    nudged = np.column_stack([_gaps(poses[near] + nudge)[range(len(near)), worst] for nudge in nudges])
    slopes = (nudged - gaps[near, worst, None]) / nudge_rad
    dodge = np.zeros((len(poses), len(_DODGING)))
    dodge[near] = slopes * ((_WANTED_GAP_M - gaps[near, worst]) / ((slopes**2).sum(axis=1) + 0.005))[:, None]
    width = 2 * _DODGE_STEPS + 1
    return maximum_filter1d(dodge.clip(0), width, axis=0) + minimum_filter1d(
        dodge.clip(None, 0), width, axis=0
    )


def _gaps(poses: np.ndarray) -> np.ndarray:
    return np.array([gaps_m(pose) for pose in poses.tolist()]).reshape(-1, 7)


def _within_caps(poses: np.ndarray) -> np.ndarray:
    poses = clip_to_limits(poses)
    for column, angles in enumerate(poses.T):
        _ease(angles, MAX_SPEED_RAD_S[column], MAX_ACCELERATION_RAD_S2[column])
    return clip_to_limits(poses)


def _ease(angles: np.ndarray, max_speed_rad_s: float, max_acceleration_rad_s2: float) -> None:
    """Smooths one joint in place, again and again, but only around the frames that break a cap."""
    max_step = _CAP_SHARE * max_speed_rad_s / POSE_RATE_HZ
    max_change = _CAP_SHARE * max_acceleration_rad_s2 / POSE_RATE_HZ**2
    reach = 8
    active = np.arange(len(angles))
    for _ in range(_MAX_EASINGS):
        before = angles[np.maximum(active - 1, 0)] - angles[active]
        after = angles[np.minimum(active + 1, len(angles) - 1)] - angles[active]
        inside = (active > 0) & (active < len(angles) - 1)
        broken = (np.abs(after) > max_step) | (inside & (np.abs(before + after) > max_change))
        if not broken.any():
            return
        weights = convolve1d(maximum_filter1d(broken, reach + 1).astype(float), np.hanning(reach + 1))
        angles[active] += 0.4 * weights / (reach / 2) * (before + after)
        active = active[maximum_filter1d(broken, 12 * reach + 1)]
