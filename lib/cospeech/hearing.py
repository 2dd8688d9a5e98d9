"""Samples to a network's inputs, normalised as they stream in, so a quiet voice works like a loud one."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.features import FEATURE_SIZES, HOP_SAMPLES, FeatureStream, SpectrumStream
from cospeech.prosody import PROSODY_SIZE, Prosody
from cospeech.voice import HANGOVER_STEPS, PAUSE_STEPS, STEP_SAMPLES, Voice, step_spectra

MYPY = False
if MYPY:
    from typing import List, Tuple

FRAMES_PER_STEP = STEP_SAMPLES // HOP_SAMPLES
# For each feature set: its width, and how many 10 ms frames one of its rows spans.
ROW_SHAPES = dict(
    [(name, (size, 1)) for name, size in FEATURE_SIZES.items()], prosody=(PROSODY_SIZE, FRAMES_PER_STEP)
)

_LOGFB_DEVIATIONS = [2.5] * 26 + [0.45] * 26 + [0.16] * 26  # Typical of speech; a start for the running ones.
_MFCC_DEVIATIONS = [2.5] + [14.0] * 12
_PIECE_SAMPLES = 32 * STEP_SAMPLES  # Long audio is cut so that its spectra stay in the processor's cache.
_PRIOR_STEPS, _MEMORY_STEPS = 25, 500
_MOST_DEVIATIONS = 4.0


class RunningNormaliser(object):
    """Z-scores against the last 20 s or so of talk. Silence leaves the statistics alone."""

    def __init__(self, name):
        # type: (str) -> None
        deviations = _MFCC_DEVIATIONS if name == "mfcc13" else _LOGFB_DEVIATIONS[: FEATURE_SIZES[name]]
        self._deviation = np.array(deviations)
        self._least_deviation = self._deviation / 4
        self._mean = np.zeros(len(deviations))
        self._steps = 0

    def normalise(self, frames, is_talk):
        # type: (np.ndarray, bool) -> np.ndarray
        if not self._steps:
            self._mean = frames.mean(axis=0)
        scores = (frames - self._mean) / self._deviation
        np.minimum(scores, _MOST_DEVIATIONS, scores)
        np.maximum(scores, -_MOST_DEVIATIONS, scores)
        if is_talk:
            self._steps += 1
            mean_rate = 1 / min(self._steps, _MEMORY_STEPS) / len(frames)
            rate = 1 / min(self._steps + _PRIOR_STEPS, _MEMORY_STEPS)
            self._mean = self._mean + mean_rate * self._deviation * np.add.reduce(scores)
            growth = np.sqrt(1 - rate + rate / len(frames) * np.add.reduce(scores * scores))
            self._deviation = np.maximum(self._deviation * growth, self._least_deviation)
        return scores


class Hearing(object):
    """Works in whole 40 ms steps, and keeps the samples left over."""

    def __init__(self, name):
        # type: (str) -> None
        self.voice = Voice()
        self._size = ROW_SHAPES[name][0]
        self._is_prosody = name == "prosody"
        if self._is_prosody:
            # Frames 20 ms apart still overlap, so they miss no sample, and halve the FFTs.
            self._spectra, self._prosody = SpectrumStream(2 * HOP_SAMPLES, 2), Prosody()
        else:
            self._spectra = SpectrumStream(HOP_SAMPLES, FRAMES_PER_STEP)
            self._features, self._normaliser = FeatureStream(name), RunningNormaliser(name)

    def feed(self, samples):
        # type: (np.ndarray) -> Tuple[np.ndarray, List[int]]
        """The new feature rows, and for each new step the number of steps since speech."""
        if len(samples) > _PIECE_SAMPLES:
            parts = [
                self.feed(samples[at : at + _PIECE_SAMPLES]) for at in range(0, len(samples), _PIECE_SAMPLES)
            ]
            return np.concatenate([rows for rows, _ in parts]), [step for _, steps in parts for step in steps]
        power = self._spectra.feed(samples)
        if not len(power):
            return np.zeros((0, self._size)), []
        voice, quiet_steps = self.voice, []
        if self._is_prosody:
            rows = []
            for spectrum in step_spectra(power):
                voice.update(spectrum)
                quiet_steps.append(voice.quiet_steps)
                rows.append(self._prosody.describe(voice))
            return np.array(rows), quiet_steps
        steps = self._features.feed(power).reshape(-1, FRAMES_PER_STEP, self._size)
        for frames, spectrum in zip(steps, step_spectra(power[1::2])):
            voice.update(spectrum)
            quiet_steps.append(voice.quiet_steps)
            frames[:] = self._normaliser.normalise(frames, voice.quiet_steps < PAUSE_STEPS)
        return steps.reshape(-1, self._size), quiet_steps


def hear(samples, name):
    # type: (np.ndarray, str) -> Tuple[np.ndarray, np.ndarray]
    """A whole clip's feature rows exactly as the robot computes them, and whether each is speech."""
    hearing, row_frames = Hearing(name), ROW_SHAPES[name][1]
    padded = np.concatenate((samples, np.zeros(-len(samples) % STEP_SAMPLES, np.int16)))
    rows, quiet_steps = hearing.feed(padded)
    speaking = np.repeat(np.array(quiet_steps) < HANGOVER_STEPS, FRAMES_PER_STEP // row_frames)
    count = len(samples) // (HOP_SAMPLES * row_frames)
    return rows[:count], speaking[:count]
