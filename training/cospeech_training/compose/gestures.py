"""Chooses a gesture for each accent: its shape, its size, which hand leads, and what the other one does."""

from dataclasses import dataclass

import numpy as np

from cospeech_training.compose.arm import Arm
from cospeech_training.compose.posture import OUTWARD, UP, length_m
from cospeech_training.compose.prosody import Phrase, Syllable
from cospeech_training.compose.rhythm import Spell, accents
from cospeech_training.compose.shapes import HANGING, WAITING, Kind, Repertoire, Shape

STROKE_LEAD_S = 0.03  # the hand is fastest this long before the vowel is loudest
FIRST_SIZE, REPEAT_SIZE, LARGEST_SIZE = 2.1, 0.78, 2.5  # times the shape's own stroke
SIZE_PER_PROMINENCE, SIZE_SCATTER = 0.36, 0.42  # on a log scale
ENERGY_SCATTER, ENERGY_MEMORY = 0.3, 0.8  # a speaker warms up and calms down over several gestures
OVERSHOOT = 0.28  # of what a large stroke has extra, the share that lies past the apex
PLACE_PULL = 0.62  # a small gesture is made nearer to where the hand already is
CANDIDATES, FLOW_M = 4, 0.06
TIRING = 0.92  # each repeat makes another less likely
SWITCH_HANDS = 0.25
ECHO, HANG_SHARE = 0.18, 0.22  # a waiting hand follows the other a little, and may hang at the side
PARALLEL_SHARE, PARALLEL_MIDDLE_M = 0.2, 0.05
PULSE_M, SCATTER_M = 0.025, 0.015
# By a posture's six numbers. Pepper's stiff elbow turns forward motion into upward, so strokes ask for more.
_STROKE_GAINS = np.array([1.4, 0.85, 1, 0.35, 0.7, 0.7])
_SCATTER_PER_M = np.array([1, 0.9, 0.8, 3, 6, 1.5])


@dataclass
class _Gesture:
    """A stroke that may repeat. Arrays hold a posture, or a change of one, for each arm."""

    apexes: np.ndarray
    strokes: np.ndarray
    repeats: float


