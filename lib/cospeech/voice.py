"""The speech gate: every 40 ms, how loud the voice is above the noise, its pitch, and whether anyone speaks.

A fan is steady, so a tracked noise floor removes it. Motors and clicks are not, so the gate also wants what
only a voice has: a row of harmonics.
"""

from __future__ import absolute_import, division

import numpy as np

from cospeech.features import BANDS, FFT_SAMPLES, MEL_EDGE_BINS, PRE_EMPHASIS, SAMPLE_RATE_HZ, band_energies

STEP_SAMPLES = 640
STEP_S = STEP_SAMPLES / SAMPLE_RATE_HZ
PAUSE_STEPS = 60  # A longer quiet is no pause: the talk is over.

_PITCH_BINS = slice(2, 58)  # 60 to 1800 Hz
_PITCHES_HZ = 75 * 2 ** (np.arange(44) / 18)
_OCTAVES = np.log2(_PITCHES_HZ).tolist()
_BIN_COUNT = _PITCH_BINS.stop - _PITCH_BINS.start
_GROUP_EDGES = (1, 6, 12, 19, 26)  # Mel bands, split near 500, 1400 and 3500 Hz

_BLOCK_STEPS, _FLOOR_BLOCKS = 8, 6
_SMOOTHING = np.mean([np.roll(np.eye(_BLOCK_STEPS), shift, axis=1) for shift in range(4)], axis=0)
_DOUBTFUL_BLOCKS, _SOFTEST_BIAS = 4, 2.0
_FLOOR_BIAS = np.array([4.0] * _BIN_COUNT + [3.0] * BANDS)  # A running minimum lies below the noise's peaks.

_VOICED_OVER_NOISE = 0.7  # The floor is raised by its bias, so this is about 3 dB over the noise.
_CLEAR_OVER_NOISE = 5.0
_LOUD_OVER_NOISE = 30.0
# A vowel's least periodicity, and least share of power under 1400 Hz, where a gear has little. Gears are
# seldom loud there, so a loud sound may be rougher and brighter, as some voices are.
_FAINT_VOWEL, _LOUD_VOWEL = (0.17, 0.6), (0.13, 0.3)
_VOICED_GLIDE_OCTAVES = 0.15
_QUIETEST_VOICE_POWER = 20.0  # About -80 dBFS
_CERTAIN_EVIDENCE, _EVIDENCE_DECAY = 1.8, 0.92  # Two clear voiced steps close together, or more faint ones
HANGOVER_STEPS = 8


def _harmonic_combs():
    # type: () -> np.ndarray
    """A row a pitch, positive on its harmonics and negative between; then a row that sums all bins."""
    bins_hz = np.arange(_PITCH_BINS.start, _PITCH_BINS.stop) * SAMPLE_RATE_HZ / FFT_SAMPLES
    harmonic = bins_hz / _PITCHES_HZ[:, None]
    combs = np.cos(2 * np.pi * harmonic) * np.clip(2 * harmonic - 0.5, 0, 1)
    weights = bins_hz**-0.5
    return np.vstack((combs * weights, weights))


def _band_groups():
    # type: () -> np.ndarray
    """A row a group of mel bands, summing them with most of the pre-emphasis undone."""
    turn = 2 * np.pi * np.maximum(MEL_EDGE_BINS[1:-1], 10) / FFT_SAMPLES
    gains = 1 / (1 + PRE_EMPHASIS**2 - 2 * PRE_EMPHASIS * np.cos(turn))
    groups = np.zeros((len(_GROUP_EDGES) - 1, _BIN_COUNT + BANDS))
    for row, low, high in zip(groups, _GROUP_EDGES, _GROUP_EDGES[1:]):
        row[_BIN_COUNT + low : _BIN_COUNT + high] = gains[low:high]
    return groups


_COMBS, _GROUPS = _harmonic_combs(), _band_groups()
_NO_POWER = np.zeros(_BIN_COUNT + BANDS)


def step_spectra(power):
    # type: (np.ndarray) -> np.ndarray
    """What `Voice.update` takes, a row a step, from power spectra 20 ms apart."""
    power = power[::2] + power[1::2]
    return np.concatenate((power[:, _PITCH_BINS], band_energies(power)), axis=1)


