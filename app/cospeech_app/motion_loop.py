"""The 50 Hz thread. It never waits for an answer, and sleeps whenever the joints are not ours."""

from __future__ import absolute_import, division

import threading

from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech.voice import PAUSE_STEPS
from cospeech_app import clock, reasons
from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional

    import numpy as np

    from cospeech_app.reasons import Reason
    from cospeech_app.takeover import Takeover

TICK_S = 1 / POSE_RATE_HZ


class Performer(object):
    """A stream of targets. Its methods run on the motion thread."""

    def absorb(self):
        # type: () -> None
        """Takes in whatever has arrived, as soon as the loop is woken."""

    def target(self, now_s, ticks):
        # type: (float, int) -> Optional[np.ndarray]
        """The pose for now, `ticks` after the last one. None means the rest pose."""
        raise NotImplementedError

    def quiet_steps(self, now_s):
        # type: (float) -> int
        """The speech gate's steps since speech, for the latest target."""
        return PAUSE_STEPS


class MotionLoop(object):
    def __init__(self):
        # type: () -> None
        self.wakeup = clock.Wakeup()
        self.takeover = None  # type: Optional[Takeover]
        self._lock = threading.Lock()
        self._performer = None  # type: Optional[Performer]
        self._leaving = False
        self._hold_s = 0.0
        self._due_s = 0.0
        self._ticks = self._missed_ticks = 0
        self._worst_lateness_s = 0.0

    def follow(self, takeover, performer):
        # type: (Takeover, Optional[Performer]) -> None
        """Drives the joints from this performer, or holds them at rest for None."""
        with self._lock:
            self._performer, self._leaving = performer, False
            if takeover is not self.takeover:
                self._due_s, self._hold_s = clock.now_s(), 0.0
                self.takeover = takeover
                self.wakeup.set()  # Last, because the loop reads these without the lock.

    def ease_out(self, hold_s=0.0):
        # type: (float) -> None
        """Returns to rest, after keeping still for `hold_s`, and then lets go of the joints."""
        with self._lock:
            self._performer, self._leaving = None, True
            self._hold_s = max(self._hold_s, hold_s)

    def halt(self):
        # type: () -> None
        with self._lock:
            self.takeover = self._performer = None

    def diagnostics(self):
        # type: () -> Dict[str, Any]
        return {
            "ticks": self._ticks,
            "missed_ticks": self._missed_ticks,
            "worst_tick_lateness_ms": round(self._worst_lateness_s * 1000, 1),
        }

    def run(self, on_let_go, on_fault):
        # type: (Callable[[], None], Callable[[Reason], None]) -> None
        while True:
            try:
                self._turn(on_let_go)
            except NaoqiError as error:
                self.halt()
                on_fault(reasons.motion_failed(str(error)))
            except Exception as error:
                log.exception("The motion loop failed: %s", describe(error))
                if self._performer is None:  # Not the model's fault, so easing out would fail too.
                    self.halt()
                self.ease_out()
                on_fault(reasons.error(describe(error)))

    def _turn(self, on_let_go):
        # type: (Callable[[], None]) -> None
        takeover, performer = self.takeover, self._performer
        if takeover is None:
            self.wakeup.wait()
            return
        if performer is not None:
            performer.absorb()
        now_s = clock.now_s()
        if now_s < self._due_s:
            self.wakeup.wait(self._due_s - now_s)
            return
        self._tick(takeover, performer, now_s)
        if self._leaving and takeover.at_rest:
            with self._lock:
                if self._leaving and self.takeover is takeover:
                    self.takeover = None
            on_let_go()

    def _tick(self, takeover, performer, now_s):
        # type: (Takeover, Optional[Performer], float) -> None
        # Deadlines advance by whole ticks, so error never builds up. Missed ones are skipped.
        lateness_s = now_s - self._due_s
        ticks = 1 + int(lateness_s / TICK_S)
        self._due_s += ticks * TICK_S
        self._ticks += 1
        self._missed_ticks += ticks - 1
        self._worst_lateness_s = max(self._worst_lateness_s, lateness_s)
        if self._hold_s:
            takeover.freeze(self._hold_s)
            self._hold_s = 0.0
        target = None if performer is None else performer.target(now_s, ticks)
        is_gazing = takeover.gaze is not None and not self._leaving
        if performer is None or target is None:
            takeover.tick(now_s, None, REST_RAD, PAUSE_STEPS if is_gazing else None)
        else:
            takeover.tick(now_s, performer, target, performer.quiet_steps(now_s) if is_gazing else None)
