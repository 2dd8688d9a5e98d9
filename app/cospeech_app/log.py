"""The service's log. A fault that lasts all day must not fill the robot's disk, so repeats are left out."""

from __future__ import absolute_import

import logging
import sys

from cospeech_app import clock

MYPY = False
if MYPY:
    from typing import Set

_PERIOD_S = 24 * 3600.0
_MOST_LINES_A_PERIOD = 200

log = logging.getLogger("cospeech")


class NoRepeats(logging.Filter):
    def __init__(self):
        # type: () -> None
        logging.Filter.__init__(self)
        self._seen = set()  # type: Set[str]
        self._forget_at_s = 0.0

    def filter(self, record):
        # type: (logging.LogRecord) -> bool
        if clock.now_s() >= self._forget_at_s:
            self._seen, self._forget_at_s = set(), clock.now_s() + _PERIOD_S
        message = record.getMessage()
        if message in self._seen or len(self._seen) >= _MOST_LINES_A_PERIOD:
            return False
        self._seen.add(message)
        return True


def start_logging():
    # type: () -> None
    logging.basicConfig(stream=sys.stderr, level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    log.addFilter(NoRepeats())
