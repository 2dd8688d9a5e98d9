"""Shows the control page. The tablet is slow to answer and often away, so it has a thread of its own."""

from __future__ import absolute_import

import threading

from cospeech.errors import CospeechError
from cospeech_app.clock import Wakeup
from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError

MYPY = False
if MYPY:
    from typing import List, Optional

    from cospeech_app.naoqi import Naoqi
    from cospeech_app.reply import Reply

_SERVICE = "ALTabletService"
_PAGE_URL = "http://198.18.0.1/apps/%s/"  # The head, as the tablet sees it.
_TIMEOUT_S = 10.0
_MOST_WAITING = 64


class Tablet(object):
    def __init__(self, naoqi, package):
        # type: (Naoqi, str) -> None
        self._naoqi, self._url = naoqi, _PAGE_URL % package
        self._lock, self._wakeup = threading.Lock(), Wakeup()
        self._wanted = False
        self._wanted_by = None  # type: Optional[str]
        self._replies = []  # type: List[Reply]
        naoqi.on_appearing(_SERVICE, self._wakeup.set)

    def request(self, shown, reply):
        # type: (bool, Reply) -> None
        with self._lock:
            if len(self._replies) >= _MOST_WAITING:
                raise CospeechError("the tablet is still busy with earlier calls")
            self._wanted = shown
            self._replies.append(reply)
        self._wakeup.set()

    def run(self):
        # type: () -> None
        while True:
            self._wakeup.wait()
            with self._lock:
                wanted, replies, self._replies = self._wanted, self._replies, []
            done = self._update(wanted, asked=bool(replies))
            for reply in replies:
                reply.succeed(done)

    def _update(self, wanted, asked):
        # type: (bool, bool) -> bool
        activity = self._naoqi.attempt("ALAutonomousLife", "focusedActivity") or ""
        # Once another activity has had the focus, the screen is no longer ours to cover or to clear.
        is_ours = activity == self._wanted_by
        if wanted and (asked or is_ours):
            self._wanted_by = activity
            return self._call("showWebview", self._url)
        self._wanted_by = None
        return is_ours and self._call("hideWebview")

    def _call(self, method, *arguments):
        # type: (str, *str) -> bool
        try:
            return bool(self._naoqi.begin(_SERVICE, method, *arguments).result(_TIMEOUT_S))
        except NaoqiError as error:
            log.warning("The tablet cannot be reached: %s", error)
            return False
