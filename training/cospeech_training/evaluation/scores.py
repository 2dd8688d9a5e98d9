"""How like a person a motion is, judged from the wrists. docs/evaluation.md defines each score.

A wrist path is (frames, 2, 3): metres from each shoulder in the torso's frame, left then right,
at 50 Hz. NaN marks frames that were not tracked. `score_poses` is the one-call entry point.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from cospeech import kinematics
from cospeech.errors import CospeechError
from cospeech.filters import lowpass

RATE_HZ = 50
SAMPLES_PER_FRAME = 16000 // RATE_HZ
SPREAD_WINDOW_FRAMES = 6 * RATE_HZ
SHAPE_WINDOW_FRAMES = RATE_HZ
SHAPE_STEP_FRAMES = RATE_HZ // 10
SHAPE_SIZE = 6 * SHAPE_WINDOW_FRAMES // SHAPE_STEP_FRAMES
SMOOTHING_FRAMES = 0.1 * RATE_HZ
MIN_ROLL_FRAMES = 2 * RATE_HZ
STILL_CM_S = 1e-6  # Below this, speed is the low-pass filter's rounding error.

# Speeds are counted in fine bins so that clips pool by addition, which makes resampling cheap.
FINE_BIN_CM_S = 0.05
FINE_BINS = 8000
FINE_BINS_PER_COARSE = 80  # 4 cm/s: the Hellinger bin, and the limit of a hold.
COARSE_BINS = 25
PERCENTILES = (10, 50, 90, 99)
PER_CLIP = ("spread_cm", "reach_cm", "tremor_per_s", "coupling")

Scores = dict[str, float]


@dataclass(frozen=True)
class Tally:
    """Sums from which every score follows. Adding two tallies pools their clips."""

    clips: int
    clip_sums: np.ndarray  # Of each score in PER_CLIP, over the clips for which it is defined,
    clip_counts: np.ndarray  # and how many those are.
    speed_counts: np.ndarray
    speed_sum_cm_s: float
    windows: int
    window_sum: np.ndarray
    window_products: np.ndarray

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def wrist_paths(poses: np.ndarray) -> np.ndarray:
    """Wrist paths of the robot for (frames, 15) poses."""
    return np.asarray(kinematics.arm_points(poses)[1] - kinematics.SHOULDERS_M)


def score_poses(
    clips: Iterable[tuple[np.ndarray, np.ndarray | None]], people: Iterable[np.ndarray] = ()
) -> Scores:
    """Score (poses, 16 kHz audio) clips; Hellinger and Fréchet need `people`, as wrist paths."""
    reference = [tally(paths) for paths in people]
    pooled = pool([tally(wrist_paths(poses), audio) for poses, audio in clips])
    return scores(pooled, pool(reference) if reference else None)


def pool(tallies: Sequence[Tally]) -> Tally:
    return sum(tallies[1:], tallies[0])


def tally(paths: np.ndarray, audio: np.ndarray | None = None) -> Tally:
    """Measure one clip. No filter or window reaches across a gap in tracking."""
    runs = tracked_runs(paths)
    if not runs:
        raise CospeechError("a clip needs at least one second with both wrists tracked")
    level = np.empty(0) if audio is None else loudness(audio)
    positions = [smooth_cm(paths[run]) for run in runs]
    speeds = [_magnitude(position, order=1) for position in positions]
    speed = np.concatenate(speeds)
    acceleration = np.concatenate([_magnitude(position, order=2) for position in positions])
    lengths = np.array([len(position) for position in positions])
    couplings = [coupling(s.mean(axis=1), level[run]) for s, run in zip(speeds, runs, strict=True)]
    per_clip = [
        np.sqrt(np.average([_window_variance(p) for p in positions], weights=lengths)),
        np.concatenate(positions)[:, :, 0].mean(),
        acceleration.mean() / speed.mean() if speed.mean() > STILL_CM_S else np.nan,
        np.ma.filled(np.ma.average(np.ma.masked_invalid(couplings), weights=lengths), np.nan),
    ]
    bins = np.minimum(speed / FINE_BIN_CM_S, FINE_BINS - 1).astype(int)
    windows = np.concatenate([_shape_windows(position) for position in positions])
    return Tally(
        clips=1,
        clip_sums=np.nan_to_num(per_clip),
        clip_counts=np.isfinite(per_clip).astype(int),
        speed_counts=np.bincount(bins.ravel(), minlength=FINE_BINS),
        speed_sum_cm_s=speed.sum(),
        windows=len(windows),
        window_sum=windows.sum(axis=0),
        window_products=windows.T @ windows,
    )


def scores(pooled: Tally, people: Tally | None = None) -> Scores:
    """Every score of a tally, in the units that its name carries. NaN means undefined."""
    counts = np.where(pooled.clip_counts, pooled.clip_counts, np.nan)
    result = {
        **dict(zip(PER_CLIP, pooled.clip_sums / counts, strict=True)),
        "speed_mean_cm_s": pooled.speed_sum_cm_s / pooled.speed_counts.sum(),
        **{f"speed_p{p}_cm_s": _percentile(pooled.speed_counts, p) for p in PERCENTILES},
        "holds": speed_histogram(pooled)[0],
    }
    if people is not None:
        result |= {"hellinger": hellinger(pooled, people), "frechet": frechet(pooled, people)}
    return {name: float(value) for name, value in result.items()}


def speed_histogram(pooled: Tally) -> np.ndarray:
    """Share of frames in each 4 cm/s bin up to 1 m/s, then in one overflow bin."""
    starts = np.arange(COARSE_BINS + 1) * FINE_BINS_PER_COARSE
    return np.asarray(np.add.reduceat(pooled.speed_counts, starts) / pooled.speed_counts.sum())


def hellinger(one: Tally, other: Tally) -> float:
    overlap = np.sqrt(speed_histogram(one) * speed_histogram(other)).sum()
    return float(np.sqrt(max(0.0, 1 - overlap)))


def frechet(one: Tally, other: Tally) -> float:
    """Squared Fréchet distance, as in FGD, between the shapes of one-second movements."""
    (mean_a, covariance_a), (mean_b, covariance_b) = _gaussian(one), _gaussian(other)
    values, vectors = np.linalg.eigh(covariance_a)
    root = vectors * np.sqrt(values.clip(0))
    shared = np.sqrt(np.linalg.eigvalsh(root.T @ covariance_b @ root).clip(0)).sum()
    apart = ((mean_a - mean_b) ** 2).sum() + np.trace(covariance_a + covariance_b)
    return float(max(0.0, apart - 2 * shared))


def loudness(audio: np.ndarray) -> np.ndarray:
    """Square root of the RMS of each 20 ms frame."""
    whole = len(audio) // SAMPLES_PER_FRAME * SAMPLES_PER_FRAME
    frames = np.asarray(audio[:whole], np.float32).reshape(-1, SAMPLES_PER_FRAME)
    return np.asarray(np.einsum("ij,ij->i", frames, frames) / SAMPLES_PER_FRAME, float) ** 0.25


def coupling(speed: np.ndarray, level: np.ndarray) -> float:
    """Correlation of speed with loudness, less its mean over every roll of 2 s or more."""
    frames = min(len(speed), len(level))
    if frames < 2 * MIN_ROLL_FRAMES:
        return np.nan
    speed, level = (gaussian_filter1d(x[:frames], SMOOTHING_FRAMES) for x in (speed, level))
    if speed.std() < STILL_CM_S or level.std() < STILL_CM_S:
        return 0.0
    speed, level = (np.fft.rfft((x - x.mean()) / x.std()) for x in (speed, level))
    by_roll = np.fft.irfft(speed * level.conj(), frames) / frames
    return float(by_roll[0] - by_roll[MIN_ROLL_FRAMES : frames - MIN_ROLL_FRAMES + 1].mean())


def smooth_cm(paths: np.ndarray) -> np.ndarray:
    """Fully tracked wrist paths, low-passed at 4 Hz, in centimetres."""
    return 100 * np.reshape(lowpass(paths.reshape(-1, 6), rate_hz=RATE_HZ), (-1, 2, 3))


def speeds_cm_s(paths: np.ndarray) -> np.ndarray:
    """Speed of each wrist of a fully tracked path, shaped (frames - 1, 2)."""
    return _magnitude(smooth_cm(paths), order=1)


def tracked_runs(rows: np.ndarray, min_frames: int = RATE_HZ) -> list[slice]:
    """The stretches of at least `min_frames` rows that hold no NaN."""
    tracked = np.isfinite(rows).all(axis=tuple(range(1, rows.ndim)))
    edges = np.flatnonzero(np.diff(tracked, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, stop) for start, stop in edges if stop - start >= min_frames]


def _magnitude(position: np.ndarray, order: int) -> np.ndarray:
    """Length of each wrist's velocity (order 1) or acceleration (order 2)."""
    return np.asarray(np.linalg.norm(np.diff(position, order, axis=0), axis=2) * RATE_HZ**order)


