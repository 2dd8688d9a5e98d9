"""Resampling to 16 kHz with numpy alone. It has no state, so it can start anywhere.

It cuts the spectrum: under numpy 1.8 that takes a tenth of the time of a polyphase filter.
"""

from __future__ import absolute_import, division

import numpy as np

from cospeech.features import SAMPLE_RATE_HZ

MYPY = False
if MYPY:
    from typing import Callable

    Read = Callable[[int, int], np.ndarray]

_GRID = 640  # 40 ms is a whole number of samples at every common rate, with only small prime factors.
_COMMON_RATES_HZ = (
    8000,
    11025,
    12000,
    22050,
    24000,
    32000,
    44100,
    48000,
    64000,
    88200,
    96000,
    176400,
    192000,
)
_ROLL_OFF_SHARE = 0.1


def resample(read, rate_hz, start, count):
    # type: (Read, int, int, int) -> np.ndarray
    """Output samples `start` onward. `read(start, count)` gives the input, with zeros beyond its ends."""
    if rate_hz == SAMPLE_RATE_HZ:
        return read(start, count)
    if rate_hz not in _COMMON_RATES_HZ:
        common_hz = min(each for each in _COMMON_RATES_HZ if each > rate_hz)
        return resample(_interpolated(read, rate_hz / common_hz), common_hz, start, count)
    # A spare cell at each end takes the ringing from the cut.
    first_cell = start // _GRID - 1
    cells = (start + count - 1) // _GRID + 2 - first_cell
    input_grid = rate_hz * _GRID // SAMPLE_RATE_HZ
    spectrum = np.fft.rfft(read(first_cell * input_grid, cells * input_grid))[: cells * _GRID // 2 + 1]
    edge = int(len(spectrum) * _ROLL_OFF_SHARE)
    spectrum[-edge:] *= np.cos(np.linspace(0, np.pi / 2, edge)) ** 2
    offset = start - first_cell * _GRID
    return np.fft.irfft(spectrum, cells * _GRID)[offset : offset + count] * (_GRID / input_grid)


def _interpolated(read, step):
    # type: (Read, float) -> Read
    def read_between_samples(start, count):
        # type: (int, int) -> np.ndarray
        first = int(np.floor(start * step))
        places = start * step - first + np.arange(count) * step
        source = read(first, int(places[-1]) + 2)
        return np.interp(places, np.arange(len(source)), source)

    return read_between_samples
