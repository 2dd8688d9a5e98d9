"""Reduces one joint's 50 Hz samples to few keys, joined by cubic curves with a continuous slope."""

from dataclasses import dataclass

import numpy as np

from cospeech.joints import POSE_RATE_HZ

# ALMotion's own rate. At Choregraphe's usual 25, curves between keys could not keep to the safety caps.
FPS = POSE_RATE_HZ


@dataclass(frozen=True, eq=False)
class Curve:
    """Keys, with positions counted in frames and slopes in radians a frame."""

    positions: np.ndarray
    values: np.ndarray
    slopes: np.ndarray

    def at(self, positions: np.ndarray) -> np.ndarray:
        left = np.clip(np.searchsorted(self.positions, positions, "right") - 1, 0, len(self.positions) - 2)
        span = self.positions[left + 1] - self.positions[left]
        share = (positions - self.positions[left]) / span
        rise = self.values[left + 1] - self.values[left]
        leaving, arriving = self.slopes[left] * span - rise, self.slopes[left + 1] * span - rise
        return self.values[left] + share * (rise + (1 - share) * ((1 - share) * leaving - share * arriving))


@dataclass(frozen=True, eq=False)
class Corridor:
    """What a curve must follow and how closely, its joint's range, and how much a sample may change."""

    samples: np.ndarray
    slack: np.ndarray
    low: float
    high: float
    max_step: float
    max_change: float

    def excess(self, path: np.ndarray) -> np.ndarray:
        """Positive at each sample that breaks a bound."""
        excess = np.abs(path - self.samples) - self.slack
        too_fast = np.abs(np.diff(path)) - self.max_step
        excess[:-1] = np.where(too_fast > 0, np.maximum(excess[:-1], too_fast), excess[:-1])
        too_sudden = np.abs(np.diff(path, 2)) - self.max_change
        excess[1:-1] = np.where(too_sudden > 0, np.maximum(excess[1:-1], too_sudden), excess[1:-1])
        return excess

    def overshoot(self, curve: Curve) -> np.ndarray:
        """Positive for each span with a handle out of range. A curve never goes beyond its handles."""
        reach = np.diff(curve.positions) / 3
        leaving, arriving = (
            curve.values[:-1] + reach * curve.slopes[:-1],
            curve.values[1:] - reach * curve.slopes[1:],
        )
        handles = np.array([leaving, arriving])
        return np.maximum(self.low - handles, handles - self.high).max(axis=0) - 1e-12


def _slopes(samples: np.ndarray, corridor: Corridor) -> np.ndarray:
    """Flat at both ends, and never so steep that a span of one frame could leave the joint's range."""
    steepest = np.minimum(samples - corridor.low, corridor.high - samples) * 3
    return np.clip(np.pad((samples[2:] - samples[:-2]) / 2, 1), -steepest, steepest)


def fit_curve(corridor: Corridor) -> Curve:
    """Adds keys where the curve leaves the corridor, then drops those that it can do without."""
    samples = np.clip(corridor.samples, corridor.low, corridor.high)
    everywhere, slopes = np.arange(len(samples)), _slopes(samples, corridor)

    def through(keys: np.ndarray) -> Curve:
        return Curve(keys, samples[keys], slopes[keys])

    def excess(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each sample, and the worst of each span."""
        curve = through(keys)
        by_sample = corridor.excess(curve.at(everywhere))
        by_span = np.maximum(np.maximum.reduceat(by_sample, keys[:-1]), by_sample[keys[1:]])
        return by_sample, np.maximum(by_span, corridor.overshoot(curve))

    keys = np.append(everywhere[:-1:FPS], everywhere[-1])
    while True:
        by_sample, by_span = excess(keys)
        spans = np.flatnonzero((by_span > 0) & (np.diff(keys) > 1))
        if not len(spans):
            break
        starts, ends = keys[spans], keys[spans + 1]
        worst = [start + by_sample[start:end].argmax() for start, end in zip(starts, ends, strict=True)]
        keys = np.union1d(keys, np.clip(worst, starts + 1, ends - 1))

    # Every third key is tried at once: the spans that they open do not touch.
    phase = fruitless = 0
    while fruitless < 3:
        tried = np.arange(1 + phase, len(keys) - 1, 3)
        _, by_span = excess(np.delete(keys, tried))
        spare = tried[by_span[tried - 1 - np.arange(len(tried))] <= 0]
        keys, phase, fruitless = np.delete(keys, spare), (phase + 1) % 3, 0 if len(spare) else fruitless + 1
    return through(keys)
