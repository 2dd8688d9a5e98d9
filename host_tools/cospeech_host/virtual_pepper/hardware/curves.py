"""Keyframe curves for ALMotion's blocking calls."""

from typing import Any

import numpy as np

_ALONG = np.linspace(0, 1, 32, endpoint=False)[:, None]
_BERNSTEIN = np.hstack(
    [(1 - _ALONG) ** 3, 3 * _ALONG * (1 - _ALONG) ** 2, 3 * _ALONG**2 * (1 - _ALONG), _ALONG**3]
)


def sample_curve(start_rad: float, times_s: list[float], keys: list[Any]) -> np.ndarray:
    """Rows of (time, angle) along cubic Béziers from the present angle through the keys.

    A key is a bare angle, or `[angle, handle before, handle after]` with handles `[type, dTime, dAngle]`.
    """
    if len(times_s) != len(keys) or not keys:
        raise ValueError("each joint needs as many times as angles, and at least one")
    keys = [start_rad, *keys]
    angles = [key[0] if isinstance(key, list) else key for key in keys]
    points = np.array([[0.0, *times_s], angles], float).T
    gaps_s = np.diff(points[:, 0])
    if not np.isfinite(points).all() or (gaps_s <= 0).any():
        raise ValueError("times must rise from above zero, and angles must be finite")
    slopes = np.zeros(len(keys))
    slopes[1:-1] = (points[2:, 1] - points[:-2, 1]) / (points[2:, 0] - points[:-2, 0])

    def handle(index: int, side: int, reach_s: float) -> np.ndarray:
        if isinstance(keys[index], list):
            return points[index] + keys[index][side][1:]
        return points[index] + [reach_s, reach_s * slopes[index]]

    segments = [
        _BERNSTEIN @ [points[i], handle(i, 2, gap_s / 3), handle(i + 1, 1, -gap_s / 3), points[i + 1]]
        for i, gap_s in enumerate(gaps_s)
    ]
    return np.vstack([*segments, points[-1]])
