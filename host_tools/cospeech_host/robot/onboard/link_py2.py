"""The line to the host: JSON on standard input and output."""

from __future__ import absolute_import

import errno
import json
import os
import select
import signal
import sys
import threading
import time

from cospeech_host.robot.onboard import REPLY_MARK

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict

_TEXT = type(b"".decode())  # Under `invoke sim`, the robot's Python may be 3.
_HEARTBEAT_S = 3
_RECEIVE_TIMEOUT_S = 300


class Refusal(Exception):
    """Its message is shown to the user as it is."""


def describe(error):
    # type: (Any) -> str
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return "its disk is full; remove some applications or recordings"
    text = error.args[0] if len(error.args) == 1 else str(error)
    text = " ".join((text.decode("utf-8", "replace") if isinstance(text, bytes) else "%s" % (text,)).split())
    expected = isinstance(error, (Refusal, RuntimeError, EnvironmentError))
    return text if expected else "%s: %s" % (type(error).__name__, text)


def _for_qi(value):
    # type: (Any) -> Any
    """JSON gives unicode, where the robot's qi and file names want UTF-8 bytes."""
    if isinstance(value, dict):
        return {_for_qi(key): _for_qi(item) for key, item in value.items()}
    return value.encode("utf-8") if isinstance(value, _TEXT) and _TEXT is not str else value


class Host(object):
    def __init__(self):
        # type: () -> None
        self._output = os.fdopen(os.dup(1), "wb", 0)
        os.dup2(2, 1)  # qi logs to standard output.
        self._lock = threading.Lock()

    def _write(self, reply):
        # type: (Dict[str, Any]) -> None
        with self._lock:
            try:
                self._output.write(REPLY_MARK + json.dumps(reply).encode("ascii") + b"\n")
            except EnvironmentError:
                pass  # The host has gone, which must not stop the clean-up.

    def send(self, value):
        # type: (Any) -> None
        self._write({"value": value})

    def fail(self, error):
        # type: (Exception) -> None
        self._write({"error": describe(error)})

    def beat(self):
        # type: () -> None
        while True:
            time.sleep(_HEARTBEAT_S)
            self._write({})

    def has_spoken(self, within_s):
        # type: (float) -> bool
        """Whether the host has sent a line, or hung up."""
        return bool(select.select([sys.stdin], [], [], within_s)[0])

    def receive(self):
        # type: () -> Any
        signal.alarm(_RECEIVE_TIMEOUT_S)  # A network that goes silent must not leave this process for ever.
        line = sys.stdin.readline()
        signal.alarm(0)
        if not line.endswith("\n"):
            raise Refusal("the connection was lost")
        return _for_qi(json.loads(line))


def serve(function):
    # type: (Callable[..., Any]) -> None
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    host = Host()
    heart = threading.Thread(target=host.beat)
    heart.daemon = True
    heart.start()
    try:
        host.send(function(host, **host.receive()))
    except Exception as error:
        host.fail(error)
    finally:
        os._exit(0)  # qi may hang or crash while Python shuts down.
