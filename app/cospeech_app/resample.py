"""Windowed-sinc resampling to 16 kHz with numpy alone. It has no state, so it can start anywhere."""

from __future__ import absolute_import, division

import numpy as np
from numpy.lib.stride_tricks import as_strided

from cospeech.features import SAMPLE_RATE_HZ

MYPY = False
if MYPY:
    from typing import Callable, Dict

_PHASES = 640  # Exact for every common rate; any other is placed to within a thousandth of a sample.
_HALF_WIDTH = 12  # In samples of the lower rate.
_CUTOFF = 0.94  # Of the lower rate's Nyquist frequency.
_KAISER_BETA = 6.0

_latest = {}  # type: Dict[int, Resampler]


class Resampler(object):
    def __init__(self, rate_hz):
        # type: (int) -> None
        self._rate_hz = rate_hz
        stretch = max(1.0, rate_hz / SAMPLE_RATE_HZ)
        self._reach = int(np.ceil(_HALF_WIDTH * stretch))
        # A row of taps for each phase. np.kaiser is slow, so a short window is interpolated.
        offsets = np.arange(1 - self._reach, self._reach + 1) - np.arange(_PHASES)[:, None] / _PHASES
        window = np.interp(
            offsets.ravel(), np.linspace(-self._reach, self._reach, 513), np.kaiser(513, _KAISER_BETA)
        )
        taps = np.sinc(offsets * _CUTOFF / stretch) * window.reshape(offsets.shape)
        self._taps = (taps / taps.sum(axis=1)[:, None]).astype(np.float32)

    def resample(self, read, start, count):
        # type: (Callable[[int, int], np.ndarray], int, int) -> np.ndarray
        """Output samples `start` onward. `read(start, count)` gives float32 input, zero beyond its ends."""
        if self._rate_hz == SAMPLE_RATE_HZ or count == 0:
            return read(start, count)
        first, remainder = divmod(start * self._rate_hz, SAMPLE_RATE_HZ)
        positions = int(remainder) + np.arange(count, dtype=np.int64) * self._rate_hz
        whole = (positions // SAMPLE_RATE_HZ).astype(np.intp)
        phases = (positions % SAMPLE_RATE_HZ * _PHASES // SAMPLE_RATE_HZ).astype(np.intp)
        rows, width = int(whole[-1]) + 1, 2 * self._reach
        source = read(int(first) + 1 - self._reach, rows + width - 1)
        windows = as_strided(source, (rows, width), source.strides * 2)
        return np.einsum("ij,ij->i", windows[whole], self._taps.take(phases, axis=0))


def resampler_from(rate_hz):
    # type: (int) -> Resampler
    """Keeps the last one: every sentence of a voice has the same rate."""
    if rate_hz not in _latest:
        _latest.clear()
        _latest[rate_hz] = Resampler(rate_hz)
    return _latest[rate_hz]
