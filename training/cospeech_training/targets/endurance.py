"""What can go wrong over time: not coming to rest, drifting, freezing and looping. All take wrist paths."""

import numpy as np

from cospeech_training.evaluation.scores import RATE_HZ, loudness, smooth_cm, speeds_cm_s, tracked_runs

STILL_CM_S = 1.0
AT_REST_CM = 3.0

_LOOP_RATE_HZ = 10
_LOOP_WINDOW_S = 10
_LOOP_PROBES = 200


def seconds_to_rest(paths: np.ndarray, last_word_frame: int, rest: np.ndarray) -> float:
    """From the last word until both wrists stay still, near their (2, 3) `rest` positions, to the end."""
    away = np.linalg.norm(paths[1:] - rest, axis=2) > AT_REST_CM / 100
    restless = np.flatnonzero((away | (speeds_cm_s(paths) >= STILL_CM_S)).any(axis=1)[last_word_frame:])
    return float(restless[-1] + 1) / RATE_HZ if len(restless) else 0.0


def drift_cm(paths: np.ndarray) -> float:
    """How far a wrist's mean position moves from the first third to the last."""
    first, _, last = np.array_split(paths, 3)
    return float(100 * np.linalg.norm(last.mean(axis=0) - first.mean(axis=0), axis=1).max())


def longest_freeze_s(paths: np.ndarray, audio: np.ndarray) -> float:
    """The most speech that passes while both wrists stay still. Pauses do not count."""
    rms = loudness(audio) ** 2
    speaking = rms > 0.1 * np.percentile(rms, 95)
    still = np.where(speeds_cm_s(paths).max(axis=1) < STILL_CM_S, 0.0, np.nan)
    return max((speaking[run].sum() for run in tracked_runs(still, min_frames=1)), default=0) / RATE_HZ


def closest_repeat(paths: np.ndarray) -> float:
    """The highest correlation of the wrists' velocities over 10 s with any other 10 s. A loop gives 1."""
    position = smooth_cm(paths).reshape(-1, 6).astype(np.float32)
    step, size = RATE_HZ // _LOOP_RATE_HZ, _LOOP_WINDOW_S * RATE_HZ
    velocity = position[step:] - position[:-step]
    windows = np.lib.stride_tricks.sliding_window_view(velocity, size, axis=0)[:, :, ::step]
    starts = np.linspace(0, len(windows) - 1, _LOOP_PROBES).astype(int)
    probes, best = _unit_rows(windows[starts]), 0.0
    for first in range(0, len(windows), 4096):
        others = _unit_rows(windows[first : first + 4096])
        apart = np.abs(starts[:, None] - first - np.arange(len(others))) >= size
        best = max(best, float((probes @ others.T * apart).max()))
    return best


def _unit_rows(windows: np.ndarray) -> np.ndarray:
    """A window with next to no movement stays short, so that stillness does not count as a repeat."""
    rows = windows.reshape(len(windows), -1)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1.0)
