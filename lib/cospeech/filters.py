"""The paper's two smoothers: a Kalman filter for live motion, and a Butterworth low-pass for known audio."""

from __future__ import absolute_import, division

import numpy as np

FRAME_RATE_HZ = 100
_DT = 1 / FRAME_RATE_HZ
_TRANSITION = np.array([[1, _DT, _DT**2 / 2], [0, 1, _DT], [0, 0, 1]])
_BLOCK_FRAMES = 4

_CUTOFF_HZ, _ORDER = 4.0, 5
_REACH_S = 1.2  # The low-pass's response has fallen to a ten-thousandth by then.


def steady_gain(q, r):
    # type: (float, float) -> np.ndarray
    """The gain that the full filter settles to. Each pass doubles the number of frames accounted for."""
    a, g, covariance = _TRANSITION.T, np.diag([1 / r, 0, 0]), np.diag([0, 0, q])
    for _ in range(20):
        w = np.linalg.inv(np.eye(3) + g.dot(covariance))
        a, g, covariance = (
            a.dot(w).dot(a),
            g + a.dot(w).dot(g).dot(a.T),
            covariance + a.T.dot(covariance).dot(w).dot(a),
        )
    return covariance[:, 0] / (covariance[0, 0] + r)


def _block_matrix(gain, frames_apart):
    # type: (np.ndarray, int) -> np.ndarray
    """Maps [state, last measurement, 40 ms of new ones] to [state, last measurement, two positions]."""
    inputs = np.eye(4 + _BLOCK_FRAMES // frames_apart)
    state, positions = inputs[:3], []
    for measurement in interpolate(inputs[3:], frames_apart):
        state = _TRANSITION.dot(state)
        state = state + np.outer(gain, measurement - state[0])
        positions.append(state[0])
    return np.vstack([state, inputs[-1]] + positions[1::2])


def interpolate(rows, factor):
    # type: (np.ndarray, int) -> np.ndarray
    """`factor` evenly spaced rows for each row after the first, ending on it."""
    shares = np.arange(1, factor + 1)[:, None] / factor
    return (rows[:-1, None] * (1 - shares) + rows[1:, None] * shares).reshape(-1, rows.shape[1])


class Kalman(object):
    """A constant-acceleration filter at 100 Hz over all columns at once, starting still at `start`.

    `q` is the variance of each frame's change in acceleration, and `r` that of a measurement. The gain does
    not depend on the data, so 40 ms of filtering is one matrix product.
    """

    def __init__(self, start, q=0.5, r=0.01, frames_apart=1):
        # type: (np.ndarray, float, float, int) -> None
        self._matrix = _block_matrix(steady_gain(q, r), frames_apart)
        self._block_rows = _BLOCK_FRAMES // frames_apart
        self._inputs = np.zeros((4 + self._block_rows, len(start)))
        self._inputs[[0, 3]] = start
        self._outputs = np.zeros((6, len(start)))

    def feed(self, measurements):
        # type: (np.ndarray) -> np.ndarray
        """50 Hz positions for measurements `frames_apart` frames apart, in whole 40 ms blocks."""
        inputs, outputs, rows = self._inputs, self._outputs, self._block_rows
        next_state, new_positions = outputs[:4], outputs[4:]
        positions = np.empty((len(measurements) // rows * 2, inputs.shape[1]))
        for block in range(len(positions) // 2):
            inputs[4:] = measurements[block * rows : (block + 1) * rows]
            self._matrix.dot(inputs, outputs)
            inputs[:4] = next_state
            positions[2 * block : 2 * block + 2] = new_positions
        return positions


class Lowpass(object):
    """The Butterworth filter run forwards and backwards, as one symmetric kernel so that it can stream."""

    def __init__(self, rate_hz=FRAME_RATE_HZ):
        # type: (float) -> None
        self._reach = int(_REACH_S * rate_hz)
        ratio = np.tan(np.linspace(0, np.pi / 2, 2049)[:-1]) / np.tan(np.pi * _CUTOFF_HZ / rate_hz)
        response = np.fft.irfft(np.append(1 / (1 + ratio ** (2 * _ORDER)), 0))
        kernel = np.concatenate((response[self._reach : 0 : -1], response[: self._reach + 1]))
        self._kernel = kernel / kernel.sum()
        self._held = np.zeros((0, 0))

    def feed(self, rows):
        # type: (np.ndarray) -> np.ndarray
        """The filtered rows that are ready: all but the last 1.2 s."""
        if not len(self._held):
            self._held = np.repeat(rows[:1], self._reach, axis=0)
        held = np.concatenate((self._held, rows))
        self._held = held[-2 * self._reach :]
        if len(held) < len(self._kernel):
            return rows[:0]
        return np.array([np.convolve(column, self._kernel, "valid") for column in held.T]).T

    def finish(self):
        # type: () -> np.ndarray
        return self.feed(np.repeat(self._held[-1:], self._reach, axis=0))


def lowpass(rows, rate_hz=FRAME_RATE_HZ):
    # type: (np.ndarray, float) -> np.ndarray
    """Zero-phase, 5th order, 4 Hz, down each column; the first and last rows are held beyond the ends."""
    smoother = Lowpass(rate_hz)
    return np.concatenate((smoother.feed(rows), smoother.finish()))
