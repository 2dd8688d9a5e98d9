"""Samples to the network's unsmoothed motion, at the chosen size, and at rest when nobody talks."""

from __future__ import absolute_import, division

import itertools

import numpy as np

from cospeech.errors import CospeechError
from cospeech.halting import Halting
from cospeech.hearing import FRAMES_PER_STEP, Hearing
from cospeech.joints import FREE_MAX_RAD, FREE_MIN_RAD, JOINTS, MAX_RAD, MIN_RAD, REST_RAD, columns, complete
from cospeech.style import Style
from cospeech.tflite import Runner
from cospeech.voice import PAUSE_STEPS, STEP_S

MYPY = False
if MYPY:
    from typing import Any, List

    from cospeech.model import Model

# Never quite zero: a filter decaying towards zero would end in denormal numbers, which are very slow.
_RESTING_RAD = REST_RAD + 1e-100
_ROOM_ABOVE_RAD, _ROOM_BELOW_RAD = FREE_MAX_RAD - REST_RAD, FREE_MIN_RAD - REST_RAD
_WAKING_RATE = STEP_S / 0.6
_RESTING_RATE = STEP_S / 1.6
_RESIZING_RATE = STEP_S / 1.5


def checked_samples(samples):
    # type: (Any) -> np.ndarray
    samples = np.asarray(samples)
    if samples.ndim != 1 or (samples.dtype.kind != "i" and len(samples)):
        found = "%s shaped %s" % (samples.dtype, samples.shape)
        raise CospeechError("samples must be one channel of 16-bit integers at 16 kHz, not " + found)
    return samples


def smoothstep(share):
    # type: (Any) -> Any
    return share * share * (3 - 2 * share)


def _resized(poses, gains):
    # type: (np.ndarray, np.ndarray) -> np.ndarray
    """Scaled about the rest pose. Enlarging tapers off near a limit, so that strokes are not clipped."""
    offsets = poses - REST_RAD
    room_used = np.minimum(np.maximum(offsets / _ROOM_ABOVE_RAD, offsets / _ROOM_BELOW_RAD), 1.0)
    return poses + (gains / (1 + np.maximum(gains - 1, 0) * room_used) - 1) * offsets


class Gesturer(object):
    def __init__(self, model, seed, looks_ahead):
        # type: (Model, int, bool) -> None
        if not 0 <= seed < 2**31:
            raise CospeechError("the seed must be a whole number from 0 to %d" % (2**31 - 1))
        self.style = Style()
        self.hearing = Hearing(model.features)
        self.quiet_steps = []  # type: List[int]
        self._model, self._runner = model, Runner(model.network)
        self._random = np.random.RandomState(int(seed))
        self._looks_ahead, self._takes_style = float(looks_ahead), "style" in model.network.inputs
        self._rows_per_step = FRAMES_PER_STEP // model.step_frames
        chosen = columns(model.joints)
        self._moves_all_joints = model.joints == JOINTS
        self._low_rad, self._span_rad = MIN_RAD[chosen], (MAX_RAD - MIN_RAD)[chosen]
        self._wakefulness, self._size = 0.0, 1.0
        self._halting, self._halts = Halting(), model.halts_in_pauses and not looks_ahead

    def feed(self, samples):
        # type: (np.ndarray) -> np.ndarray
        """Poses, one a network step, in whole 40 ms blocks."""
        features, self.quiet_steps = self.hearing.feed(samples)
        gains = [self._next_gain(quiet) for quiet in self.quiet_steps]
        if gains and gains.count(1.0) == len(gains):
            return self._predict(features)
        poses = np.empty((len(features), len(JOINTS)))
        rows = slice(0, 0)
        for is_awake, group in itertools.groupby(gains, bool):
            row_gains = np.array([[gain] for gain in group for _ in range(self._rows_per_step)])
            rows = slice(rows.stop, rows.stop + len(row_gains))
            if is_awake:
                poses[rows] = _resized(self._predict(features[rows]), row_gains)
            else:
                poses[rows] = _RESTING_RAD
                self._runner.reset()
                self._halting.reset()
        return poses

    def _next_gain(self, quiet_steps):
        # type: (int) -> float
        if quiet_steps < PAUSE_STEPS:
            if self._wakefulness == 1.0 and self._size == self.style.size:
                return self._size
            if not self._wakefulness:
                self._size = self.style.size
            self._wakefulness = min(self._wakefulness + _WAKING_RATE, 1.0)
        else:
            self._wakefulness = max(self._wakefulness - _RESTING_RATE, 0.0)
        self._size = max(self._size - _RESIZING_RATE, min(self._size + _RESIZING_RATE, self.style.size))
        return self._size * smoothstep(self._wakefulness)

    def _predict(self, features):
        # type: (np.ndarray) -> np.ndarray
        inputs = {"features": features}
        if self._model.noise_size:
            inputs["noise"] = self._random.standard_normal((len(features), self._model.noise_size))
        if self._takes_style:
            inputs["style"] = np.array([(self.style.energy - 1, self._looks_ahead)] * len(features))
        angles = self._runner.run(inputs)["pose"] * self._span_rad + self._low_rad
        poses = angles if self._moves_all_joints else complete(angles, self._model.joints)
        return self._halting.apply(poses, features) if self._halts else poses
