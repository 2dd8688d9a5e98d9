"""Runs the real service with a faster clock, or with a record of the order of its motion thread's work."""

import os
import sys

MYPY = False
if MYPY:
    from typing import Any, Optional


def speed_up_the_clock(speed):
    # type: (float) -> None
    from cospeech_app import clock

    real_now_s, real_wait = clock.now_s, clock.Wakeup.wait

    def wait(wakeup, timeout_s=None):
        # type: (Any, Optional[float]) -> None
        real_wait(wakeup, timeout_s and timeout_s / speed)

    clock.now_s, clock.Wakeup.wait = lambda: real_now_s() * speed, wait  # type: ignore


def record_the_order(path):
    # type: (str) -> None
    """One line for each batch of audio heard, with its length, and a zero for each command sent."""
    from cospeech.live import LiveMotion
    from cospeech_app.takeover import Takeover

    record = os.open(path, os.O_WRONLY | os.O_CREAT)
    real_hear, real_send = LiveMotion.hear, Takeover._send

    def hear(motion, samples):
        # type: (Any, Any) -> None
        real_hear(motion, samples)
        os.write(record, ("%d\n" % len(samples)).encode("ascii"))

    def send(takeover):
        # type: (Any) -> None
        real_send(takeover)
        os.write(record, b"0\n")

    LiveMotion.hear, Takeover._send = hear, send  # type: ignore


if __name__ == "__main__":
    project = os.environ["PROBE_PROJECT"]
    sys.path[:0] = [os.path.join(project, "app"), os.path.join(project, "lib")]
    if "PROBE_SPEED" in os.environ:
        speed_up_the_clock(float(os.environ["PROBE_SPEED"]))
    if "PROBE_ORDER" in os.environ:
        record_the_order(os.environ["PROBE_ORDER"])

    from cospeech_app.launch import main

    main(project)
