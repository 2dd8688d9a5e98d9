"""ALServiceManager: runs the programs that packages declare. As on NAOqi 2.5, a crashed one stays down."""

import re
import shlex
import threading
from typing import TYPE_CHECKING, Any

from cospeech_host.virtual_pepper.config import SERVICE_LOG_FOLDER
from cospeech_host.virtual_pepper.manifest import Package
from cospeech_host.virtual_pepper.processes import Program, robot_environment
from cospeech_host.virtual_pepper.robot import in_background
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

_DEFAULT_URL = "tcp://127.0.0.1:9559"
_ROBOT_PYTHON = re.compile(r"(/usr/bin/)?python(2|2\.7)?")


class ALServiceManager(Service):
    SIGNALS = {"serviceStarted": "(ss)", "serviceStopped": "(ss)"}

    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._lock = threading.RLock()
        self._programs: dict[str, Program] = {}

    def autorun(self, package: Package) -> None:
        for name, declaration in package.services().items():
            if declaration.get("autorun") == "true":
                self.startService(name)

    @api
    def start(self, name: str) -> None:
        package = self._package_of(name)
        command = shlex.split(package.services()[name].attrib["execStart"])
        if _ROBOT_PYTHON.fullmatch(command[0]):
            command[0] = self.robot.config.python
        if self.naoqi.url != _DEFAULT_URL:
            command += ["--qi-url", self.naoqi.url]  # the 32-bit qi does not read QI_URL
        with self._lock:
            if self.isServiceRunning(name):
                raise RuntimeError(f"{name} is already running")
            environment = robot_environment(self.robot.home, self.naoqi.url)
            log_path = self.robot.home / SERVICE_LOG_FOLDER / name
            self._programs[name] = program = Program(command, package.folder, environment, log_path)
        self.signals["serviceStarted"](name, "started")
        in_background(lambda: self.signals["serviceStopped"](name, f"exit code {program.process.wait()}"))

    @api
    def stop(self, name: str) -> None:
        self._package_of(name)
        if not self.isServiceRunning(name):
            raise RuntimeError(f"{name} is not running")
        self._programs[name].terminate(self.robot.config.kill_after_s)

    @api
    def restart(self, name: str) -> None:
        self.stopService(name)
        self.start(name)

    @api
    def startService(self, name: str) -> bool:
        return _succeeds(self.start, name)

    @api
    def stopService(self, name: str) -> bool:
        return _succeeds(self.stop, name)

    @api
    def isServiceRunning(self, name: str) -> bool:
        return name in self._programs and self._programs[name].is_running()

    @api
    def services(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "execStart": declaration.get("execStart"), "running": self.isServiceRunning(name)}
            for package in self.naoqi.packages.installed()
            for name, declaration in package.services().items()
        ]

    def _package_of(self, name: str) -> Package:
        for package in self.naoqi.packages.installed():
            if name in package.services():
                return package
        raise LookupError(f"no service '{name}'")

    def close(self) -> None:
        for name in list(self._programs):
            self.stopService(name)


def _succeeds(action: Any, name: str) -> bool:
    try:
        action(name)
    except (LookupError, RuntimeError, OSError):
        return False
    return True
