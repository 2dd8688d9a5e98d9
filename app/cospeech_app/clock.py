"""Time and waiting that do not go by the wall clock, which jumps whenever it is set from the network."""

from __future__ import absolute_import, division

import ctypes
import errno
import fcntl
import os
import select
import sys
import time

MYPY = False
if MYPY:
    from typing import Optional

if sys.version_info[0] >= 3:
    now_s = time.monotonic
else:
    _CLOCK_MONOTONIC = 1
    _Timespec = ctypes.c_long * 2
    # PyDLL keeps the GIL, so reading the time never hands the processor to another thread.
    _clock_gettime = ctypes.PyDLL("librt.so.1").clock_gettime

    def now_s():
        # type: () -> float
        reading = _Timespec()
        _clock_gettime(_CLOCK_MONOTONIC, reading)
        return reading[0] + reading[1] * 1e-9


class Wakeup(object):
    """An event for one waiting thread. Python 2's own timed waits poll, and go by the wall clock."""

    def __init__(self):
        # type: () -> None
        self._reading_fd, self.fd = os.pipe()
        fcntl.fcntl(self.fd, fcntl.F_SETFL, os.O_NONBLOCK)

    def set(self):
        # type: () -> None
        try:
            os.write(self.fd, b"!")
        except OSError:
            pass  # A full pipe wakes the waiter all the same.

    def wait(self, timeout_s=None):
        # type: (Optional[float]) -> None
        """Returns once set, after the timeout, or on a signal."""
        try:
            if select.select([self._reading_fd], [], [], timeout_s)[0]:
                os.read(self._reading_fd, 4096)
        except select.error as error:
            if error.args[0] != errno.EINTR:
                raise
