"""The trials of a survey, each with the sound and the two motions that it shows."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech_host.audio_file import SAMPLE_RATE_HZ
from cospeech_host.synth import synthesise
from cospeech_training.survey.key import MATCHED, MISMATCHED, RATINGS, Trial
from cospeech_training.survey.materials import Clip, Entrant

ATTENTION_CHECKS = 2
_UNLIKELY_GUESSES = (1, 2, 4, 5)  # someone who clicks without looking tends to the middle


@dataclass(frozen=True, eq=False)
class Stimulus:
    trial: Trial
    samples: np.ndarray
    a: np.ndarray
    b: np.ndarray

    def swapped(self) -> Stimulus:
        return Stimulus(replace(self.trial, a=self.trial.b, b=self.trial.a), self.samples, self.b, self.a)


def design(clips: Sequence[Clip], entrants: Sequence[Entrant], seed: int) -> list[Stimulus]:
    """All trials, shuffled and with random sides, so that neither a name nor a side gives a model away."""
    for clip in clips:
        if not _eligible(clip, entrants):
            raise CospeechError("synthetic speech needs a model that is not tied to a {subject}")
        for entrant in _eligible(clip, entrants):
            entrant.folder(clip)  # A missing model is refused before the long work.
    random = np.random.default_rng(seed)
    rated = [
        stimulus
        for clip in tqdm(clips, desc="Making motion", unit="clip", disable=None)
        for stimulus in _stimuli(clip, _other_speech(clip, clips), _eligible(clip, entrants), seed)
    ]
    stimuli = [*rated, *_attention_checks(rated, random), _sound_check(int(random.choice([2, 4, 5])))]
    shuffled = [stimuli[at] for at in random.permutation(len(stimuli))]
    return [stimulus.swapped() if random.random() < 0.5 else stimulus for stimulus in shuffled]


def pairs(entrants: Sequence[Entrant]) -> list[tuple[Entrant, Entrant]]:
    """General models meet general ones, and personal meet personal. One alone of its kind meets all."""
    kinds = [entrant.personal for entrant in entrants]
    has_loner = 1 in (kinds.count(True), kinds.count(False))
    return [(a, b) for a, b in itertools.combinations(entrants, 2) if a.personal == b.personal or has_loner]


def _eligible(clip: Clip, entrants: Sequence[Entrant]) -> list[Entrant]:
    return [entrant for entrant in entrants if clip.speech == "natural" or not entrant.personal]


def _other_speech(clip: Clip, clips: Sequence[Clip]) -> np.ndarray:
    """The speaker's next clip, at this one's length. A speaker's only clip has its halves exchanged."""
    own = [other for other in clips if (other.speech, other.subject) == (clip.speech, clip.subject)]
    if len(own) == 1:
        return np.roll(clip.samples, len(clip.samples) // 2)
    return np.resize(own[(own.index(clip) + 1) % len(own)].samples, len(clip.samples))


def _stimuli(clip: Clip, other: np.ndarray, entrants: Sequence[Entrant], seed: int) -> Iterator[Stimulus]:
    trial = functools.partial(Trial, speech=clip.speech, clip=clip.name, subject=clip.subject)
    matched = {entrant: synthesise(entrant.folder(clip), clip.samples, seed=seed) for entrant in entrants}
    for a, b in pairs(entrants):
        yield Stimulus(trial("models", a=a.label, b=b.label), clip.samples, matched[a], matched[b])
    for entrant in entrants:
        mismatched = synthesise(entrant.folder(clip), other, seed=seed)
        described = trial("mismatch", a=MATCHED, b=MISMATCHED, model=entrant.label)
        yield Stimulus(described, clip.samples, matched[entrant], mismatched)


def _attention_checks(rated: Sequence[Stimulus], random: np.random.Generator) -> Iterator[Stimulus]:
    """Ordinary trials, over which the page briefly writes an instruction. No two want the same answer."""
    for expected in random.choice(_UNLIKELY_GUESSES, ATTENTION_CHECKS, replace=False):
        yield replace(rated[random.integers(len(rated))], trial=Trial("attention", expected=int(expected)))


def _sound_check(beeps: int) -> Stimulus:
    """Beeps to count, in a clip whose length does not tell how many."""
    slot_s = 0.7
    times_s = np.arange(int((len(RATINGS) + 1) * slot_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    slot, phase = np.divmod(times_s / slot_s, 1)
    envelope = ((slot >= 1) & (slot <= beeps)) * np.sin(np.pi * np.minimum(phase / 0.35, 1))
    samples = (8000 * envelope * np.sin(2 * np.pi * 660 * times_s)).astype(np.int16)
    still = np.tile(REST_RAD, (len(samples) * POSE_RATE_HZ // SAMPLE_RATE_HZ, 1))
    return Stimulus(Trial("sound", expected=beeps), samples, still, still)
