"""The paper's measures: CCA, RMSE and Pearson's r, and coordination histograms."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, signal

from cospeech_training.evaluation.paper import local_cca
from cospeech_training.gaze.corpus import RATE_HZ, Stream

DELAY_EDGES_FRAMES = np.arange(-25.5, 26, 3)  # A second either way, in bins of 120 ms.

_LEAST_FRAMES = RATE_HZ
_LEAST_PEAK_RAD_S = 0.05
_PEAKS_APART_FRAMES = 5


def canonical_correlation(features: np.ndarray, angle: np.ndarray) -> float:
    """Between (frames, size) features and one angle, over the frames where both are known."""
    known = np.isfinite(features).all(axis=1) & np.isfinite(angle)
    if known.sum() < _LEAST_FRAMES:
        return np.nan
    return float(local_cca(features[known], angle[known, None], window=int(known.sum()))[0])


def rmse(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """For each column, over its known frames."""
    return np.sqrt(np.ma.masked_invalid((predicted - true) ** 2).mean(axis=0).filled(np.nan))


def pearson(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """For each column; NaN where either side is constant."""
    one, other = (np.ma.array(rows, float, mask=np.isnan(true)).anom(axis=0) for rows in (predicted, true))
    spreads = np.ma.masked_less(one.std(axis=0) * other.std(axis=0), 1e-12)
    return ((one * other).mean(axis=0) / spreads).filled(np.nan)


def velocity_peaks(angle_rad: np.ndarray) -> np.ndarray:
    """The frames at which an angle turns fastest."""
    speed = np.nan_to_num(
        np.abs(ndimage.gaussian_filter1d(angle_rad, 1.0, order=1, mode="nearest")) * RATE_HZ
    )
    return signal.find_peaks(speed, prominence=_LEAST_PEAK_RAD_S, distance=_PEAKS_APART_FRAMES)[0]


def label_changes(streams: Sequence[Stream]) -> np.ndarray:
    return np.unique(
        np.concatenate([np.flatnonzero(np.diff(each.coded(each.labels))) + 1 for each in streams])
    )


def coordination_counts(peaks: np.ndarray, events: np.ndarray) -> np.ndarray:
    """A histogram of how long after its nearest event each peak comes. `events` are sorted frames."""
    bounded = np.concatenate([[-np.inf], events, [np.inf]])
    following = np.searchsorted(bounded, peaks)
    after, before = peaks - bounded[following - 1], peaks - bounded[following]
    return np.histogram(np.where(after <= -before, after, before), DELAY_EDGES_FRAMES)[0]


def chi_squared(counts: np.ndarray, other_counts: np.ndarray) -> float:
    """From 0 for histograms of one shape to 1 for disjoint ones; NaN if either is empty."""
    if not counts.any() or not other_counts.any():
        return np.nan
    one, other = counts / counts.sum(), other_counts / other_counts.sum()
    return float(0.5 * ((one - other) ** 2 / np.where(one + other > 0, one + other, 1)).sum())
