"""What a test or a user can do to a virtual Pepper, and read from it. Every time is `time.monotonic()`."""

import base64
import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from cospeech_host.virtual_pepper.config import AudioFaults, PlayerFaults
from cospeech_host.virtual_pepper.hardware import joint_table
from cospeech_host.virtual_pepper.hardware.room import RATE_HZ
from cospeech_host.virtual_pepper.records import Buffer, Call, Command, Event, Sound, Trace
from cospeech_host.virtual_pepper.waiting import wait_until


class Controls:
    _control: Any  # the VirtualPepper service

    # The world around the robot

    def play_audio(self, samples: np.ndarray, *, wait: bool = False, loop: bool = False) -> float:
        """Play 16 kHz int16 samples in the room, after any still playing. Returns when they start."""
        if samples.dtype != np.int16 or samples.ndim != 1:
            raise ValueError("give one channel of int16 samples")
        start_s = self._control.playAudio(base64.b64encode(samples.tobytes()).decode(), loop)
        if wait:
            wait_until(
                lambda: not self.state()["audio_playing"], len(samples) / RATE_HZ + 60, "the audio to end"
            )
        return start_s

    def stop_audio(self) -> None:
        self._control.stopAudio()

    def speak(self, phrase: str) -> bool:
        """Say a phrase to the robot's dialog. True if a trigger sentence or a rule matched."""
        return self._control.speak(phrase)

    def touch(self, place: str = "head") -> float:
        """Touch and release head, head_front, head_rear, left_hand, right_hand or a bumper. Returns when."""
        return self._control.touch(place)

    def push(self) -> None:
        self._control.push()

    def heat(self, joint: str, status: int) -> None:
        """Set a joint's temperature status, from 0 (normal) to 3. From 2, its chain goes limp."""
        self._control.heat(joint, status)

    def set_obstacles(self, *arms: str) -> None:
        """Put obstacles beside "LArm", "RArm" or both. With no arguments, clear them."""
        self._control.setObstacles(list(arms))

    def set_life_state(self, state: str) -> None:
        """Move Autonomous Life to any state, with its usual clean-up."""
        self._control.setLifeState(state)

    def place_person(self, position_m: Sequence[float], *, number: int = 1, walk_s: float = 0.0) -> None:
        """Put a person's face at (ahead, left, up) from the base, or have them walk there."""
        self._control.placePerson(number, [float(each) for each in position_m], walk_s)

    def remove_person(self, number: int = 1) -> None:
        self._control.removePerson(number)

    # Faults

    def set_audio_faults(self, **faults: Any) -> None:
        """Replace the microphones' faults by these fields of `AudioFaults`."""
        self._control.setAudioFaults(dataclasses.asdict(AudioFaults(**faults)))

    def set_player_faults(self, **faults: float) -> None:
        """Replace ALAudioPlayer's faults by these fields of `PlayerFaults`."""
        self._control.setPlayerFaults(dataclasses.asdict(PlayerFaults(**faults)))

    def set_call_fault(self, target: str, *, delay_s: float = 0.0, error: str = "") -> None:
        """Make a service ("ALMotion") or one method ("ALMotion.setAngles") slow, raising, or well again."""
        self._control.setCallFault(target, delay_s, error)

    def remove_service(self, name: str) -> None:
        self._control.setServicePresent(name, False)

    def restore_service(self, name: str) -> None:
        self._control.setServicePresent(name, True)

    def clear_faults(self) -> None:
        """Undo all of the above."""
        self._control.clearFaults()

    # The record

    def state(self) -> dict[str, Any]:
        """A snapshot, unaffected by faults: time_s, angles, life, awake, abilities, awareness_paused,
        audio_subscribers, audio_playing, loudspeaker_playing and tablet_url (empty when no page shows)."""
        return self._control.state()

    def angles(self) -> dict[str, float]:
        return self.state()["angles"]

    def commands(self, since_s: float = 0.0) -> list[Command]:
        return [Command(*entry) for entry in self._records(["command"], since_s)]

    def command_trace(self, since_s: float = 0.0) -> Trace:
        """The commands as arrays, over all 17 joints."""
        commands = self.commands(since_s)
        angles = np.full((len(commands), len(joint_table.NAMES)), np.nan)
        for row, command in zip(angles, commands, strict=True):
            row[joint_table.columns(command.names)] = command.angles
        return Trace(joint_table.NAMES, np.array([command.time_s for command in commands]), angles)

    def joint_trace(self, since_s: float = 0.0) -> Trace:
        """What the joints really did, at 50 Hz. With Autonomous Life on, that includes breathing."""
        entries = self._records(["joints"], since_s)
        angles = np.array([pose for _, pose in entries]).reshape(-1, len(joint_table.NAMES))
        return Trace(joint_table.NAMES, np.array([time_s for time_s, _ in entries]), angles)

    def violations(self, since_s: float = 0.0) -> list[str]:
        """What was wrong with `setAngles` calls: bad arguments, and angles past the (coupled) limits."""
        return [message for _, message in self._records(["violation"], since_s)]

    def failures(self, since_s: float = 0.0) -> list[str]:
        """Errors in behaviours and dialog rules, which a real robot only logs."""
        return [message for _, message in self._records(["failure"], since_s)]

    def calls(self, target: str = "", since_s: float = 0.0) -> list[Call]:
        """The calls to every service, to one ("ALMotion") or to one method ("ALMotion.setAngles")."""
        return [Call(*entry) for entry in self._records(["call", *filter(None, target.split("."))], since_s)]

    def events(self, name: str = "", since_s: float = 0.0) -> list[Event]:
        """All ALMemory events, or those of one name."""
        return [Event(*entry) for entry in self._records(["event", name] if name else ["event"], since_s)]

    def buffers(self, since_s: float = 0.0) -> list[Buffer]:
        return [Buffer(*entry) for entry in self._records(["buffer"], since_s)]

    def sounds(self, since_s: float = 0.0) -> list[Sound]:
        return [Sound(*entry) for entry in self._records(["sound"], since_s)]

    def clear_records(self) -> None:
        self._control.clearRecords()

    def _records(self, prefix: list[str], since_s: float) -> list[list[Any]]:
        return json.loads(self._control.records(prefix, float(since_s)))
