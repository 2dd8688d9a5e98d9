"""Turns the gesture model's head towards whatever is being looked at."""

from __future__ import absolute_import, division

from cospeech.gaze.fixations import Fixations
from cospeech.gaze.head import AHEAD, Head, distance_rad, reachable
from cospeech.gaze.model import AWAY, PARTNER, STEP_FRAMES, TOPIC
from cospeech.gaze.scene import Scene
from cospeech.voice import HANGOVER_STEPS, PAUSE_STEPS

MYPY = False
if MYPY:
    from typing import Optional, Sequence

    import numpy as np

    from cospeech.gaze.head import Direction
    from cospeech.gaze.model import GazeModel

# Steps here are the gaze model's, of 0.2 s.
GLANCE_CHANCE = 0.5  # Of looking away as a phrase starts, over and above the model's own.
_PAUSE_BEFORE_PHRASE_STEPS = 2
_LONGEST_AWAY_STEPS = 15  # In meetings, longer looks away are mostly at notes, and the robot has none.
_NEW_TOPIC_STEPS = 8
_LOST_AFTER_STEPS = 12
_FOLLOW_RAD, _SETTLE_RAD, _SETTLE_AFTER_STEPS = 0.12, 0.05, 5
_IN_VIEW_RAD = 0.4
_ASIDE_RAD, _ASIDE_DOWN_RAD = (0.18, 0.3), (0.0, 0.14)  # Near enough that the partner stays in view.


class Gaze(object):
    """Every pose goes through `steer` or `steered`. Any thread may use `see_partner` and `scene`."""

    def __init__(self, model, seed=0, scene=None, start=AHEAD):
        # type: (GazeModel, int, Optional[Scene], Direction) -> None
        """The head begins at `start`, where the partner is taken to be until someone is seen."""
        self.scene = scene or Scene()
        self.looking_at = PARTNER
        self._model, self._fixations, self._head = model, Fixations(model, seed), Head(start)
        self._partner, self._unseen_steps, self._has_seen = start, 0, False
        self._aside = (0.0, 0.0)
        self._topic = None  # type: Optional[str]
        self._frames_left = self._held_steps = self._still_steps = 0
        self._pause_steps = _PAUSE_BEFORE_PHRASE_STEPS
        self._is_glance_due = False

    @property
    def sees_partner(self):
        # type: () -> bool
        return self._has_seen

    def see_partner(self, yaw_rad, pitch_rad):
        # type: (float, float) -> None
        """Report each sighting, as the head angles that face the partner."""
        if abs(yaw_rad) + abs(pitch_rad) < 10:  # False for NaN.
            self._partner, self._unseen_steps, self._has_seen = (yaw_rad, pitch_rad), 0, True

    def steer(self, poses, quiet_steps):
        # type: (np.ndarray, Sequence[int]) -> None
        """Adds the gaze to 50 Hz poses, in place. `quiet_steps` are the gate's readings, spread over them."""
        start, count = 0, len(poses)
        while count - start > self._frames_left:
            if self._frames_left:
                self._head.add_to(poses[start : start + self._frames_left])
            start += self._frames_left
            self._step(quiet_steps[start * len(quiet_steps) // count])
            self._frames_left = STEP_FRAMES
        self._head.add_to(poses[start:] if start else poses)
        self._frames_left -= count - start

    def steered(self, pose, quiet_steps):
        # type: (np.ndarray, int) -> np.ndarray
        """`steer` for one (15,) pose, which is left as it is."""
        if not self._frames_left:
            self._step(quiet_steps)
            self._frames_left = STEP_FRAMES
        self._frames_left -= 1
        return self._head.added_to(pose)

    def _step(self, quiet_steps):
        # type: (int) -> None
        fixations, labels, is_speaking = self._fixations, self.scene.labels, quiet_steps < HANGOVER_STEPS
        labelled = self._model.inputs_for(labels)
        fixations.observe([float(is_speaking)] + labelled)
        if is_speaking and self._pause_steps >= _PAUSE_BEFORE_PHRASE_STEPS:
            self._is_glance_due = fixations.random.random() < GLANCE_CHANCE
        self._pause_steps = 0 if is_speaking else self._pause_steps + 1
        if self._head.is_still:
            self._held_steps -= 1
            self._forget_if_gone()
            self._look_at(self._choose(labels.get(TOPIC), quiet_steps >= PAUSE_STEPS and not any(labelled)))
        else:
            fixations.move_to(fixations.region)

    def _forget_if_gone(self):
        # type: () -> None
        """Someone is missing only while the head points where they were."""
        self._unseen_steps += distance_rad(self._head.direction, reachable(self._partner)) < _IN_VIEW_RAD
        if self._unseen_steps > _LOST_AFTER_STEPS:
            self._partner, self._has_seen = AHEAD, False

    def _choose(self, topic, is_idle):
        # type: (Optional[str], bool) -> str
        fixations, regions = self._fixations, self._model.regions
        is_glance_due, self._is_glance_due = self._is_glance_due, False
        if topic != self._topic:
            self._topic, self._held_steps = topic, _NEW_TOPIC_STEPS if topic else 0
        if self._held_steps > 0:
            return TOPIC
        if is_idle or (fixations.region == AWAY and fixations.age_steps >= _LONGEST_AWAY_STEPS):
            return PARTNER
        if is_glance_due and self.looking_at == PARTNER and AWAY in regions:
            return AWAY
        return fixations.draw()

    def _look_at(self, region):
        # type: (str) -> None
        fixations, head = self._fixations, self._head
        if region == AWAY != fixations.region:
            side, width, depth = [fixations.random.random() for _ in range(3)]
            self._aside = (
                (1 if side < 0.5 else -1) * _between(_ASIDE_RAD, width),
                _between(_ASIDE_DOWN_RAD, depth),
            )
        fixations.move_to(region if region in self._model.regions else PARTNER)
        direction = reachable(self._place(region))
        self._still_steps += 1
        tolerance_rad = _FOLLOW_RAD if self._still_steps <= _SETTLE_AFTER_STEPS else _SETTLE_RAD
        if distance_rad(direction, head.direction) > tolerance_rad:
            head.shift_to(direction)
            self._still_steps = 0

    def _place(self, region):
        # type: (str) -> Direction
        """A region that nobody has placed gives way to the partner."""
        partner, name = self._partner, (self._topic if region == TOPIC else None) or region
        if region == AWAY:
            direction = partner[0] + self._aside[0], partner[1] + self._aside[1]  # type: Optional[Direction]
        else:
            direction = self.scene.regions.get(name) or self._model.directions.get(name)
        self.looking_at = name if direction else PARTNER
        return direction or partner


def _between(bounds, share):
    # type: (Sequence[float], float) -> float
    return bounds[0] + share * (bounds[1] - bounds[0])
