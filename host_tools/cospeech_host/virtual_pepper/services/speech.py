"""ALTextToSpeech and ALAnimatedSpeech."""

import itertools
import re
import threading
from typing import TYPE_CHECKING, Any

import numpy as np
import soundfile

from cospeech_host.virtual_pepper.hardware import sounds
from cospeech_host.virtual_pepper.hardware.room import RATE_HZ
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

# language: espeak-ng voice, rate of the files that sayToFile writes, locale, dialog code
LANGUAGES = {
    "English": ("en-us", 22050, "en_US", "enu"),
    "French": ("fr", 22050, "fr_FR", "frf"),
    "Japanese": ("ja", 16000, "ja_JP", "jpj"),
}


class ALTextToSpeech(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self.language = "English"
        self._mouth = threading.Lock()
        self._stopped = threading.Event()
        self._task_ids = itertools.count(1)
        self.reset_voice()

    def reset_voice(self) -> None:
        self._parameters = {"speed": 100.0, "pitchShift": 1.0}
        self._volume = 1.0

    @api
    def say(self, text: str) -> None:
        task_id, stopped = next(self._task_ids), self._stopped
        self._raise("Status", [task_id, "enqueued"])
        with self._mouth:
            if stopped.is_set():
                self._raise("Status", [task_id, "thrown"])
                return
            sound = self.robot.room.start_loudspeaker(self._voice(text, RATE_HZ), text)
            self._raise("Status", [task_id, "started"])
            self._raise("TextDone", False)
            self._raise("TextStarted", True)
            self._raise("CurrentSentence", text)
            finished = not stopped.wait(len(sound.samples) / RATE_HZ)
            self.robot.room.end_loudspeaker(sound, finished)
            if not finished:
                self._raise("TextInterrupted", True)
            self._raise("TextStarted", False)
            self._raise("TextDone", True)
            self._raise("Status", [task_id, "done" if finished else "stopped"])

    @api
    def sayToFile(self, text: str, path: str) -> None:
        if not path.endswith((".wav", ".raw")):
            raise ValueError("the file name must end in .wav or .raw")
        rate_hz = LANGUAGES[self.language][1]
        samples = np.clip(self._voice(text, rate_hz), -32768, 32767).astype("<i2")
        soundfile.write(path, samples, rate_hz, subtype="PCM_16")

    @api
    def stopAll(self) -> None:
        stopped, self._stopped = self._stopped, threading.Event()
        stopped.set()

    @api
    def getLanguage(self) -> str:
        return self.language

    @api
    def setLanguage(self, language: str) -> None:
        if language not in LANGUAGES:
            raise ValueError(f"the language {language} is not installed")
        self.language = language

    @api
    def getAvailableLanguages(self) -> list[str]:
        return list(LANGUAGES)

    @api
    def getParameter(self, name: str) -> float:
        if name not in self._parameters:
            raise ValueError(f"no voice parameter '{name}'")
        return self._parameters[name]

    @api
    def setParameter(self, name: str, value: float) -> None:
        self.getParameter(name)
        self._parameters[name] = value

    @api
    def getVolume(self) -> float:
        return self._volume

    @api
    def setVolume(self, volume: float) -> None:
        self._volume = volume

    def _voice(self, text: str, rate_hz: int) -> np.ndarray:
        voice = LANGUAGES[self.language][0]
        return sounds.speak(text, voice, self._parameters["speed"], rate_hz) * np.float32(self._volume)

    def _raise(self, event: str, value: Any) -> None:
        self.naoqi.memory.raiseEvent(f"ALTextToSpeech/{event}", value)

    def close(self) -> None:
        self.stopAll()


class ALAnimatedSpeech(Service):
    """Speaks, but has none of the maker's animations."""

    @api
    def say(self, text: str, configuration: Any = None) -> None:
        self.naoqi.speech.say(re.sub(r"\^\w+\([^)]*\)", "", text))