class NoiseFloor(object):
    """Each bin's minimum over the last two seconds. Speech leaves gaps, so the minimum is the noise.

    It is worked out once a block of steps, and at every step of the first block.
    """

    def __init__(self):
        # type: () -> None
        self._recent = np.zeros((_BLOCK_STEPS, _BIN_COUNT + BANDS))
        self._minima = np.full((_FLOOR_BLOCKS, _BIN_COUNT + BANDS), np.inf)
        self._steps = 0
        self._softest = np.inf
        self.spectrum = np.zeros(_BIN_COUNT + BANDS)
        self.group_powers = [0.0] * len(_GROUPS)

    def update(self, spectrum):
        # type: (np.ndarray) -> None
        block, step = divmod(self._steps, _BLOCK_STEPS)
        self._steps += 1
        self._recent[step] = spectrum
        if not block:  # Until there are enough steps, those heard so far stand in for the rest.
            self._recent = np.resize(self._recent[: step + 1], self._recent.shape)
        if step == _BLOCK_STEPS - 1 or not block:
            # After loud speech an average falls slowly; one very quiet step shows the floor sooner.
            candidates = np.minimum(_SMOOTHING.dot(self._recent), 8 * self._recent)
            self._minima[block % _FLOOR_BLOCKS] = np.minimum.reduce(candidates)
            self.spectrum = np.minimum.reduce(self._minima) * _FLOOR_BIAS
            if block < _DOUBTFUL_BLOCKS:
                self._lower_to_softest_step()
            self.group_powers = _GROUPS.dot(self.spectrum).tolist()

    def _lower_to_softest_step(self):
        # type: () -> None
        """Audio may begin in mid-word, with no gap yet to show the noise. No step is softer than it."""
        self._softest = min(self._softest, self._recent[:, :_BIN_COUNT].sum(axis=1).min())
        self.spectrum *= min(_SOFTEST_BIAS * self._softest / (self.spectrum[:_BIN_COUNT].sum() + 1e-9), 1.0)


class Voice(object):
    """Call `update` once a step, then read the attributes."""

    def __init__(self):
        # type: () -> None
        self._floor = NoiseFloor()
        self._evidence = 0.0
        self.group_powers = [0.0] * len(_GROUPS)  # What stands above the noise.
        self.pitch_octaves = 0.0  # log2 of hertz; it means something only while `voiced`.
        self.voiced = False
        self.quiet_steps = PAUSE_STEPS  # Since speech was last certain.
        self.speaking = False

    def update(self, spectrum):
        # type: (np.ndarray) -> None
        floor = self._floor
        floor.update(spectrum)
        clean = np.fmax(spectrum - floor.spectrum, _NO_POWER)
        self.group_powers = powers = _GROUPS.dot(clean).tolist()
        low_power = powers[0] + powers[1]
        low_noise, middle_noise, high_noise, _ = floor.group_powers
        over_noise = low_power / (low_noise + middle_noise + _QUIETEST_VOICE_POWER)
        periodicity, low_share = _LOUD_VOWEL if over_noise > _LOUD_OVER_NOISE else _FAINT_VOWEL
        if over_noise > _VOICED_OVER_NOISE and low_power > low_share * (sum(powers) + high_noise):
            self.voiced = self._follows_pitch(clean, periodicity)
        else:
            self.voiced, self.pitch_octaves = False, 0.0
        vote = min(over_noise / _CLEAR_OVER_NOISE, 1.0) ** 0.5
        self._evidence = _EVIDENCE_DECAY * self._evidence + self.voiced * vote
        self.quiet_steps = 0 if self.voiced and self._evidence > _CERTAIN_EVIDENCE else self.quiet_steps + 1
        self.speaking = self.quiet_steps < HANGOVER_STEPS

    def _follows_pitch(self, clean, least_periodicity):
        # type: (np.ndarray, float) -> bool
        """Whether there are harmonics, at about the pitch of the step before."""
        fits = _COMBS.dot(np.sqrt(clean[:_BIN_COUNT]))
        best = fits[:-1].argmax()
        previous, self.pitch_octaves = self.pitch_octaves, _OCTAVES[best]
        is_steady = abs(self.pitch_octaves - previous) < _VOICED_GLIDE_OCTAVES
        return is_steady and fits.item(best) > least_periodicity * fits.item(-1)
