"""Bootstrap intervals, and the significance procedure of Ondras et al."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cospeech_training.report import Estimate

BOOTSTRAP_DRAWS = 1000
MIN_GROUP_SIZE = 3


@dataclass(frozen=True)
class Difference:
    """The test that was chosen for two groups, and its two-sided p-value (NaN if there was none)."""

    test: str
    p: float


def difference(one: Sequence[float] | np.ndarray, other: Sequence[float] | np.ndarray) -> Difference:
    """Welch's t-test if both groups pass Anderson-Darling, or else Kolmogorov-Smirnov. NaNs are left out."""
    from scipy import stats

    groups = [np.ma.masked_invalid(np.asarray(group, float)).compressed() for group in (one, other)]
    if min(map(len, groups)) < MIN_GROUP_SIZE:
        return Difference("too few", math.nan)
    if all(map(looks_normal, groups)):
        return Difference("Welch", float(stats.ttest_ind(*groups, equal_var=False).pvalue))
    return Difference("Kolmogorov-Smirnov", float(stats.ks_2samp(*groups).pvalue))


def looks_normal(values: np.ndarray) -> bool:
    """Anderson-Darling at the 5% level, with Stephens's correction for an estimated mean and variance."""
    from scipy.special import log_ndtr  # scipy.stats.anderson changes its interface from 1.17 on.

    count = len(values)
    if np.ptp(values) == 0:
        return False
    z = np.sort((values - values.mean()) / values.std(ddof=1))
    statistic = -count - np.mean(np.arange(1, 2 * count, 2) * (log_ndtr(z) + log_ndtr(-z[::-1])))
    return bool(statistic * (1 + 0.75 / count + 2.25 / count**2) < 0.752)


def bootstrap(
    units: int, measure: Callable[[tuple[int, ...]], Mapping[str, float]], seed: int = 0
) -> dict[str, Estimate]:
    """What `measure` gives for all the units, with 95% percentile intervals from resampling them."""
    measure = functools.cache(measure)  # A few units have few distinct resamples.
    whole = measure(tuple(range(units)))
    if units < 2:
        return {name: Estimate(value) for name, value in whole.items()}
    picks = np.sort(np.random.default_rng(seed).integers(units, size=(BOOTSTRAP_DRAWS, units)))
    draws = [measure(tuple(pick)) for pick in picks.tolist()]
    return {name: _estimate(value, np.array([d[name] for d in draws])) for name, value in whole.items()}


def mean_estimate(values: Sequence[float] | np.ndarray, seed: int = 0) -> Estimate:
    """The mean of the finite values, with its bootstrap interval."""
    known = np.ma.masked_invalid(np.asarray(values, float)).compressed()
    if len(known) < 2:
        return Estimate(known_mean(known))
    draws = np.random.default_rng(seed).choice(known, (BOOTSTRAP_DRAWS, len(known)))
    return _estimate(float(known.mean()), draws.mean(axis=1))


def known_mean(values: Sequence[float] | np.ndarray) -> float:
    """The mean of the finite values, or NaN."""
    known = [value for value in values if math.isfinite(value)]
    return float(sum(known) / len(known)) if known else math.nan


def _estimate(value: float, draws: np.ndarray) -> Estimate:
    draws = draws[np.isfinite(draws)]
    if not len(draws):
        return Estimate(value)
    low, high = np.percentile(draws, [2.5, 97.5])
    return Estimate(value, float(low), float(high))
