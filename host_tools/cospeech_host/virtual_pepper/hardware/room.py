"""What the microphones hear: the head's fan, people talking and the robot's own loudspeakers."""

import itertools
import threading
import time
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from cospeech_host.virtual_pepper.journal import Journal

RATE_HZ = 16000
ECHO_DELAY_S = 0.2  # from the loudspeakers to a subscriber


@dataclass(eq=False)
class Playing:
    number: int
    source: str
    what: str
    samples: np.ndarray
    first_sample: int
    looped: bool = False
    asked_at_s: float = field(default_factory=time.monotonic)

    @property
    def end_sample(self) -> float:
        return np.inf if self.looped else self.first_sample + len(self.samples)


def fan_noise(rms: float) -> np.ndarray:
    """Eight seconds that loop without a click: a low rush with the blades' hum."""
    frequencies_hz = np.fft.rfftfreq(8 * RATE_HZ, 1 / RATE_HZ)
    magnitude = (frequencies_hz > 100) / np.sqrt(1 + (frequencies_hz / 600) ** 2)
    magnitude[np.isin(frequencies_hz, [230, 460, 690])] *= 20
    phase = np.random.default_rng(0).random(len(magnitude))
    noise = np.fft.irfft(magnitude * np.exp(2j * np.pi * phase))
    return noise * rms / noise.std()


class Room:
    def __init__(self, journal: Journal, noise_rms: float) -> None:
        self._journal = journal
        self._lock = threading.Lock()
        self._noise = fan_noise(noise_rms)
        self._numbers = itertools.count(1)
        self._playing: list[Playing] = []
        self._captured_samples = 0
        self._captured_at_s = time.monotonic()
        self.recent: deque[Playing] = deque(maxlen=4)
        self.on_loudspeaker: set[Playing] = set()

    def talk(self, samples: np.ndarray, looped: bool) -> float:
        """Queue a sound in the room behind any other, and return the time at which it will start."""
        with self._lock:
            self._stop([sound for sound in self._playing if sound.looped])
            ends = [int(sound.end_sample) for sound in self._playing if sound.source == "room"]
            first_sample = max([self._sample_now(), *ends])
            self._start(Playing(next(self._numbers), "room", "", samples, first_sample, looped))
            return self._captured_at_s + (first_sample - self._captured_samples) / RATE_HZ

    def is_talking(self) -> bool:
        return any(sound.source == "room" for sound in list(self._playing))

    def hush(self) -> None:
        with self._lock:
            self._stop([sound for sound in self._playing if sound.source == "room"])

    def start_loudspeaker(self, samples: np.ndarray, what: str) -> Playing:
        with self._lock:
            first_sample = self._sample_now() + int(ECHO_DELAY_S * RATE_HZ)
            sound = Playing(next(self._numbers), "loudspeaker", what, samples, first_sample)
            self.on_loudspeaker.add(sound)
            self._start(sound)
            return sound

    def end_loudspeaker(self, sound: Playing, finished: bool) -> None:
        with self._lock:
            self.on_loudspeaker.discard(sound)
            self._note("finished" if finished else "stopped", sound)
            if not finished and sound in self._playing:
                self._playing.remove(sound)

    def monitor(self, from_s: float, count: int) -> np.ndarray:
        """What the loudspeakers alone play from a time on."""
        mix = np.zeros(count)
        for sound in list(self.on_loudspeaker):
            positions = round((from_s - sound.asked_at_s) * RATE_HZ) + np.arange(count)
            heard = (positions >= 0) & (positions < len(sound.samples))
            mix[heard] += sound.samples[positions[heard]]
        return mix

    def capture(self, count: int) -> np.ndarray:
        """The next `count` samples, as floats on the int16 scale."""
        with self._lock:
            positions = self._captured_samples + np.arange(count)
            mix = self._noise[positions % len(self._noise)]
            self._captured_samples += count
            self._captured_at_s = time.monotonic()
            for sound in list(self._playing):
                heard = (positions >= sound.first_sample) & (positions < sound.end_sample)
                mix[heard] += sound.samples[(positions[heard] - sound.first_sample) % len(sound.samples)]
                if sound.end_sample <= self._captured_samples:
                    self._playing.remove(sound)
                    if sound.source == "room":
                        self._note("finished", sound)
            return mix

    def _sample_now(self) -> int:
        return self._captured_samples + int((time.monotonic() - self._captured_at_s) * RATE_HZ)

    def _start(self, sound: Playing) -> None:
        self._playing.append(sound)
        self.recent.append(sound)
        self._note("started", sound)

    def _stop(self, sounds: list[Playing]) -> None:
        for sound in sounds:
            self._playing.remove(sound)
            self._note("stopped", sound)

    def _note(self, state: str, sound: Playing) -> None:
        duration_s = len(sound.samples) / RATE_HZ
        self._journal.write(("sound",), state, sound.source, sound.what, duration_s, sound.number)
