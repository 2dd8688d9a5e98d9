"""The answer to a remote call, given later and from any thread, so that no qi thread ever waits."""

from __future__ import absolute_import

import qi

MYPY = False
if MYPY:
    from typing import Any, Callable, Optional


class Reply(object):
    """Only the first answer counts. `on_cancel` runs if the caller cancels its future."""

    def __init__(self):
        # type: () -> None
        self.on_cancel = None  # type: Optional[Callable[[], None]]
        # The promise holds this object from C++, where the garbage collector cannot see: answering drops it.
        self._unanswered = [qi.Promise(lambda _: self._cancelled())]

    def future(self):
        # type: () -> Any
        """Take this before anything can answer."""
        return self._unanswered[0].future()

    def succeed(self, value=None):
        # type: (Any) -> None
        self._answer("setValue", value)

    def fail(self, sentence):
        # type: (str) -> None
        self._answer("setError", sentence)

    def _answer(self, method, value):
        # type: (str, Any) -> None
        self.on_cancel = None
        try:
            promise = self._unanswered.pop()
        except IndexError:
            return
        getattr(promise, method)(value)

    def _cancelled(self):
        # type: () -> None
        on_cancel = self.on_cancel
        if on_cancel is not None:
            on_cancel()
