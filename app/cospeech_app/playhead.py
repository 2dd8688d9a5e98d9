"""Where a playing sound is, on our clock. The sound card has its own clock, and starts when it pleases."""

from __future__ import absolute_import

import collections

MYPY = False
if MYPY:
    from typing import Deque

_READINGS_KEPT = 12
_LONGEST_START_S = 2.0


class Playhead(object):
    """Runs from `first_s` for `duration_s`, on the timeline of a whole call."""

    def __init__(self, first_s, duration_s, asked_at_s):
        # type: (float, float, float) -> None
        self._first_s, self._duration_s = first_s, duration_s
        self._asked_at_s = self._began_at_s = asked_at_s
        self._estimates = collections.deque(maxlen=_READINGS_KEPT)  # type: Deque[float]

    @property
    def has_begun(self):
        # type: () -> bool
        return bool(self._estimates)

    def at(self, now_s):
        # type: (float) -> float
        return self._first_s + min(max(now_s - self._began_at_s, 0.0), self._duration_s)

    def observe(self, position_s, answered_at_s):
        # type: (float, float) -> None
        """Slow answers and coarse positions both make the start look later, so the earliest wins."""
        if 0 < position_s < self._duration_s:
            self._estimates.append(answered_at_s - position_s)
            self._began_at_s = min(self._estimates)
        elif not self._estimates:
            # A player that never reports a position must not freeze the gestures.
            is_starting = answered_at_s - self._asked_at_s < _LONGEST_START_S
            self._began_at_s = answered_at_s if is_starting else self._asked_at_s
