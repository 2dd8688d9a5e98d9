"""What the robot has been asked to do. Any thread may change it; the supervisor then makes it so.

No method here waits for anything, so a stop takes effect at the next tick whatever else is going on.
"""

from __future__ import absolute_import

import threading

from cospeech.errors import CospeechError
from cospeech_app import reasons
from cospeech_app.clock import Wakeup
from cospeech_app.log import log

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, List, Optional, Tuple

    from cospeech_app.motion_loop import MotionLoop, Performer
    from cospeech_app.reasons import Reason
    from cospeech_app.recital import Request
    from cospeech_app.reply import Reply
    from cospeech_app.takeover import Takeover

MOST_QUEUED = 32
_MOST_WAITING_STARTS = 256
_STILL_AFTER_TOUCH_S = 0.6


class Intent(object):
    def __init__(self, loop):
        # type: (MotionLoop) -> None
        self.wakeup, self.speech_wakeup = Wakeup(), Wakeup()
        self.lock = threading.RLock()
        self.live_options = None  # type: Optional[Dict[str, Any]]
        self.requests = []  # type: List[Request]
        self.sounding = None  # type: Optional[Request]
        self.ended_by = reasons.NOT_STARTED
        self.stops = 0  # Lets the supervisor tell that a plan was overtaken while it was calling NAOqi.
        self._loop = loop
        self._starts = []  # type: List[Tuple[Dict[str, Any], Reply]]
        self._is_closed = False

    @property
    def is_active(self):
        # type: () -> bool
        return self.live_options is not None or bool(self.requests)

    @property
    def has_starts(self):
        # type: () -> bool
        return bool(self._starts)

    def ask_to_start(self, options, reply):
        # type: (Dict[str, Any], Reply) -> None
        with self.lock:
            self._refuse_past(self._starts, _MOST_WAITING_STARTS, "start")
            self._starts.append((options, reply))
        self.wakeup.set()

    def admit_starts(self, refusal):
        # type: (Optional[Reason]) -> List[Reply]
        """Starts the live source unless there is a refusal. The supervisor gives the replies."""
        with self.lock:
            starts, self._starts = self._starts, []
            if starts and refusal is None:
                self.live_options = starts[-1][0]
            elif starts and refusal is not None and not self.is_active:
                self.ended_by = refusal
        return [reply for _, reply in starts]

    def forget_options(self, names):
        # type: (Iterable[str]) -> None
        with self.lock:
            if self.live_options is not None:
                self.live_options = {
                    key: value for key, value in self.live_options.items() if key not in names
                }
        self.wakeup.set()

    def enqueue(self, request):
        # type: (Request) -> None
        request.reply.on_cancel = lambda: self.cancel([request], reasons.REQUESTED)
        with self.lock:
            self._refuse_past(self.requests, MOST_QUEUED, "say and play")
            self.requests = self.requests + [request]
        self.speech_wakeup.set()
        self.wakeup.set()

    def begin_next_request(self):
        # type: () -> Optional[Request]
        with self.lock:
            self.sounding = self.requests[0] if self.requests else None
            return self.sounding

    def end_request(self, request, failure):
        # type: (Request, str) -> None
        with self.lock:
            self.sounding = None
            self._remove(
                [request], reasons.error(failure) if failure else request.kept_still_by or reasons.FINISHED
            )
        if failure and not request.is_cancelled:
            log.warning("%s failed: %s", request.source, failure)
            request.reply.fail(failure)
        else:
            request.reply.succeed(not request.is_cancelled)
        self.wakeup.set()

    def cancel(self, requests, reason):
        # type: (List[Request], Reason) -> None
        with self.lock:
            for request in requests:
                request.is_cancelled = True
            waiting = [request for request in requests if request is not self.sounding]
            self._remove(requests, reason)
        for request in waiting:  # The one that is sounding answers once it is silent.
            request.reply.succeed(False)
        self.speech_wakeup.set()
        self.wakeup.set()

    def stop(self, reason):
        # type: (Reason) -> None
        with self.lock:
            is_touch = reason is reasons.HEAD_TOUCHED
            if self.is_active or self._starts or (is_touch and self._loop.takeover is not None):
                self.ended_by = reason
            self._loop.ease_out(_STILL_AFTER_TOUCH_S if is_touch else 0.0)
            starts, self._starts, self.live_options = self._starts, [], None
            self.stops += 1
            self.cancel(self.requests, reason)
        for _, reply in starts:
            reply.succeed()

    def keep_still(self, reason):
        # type: (Reason) -> None
        """The robot must not gesture: the live source ends, and a `say` or `play` goes on as sound alone."""
        with self.lock:
            if self.is_active:  # Otherwise the first cause stands: a hot head brings on safeguard.
                self.ended_by = reason
            if self.is_active or self._loop.takeover is not None:
                log.warning("Stopped gesturing. %s", reason.sentence)
            if reason.code in reasons.HALTING_CODES:
                self._loop.halt()
            self._loop.ease_out()
            self.live_options = None
            self.stops += 1
            if self.requests:
                self.requests[0].kept_still_by = self.requests[0].kept_still_by or reason
        self.wakeup.set()

    def follow(self, takeover, performer, stops):
        # type: (Takeover, Optional[Performer], int) -> None
        """Hands the joints to a performer, unless something has stopped it since `stops` was read."""
        with self.lock:
            if stops == self.stops:
                self._loop.follow(takeover, performer)

    def close(self):
        # type: () -> None
        self._is_closed = True
        self.stop(reasons.REQUESTED)

    def _remove(self, requests, reason):
        # type: (List[Request], Reason) -> None
        if self.requests and self.requests[0] in requests:
            self._loop.ease_out()
            self.ended_by = reason
            self.stops += 1
        self.requests = [request for request in self.requests if request not in requests]

    def _refuse_past(self, waiting, most, what):
        # type: (list, int, str) -> None
        if self._is_closed:
            raise CospeechError("CoSpeech is shutting down")
        if len(waiting) >= most:
            raise CospeechError("%d %s calls are already waiting, which is the limit" % (most, what))
