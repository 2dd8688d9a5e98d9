"""Audio comes in lumps and commands must leave steadily: each lump's motion plays as the next is heard."""

from __future__ import absolute_import, division

from math import log10

import numpy as np

from cospeech.features import SAMPLE_RATE_HZ
from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech.pipeline import CausalMotion

MYPY = False
if MYPY:
    from typing import Any, Optional

    from cospeech.gaze.gazer import Gaze
    from cospeech.model import Model

SILENCE_DBFS = -100.0

_SAMPLES_PER_POSE = SAMPLE_RATE_HZ // POSE_RATE_HZ
_MOST_DELAY_FRAMES = 13  # A little over the longest buffer that NAOqi is known to send.
_SLACK_FRAMES = 2.0
_DELAY_DECAY = 0.98  # Per buffer, so that the delay follows a change to shorter buffers.
_COASTING_FRAMES = 2  # The pipeline holds back up to two poses' worth of samples.
_COASTING_DRAG = 0.8
_ERROR_DECAY = 0.8


def level_dbfs(samples):
    # type: (np.ndarray) -> float
    return 10 * log10(max(float(np.var(samples)) / 32768**2, 10 ** (SILENCE_DBFS / 10)))


class Playout(object):
    """A jitter buffer with no clock: `push` as audio arrives, `pop` once a tick.

    When it runs dry it coasts. When it must jump it keeps its position and speed, and fades the error out.
    """

    def __init__(self):
        # type: () -> None
        self._poses = np.array([REST_RAD] * 3)
        self._next = len(self._poses)  # The index of the next pose to play; it may be past the end.
        self._delay_frames = 0.0
        self._unheard_frames = 0.0
        self._error = self._earlier_error = np.zeros(len(REST_RAD))

    def push(self, poses, sample_count):
        # type: (np.ndarray, int) -> None
        buffer_frames = sample_count / _SAMPLES_PER_POSE
        self._unheard_frames += buffer_frames - len(poses)
        self._delay_frames = min(max(buffer_frames, _DELAY_DECAY * self._delay_frames), _MOST_DELAY_FRAMES)
        last, earlier = self._pose_at(self._next - 1), self._pose_at(self._next - 2)
        self._poses = np.concatenate((self._poses, poses))
        due = len(self._poses) + self._unheard_frames - self._delay_frames
        if abs(self._next - due) > _SLACK_FRAMES:
            self._next = max(int(round(due)), 2)
        # The tiny term keeps the fading error out of denormal numbers, which are very slow.
        self._error = self._error + (last - self._pose_at(self._next - 1)) + 1e-100
        self._earlier_error = self._earlier_error + (earlier - self._pose_at(self._next - 2))
        spent = max(min(self._next, len(self._poses)) - _MOST_DELAY_FRAMES, 0)
        self._poses, self._next = self._poses[spent:], self._next - spent

    def pop(self):
        # type: () -> np.ndarray
        self._next += 1
        faded = 2 * _ERROR_DECAY * self._error - _ERROR_DECAY**2 * self._earlier_error  # Critically damped.
        self._earlier_error, self._error = self._error, faded
        return self._pose_at(self._next - 1) + faded

    def _pose_at(self, index):
        # type: (int) -> np.ndarray
        beyond = index - len(self._poses) + 1
        if beyond <= 0:
            return self._poses[index]
        older, old, last = self._poses[-3:]
        step, change = last - old, last - 2 * old + older
        coasted = min(beyond, _COASTING_FRAMES)
        dragged = _COASTING_DRAG * (1 - _COASTING_DRAG ** (beyond - coasted)) / (1 - _COASTING_DRAG)
        return last + step * (coasted + dragged) + change * (coasted * (coasted + 1) / 2 + coasted * dragged)


class LiveMotion(CausalMotion):
    """Call `hear` when a buffer arrives and `tick` every 20 ms. Pass each target through a SafetyStage."""

    def __init__(self, model, seed=0, gaze=None):
        # type: (Model, int, Optional[Gaze]) -> None
        CausalMotion.__init__(self, model, seed)
        self._gaze = gaze
        self._playout = Playout()
        self._last_buffer = np.zeros(1)

    def hear(self, samples):
        # type: (Any) -> None
        if len(samples):
            self._playout.push(self.targets(samples), len(samples))
            self._last_buffer = samples

    def tick(self):
        # type: () -> np.ndarray
        target = self._playout.pop()
        return target if self._gaze is None else self._gaze.steered(target, self.quiet_steps_now)

    @property
    def quiet_steps_now(self):
        # type: () -> int
        return self._gesturer.hearing.voice.quiet_steps

    @property
    def speaking(self):
        # type: () -> bool
        return self._gesturer.hearing.voice.speaking

    @property
    def level_dbfs(self):
        # type: () -> float
        return level_dbfs(self._last_buffer)
