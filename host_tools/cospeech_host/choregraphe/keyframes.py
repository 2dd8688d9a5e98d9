"""Reduces one joint's 50 Hz samples to few keys, joined by cubic curves with a continuous slope."""

from dataclasses import dataclass

import numpy as np

from cospeech.joints import POSE_RATE_HZ

FPS = 25  # Choregraphe's usual rate. Keys stand on whole frames.
SAMPLES_PER_FRAME = POSE_RATE_HZ // FPS


@dataclass(frozen=True, eq=False)
class Curve:
    """Keys, with positions counted in samples and slopes in radians a sample."""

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
    """Where a curve may go at each sample, and how much it may change from one sample to the next."""

    low: np.ndarray
    high: np.ndarray
    max_step: float
    max_change: float

    def excess(self, path: np.ndarray) -> np.ndarray:
        """Positive at each sample that breaks a bound."""
        excess = np.maximum(self.low - path, path - self.high)
        too_fast = np.abs(np.diff(path)) - self.max_step
        excess[:-1] = np.where(too_fast > 0, np.maximum(excess[:-1], too_fast), excess[:-1])
        too_sudden = np.abs(np.diff(path, 2)) - self.max_change
        excess[1:-1] = np.where(too_sudden > 0, np.maximum(excess[1:-1], too_sudden), excess[1:-1])
        return excess


def _slopes(samples: np.ndarray) -> np.ndarray:
    """Flat at both ends and wherever the motion turns, so that a curve does not overshoot there."""
    steps = np.diff(samples)
    return np.pad(np.where(steps[1:] * steps[:-1] > 0, (steps[1:] + steps[:-1]) / 2, 0), 1)


def fit_curve(samples: np.ndarray, corridor: Corridor) -> Curve:
    """Adds keys where the curve leaves the corridor, then drops those that it can do without.

    `samples` must span whole frames. Keys on neighbouring frames are the best that can be done.
    """
    everywhere, slopes = np.arange(len(samples)), _slopes(samples)

    def through(keys: np.ndarray) -> Curve:
        return Curve(keys, samples[keys], slopes[keys])

    def excess(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each sample, and the worst of each span."""
        by_sample = corridor.excess(through(keys).at(everywhere))
        return by_sample, np.maximum(np.maximum.reduceat(by_sample, keys[:-1]), by_sample[keys[1:]])

    keys = np.append(everywhere[:-1:POSE_RATE_HZ], everywhere[-1])
    while True:
        by_sample, by_span = excess(keys)
        spans = np.flatnonzero((by_span > 0) & (np.diff(keys) > SAMPLES_PER_FRAME))
        if not len(spans):
            break
        starts, ends = keys[spans], keys[spans + 1]
        worst = [start + by_sample[start:end].argmax() for start, end in zip(starts, ends, strict=True)]
        on_frames = np.array(worst) // SAMPLES_PER_FRAME * SAMPLES_PER_FRAME
        keys = np.union1d(keys, np.clip(on_frames, starts + SAMPLES_PER_FRAME, ends - SAMPLES_PER_FRAME))

    # Every third key is tried at once: the spans that they open do not touch.
    phase = fruitless = 0
    while fruitless < 3:
        tried = np.arange(1 + phase, len(keys) - 1, 3)
        _, by_span = excess(np.delete(keys, tried))
        spare = tried[by_span[tried - 1 - np.arange(len(tried))] <= 0]
        keys, phase, fruitless = np.delete(keys, spare), (phase + 1) % 3, 0 if len(spare) else fruitless + 1
    return through(keys)
