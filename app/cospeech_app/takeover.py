"""One spell of driving the joints, from the measured pose back to rest: what is sent at each tick."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.joints import JOINTS, POSE_RATE_HZ, REST_RAD, TOP_SPEED_RAD_S, clip_to_limits
from cospeech.safety import SafetyStage
from cospeech_app.blend import Blend
from cospeech_app.naoqi import NaoqiError

MYPY = False
if MYPY:
    from typing import Any, Optional, Tuple

    from cospeech.gaze.gazer import Gaze
    from cospeech_app.naoqi import Call, Naoqi

_HEAD_JOINTS = 2
_BRAKE = REST_RAD * np.nan  # Given no target, the safety stage stops each joint as fast as it may.
# ALMotion stops at each target unless the next comes first, so the speed is matched to the step,
# with a little over to catch up after a late tick.
_FRACTIONS_PER_RAD = (1.1 * POSE_RATE_HZ / TOP_SPEED_RAD_S).tolist()
_LEAST_FRACTION, _MOST_FRACTION = 0.05, 0.5
_STANDSTILL_S = 0.25
_SLOW_TICKS = 3
_SLOW_SHOWN_S = 1.0
_GIVE_UP_TICKS, _GIVE_UP_S = 10, 2.0
_AT_REST_RAD = 1e-3
# The joints trail their commands, and the next takeover starts from the joints. So that the two meet
# smoothly, each ends with a few ticks at rest, and begins with two still ones.
_LEAST_SETTLING_TICKS, _MOST_SETTLING_TICKS = 5, 2 * POSE_RATE_HZ
_OPENING_TICKS = 2


class Takeover(object):
    def __init__(self, naoqi, leave_head):
        # type: (Naoqi, bool) -> None
        measured = np.array(naoqi.call("ALMotion", "getAngles", list(JOINTS), True), dtype=np.float64)
        if measured.shape != REST_RAD.shape or not np.isfinite(measured).all():
            raise NaoqiError("ALMotion.getAngles gave no usable pose")
        self.leave_head = leave_head
        self.gaze = self._blended_gaze = None  # type: Optional[Gaze]
        self.slow_until_s = 0.0
        self._naoqi = naoqi
        self._first_joint = _HEAD_JOINTS if leave_head else 0
        self._names = list(JOINTS[self._first_joint :])
        self._pose = clip_to_limits(measured)
        self._angles = self._pose.tolist()
        self._safety = SafetyStage(self._pose)
        self._blend = Blend(self._pose, REST_RAD)
        self._stream = None  # type: Any
        self._fraction = _LEAST_FRACTION
        self._call = None  # type: Optional[Call]
        self._stepped_at_s = None  # type: Optional[float]
        self._settling_ticks = self._unanswered_ticks = 0
        self._frozen_ticks = _OPENING_TICKS

    @property
    def at_rest(self):
        # type: () -> bool
        """Also true once the safety stage has found no way to the rest pose."""
        if self._stream is not None or self._blended_gaze or self._frozen_ticks or not self._blend.finished:
            return False
        is_there = np.abs(self._pose - REST_RAD).max() < _AT_REST_RAD
        return self._settling_ticks > (_LEAST_SETTLING_TICKS if is_there else _MOST_SETTLING_TICKS)

    @property
    def head_rad(self):
        # type: () -> Tuple[float, float]
        return self._angles[0], self._angles[1]

    def freeze(self, hold_s):
        # type: (float) -> None
        """Brakes, keeps still for a while, and only then goes to rest."""
        self._frozen_ticks = int(hold_s * POSE_RATE_HZ)

    def tick(self, now_s, stream, target, quiet_steps=None):
        # type: (float, Any, np.ndarray, Optional[int]) -> None
        """Sends at most one command. A new `stream` is blended in; None is the rest pose.

        Given the speech gate's `quiet_steps`, the gaze, if there is one, turns the head.
        """
        if self._stepped_at_s is None:
            self._stepped_at_s = now_s
        elif not self._last_command_arrived(now_s, now_s - self._stepped_at_s):
            return
        gaze = None if quiet_steps is None else self.gaze
        if gaze is not None and quiet_steps is not None:
            target = gaze.steered(target, quiet_steps)
        if now_s - self._stepped_at_s > _STANDSTILL_S:  # The joints have stopped meanwhile.
            self._safety, self._blend = SafetyStage(self._pose), Blend(self._pose, target)
        self._pose, self._stepped_at_s = self._safety.limit(self._goal(stream, gaze, target)), now_s
        # On 15 numbers, and with caches gone cold since the last tick, lists are quicker than numpy.
        previous, self._angles = self._angles, self._pose.tolist()
        needed = [
            abs(new - old) * scale for new, old, scale in zip(self._angles, previous, _FRACTIONS_PER_RAD)
        ]
        self._fraction = min(max(_LEAST_FRACTION, *needed[self._first_joint :]), _MOST_FRACTION)
        self._send()

    def _goal(self, stream, gaze, target):
        # type: (Any, Optional[Gaze], np.ndarray) -> np.ndarray
        if self._frozen_ticks:
            self._frozen_ticks -= 1
            self._stream = _BRAKE
            return _BRAKE
        if stream is not self._stream or gaze is not self._blended_gaze:
            self._blended_gaze = gaze
            self._stream, self._blend, self._settling_ticks = stream, Blend(self._pose, target), 0
        if stream is None and self._blend.finished:
            self._settling_ticks += 1
        return self._blend.advance(target)

    def _last_command_arrived(self, now_s, waited_s):
        # type: (float, float) -> bool
        """The pose moves on only then, so a slow or failing ALMotion never sees a jump."""
        call = self._call
        has_finished = call is None or call.is_finished()
        if has_finished and call is not None and call.has_succeeded():
            self._unanswered_ticks = 0
            return True
        # Ticks are counted as well as time, so that a stall of our own is not blamed on ALMotion.
        self._unanswered_ticks += 1
        if self._unanswered_ticks >= _SLOW_TICKS:
            self.slow_until_s = now_s + _SLOW_SHOWN_S
        if self._unanswered_ticks >= _GIVE_UP_TICKS and waited_s > _GIVE_UP_S:
            if call is None:
                raise NaoqiError("ALMotion is not running")
            call.result(0)
        if has_finished:
            self._send()
        return False

    def _send(self):
        # type: () -> None
        angles = self._angles[self._first_joint :]
        try:
            self._call = self._naoqi.begin("ALMotion", "setAngles", self._names, angles, self._fraction)
        except NaoqiError:
            self._call = None
