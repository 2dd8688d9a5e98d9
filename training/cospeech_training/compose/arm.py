"""One arm's timeline: how long each move takes, and how it joins the one before."""

import numpy as np

from cospeech.joints import LEFT_ARM, REST_RAD
from cospeech_training.compose.posture import PALM, REST_POSTURE, arm_angles, length_m, within_reach
from cospeech_training.compose.rhythm import RETRACTION_S
from cospeech_training.compose.shapes import HANGING, WAITING
from cospeech_training.compose.submovements import render

BRIEFEST_S, SECONDS_PER_M = 0.34, 0.55  # a move's duration grows with its distance
RAISE_S = 0.55  # the first lift from rest is never quicker, or it would startle
PREPARATION_SLOWER = 1.25
OVERLAP = 0.17  # of a stroke, shared with its preparation
PALM_TURN_PER_S = 1.7  # any faster, and the wrist would hold the stroke back
SAG_M, SAG_S = 0.015, 0.5


class Arm:
    """Moves are added in order of time. `posture` is where the last one ends."""

    def __init__(self) -> None:
        self.posture = REST_POSTURE
        self._spans_s: list[tuple[float, float]] = []
        self._postures: list[np.ndarray] = []

    @property
    def is_resting(self) -> bool:
        return self.posture is REST_POSTURE

    def strike(self, at_s: float, earliest_s: float, ready: np.ndarray, apex: np.ndarray) -> None:
        """A stroke that is fastest at `at_s`, after as much of its preparation as there is time for."""
        ready, apex = within_reach(ready), within_reach(apex)
        earliest_s = max(earliest_s, self._free_s)
        prepared_s = at_s - (0.5 - OVERLAP) * _duration_s(apex - ready)
        needed_s = PREPARATION_SLOWER * _duration_s(ready - self.posture)
        taken_s = min(needed_s, prepared_s - earliest_s)
        if taken_s > 0.75 * BRIEFEST_S:
            share = (taken_s / needed_s) ** 2
            self._move(prepared_s - taken_s, taken_s, self.posture + share * (ready - self.posture))
        duration_s = _duration_s(apex - self.posture)
        self._move(max(at_s - duration_s / 2, earliest_s), duration_s, apex)

    def pulse(self, at_s: float, change: np.ndarray) -> None:
        """A small move, if the hand is up and has nothing else to do."""
        if not self.is_resting and at_s - BRIEFEST_S / 2 > self._free_s:
            self._move(at_s - BRIEFEST_S / 2, BRIEFEST_S, self.posture + change)

    def hold(self, until_s: float) -> None:
        """A held hand sinks a little, ever more slowly."""
        start_s, sag = self._free_s, (WAITING + HANGING) / 2 - self.posture
        change = SAG_M / max(length_m(sag), 0.05) * sag
        while not self.is_resting and start_s + 0.7 * SAG_S < until_s:
            self._move(start_s, SAG_S, self.posture + change)
            start_s, change = start_s + SAG_S / 2, 0.6 * change

    def retract(self, start_s: float) -> None:
        self._add(start_s, RETRACTION_S, REST_POSTURE)

    def angles(self, frames: int) -> np.ndarray:
        """(frames, 6), as a left arm's."""
        targets = arm_angles(np.reshape(self._postures, (-1, 6)))
        targets[[posture is REST_POSTURE for posture in self._postures]] = REST_RAD[LEFT_ARM]
        return render(np.reshape(self._spans_s, (-1, 2)), targets, LEFT_ARM, frames)

    @property
    def _free_s(self) -> float:
        """When the last move is far enough along for another to begin."""
        start_s, end_s = self._spans_s[-1] if self._spans_s else (0.0, 0.0)
        return end_s - min(0.55 * (end_s - start_s), 0.5)

    def _move(self, start_s: float, duration_s: float, posture: np.ndarray) -> None:
        if self.is_resting:
            duration_s = max(duration_s, RAISE_S)
        posture, palm, turn = within_reach(posture), self.posture[PALM], PALM_TURN_PER_S * duration_s
        posture[PALM] = min(max(posture[PALM], palm - turn), palm + turn)
        self._add(start_s, duration_s, posture)

    def _add(self, start_s: float, duration_s: float, posture: np.ndarray) -> None:
        self._spans_s.append((start_s, start_s + duration_s))
        self._postures.append(posture)
        self.posture = posture


def _duration_s(change: np.ndarray) -> float:
    return BRIEFEST_S + SECONDS_PER_M * length_m(change)
