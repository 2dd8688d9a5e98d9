"""Why the robot is not gesturing: a code for programs and a sentence for people."""

from __future__ import absolute_import

from collections import namedtuple

MYPY = False
if MYPY:
    from typing import Sequence

Reason = namedtuple("Reason", ["code", "sentence"])

NONE = Reason("", "")
SILENCE = Reason("silence", "Waiting for speech.")
MUTED = Reason("muted", "The microphone delivers only zeros. Try another microphone.")
OBSTACLE = Reason("obstacle", "Something is close to Pepper, so collision protection is slowing its arms.")
MOTION_SLOW = Reason("motion_slow", "ALMotion is answering slowly, so the gestures are slowed.")
GESTURES_OFF = Reason("gestures_off", "This call asked for no gestures.")
NOT_STARTED = Reason("not_started", "Not started.")
REQUESTED = Reason("requested", "Stopped on request.")
FINISHED = Reason("finished", "Finished speaking.")
HEAD_TOUCHED = Reason("head_touched", "Stopped by a touch on the head.")
RESTING = Reason("resting", "Pepper is resting, with its motors off. Wake it first.")
SAFEGUARD = Reason("safeguard", "Pepper is in its safeguard state. Wait until it has recovered.")
PUSHED = Reason("pushed", "Pepper was pushed.")

# The robot is moving itself to safety, or is limp: even easing out to rest would be wrong.
HALTING_CODES = (RESTING.code, SAFEGUARD.code, PUSHED.code)


def no_audio(cause):
    # type: (str) -> Reason
    return Reason("no_audio", "No audio is arriving: %s." % cause.rstrip("."))


def hot_joints(names):
    # type: (Sequence[str]) -> Reason
    return Reason("hot_joints", "Too hot: %s. Let Pepper cool down." % ", ".join(names))


def motion_failed(cause):
    # type: (str) -> Reason
    return Reason("motion_failed", "Pepper cannot be moved: %s." % cause.rstrip("."))


def error(cause):
    # type: (str) -> Reason
    return Reason("error", "Something went wrong: %s." % cause.rstrip("."))
