"""Geometry and gap handling on arrays whose first axis is time. NaN passes through."""

import numpy as np

from cospeech.filters import lowpass
from cospeech.joints import POSE_RATE_HZ


def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", one, other)


def length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """NaN for a vector of no length."""
    lengths = length(vectors)[..., None]
    return vectors / np.where(lengths > 1e-12, lengths, np.nan)


def angle_between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.arccos(dot(unit(one), unit(other)).clip(-1, 1))


def square_to(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The unit vectors nearest to `vectors` that are at right angles to the unit `axes`."""
    return unit(vectors - dot(vectors, axes)[..., None] * axes)


def is_known(rows: np.ndarray) -> np.ndarray:
    """Per frame, whether every value is finite."""
    return np.isfinite(rows).all(axis=tuple(range(1, rows.ndim)))


def typical(rows: np.ndarray) -> np.ndarray:
    """The median of the fully known frames; NaN if there are none."""
    known = rows[is_known(rows)]
    return np.median(known, axis=0) if len(known) else np.full(rows.shape[1:], np.nan)


def bridged(rows: np.ndarray, default: np.ndarray | float = 0.0) -> np.ndarray:
    """Gaps filled by straight lines, so that filters can run. Callers mask them again afterwards."""
    filled = np.array(rows, order="C")
    frames = np.arange(len(rows))
    defaults = np.broadcast_to(default, rows.shape[1:]).ravel()
    for column, fallback in zip(filled.reshape(len(rows), -1).T, defaults, strict=True):
        known = np.isfinite(column)
        if not known.all():
            column[:] = np.interp(frames, frames[known], column[known]) if known.any() else fallback
    return filled


def smoothed(rows: np.ndarray) -> np.ndarray:
    """50 Hz rows through the paper's 4 Hz filter, with their gaps kept."""
    flat = lowpass(bridged(rows).reshape(len(rows), -1), rate_hz=POSE_RATE_HZ)
    return np.where(np.isfinite(rows), np.reshape(flat, rows.shape), np.nan)


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start`, 1 at `end`, level at both."""
    share = ((values - start) / (end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)
