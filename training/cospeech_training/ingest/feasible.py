"""Bends a whole motion until Pepper can follow it. Unlike a live limiter, this adds no lag."""

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter1d, maximum_filter1d

from cospeech import joints
from cospeech.clearance import gaps_m
from cospeech.joints import POSE_RATE_HZ, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S

_LEAST_GAP_M, _WANTED_GAP_M = 0.006, 0.02
_SLOW_ROUNDS, _SLOW_STRIDE_FRAMES, _SLOW_FRAMES = 6, 10, 75
_QUICK_ROUNDS, _QUICK_STRIDE_FRAMES, _QUICK_FRAMES = 12, 2, 6
_DODGING = [side.start + joint for side in (joints.LEFT_ARM, joints.RIGHT_ARM) for joint in range(3)]
_CAP_SHARE = 0.95
_MAX_EASINGS = 2000


def make_feasible(poses: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Poses within the limits and caps, clear of the body. `present` (frames, 2) says which arms are real."""
    poses = _within_caps(poses)
    # Hands that stay too near, as clasped ones do, are parted slowly: dodging would invent gestures.
    for _ in range(_SLOW_ROUNDS):
        dodge = _dodge(poses[::_SLOW_STRIDE_FRAMES], present[::_SLOW_STRIDE_FRAMES], _WANTED_GAP_M)
        poses = clip_to_limits(poses + _spread(dodge, _SLOW_STRIDE_FRAMES, _SLOW_FRAMES)[: len(poses)])
    for _ in range(_QUICK_ROUNDS):
        dodge = _dodge(poses[::_QUICK_STRIDE_FRAMES], present[::_QUICK_STRIDE_FRAMES], _LEAST_GAP_M)
        if not dodge.any():
            break
        width = 4 * _QUICK_FRAMES // _QUICK_STRIDE_FRAMES + 1
        dodge = maximum_filter1d(dodge.clip(0), width, axis=0) - maximum_filter1d(
            (-dodge).clip(0), width, axis=0
        )
        poses = _within_caps(poses + _spread(dodge, _QUICK_STRIDE_FRAMES, _QUICK_FRAMES)[: len(poses)])
    return _within_caps(poses)


def _dodge(poses: np.ndarray, present: np.ndarray, least_gap_m: float) -> np.ndarray:
    """For each pose with a gap under `least_gap_m`, the least change to the arms that opens its gaps."""
    gaps = _gaps(poses)
    gaps_real = np.column_stack([np.repeat(present, 3, axis=1), present.all(axis=1)])
    near = np.flatnonzero((gaps_real & (gaps < least_gap_m)).any(axis=1))
    shortfalls_m = ((_WANTED_GAP_M - gaps).clip(0) * gaps_real)[near]
    nudge_rad = 1e-3
    nudges = nudge_rad * np.eye(len(joints.JOINTS))[_DODGING]
    slopes = np.stack([_gaps(poses[near] + nudge) - gaps[near] for nudge in nudges], axis=-1) / nudge_rad
    dodge = np.zeros_like(poses)
    dodge[near[:, None], _DODGING] = np.einsum(
        "ng,ngj->nj", shortfalls_m / ((slopes**2).sum(axis=2) + 0.02), slopes
    )
    return dodge


def _spread(dodge: np.ndarray, stride_frames: int, sigma_frames: int) -> np.ndarray:
    return gaussian_filter1d(np.repeat(dodge, stride_frames, axis=0), sigma_frames, axis=0)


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
