"""NAOqi and the installed package, as seen from the robot's head. Every call has a timeout."""

from __future__ import absolute_import

import os
import time

from cospeech_host.robot.onboard.link_py2 import Refusal

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional

UUID = "cospeech"
CHOREGRAPHE_UUID = ".lastUploadedChoregrapheBehavior"
USER_DATA = os.path.expanduser("~/.local/share/cospeech")
CALL_TIMEOUT_S = 10
SLOW_CALL_TIMEOUT_S = 120
START_TIMEOUT_S = 30
_NO_NAOQI = (
    "NAOqi does not answer on the robot: it is still booting, or it is NAOqi 2.9, which is not supported"
)


def process_name(uuid):
    # type: (str) -> str
    return uuid + ".cospeech"


def wait_until(condition, timeout_s):
    # type: (Callable[[], Any], float) -> Any
    """The condition's first true value, or None. Counts polls, as the robot's clock may jump."""
    for _ in range(int(timeout_s / 0.05)):
        value = condition()
        if value:
            return value
        time.sleep(0.05)
    return None


class Head(object):
    def __init__(self):
        # type: () -> None
        try:
            import qi

            self.session = qi.Session()
            url = os.environ.get("QI_URL", "tcp://127.0.0.1:9559")
            self.session.connect(url, _async=True).value(CALL_TIMEOUT_S * 1000)
            self.naoqi_version = self.call("ALSystem", "systemVersion")
        except (ImportError, RuntimeError):
            raise Refusal(_NO_NAOQI)

    def service(self, name):
        # type: (str) -> Any
        return self.session.service(name, _async=True).value(CALL_TIMEOUT_S * 1000)

    def call(self, service, method, *arguments, **options):
        # type: (str, str, *Any, **float) -> Any
        answer = getattr(self.service(service), method)(*arguments, _async=True)
        answer.wait(int(options.get("timeout_s", CALL_TIMEOUT_S) * 1000))
        if not answer.isFinished():
            raise RuntimeError("%s.%s does not answer" % (service, method))
        return answer.value()

    def package(self, uuid=UUID):
        # type: (str) -> Optional[Dict[str, Any]]
        is_installed = self.call("PackageManager", "hasPackage", uuid)
        return self.call("PackageManager", "package2", uuid) if is_installed else None

    def status(self):
        # type: () -> Optional[Dict[str, Any]]
        try:
            return self.call("CoSpeech", "status")
        except RuntimeError:
            return None

    def is_running(self, uuid):
        # type: (str) -> bool
        try:
            return self.call("ALServiceManager", "isServiceRunning", process_name(uuid))
        except RuntimeError:
            return False

    def launch(self, uuid=UUID):
        # type: (str) -> Dict[str, Any]
        """The service's status, once it answers."""
        if not self.is_running(uuid):
            self.call("ALServiceManager", "startService", process_name(uuid))
        wait_until(lambda: self.status() or not self.is_running(uuid), START_TIMEOUT_S)
        status = self.status()
        if not status:
            raise Refusal("the service does not start (`invoke logs` shows why)")
        return status

    def revive(self):
        # type: () -> Dict[str, Any]
        status = self.status()
        if not status and not self.package():
            raise Refusal("cospeech is not installed; run `invoke deploy` first")
        return status or self.launch()

    def halt(self, uuid=UUID):
        # type: (str) -> None
        """Ends the service in order, so that it lowers the arms and restores what it paused."""
        if self.is_running(uuid):
            self.call("ALServiceManager", "stopService", process_name(uuid), timeout_s=SLOW_CALL_TIMEOUT_S)
            if not wait_until(lambda: not self.is_running(uuid), START_TIMEOUT_S):
                raise Refusal("the running service does not stop")

    def remove(self):
        # type: () -> None
        self.halt()
        if self.package():
            self.call("PackageManager", "removePkg", UUID, timeout_s=SLOW_CALL_TIMEOUT_S)
