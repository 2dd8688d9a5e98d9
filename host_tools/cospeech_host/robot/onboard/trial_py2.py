"""The doctor's checks that move the robot. Each is small and slow, and ends where it began."""

from __future__ import absolute_import, division

import time

from cospeech_host.robot.onboard.link_py2 import Refusal

MYPY = False
if MYPY:
    from typing import Any, Callable, List, Tuple

    from cospeech_host.robot.onboard.head_py2 import Head

_PERIOD_S = 0.02
_SWING_FRAMES = 100
_SETTLING_FRAMES = 15
_SPEED_FRACTION = 0.15
_ARM_SWING_RAD, _HIP_SWING_RAD = -0.15, 0.06
_FRAME_ROBOT = 2
_LOUDSPEAKER_TRIAL_S = 3


def _require_free_robot(head):
    # type: (Head) -> None
    if not head.call("ALMotion", "robotIsWakeUp"):
        raise Refusal("the robot is at rest; wake it first")
    if (head.status() or {}).get("state", "stopped") != "stopped":
        raise Refusal("it is gesturing; run `invoke stop` first")
    if head.call("ALAutonomousLife", "getState") == "safeguard":
        raise Refusal("the robot is in safeguard")


def _swing(head, joint, swing_rad, observe):
    # type: (Head, str, float, Callable[[Any], float]) -> Tuple[Any, Any, Any]
    """One joint out and back. Returns each command's time and angle, and what `observe` read after it."""
    import numpy as np

    from cospeech.joints import JOINTS
    from cospeech.safety import SafetyStage

    _require_free_robot(head)
    motion, column = head.service("ALMotion"), JOINTS.index(joint)
    start = np.array(head.call("ALMotion", "getAngles", list(JOINTS), False))
    targets = np.tile(start, (_SWING_FRAMES + _SETTLING_FRAMES, 1))
    targets[:_SWING_FRAMES, column] += swing_rad * np.hanning(_SWING_FRAMES)
    commands = SafetyStage(start).limit(targets)[:, column]
    times_s, observed = [], []  # type: Tuple[List[float], List[float]]
    for angle in commands.tolist():
        # Paced from the last command, so that a stall never makes the rest bunch up.
        time.sleep(min(max(times_s[-1] + _PERIOD_S - time.time(), 0), _PERIOD_S) if times_s else 0)
        times_s.append(time.time())
        motion.setAngles([joint], [angle], _SPEED_FRACTION, _async=True).value(2000)
        observed.append(observe(motion))
    return np.array(times_s), commands, np.array(observed)


def streaming(head):
    # type: (Head) -> str
    import numpy as np

    def measure(motion):
        # type: (Any) -> float
        return motion.getAngles(["RShoulderPitch"], True, _async=True).value(2000)[0]

    times_s, commands, measured = _swing(head, "RShoulderPitch", _ARM_SWING_RAD, measure)
    if np.ptp(measured) < 0.5 * abs(_ARM_SWING_RAD):
        raise Refusal("the right arm hardly moved: something is near it, or it has no stiffness")
    error_rad, delay_s = min(
        (np.std(measured - np.interp(times_s - delay_s, times_s, commands)), delay_s)
        for delay_s in np.arange(0, 0.5, 0.005)
    )
    figures = (1e3 * delay_s, np.degrees(error_rad), 1e3 * np.diff(times_s).max())
    return (
        "delay %.0f ms, then %.2f degrees RMS off the command; longest gap between commands %.0f ms" % figures
    )


def hip_roll(head):
    # type: (Head) -> str
    def leftwards_m(motion):
        # type: (Any) -> float
        return motion.getPosition("Head", _FRAME_ROBOT, True, _async=True).value(2000)[1]

    _, _, observed_m = _swing(head, "HipRoll", _HIP_SWING_RAD, leftwards_m)
    lean_mm = 1e3 * (observed_m[_SWING_FRAMES // 2] - observed_m[0])
    if lean_mm < 5:
        raise Refusal("a positive angle moved the head %.0f mm to the left; about 18 was expected" % lean_mm)
    return "positive leans to the robot's left, as cospeech assumes (the head moved %.0f mm)" % lean_mm


def loudspeaker_source(head):
    # type: (Head) -> str
    head.revive()
    _require_free_robot(head)
    head.call("CoSpeech", "start", {"source": "loudspeaker"})
    try:
        time.sleep(_LOUDSPEAKER_TRIAL_S)
        status = head.call("CoSpeech", "status")
    finally:
        head.call("CoSpeech", "stop")
    if status["reason_code"] not in ("", "silence", "obstacle"):
        raise Refusal(status["reason"])
    return "the installed service records from the monitor source"
