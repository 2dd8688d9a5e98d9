import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from scipy import signal

from cospeech.filters import Kalman, Lowpass, lowpass

WALK = np.random.default_rng(0).normal(0, 0.05, (1200, 3)).cumsum(axis=0)


def full_kalman(measurements, q, r):
    full = KalmanFilter(3, 1)
    full.F = np.array([[1, 0.01, 0.00005], [0, 1, 0.01], [0, 0, 1]])
    full.H, full.Q, full.R = np.eye(1, 3), np.diag([0, 0, q]), np.array([[r]])
    settled_after = 1000
    return full.batch_filter(np.r_[np.zeros(settled_after), measurements])[0][settled_after:, 0, 0]


@pytest.mark.parametrize("q, r", [(0.5, 0.01), (2000, 0.01)])
def test_kalman_equals_a_full_filter(q, r):
    np.testing.assert_allclose(
        Kalman(np.zeros(3), q, r).feed(WALK)[:, 1], full_kalman(WALK[:, 1], q, r)[1::2], atol=1e-9
    )


def test_kalman_joins_sparse_measurements_with_lines():
    sparse = WALK[:100]
    dense = np.interp(np.arange(1, 401), np.arange(0, 401, 4), np.r_[0, sparse[:, 0]])
    ours = Kalman(np.zeros(3), frames_apart=4).feed(sparse)
    np.testing.assert_allclose(ours[:, 0], full_kalman(dense, 0.5, 0.01)[1::2], atol=1e-9)


@pytest.mark.parametrize("rate_hz", [50, 100])
def test_lowpass_equals_scipy_run_both_ways(rate_hz):
    butterworth = signal.butter(5, 4, fs=rate_hz, output="sos")
    expected = signal.sosfiltfilt(butterworth, WALK, axis=0, padtype="constant", padlen=400)
    np.testing.assert_allclose(lowpass(WALK, rate_hz), expected, atol=1e-4)


def test_lowpass_streams_and_takes_short_input():
    smoother = Lowpass()
    parts = [smoother.feed(rows) for rows in np.split(WALK, [0, 1, 7, 7, 130, 700])] + [smoother.finish()]
    np.testing.assert_allclose(np.concatenate(parts), lowpass(WALK), atol=1e-12)
    np.testing.assert_allclose(lowpass(WALK[:1]), WALK[:1])
