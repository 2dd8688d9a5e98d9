"""Local CCA beside scikit-learn's CCA fitted to each window."""

import time
import warnings
from collections.abc import Iterator

import numpy as np

from cospeech.filters import lowpass
from cospeech_host.bench.result import Result


def measure(quick: bool) -> Iterator[Result]:
    from threadpoolctl import threadpool_limits

    from cospeech_training.evaluation.paper import CCA_WINDOW_FRAMES, local_cca

    for seconds in (10,) if quick else (10, 600):
        one, other = (lowpass(side) for side in np.random.default_rng(0).normal(size=(2, seconds * 100, 11)))
        starts = np.linspace(0, len(one) - CCA_WINDOW_FRAMES, 100 if quick else 500).astype(int)
        windows = [slice(start, start + CCA_WINDOW_FRAMES) for start in starts]
        with threadpool_limits(1):
            _scikit_learn(one, other)  # Loads it, off the clock.
            began = time.process_time()
            ours = local_cca(one, other)
            between = time.process_time()
            theirs = [_scikit_learn(one[window], other[window]) for window in windows]
            ours_s, theirs_s = (between - began) / len(ours), (time.process_time() - between) / len(theirs)
            converged = [_scikit_learn(one[w], other[w], tol=1e-13, max_iter=20000) for w in windows[::10]]
        what = f"Local CCA of {seconds} s"
        yield Result(f"{what}: a window", ours_s * 1e6, "µs")
        yield Result(f"{what}: times faster than scikit-learn", theirs_s / ours_s, "x", at_least=50)
        gap = abs(np.mean(ours[starts] - theirs))
        yield Result(f"{what}: gap to scikit-learn's mean, at its default tolerance", gap, "", at_most=1e-3)
        gap = np.abs(ours[starts[::10]] - converged).max()
        yield Result(f"{what}: largest gap to scikit-learn run to convergence", gap, "", at_most=1e-6)


def _scikit_learn(one: np.ndarray, other: np.ndarray, **options: float) -> float:
    from sklearn.cross_decomposition import CCA
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        first, second = CCA(n_components=1, **options).fit_transform(one, other)
    return float(np.corrcoef(first[:, 0], second[:, 0])[0, 1])
