"""What the lifelike models hear: stress, pitch movement and pauses, relative to this speaker's own voice."""

from __future__ import absolute_import, division

from cospeech.voice import PAUSE_STEPS, Voice

MYPY = False
if MYPY:
    from typing import List

PROSODY_SIZE = 14
LOUDNESS = 0  # The column of this step's loudness. The next holds the step before's.
QUIETNESS = 13  # The column that reaches 1 when the talk is over.

_SLOWEST_ADAPTATION = 1 / 40  # Per voiced step: about four seconds of talk.
_LOUDEST = 2.0


class Prosody(object):
    def __init__(self):
        # type: () -> None
        self._voiced_steps = 0
        self._usual_loudness = 1.0
        self._usual_octaves = 0.0
        self._loudness = self._syllable = self._word = self._phrase = self._talk = 0.0
        self._pitch = self._recent_pitch = 0.0

    def describe(self, voice):
        # type: (Voice) -> List[float]
        """One row of features for the step that `voice` has just heard."""
        low, middle, high, top = voice.group_powers
        # The fourth root of power grows about as perceived loudness does.
        heard = (low + middle + high) ** 0.25
        if voice.quiet_steps == 0:
            self._adapt(heard, voice.pitch_octaves)
        is_talk = voice.quiet_steps < PAUSE_STEPS
        gain = 1 / max(self._usual_loudness, heard / _LOUDEST) if is_talk else 0.0
        if voice.quiet_steps == PAUSE_STEPS:
            self._voiced_steps = min(self._voiced_steps, 2)  # The next voice may be another, so adapt fast.

        previous, loudness = self._loudness, heard * gain
        self._loudness = loudness
        self._syllable += 0.35 * (loudness - self._syllable)
        self._word += 0.15 * (loudness - self._word)
        self._phrase += 0.06 * (loudness - self._phrase)
        self._talk += 0.02 * (loudness - self._talk)
        voiced = is_talk and voice.voiced
        if voiced:
            self._pitch = max(-1.0, min(1.0, 2 * (voice.pitch_octaves - self._usual_octaves)))
        else:
            self._pitch *= 0.9
        self._recent_pitch += 0.2 * (self._pitch - self._recent_pitch)
        return [
            loudness,
            previous,
            self._syllable,
            self._word,
            self._phrase,
            self._talk,
            low**0.25 * gain,
            middle**0.25 * gain,
            high**0.25 * gain,
            min(top**0.25 * gain, _LOUDEST),
            float(voiced),
            self._pitch,
            self._recent_pitch,
            min(voice.quiet_steps / PAUSE_STEPS, 1.0),
        ]

    def _adapt(self, loudness, pitch_octaves):
        # type: (float, float) -> None
        self._voiced_steps += 1
        rate = max(1 / self._voiced_steps, _SLOWEST_ADAPTATION)
        self._usual_loudness += rate * (loudness - self._usual_loudness)
        self._usual_octaves += rate * (pitch_octaves - self._usual_octaves)
