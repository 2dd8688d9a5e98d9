"""Watches for whatever should stop the gestures: events for speed, and `hazard` for lasting states."""

from __future__ import absolute_import

from cospeech.joints import JOINTS
from cospeech_app import clock, reasons
from cospeech_app.naoqi import NaoqiError

MYPY = False
if MYPY:
    from typing import Any, Callable, Optional

    from cospeech_app.naoqi import Naoqi
    from cospeech_app.reasons import Reason

_HEAD_SENSORS = ("FrontTactilTouched", "MiddleTactilTouched", "RearTactilTouched")
_PUSH_EVENTS = ("ALMotion/RobotPushed", "ALMotion/Safety/PushRecovery", "ALMotion/RobotIsFalling")
_LOADED_JOINTS = JOINTS + ("HipPitch", "KneePitch")
_LOADED_PARTS = _LOADED_JOINTS + ("Head", "LArm", "RArm", "Leg")
_TEMPERATURE_KEYS = ["Device/SubDeviceList/%s/Temperature/Sensor/Status" % name for name in _LOADED_JOINTS]
_PUSH_RECOVERY_S = 3.0  # As long as Autonomous Life waits.
_LONGEST_SINKING_S = 10.0
_OBSTACLE_SHOWN_S = 2.0


class Watch(object):
    def __init__(self, naoqi):
        # type: (Naoqi) -> None
        self._naoqi = naoqi
        self._pushed_until_s = self._sinking_until_s = self._obstacle_until_s = 0.0

    def subscribe(self, on_touch, on_hazard, on_life_change):
        # type: (Callable[[], None], Callable[[Reason], None], Callable[[], None]) -> None
        def touched(value):
            # type: (Any) -> None
            if value:
                on_touch()

        def woke(is_awake):
            # type: (Any) -> None
            self._sinking_until_s = 0.0
            if not is_awake:
                on_hazard(reasons.RESTING)

        def began_to_rest(_):
            # type: (Any) -> None
            """Sinking to the rest posture takes seconds, in which the robot may still count as awake."""
            self._sinking_until_s = clock.now_s() + _LONGEST_SINKING_S
            on_hazard(reasons.RESTING)

        def life_changed(state_or_activity):
            # type: (Any) -> None
            if state_or_activity == "safeguard":
                on_hazard(reasons.SAFEGUARD)
            on_life_change()

        def pushed(value):
            # type: (Any) -> None
            if value not in (False, []):  # The payload is undocumented, and may be None.
                self._pushed_until_s = clock.now_s() + _PUSH_RECOVERY_S
                on_hazard(reasons.PUSHED)

        def heated(devices):
            # type: (Any) -> None
            hot = [name for name in _LOADED_PARTS if name in (devices or ())]
            if hot:
                on_hazard(reasons.hot_joints(hot))

        on_event = self._naoqi.on_event
        for sensor in _HEAD_SENSORS:
            on_event(sensor, touched)
        on_event("robotIsWakeUp", woke)
        on_event("ALMotion/Stiffness/restStarted", began_to_rest)
        on_event("AutonomousLife/State", life_changed)
        on_event("AutonomousLife/FocusedActivity", life_changed)
        for event in _PUSH_EVENTS:
            on_event(event, pushed)
        on_event("HotDeviceDetected", heated)
        on_event("TemperatureStatusChanged", lambda worst: heated(worst[1] if worst and worst[0] else ()))
        on_event("ALMotion/Safety/ChainVelocityClipped", self._note_obstacle)

    def arms_are_slowed(self):
        # type: () -> bool
        return clock.now_s() < self._obstacle_until_s

    def hazard(self):
        # type: () -> Optional[Reason]
        """Asks the robot for a reason not to move."""
        if clock.now_s() < self._pushed_until_s:
            return reasons.PUSHED
        heat = self._naoqi.attempt("ALMemory", "getListData", _TEMPERATURE_KEYS) or ()
        hot = [name for name, level in zip(_LOADED_JOINTS, heat) if level]
        if hot:
            return reasons.hot_joints(hot)
        if self._naoqi.attempt("ALAutonomousLife", "getState") == "safeguard":
            return reasons.SAFEGUARD
        if clock.now_s() < self._sinking_until_s:
            return reasons.RESTING
        try:
            awake = self._naoqi.call("ALMotion", "robotIsWakeUp")
            # Without stiffness, ALMotion accepts every command and nothing moves.
            if not awake or not any(self._naoqi.call("ALMotion", "getStiffnesses", list(JOINTS[2:14]))):
                return reasons.RESTING
        except NaoqiError as error:
            return reasons.motion_failed(str(error))
        return None

    def _note_obstacle(self, clipped_chains):
        # type: (Any) -> None
        self._obstacle_until_s = clock.now_s() + _OBSTACLE_SHOWN_S if clipped_chains else 0.0
