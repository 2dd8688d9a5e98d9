"""The one service that no real robot has: the world around the virtual Pepper, its record and its faults.

`cospeech_host.virtual_pepper.VirtualPepper` wraps it and documents each call.
"""

import base64
import time
from typing import Any

import numpy as np

from cospeech_host.virtual_pepper.config import AudioFaults, CallFault, PlayerFaults
from cospeech_host.virtual_pepper.hardware import joint_table as table
from cospeech_host.virtual_pepper.service import Service, api
from cospeech_host.virtual_pepper.services.people import Person

TOUCH_LASTS_S = 0.05


class VirtualPepper(Service):
    RECORDED = False

    @api
    def playAudio(self, pcm_base64: str, looped: bool = False) -> float:
        """Base64, because qi 3.1.5 corrupts binary data that it receives."""
        samples = np.frombuffer(base64.b64decode(pcm_base64), "<i2")
        if not len(samples):
            raise ValueError("there is no audio to play")
        return self.robot.room.talk(samples, looped)

    @api
    def stopAudio(self) -> None:
        self.robot.room.hush()

    @api
    def soundPcm(self, number: int) -> str:
        for sound in list(self.robot.room.recent):
            if sound.number == number:
                return _encoded(sound.samples)
        raise LookupError(f"sound {number} is no longer kept")

    @api
    def loudspeakerPcm(self, from_s: float, count: int) -> str:
        return _encoded(self.robot.room.monitor(from_s, count))

    @api
    def speak(self, phrase: str) -> bool:
        return self.naoqi.dialog.hear(phrase)

    @api
    def touch(self, place: str = "head") -> float:
        touched_at_s = time.monotonic()
        self.naoqi.touch.press(place, True)
        time.sleep(TOUCH_LASTS_S)
        self.naoqi.touch.press(place, False)
        return touched_at_s

    @api
    def push(self) -> None:
        self.naoqi.memory.raiseEvent("ALMotion/RobotPushed", True)
        self.naoqi.memory.raiseEvent("ALMotion/Safety/PushRecovery", True)
        self.naoqi.life.safeguard()

    @api
    def heat(self, joint: str, status: int) -> None:
        self.naoqi.temperature.heat(joint, status)

    @api
    def setObstacles(self, arms: list) -> None:
        if not set(arms) <= {"LArm", "RArm"}:
            raise ValueError("obstacles stand beside LArm or RArm")
        self.naoqi.motion.obstacles = set(arms)
        self.naoqi.motion.tick()

    @api
    def setLifeState(self, state: str) -> None:
        self.naoqi.life.enter(state)

    @api
    def placePerson(self, number: int, position_m: list, takes_s: float = 0.0) -> None:
        if len(position_m) != 3:
            raise ValueError("a position is [x, y, z] in metres")
        self.naoqi.people.present.setdefault(number, Person(position_m)).walk(position_m, takes_s)

    @api
    def removePerson(self, number: int) -> None:
        self.naoqi.people.present.pop(number, None)

    @api
    def installAs(self, path: str, uuid: str) -> bool:
        return self.naoqi.packages.install_as(path, uuid)

    @api
    def state(self) -> dict[str, Any]:
        naoqi = self.naoqi
        return {
            "time_s": time.monotonic(),
            "angles": dict(zip(table.NAMES, self.robot.body.measured.tolist(), strict=True)),
            "life": naoqi.life.getState(),
            "awake": naoqi.motion.robotIsWakeUp(),
            "abilities": {name: ability.isEnabled() for name, ability in naoqi.abilities.items()},
            "awareness_paused": naoqi.awareness.isAwarenessPaused(),
            "audio_subscribers": naoqi.audio_device.subscribers(),
            "audio_playing": self.robot.room.is_talking(),
            "loudspeaker_playing": bool(self.robot.room.on_loudspeaker),
            "tablet_url": naoqi.tablet.url if naoqi.tablet.visible else "",
        }

    @api
    def records(self, prefix: list, since_s: float) -> str:
        return self.robot.journal.read(tuple(prefix), since_s)

    @api
    def clearRecords(self) -> None:
        self.robot.journal.clear()

    @api
    def setAudioFaults(self, faults: Any) -> None:
        self.robot.audio_faults = AudioFaults(**faults)

    @api
    def setPlayerFaults(self, faults: Any) -> None:
        self.robot.player_faults = PlayerFaults(**faults)

    @api
    def setCallFault(self, target: str, delay_s: float, error: str) -> None:
        service, _, method = target.partition(".")
        if service not in self.naoqi.services or (
            method and not hasattr(self.naoqi.services[service], method)
        ):
            raise LookupError(f"no service or method '{target}'")
        self.robot.call_faults[target] = CallFault(delay_s, error)

    @api
    def setServicePresent(self, name: str, present: bool) -> None:
        self.naoqi.set_present(name, present)

    @api
    def clearFaults(self) -> None:
        self.robot.audio_faults, self.robot.player_faults = AudioFaults(), PlayerFaults()
        self.robot.call_faults.clear()
        for name in list(self.robot.absent):
            self.naoqi.set_present(name, True)

    @api
    def restartNaoqi(self, takes_s: float) -> None:
        self.robot.restart_takes_s = takes_s
        self.robot.restart_requested.set()


def _encoded(samples: np.ndarray) -> str:
    return base64.b64encode(np.clip(samples, -32768, 32767).astype("<i2").tobytes()).decode()