def _window_variance(position: np.ndarray) -> float:
    """Mean squared distance of a wrist from its mean, over sliding 6 s windows."""
    size = min(SPREAD_WINDOW_FRAMES, len(position))
    centred = position - position.mean(axis=0)
    mean, square = (uniform_filter1d(x, size, axis=0) for x in (centred, centred**2))
    whole_windows = slice(size // 2, len(position) - (size - 1) // 2)
    return float((square - mean**2)[whole_windows].sum(axis=2).clip(0).mean())


def _shape_windows(position: np.ndarray) -> np.ndarray:
    """One-second windows at 10 Hz without their mean, then their mirror images: (windows, 60)."""
    coarse = position[::SHAPE_STEP_FRAMES]
    size = SHAPE_WINDOW_FRAMES // SHAPE_STEP_FRAMES
    windows = np.lib.stride_tricks.sliding_window_view(coarse, size, axis=0)
    windows = windows - windows.mean(axis=-1, keepdims=True)
    mirrored = windows[:, ::-1] * np.array([1, -1, 1])[:, None]
    return np.concatenate([windows, mirrored]).reshape(-1, SHAPE_SIZE)


def _gaussian(pooled: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Mean and covariance of the windows, scaled to unit trace; zeros for a still motion."""
    mean = pooled.window_sum / pooled.windows
    covariance = pooled.window_products / pooled.windows - np.outer(mean, mean)
    trace = np.trace(covariance)
    if trace < STILL_CM_S:
        return 0 * mean, 0 * covariance
    return mean / np.sqrt(trace), covariance / trace


def _percentile(counts: np.ndarray, percent: float) -> float:
    cumulative = np.cumsum(counts)
    return float(np.searchsorted(cumulative, cumulative[-1] * percent / 100)) * FINE_BIN_CM_S
