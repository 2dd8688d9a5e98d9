"""The measures of Ondras et al. 2020, section IV-A3: RMSE, local CCA and the gap in jerkiness."""

import numpy as np

from cospeech.filters import lowpass
from cospeech.joints import PAPER_JOINTS, columns
from cospeech_host.motion_file import interpolate
from cospeech_training.evaluation.scores import RATE_HZ, Scores, tracked_runs
from cospeech_training.evaluation.statistics import known_mean

PAPER_RATE_HZ = 100
CCA_WINDOW_FRAMES = 3 * PAPER_RATE_HZ
MEASURES = ("rmse_deg", "local_cca", "jerk_gap")
JOINT_MEASURES = tuple(f"rmse_{name}_deg" for name in PAPER_JOINTS)

_WINDOWS_PER_BLOCK = 1024  # Keeps the running sums in the cache, and their rounding error small.
_RIDGE = 1e-11  # Of a column's variance over the clip: lets a joint stand still within a window.
_STILL = 1e-9


def paper_scores(truth: np.ndarray, poses: np.ndarray) -> Scores:
    """MEASURES and JOINT_MEASURES for two (frames, 15) motions at 50 Hz. NaN in `truth` is left out.

    Both are brought to 100 Hz and low-passed at 4 Hz first, as the paper's were.
    """
    frames = min(len(truth), len(poses))
    truth, poses = (motion[:frames, columns(PAPER_JOINTS)] for motion in (truth, poses))
    seen = np.isfinite(truth).mean(axis=0) >= 0.5
    runs = tracked_runs(truth[:, seen]) if seen.any() else []
    pairs = [(_as_in_paper(truth[run][:, seen]), _as_in_paper(poses[run][:, seen])) for run in runs]
    if not pairs:
        return dict.fromkeys(MEASURES + JOINT_MEASURES, np.nan)
    by_joint = np.full(len(PAPER_JOINTS), np.nan)
    by_joint[seen] = np.degrees(rmse(*(np.concatenate(side) for side in zip(*pairs, strict=True))))
    gaps = [jerkiness(true) - jerkiness(made) for true, made in pairs]
    return {
        "rmse_deg": known_mean(by_joint),
        "local_cca": known_mean(np.concatenate([local_cca(*pair) for pair in pairs])),
        "jerk_gap": abs(float(np.average(gaps, weights=[len(true) - 3 for true, _ in pairs]))),
        **dict(zip(JOINT_MEASURES, by_joint.tolist(), strict=True)),
    }


def rmse(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each column."""
    return np.sqrt(np.mean((truth - predicted) ** 2, axis=0))


def jerkiness(angles: np.ndarray, rate_hz: float = PAPER_RATE_HZ) -> float:
    """The paper's equation 1, for (frames, joints)."""
    jerk = np.diff(angles, 3, axis=0) * rate_hz**3
    return float(np.sum(jerk**2) / (2 * rate_hz * len(jerk)))


def local_cca(one: np.ndarray, other: np.ndarray, window: int = CCA_WINDOW_FRAMES) -> np.ndarray:
    """The first canonical correlation in every window, at a stride of 1; NaN where either side is still.

    `window=len(one)` gives the global CCA.
    """
    both = np.hstack([one, other]).astype(float)
    scale = both.std(axis=0)
    both /= np.where(scale > _STILL, scale, np.inf)
    blocks = (
        both[start : start + _WINDOWS_PER_BLOCK + window - 1]
        for start in range(0, len(both) - window + 1, _WINDOWS_PER_BLOCK)
    )
    found = [_first_correlations(_covariances(block, window), one.shape[1]) for block in blocks]
    return np.concatenate([np.empty(0), *found])


def _covariances(rows: np.ndarray, window: int) -> np.ndarray:
    """Each window's covariance, from the one before: a row comes in and a row goes out."""
    rows = np.column_stack([rows - rows.mean(axis=0), np.ones(len(rows))]) / np.sqrt(window)
    entering, leaving = rows[window:], rows[:-window]
    moments = np.empty((len(entering) + 1, rows.shape[1], rows.shape[1]))
    moments[0] = rows[:window].T @ rows[:window]
    np.matmul(np.stack([entering, leaving], axis=2), np.stack([entering, -leaving], axis=1), out=moments[1:])
    for before, moment in zip(moments, moments[1:], strict=False):  # Faster than cumsum along axis 0.
        moment += before
    means = moments[:, :-1, -1:]
    return moments[:, :-1, :-1] - means * means.transpose(0, 2, 1)


def _first_correlations(covariances: np.ndarray, split: int) -> np.ndarray:
    """With the Cholesky factor [[A, 0], [B, C]], the singular values of C⁻¹B are r / sqrt(1 - r²)."""
    variances = np.einsum("wii->wi", covariances)
    still = np.minimum(variances[:, :split].max(axis=1), variances[:, split:].max(axis=1)) < _STILL
    variances += _RIDGE  # A view: this adds to the diagonals.
    factor = np.linalg.cholesky(covariances)
    ratio = np.linalg.solve(factor[:, split:, split:], factor[:, split:, :split])
    odds = np.linalg.eigvalsh(ratio @ ratio.transpose(0, 2, 1))[:, -1].clip(0)
    return np.where(still, np.nan, np.sqrt(odds / (1 + odds)))


def _as_in_paper(angles: np.ndarray) -> np.ndarray:
    wanted = np.arange(0, len(angles) - 0.9, RATE_HZ / PAPER_RATE_HZ)
    return lowpass(interpolate(np.arange(len(angles)), angles, wanted), rate_hz=PAPER_RATE_HZ)
