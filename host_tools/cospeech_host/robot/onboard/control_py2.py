"""The everyday commands."""

from __future__ import absolute_import

import collections
import glob
import io
import os
import shutil

from cospeech_host.robot.onboard.head_py2 import USER_DATA, Head, process_name, wait_until
from cospeech_host.robot.onboard.link_py2 import Refusal

MYPY = False
if MYPY:
    from typing import Any, Dict

    from cospeech_host.robot.onboard.link_py2 import Host

_LOG_FOLDER = os.environ.get("NAOQI_SERVICE_LOGS", "/var/log/naoqi/servicemanager")
_EASE_OUT_TIMEOUT_S = 10


def status(host):
    # type: (Host) -> Dict[str, Any]
    head = Head()
    package, service = head.package(), head.status()
    return {
        "naoqi": head.naoqi_version,
        "installed": package and package["version"],
        "status": service,
        "settings": service and head.call("CoSpeech", "getSettings"),
        "models": service and head.call("CoSpeech", "listModels"),
    }


def start(host, options):
    # type: (Host, Dict[str, str]) -> Dict[str, Any]
    head = Head()
    head.revive()
    head.call("CoSpeech", "start", options)
    return head.call("CoSpeech", "status")


def stop(host):
    # type: (Host) -> Dict[str, Any]
    head = Head()
    head.revive()  # A service that was killed restores what it had paused when it comes back.
    head.call("CoSpeech", "stop")
    wait_until(lambda: head.call("CoSpeech", "status")["state"] != "stopping", _EASE_OUT_TIMEOUT_S)
    return head.call("CoSpeech", "status")


def say(host, text, options):
    # type: (Host, str, Dict[str, str]) -> Dict[str, Any]
    head = Head()
    head.revive()
    speech = head.service("CoSpeech").say(text, options, _async=True)
    while not speech.isFinished():
        if host.has_spoken(0):  # Ctrl-C, or the connection is gone.
            head.call("CoSpeech", "stopSpeaking")
        speech.wait(100)
    return dict(head.call("CoSpeech", "status"), spoken=speech.value())


def logs(host, lines):
    # type: (Host, int) -> Dict[str, str]
    """Needs no NAOqi, which may be the thing that is wrong."""
    pattern = "*%s*" % process_name("")
    paths = [path for hidden in ("", ".") for path in glob.glob(os.path.join(_LOG_FOLDER, hidden + pattern))]
    if not paths:
        raise Refusal("there is no log in %s: the service has not run since the robot booted" % _LOG_FOLDER)
    tails = {}
    for path in paths:
        with io.open(path, encoding="utf-8", errors="replace") as log:
            tails[path] = "".join(collections.deque(log, lines))
    return tails


def uninstall(host, purge):
    # type: (Host, bool) -> bool
    head = Head()
    was_installed = bool(head.package())
    if was_installed:
        try:
            head.revive()  # As in `stop`.
        except Refusal:
            pass  # A broken version must be removable.
        head.remove()
    if purge and os.path.isdir(USER_DATA):
        shutil.rmtree(USER_DATA)
    return was_installed
