"""ALBehaviorManager: runs the installed packages' behavior.xar files."""

import threading
from typing import TYPE_CHECKING

from cospeech_host.virtual_pepper.box_run import BoxRun
from cospeech_host.virtual_pepper.manifest import Behavior
from cospeech_host.virtual_pepper.processes import robot_environment
from cospeech_host.virtual_pepper.robot import in_background
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi


class ALBehaviorManager(Service):
    SIGNALS = {"behaviorStarted": "(s)", "behaviorStopped": "(s)", "behaviorFailed": "(sss)"}

    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._lock = threading.Lock()
        self._runs: dict[str, BoxRun] = {}

    def installed(self) -> list[Behavior]:
        return [behavior for package in self.naoqi.packages.installed() for behavior in package.behaviors()]

    def find(self, name: str) -> Behavior:
        for behavior in self.installed():
            if behavior.name == name:
                return behavior
        raise LookupError(f"no behaviour '{name}'")

    def launch(self, name: str) -> BoxRun:
        behavior, robot = self.find(name), self.robot
        with self._lock:
            if self.isBehaviorRunning(name):
                raise RuntimeError(f"the behaviour '{name}' is already running")
            xar = behavior.folder / "behavior.xar"
            run = BoxRun(
                xar,
                python=robot.config.python,
                home=robot.home,
                environment=robot_environment(robot.home, self.naoqi.url),
                uuid=behavior.uuid,
            )
            self._runs[name] = run
        self.signals["behaviorStarted"](name)
        run.stimulate("onStart")
        in_background(self._announce_end, name, run)
        return run

    def _announce_end(self, name: str, run: BoxRun) -> None:
        run.finished.wait()
        if run.failure:
            self.robot.journal.write(("failure",), "{}, box '{}': {}".format(name, *run.failure))
            self.signals["behaviorFailed"](name, *run.failure)
        self.signals["behaviorStopped"](name)

    @api
    def startBehavior(self, name: str) -> None:
        self.launch(name)

    @api
    def runBehavior(self, name: str) -> None:
        self.launch(name).finished.wait()

    @api
    def stopBehavior(self, name: str) -> None:
        if name in self._runs:
            self._runs[name].stop()

    @api
    def stopAllBehaviors(self) -> None:
        for name in self.getRunningBehaviors():
            self.stopBehavior(name)

    @api
    def isBehaviorRunning(self, name: str) -> bool:
        return name in self._runs and not self._runs[name].finished.is_set()

    @api
    def getRunningBehaviors(self) -> list[str]:
        return list(filter(self.isBehaviorRunning, list(self._runs)))

    @api
    def getInstalledBehaviors(self) -> list[str]:
        return [behavior.name for behavior in self.installed()]

    @api
    def isBehaviorInstalled(self, name: str) -> bool:
        return name in self.getInstalledBehaviors()

    preloadBehavior = isBehaviorInstalled

    def close(self) -> None:
        self.stopAllBehaviors()
