"""The paper's audio features, streamed: 16 kHz, 25 ms window, 10 ms hop, as python_speech_features has them.

Frame i ends at sample 160 (i + 1), with silence before the start. No frame's value depends on how many are
computed together, which is why sums here avoid BLAS.
"""

from __future__ import absolute_import, division

import numpy as np

SAMPLE_RATE_HZ = 16000
WINDOW_SAMPLES = 400
HOP_SAMPLES = 160
FFT_SAMPLES = 512
BANDS = 26
FEATURE_SIZES = {"mfcc13": 13, "logfb26": 26, "logfb52": 52, "logfb78": 78}
PRE_EMPHASIS = 0.97

_DELTA_REACH_FRAMES = 2
_TINY = np.finfo(np.float64).eps


def _mel_edge_bins():
    # type: () -> np.ndarray
    top_mel = 2595 * np.log10(1 + SAMPLE_RATE_HZ / 2 / 700)
    edges_hz = 700 * (10 ** (np.linspace(0, top_mel, BANDS + 2) / 2595) - 1)
    return np.floor((FFT_SAMPLES + 1) * edges_hz / SAMPLE_RATE_HZ).astype(np.intp)


def _cepstrum_basis():
    # type: () -> np.ndarray
    order = np.arange(FEATURE_SIZES["mfcc13"])[:, None]
    lifter = 1 + 11 * np.sin(np.pi * order / 22)
    return lifter * np.sqrt(2 / BANDS) * np.cos(np.pi * order * (np.arange(BANDS) + 0.5) / BANDS)


MEL_EDGE_BINS = _mel_edge_bins()
_BINS = np.arange(FFT_SAMPLES // 2 + 1)
_TRIANGLES = [np.arange(MEL_EDGE_BINS[band], MEL_EDGE_BINS[band + 2]) for band in range(BANDS)]
_TRIANGLE_BINS = np.concatenate(_TRIANGLES)
_TRIANGLE_STARTS = np.cumsum([0] + [len(bins) for bins in _TRIANGLES[:-1]])
_TRIANGLE_WEIGHTS = np.concatenate(
    [np.interp(bins, MEL_EDGE_BINS[band : band + 3], [0, 1, 0]) for band, bins in enumerate(_TRIANGLES)]
)
_CEPSTRUM_BASIS = _cepstrum_basis()


class SpectrumStream(object):
    """Power spectra of the frames that end every `hop_samples`, in whole groups of `group_frames`."""

    def __init__(self, hop_samples=HOP_SAMPLES, group_frames=1):
        # type: (int, int) -> None
        self._hop_samples, self._group_frames = hop_samples, group_frames
        self._pending = np.zeros(1 + WINDOW_SAMPLES - hop_samples)  # One more, for the pre-emphasis.
        self._padded = np.zeros((0, FFT_SAMPLES))

    def feed(self, samples):
        # type: (np.ndarray) -> np.ndarray
        """(frames, 257) power, on the scale of 16-bit samples."""
        hop, signal = self._hop_samples, np.concatenate((self._pending, samples))
        count = (len(signal) - 1 - WINDOW_SAMPLES + hop) // hop
        count -= count % self._group_frames
        self._pending = signal[count * hop :]
        if not count:
            return np.zeros((0, len(_BINS)))
        if len(self._padded) < count:
            self._padded = np.zeros((count, FFT_SAMPLES))
        emphasised = signal[1:] - PRE_EMPHASIS * signal[:-1]
        padded = self._padded[:count]
        padded[:, :WINDOW_SAMPLES] = np.ndarray(
            (count, WINDOW_SAMPLES), np.float64, emphasised, 0, (8 * hop, 8)
        )
        parts = np.ascontiguousarray(np.fft.rfft(padded)).view(np.float64)
        parts *= parts
        power = parts[:, ::2] + parts[:, 1::2]
        power *= 1 / FFT_SAMPLES
        return power


def band_energies(power):
    # type: (np.ndarray) -> np.ndarray
    """The 26 mel filter-bank energies of each spectrum."""
    return np.add.reduceat(power.take(_TRIANGLE_BINS, axis=1) * _TRIANGLE_WEIGHTS, _TRIANGLE_STARTS, axis=1)


class _Delta(object):
    """Appends the slope of a stream's last 26 columns. That needs later frames, so rows come two late."""

    def __init__(self):
        # type: () -> None
        self._past = np.zeros((0, 0))

    def feed(self, rows):
        # type: (np.ndarray) -> np.ndarray
        if not len(self._past):
            self._past = np.repeat(rows[:1], 2 * _DELTA_REACH_FRAMES, axis=0)
        rows = np.concatenate((self._past, rows))
        self._past = rows[-2 * _DELTA_REACH_FRAMES :]
        bands = rows[:, -BANDS:]
        slope = (bands[3:-1] - bands[1:-3] + 2 * (bands[4:] - bands[:-4])) / 10
        return np.hstack((rows[2:-2], slope))


class FeatureStream(object):
    """One of FEATURE_SIZES from consecutive power spectra. LogFB-52 lags 2 frames, and LogFB-78 lags 4."""

    def __init__(self, name):
        # type: (str) -> None
        self._is_cepstral = name == "mfcc13"
        self._size = FEATURE_SIZES[name]
        self._deltas = [_Delta() for _ in range(self._size // BANDS - 1)]

    def feed(self, power):
        # type: (np.ndarray) -> np.ndarray
        if not len(power):
            return np.zeros((0, self._size))
        rows = np.log(np.maximum(band_energies(power), _TINY))
        if self._is_cepstral:
            rows = (rows[:, None, :] * _CEPSTRUM_BASIS).sum(axis=2)
            rows[:, 0] = np.log(np.maximum(power.sum(axis=1), _TINY))
        for delta in self._deltas:
            rows = delta.feed(rows)
        return rows


def extract(samples, name):
    # type: (np.ndarray, str) -> np.ndarray
    """The raw features of a short clip, shaped (samples // 160, size)."""
    return FeatureStream(name).feed(SpectrumStream().feed(samples))
