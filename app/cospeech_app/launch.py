"""The process: waits for NAOqi, registers the service, supervises, and leaves the robot as it was found."""

from __future__ import absolute_import

import functools
import os
import signal
import sys
import time

import qi

from cospeech import __version__
from cospeech_app import clock
from cospeech_app.capture import MICROPHONE_SERVICE
from cospeech_app.log import log, start_logging
from cospeech_app.naoqi import Naoqi
from cospeech_app.parts import Parts
from cospeech_app.remote import SERVICE, CoSpeech, MicrophoneSink
from cospeech_app.sounds import remove_stale_speech
from cospeech_app.status import Publisher
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, List

DATA_FOLDER = "~/.local/share/cospeech"

_OWN_NAOQI = "tcp://127.0.0.1:9559"
_RETRY_S = 0.25
_PREDECESSOR_S = 8.0
_EASING_OUT_S = 5.0  # The service manager kills the process 15 s after SIGTERM.
_CLOSING_PERIOD_S = 0.05


def main(package_root):
    # type: (str) -> None
    start_logging()
    # --qi-url wins over this address.
    application = qi.Application(sys.argv, autoExit=False, url=os.environ.get("QI_URL") or _OWN_NAOQI)
    exit_code = 1
    try:
        _connect(application)
        exit_code = _run(application.session, package_root)
    except Exception:
        log.exception("CoSpeech failed")
    finally:
        os._exit(exit_code)  # qi can crash or hang if the interpreter is torn down under its threads.


def _connect(application):
    # type: (Any) -> None
    connect = application.start
    while not application.session.isConnected():
        try:
            connect()
        except RuntimeError as error:
            log.info("Waiting for NAOqi: %s", describe(error))
            connect = functools.partial(
                application.session.connect, str(application.url)
            )  # `start` tries once.
            time.sleep(_RETRY_S)


def _run(session, package_root):
    # type: (Any, str) -> int
    naoqi = Naoqi(session)
    while session.isConnected() and not naoqi.is_running("ALMemory"):
        log.info("Waiting for ALMemory")
        time.sleep(_RETRY_S)
    if not _name_comes_free(naoqi):
        log.error("%s did not end. It may belong to another copy of the package: stop that first", SERVICE)
        return 1
    parts = Parts(naoqi, package_root, os.path.expanduser(DATA_FOLDER))
    # Taking this name first means that, of two copies started at once, only one goes on.
    session.registerService(MICROPHONE_SERVICE, MicrophoneSink(parts.listener.microphone))
    parts.clear_up_after_a_crash()
    remove_stale_speech()
    parts.start_threads()
    _serve(session, parts)
    return 0


def _name_comes_free(naoqi):
    # type: (Naoqi) -> bool
    """An earlier process may still be easing out."""
    deadline_s = clock.now_s() + _PREDECESSOR_S
    while naoqi.is_running(SERVICE):
        log.info("%s is already running: waiting for it to end", SERVICE)
        if clock.now_s() > deadline_s:
            return False
        time.sleep(_RETRY_S)
    return True


def _serve(session, parts):
    # type: (Any, Parts) -> None
    service, wakeup = CoSpeech(parts), parts.intent.wakeup
    publisher = Publisher(parts, service.stateChanged)
    signals = []  # type: List[int]
    signal.set_wakeup_fd(wakeup.fd)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
        signal.siginterrupt(number, False)
    session.disconnected.connect(lambda *_: wakeup.set())
    try:
        publisher.publish_changes()
        session.registerService(SERVICE, service)
        log.info("CoSpeech %s is ready, in package %s", __version__, parts.package)
        # A restarted NAOqi starts its services afresh, so there is nothing to reconnect for.
        while not signals and session.isConnected():
            period_s = parts.supervisor.step()
            publisher.publish_changes()
            wakeup.wait(period_s)
    finally:
        _wind_down(parts)
        publisher.publish_changes()
        remove_stale_speech()
    log.info("CoSpeech has left the robot as it found it" if signals else "NAOqi has gone, so CoSpeech exits")


def _wind_down(parts):
    # type: (Parts) -> None
    parts.intent.close()
    deadline_s = clock.now_s() + _EASING_OUT_S
    while (parts.loop.takeover or parts.intent.sounding) and clock.now_s() < deadline_s:
        parts.intent.wakeup.wait(_CLOSING_PERIOD_S)
    parts.loop.halt()
    parts.supervisor.step()
