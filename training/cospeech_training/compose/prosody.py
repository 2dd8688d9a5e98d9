"""Finds the phrases and prominent syllables of a clean recording, with hindsight."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage, signal

SAMPLE_RATE_HZ = 16000
FRAME_RATE_HZ = 100
HOP = SAMPLE_RATE_HZ // FRAME_RATE_HZ

SPEECH_RANGE_DB = 25.0  # below the loud syllables
LEAST_CONTRAST_DB = 9.0  # steady noise varies less than this
SHORTEST_PAUSE_S = 0.22  # shorter gaps are consonants
SYLLABLE_GAP_S = 0.11
PITCH_WINDOW = 768
PITCH_RANGE_HZ = (65, 400)
LEAST_PERIODICITY = 0.25

_VOWEL_BAND = signal.butter(2, (250, 2500), "bandpass", fs=SAMPLE_RATE_HZ, output="sos")


@dataclass(frozen=True)
class Syllable:
    time_s: float
    prominence: float  # in standard deviations over the recording's syllables


@dataclass(frozen=True)
class Phrase:
    start_s: float
    end_s: float
    syllables: tuple[Syllable, ...]

    def shifted(self, by_s: float) -> "Phrase":
        syllables = tuple(Syllable(each.time_s + by_s, each.prominence) for each in self.syllables)
        return Phrase(self.start_s + by_s, self.end_s + by_s, syllables)


def find_phrases(samples: np.ndarray) -> list[Phrase]:
    """The stretches of speech between pauses in 16 kHz samples at any level. Silence and hiss have none."""
    if len(samples) < 2 * PITCH_WINDOW:
        return []
    level_db = _vowel_level_db(samples)
    floor_db, loud_db = np.percentile(level_db, (5, 97))
    if loud_db - floor_db < LEAST_CONTRAST_DB:
        return []
    threshold_db = max(loud_db - SPEECH_RANGE_DB, floor_db + 0.3 * (loud_db - floor_db))
    syllables = _syllables(samples, level_db, threshold_db + 3)
    phrases = []
    for start_s, end_s in _stretches_s(level_db > threshold_db):
        inside = tuple(each for each in syllables if start_s <= each.time_s <= end_s)
        if inside:
            phrases.append(Phrase(start_s, end_s, inside))
    return phrases


def _vowel_level_db(samples: np.ndarray) -> np.ndarray:
    frames = signal.sosfilt(_VOWEL_BAND, samples)[: len(samples) // HOP * HOP].reshape(-1, HOP)
    power = ndimage.gaussian_filter1d(np.einsum("ij,ij->i", frames, frames), 1.8)
    return 10 * np.log10(power + 1e-8 * power.max() + 1e-20)


def _stretches_s(active: np.ndarray) -> list[tuple[float, float]]:
    edges_s = np.flatnonzero(np.diff(active, prepend=False, append=False)) / FRAME_RATE_HZ
    starts_s, ends_s = edges_s[::2], edges_s[1::2]
    pauses = np.flatnonzero(starts_s[1:] - ends_s[:-1] >= SHORTEST_PAUSE_S)
    return list(zip(starts_s[np.r_[0, pauses + 1]].tolist(), ends_s[np.r_[pauses, -1]].tolist(), strict=True))


def _syllables(samples: np.ndarray, level_db: np.ndarray, least_db: float) -> list[Syllable]:
    """Voiced peaks of loudness, the more prominent the louder, higher and longer they are."""
    peaks, _ = signal.find_peaks(
        level_db, height=least_db, prominence=2.0, distance=SYLLABLE_GAP_S * FRAME_RATE_HZ
    )
    pitch_hz, periodicity = _pitch(samples, peaks * HOP + HOP // 2)
    voiced = periodicity > LEAST_PERIODICITY
    if not voiced.any():
        return []
    peaks, octaves = peaks[voiced], np.log2(pitch_hz[voiced])
    # The clip keeps a creak or an octave error from outweighing every real accent.
    octaves = np.clip(octaves - np.median(octaves), -0.4, 0.6)
    lengths = signal.peak_widths(10 ** (level_db / 20), peaks, rel_height=0.5)[0]
    cues = (
        0.6 * _standard(level_db[peaks], noticeable=1.0)
        + 0.25 * _standard(octaves, noticeable=0.05)
        + 0.25 * _standard(np.log(lengths), noticeable=0.1)
    )
    times_s = (peaks + 0.5) / FRAME_RATE_HZ
    return [Syllable(*pair) for pair in zip(times_s.tolist(), _standard(cues, 0.1).tolist(), strict=True)]


def _pitch(samples: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pitch in Hz and periodicity (0 to 1) around each centre, by autocorrelation."""
    starts = np.clip(centres - PITCH_WINDOW // 2, 0, len(samples) - PITCH_WINDOW)
    windows = samples[starts[:, None] + np.arange(PITCH_WINDOW)].astype(np.float32)
    windows -= windows.mean(axis=1, keepdims=True)
    correlation = fft.irfft(np.abs(fft.rfft(windows, 2 * PITCH_WINDOW)) ** 2)
    shortest, longest = (SAMPLE_RATE_HZ // hz for hz in reversed(PITCH_RANGE_HZ))
    candidates = correlation[:, shortest:longest] / (correlation[:, :1] + 1e-20)
    return SAMPLE_RATE_HZ / (shortest + candidates.argmax(axis=1)), candidates.max(axis=1)


def _standard(values: np.ndarray, noticeable: float) -> np.ndarray:
    """Standard scores, except that differences too small to hear stay small."""
    return (values - values.mean()) / max(values.std(), noticeable)
