"""Rounds a layer's weights to 8 bits so that its outputs move as little as possible."""

import numpy as np

# Keeps the fit from leaning on input directions that calibration hardly explored.
DAMPING = 0.01


def round_weights(weights: np.ndarray, scales: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Integers for ``weights`` (in, out), with a scale per output and typical ``inputs`` (rows, in).

    Each row's rounding error is made good by the rows not yet rounded, as far as their inputs
    predict its input (the method of GPTQ). Speech features predict each other well.
    """
    covariance = np.atleast_2d(np.cov(inputs, rowvar=False, bias=True))
    covariance += (DAMPING * covariance.diagonal().mean() + 1e-12) * np.eye(len(weights))
    spread = np.linalg.cholesky(np.linalg.inv(covariance))
    wanted = weights / scales
    for row in range(len(wanted)):
        rounded = np.clip(np.rint(wanted[row]), -127, 127)
        wanted[row + 1 :] -= np.outer(spread[row + 1 :, row] / spread[row, row], wanted[row] - rounded)
        wanted[row] = rounded
    return wanted.astype(np.int8)
