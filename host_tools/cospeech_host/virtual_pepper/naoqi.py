"""One run of NAOqi: a qi session on loopback, and the services on it."""

import threading
from typing import TypeVar

import qi

from cospeech_host.virtual_pepper.robot import Robot, repeat
from cospeech_host.virtual_pepper.service import Service
from cospeech_host.virtual_pepper.services import abilities, system
from cospeech_host.virtual_pepper.services.audio_device import ALAudioDevice
from cospeech_host.virtual_pepper.services.audio_player import ALAudioPlayer
from cospeech_host.virtual_pepper.services.behaviors import ALBehaviorManager
from cospeech_host.virtual_pepper.services.control import VirtualPepper
from cospeech_host.virtual_pepper.services.dialog import ALDialog
from cospeech_host.virtual_pepper.services.life import ALAutonomousLife
from cospeech_host.virtual_pepper.services.memory import ALMemory
from cospeech_host.virtual_pepper.services.motion import ALMotion, ALRobotPosture
from cospeech_host.virtual_pepper.services.packages import PackageManager
from cospeech_host.virtual_pepper.services.people import ALPeoplePerception
from cospeech_host.virtual_pepper.services.sensors import ALBodyTemperature, ALTouch
from cospeech_host.virtual_pepper.services.service_manager import ALServiceManager
from cospeech_host.virtual_pepper.services.speech import ALAnimatedSpeech, ALTextToSpeech
from cospeech_host.virtual_pepper.services.tablet import ALTabletService

TICK_S = 0.1
S = TypeVar("S", bound=Service)


class Naoqi:
    def __init__(self, robot: Robot, url: str) -> None:
        self.robot = robot
        self.down = threading.Event()
        self.session = qi.Session()
        self.session.listenStandalone(url)
        self.url = str(self.session.endpoints()[0])
        self.services: dict[str, Service] = {}
        self._registered: dict[str, int] = {}
        self._create_services()
        self.life.enter(robot.config.life_state)
        for name in [*robot.absent, *self.services]:  # the absent first, to refuse a misspelt one
            self.set_present(name, name not in robot.absent)
        repeat(self._tick, lambda: TICK_S, self.down)
        for package in self.packages.installed():
            self.service_manager.autorun(package)

    def _create_services(self) -> None:
        self.memory = self._add(ALMemory)
        self.motion = self._add(ALMotion)
        self.audio_device = self._add(ALAudioDevice)
        self.speech = self._add(ALTextToSpeech)
        self.tablet = self._add(ALTabletService)
        self.touch = self._add(ALTouch)
        self.temperature = self._add(ALBodyTemperature)
        self.people = self._add(ALPeoplePerception)
        self.awareness = self._add(abilities.ALBasicAwareness)
        every_ability = [self.awareness, *(self._add(kind) for kind in abilities.OTHERS)]
        self.abilities = {ability.name.removeprefix("AL"): ability for ability in every_ability}
        self.packages = self._add(PackageManager)
        self.service_manager = self._add(ALServiceManager)
        self.behaviors = self._add(ALBehaviorManager)
        self.dialog = self._add(ALDialog)
        self.life = self._add(ALAutonomousLife)
        for kind in (ALRobotPosture, ALAudioPlayer, ALAnimatedSpeech, *system.ALL):
            self._add(kind)
        self._add(VirtualPepper)  # last: whoever sees it knows that the rest is up

    def _add(self, kind: type[S]) -> S:
        self.services[kind.__name__] = service = kind(self)
        return service

    def set_present(self, name: str, present: bool) -> None:
        if name not in self.services:
            raise ValueError(f"no service '{name}': there are {', '.join(self.services)}")
        (self.robot.absent.discard if present else self.robot.absent.add)(name)
        if present and name not in self._registered:
            self._registered[name] = self.session.registerService(name, self.services[name].remote_object())
        elif not present and name in self._registered:
            self.session.unregisterService(self._registered.pop(name))

    def _tick(self) -> None:
        for service in self.services.values():
            service.tick()

    def crash(self) -> None:
        """Drop every connection without warning, and only then end the packages' processes."""
        self.down.set()
        self.session.close()
        self.shut_down()

    def shut_down(self) -> None:
        for service in reversed(self.services.values()):
            service.close()
        self.down.set()