class Speaker:
    """One imagined speaker. `sides` maps each new gesture's time to its leading hand: 1 left, -1 right."""

    def __init__(self, repertoire: Repertoire, rng: np.random.Generator) -> None:
        self.arms = (Arm(), Arm())
        self.sides: dict[float, int] = {}
        self._kinds, self._rng = list(repertoire.values()), rng
        self._lead = int(rng.integers(2))
        self._energy = rng.normal(0, ENERGY_SCATTER)
        self._waiting: np.ndarray | None = None
        self._gesture: _Gesture | None = None

    def perform(self, spell: Spell) -> None:
        """One gesture unit: the hands rise, strike and hold through the phrases, and return to rest."""
        for phrase, next_s in spell.phrases_and_ends():
            self._phrase(phrase)
            for arm in self.arms:
                arm.hold(next_s)
        for arm in self.arms:
            arm.retract(spell.retract_s + self._rng.uniform(0, 0.12))
        self._gesture = self._waiting = None

    def _phrase(self, phrase: Phrase) -> None:
        stressed = accents(phrase)
        for syllable in phrase.syllables:
            if syllable in stressed:
                self._accent(syllable, phrase.start_s, opens_phrase=syllable is stressed[0])
            elif not any(-0.2 < each.time_s - syllable.time_s < 0.55 for each in stressed):
                changes = self._scatter(PULSE_M * np.exp(SIZE_PER_PROMINENCE * syllable.prominence))
                for arm, change in zip(self.arms, changes, strict=True):
                    arm.pulse(syllable.time_s, change)

    def _accent(self, accent: Syllable, earliest_s: float, opens_phrase: bool) -> None:
        rng, gesture = self._rng, self._gesture
        force = np.exp(rng.normal(self._energy + SIZE_PER_PROMINENCE * (accent.prominence - 1), SIZE_SCATTER))
        # A new phrase or a strong accent is likelier to bring a new gesture.
        if gesture is None or rng.random() > gesture.repeats ** (max(force, 0.8) + opens_phrase):
            size = min(FIRST_SIZE * force, LARGEST_SIZE)
            gesture = self._gesture = self._new_gesture(size)
            self.sides[accent.time_s] = 1 - 2 * self._lead
        else:
            size = min(REPEAT_SIZE * force, LARGEST_SIZE)
            gesture.repeats *= TIRING
            here = np.array([arm.posture for arm in self.arms])
            gesture.apexes = (gesture.apexes + here) / 2 + self._scatter(size * SCATTER_M)
        for side, (arm, apex, stroke) in enumerate(
            zip(self.arms, gesture.apexes, gesture.strokes, strict=True)
        ):
            lag_s = 0.0 if side == self._lead else rng.uniform(0, 0.05)
            arm.strike(accent.time_s - STROKE_LEAD_S + lag_s, earliest_s, apex - size * stroke, apex)

    def _new_gesture(self, size: float) -> _Gesture:
        rng = self._rng
        self._energy = rng.normal(
            ENERGY_MEMORY * self._energy, ENERGY_SCATTER * (1 - ENERGY_MEMORY**2) ** 0.5
        )
        if rng.random() < SWITCH_HANDS:
            self._lead, self._waiting = 1 - self._lead, None
        here = np.array([WAITING if arm.is_resting else arm.posture for arm in self.arms])
        kind, shape = self._next_shape(here[self._lead])
        stroke = (shape.apex - shape.ready) * _STROKE_GAINS
        apex = shape.apex + OVERSHOOT * max(size - 1, 0) * stroke
        apex[UP] = max(apex[UP], shape.apex[UP])  # a large beat starts higher; it does not end at the thigh
        apexes = here + min(PLACE_PULL * size, 1) * (apex - here) + self._scatter(SCATTER_M)
        gesture = _Gesture(apexes, np.array([stroke, stroke]), kind.repeats)
        # People keep to one hand, or to two, for several gestures.
        if rng.random() < kind.two_handed * (1.25 if self._waiting is None else 0.75):
            self._join_in(gesture)
        else:
            self._wait(gesture)
        return gesture

    def _next_shape(self, here: np.ndarray) -> tuple[Kind, Shape]:
        """One gesture flows into the next, so shapes that start where the hand already is are likelier."""
        kinds = self._rng.choice(len(self._kinds), CANDIDATES, p=[each.share for each in self._kinds])
        drawn = [(self._kinds[index], self._kinds[index].draw(self._rng)) for index in kinds]
        distances_m = np.array([length_m(shape.ready - here) for _, shape in drawn])
        return drawn[np.argmax(self._rng.gumbel(size=CANDIDATES) - distances_m / FLOW_M)]

    def _join_in(self, gesture: _Gesture) -> None:
        """The other hand mirrors the leading one a little less widely, or goes to the same side with it."""
        other, self._waiting = 1 - self._lead, None
        share = self._rng.uniform(0.6, 1.0)
        gesture.strokes[other] *= share
        gesture.apexes[other] = WAITING + share * (gesture.apexes[self._lead] - WAITING)
        gesture.apexes[other] += self._scatter(SCATTER_M)[other]
        if self._rng.random() < PARALLEL_SHARE:
            gesture.apexes[other, OUTWARD] = 2 * PARALLEL_MIDDLE_M - gesture.apexes[other, OUTWARD]
            gesture.strokes[other, OUTWARD] *= -1

    def _wait(self, gesture: _Gesture) -> None:
        other = 1 - self._lead
        if self._waiting is None:
            self._waiting = HANGING if self._rng.random() < HANG_SHARE else WAITING
        gesture.strokes[other] *= ECHO
        gesture.apexes[other] = self._waiting + ECHO * (gesture.apexes[self._lead] - WAITING)

    def _scatter(self, size_m: float) -> np.ndarray:
        """A random change of posture for each arm, most of it shared."""
        return (
            size_m * _SCATTER_PER_M * (0.8 * self._rng.normal(size=6) + 0.6 * self._rng.normal(size=(2, 6)))
        )
