"""When speech breaks off, hands stop too. Live, a stroke begun before a pause would run on into it."""

from __future__ import absolute_import

import numpy as np

from cospeech.joints import REST_RAD
from cospeech.prosody import LOUDNESS, QUIETNESS

_SPEAKING_LOUDNESS = 0.45  # Of the speaker's usual.
_PREVIOUS_WEIGHT = 0.7  # The step before counts too, so that a consonant is no pause.
_SETTLED_QUIETNESS = 0.25  # After 0.6 s the pause is a real one, and the hands are free to sink.
# The share of the way to the network's pose that is made up in one step.
_FLOWING_RATE, _HALTED_RATE = 0.6, 0.05
_HALTING, _RESUMING = 0.6, 0.17  # How fast that share changes. A quicker catching-up would be a jerk.


class Halting(object):
    def __init__(self):
        # type: () -> None
        self.reset()

    def reset(self):
        # type: () -> None
        self._pose, self._rate = REST_RAD.tolist(), _FLOWING_RATE

    def apply(self, poses, prosody):
        # type: (np.ndarray, np.ndarray) -> np.ndarray
        """The poses, held back. Both have one row a step. On so few numbers, lists are quicker than numpy."""
        last, rate, held = self._pose, self._rate, []
        for pose, heard in zip(poses.tolist(), prosody.tolist()):
            loudness = max(heard[LOUDNESS], _PREVIOUS_WEIGHT * heard[LOUDNESS + 1])
            if loudness > _SPEAKING_LOUDNESS or heard[QUIETNESS] > _SETTLED_QUIETNESS:
                rate += _RESUMING * (_FLOWING_RATE - rate)
            else:
                rate += _HALTING * (_HALTED_RATE - rate)
            last = [old + rate * (new - old) for old, new in zip(last, pose)]
            held.append(last)
        self._pose, self._rate = last, rate
        return np.array(held)
