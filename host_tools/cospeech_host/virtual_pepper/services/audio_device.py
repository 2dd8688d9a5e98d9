"""ALAudioDevice: microphone buffers for subscribers."""

import contextlib
import itertools
import queue
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cospeech_host.virtual_pepper.hardware.room import RATE_HZ
from cospeech_host.virtual_pepper.journal import Journal
from cospeech_host.virtual_pepper.robot import in_background, repeat
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

SAMPLES_PER_BUFFER = {85: 1365, 170: 2730}  # at 16 kHz, by length in milliseconds
BACKLOG_BUFFERS = 64  # a subscriber that is further behind loses audio


class Format(NamedTuple):
    rate_hz: int = 48000
    selector: int = 0
    deinterleaved: bool = False

    def encode(self, mono: np.ndarray) -> tuple[int, int, bytearray]:
        """Channel count, samples per channel and PCM. All four microphones hear the same."""
        if self.rate_hz == RATE_HZ:
            return 1, len(mono), bytearray(mono.tobytes())
        count = round(len(mono) * 4096 / 1365)
        fast = np.interp(np.linspace(0, len(mono) - 1, count), np.arange(len(mono)), mono).astype("<i2")
        return 4, count, bytearray((np.tile(fast, 4) if self.deinterleaved else fast.repeat(4)).tobytes())


class Subscription:
    """Calls one subscriber's `processRemote`, a buffer at a time."""

    def __init__(self, name: str, client: Any, audio_format: Format, journal: Journal) -> None:
        self._name, self._client, self._format, self._journal = name, client, audio_format, journal
        self._backlog: queue.SimpleQueue[tuple[np.ndarray, list[int]] | None] = queue.SimpleQueue()
        self._cancelled = threading.Event()
        self.thread = in_background(self._deliver)

    def offer(self, mono: np.ndarray, stamp: list[int]) -> None:
        if self._backlog.qsize() < BACKLOG_BUFFERS:
            self._backlog.put((mono, stamp))

    def cancel(self) -> None:
        self._cancelled.set()
        self._backlog.put(None)

    def _deliver(self) -> None:
        for mono, stamp in iter(self._backlog.get, None):
            if self._cancelled.is_set():
                return
            channels, count, pcm = self._format.encode(mono)
            self._journal.write(("buffer",), self._name, count, float(np.sqrt(np.mean(mono**2.0))))
            # A subscriber that raises or has died stays subscribed, and nobody is told.
            with contextlib.suppress(RuntimeError, AttributeError):
                self._client.processRemote(channels, count, stamp, pcm)


class ALAudioDevice(Service):
    SIGNALS = {"speakersPlaying": "(b)"}

    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._formats: dict[str, Format] = {}
        self._subscriptions: dict[str, Subscription] = {}
        self._held: list[tuple[np.ndarray, list[int]]] = []
        self._sizes = self._buffer_sizes()
        self._size = 0
        self._energy = 0.0
        self._computes_energy = False
        self._volume = 50
        self._speakers_playing = False
        repeat(self._capture, self._next_period_s, naoqi.down)

    @api
    def setClientPreferences(self, name: str, rate_hz: int, selector: int, deinterleaved: int) -> None:
        if (rate_hz, selector) not in [(48000, 0), (16000, 1), (16000, 2), (16000, 3), (16000, 4)]:
            raise ValueError("use 48000 Hz with all channels (0), or 16000 Hz with one (1 to 4)")
        self._formats[name] = Format(rate_hz, selector, bool(deinterleaved))

    @api
    def subscribe(self, name: str) -> None:
        try:
            client = self.naoqi.session.service(name)
        except RuntimeError:
            raise LookupError(f"Can't find service: {name}") from None
        if name in self._subscriptions:
            self.unsubscribe(name)
        audio_format = self._formats.get(name, Format())
        self._subscriptions[name] = Subscription(name, client, audio_format, self.robot.journal)

    @api
    def unsubscribe(self, name: str) -> None:
        subscription = self._subscriptions.pop(name, None)
        if subscription is None:
            raise LookupError(f"{name} is not subscribed")
        subscription.cancel()
        subscription.thread.join()

    def subscribers(self) -> list[str]:
        return list(self._subscriptions)

    @api
    def enableEnergyComputation(self) -> None:
        self._computes_energy = True

    @api
    def disableEnergyComputation(self) -> None:
        self._computes_energy = False

    @api
    def getFrontMicEnergy(self) -> float:
        return self._energy

    getLeftMicEnergy = getRightMicEnergy = getRearMicEnergy = getFrontMicEnergy

    @api
    def getOutputVolume(self) -> int:
        return self._volume

    @api
    def setOutputVolume(self, volume: int) -> None:
        if not 0 <= volume <= 100:
            raise ValueError("the volume runs from 0 to 100")
        self._volume = volume

    def _buffer_sizes(self) -> Iterator[int]:
        for turn in itertools.count():
            sizes = self.robot.audio_faults.sizes or [SAMPLES_PER_BUFFER[self.robot.config.buffer_ms]]
            yield sizes[turn % len(sizes)]

    def _next_period_s(self) -> float:
        self._size = next(self._sizes)
        return self._size / RATE_HZ / self.robot.audio_faults.speed

    def _capture(self) -> None:
        faults = self.robot.audio_faults
        mono = np.clip(np.rint(self.robot.room.capture(self._size) * faults.gain), -32768, 32767).astype(
            "<i2"
        )
        if self._computes_energy:
            self._energy = float(mono.std())
        if faults.stopped:
            return
        stamp = list(divmod(int((time.time() + faults.clock_offset_s) * 1e6), 1_000_000))
        self._held += [(mono, stamp)] * faults.repeat
        if len(self._held) >= faults.burst * faults.repeat:
            for subscription, buffer in itertools.product(list(self._subscriptions.values()), self._held):
                subscription.offer(*buffer)
            self._held.clear()

    def tick(self) -> None:
        playing = bool(self.robot.room.on_loudspeaker)
        if playing or self._speakers_playing:
            self.signals["speakersPlaying"](playing)
        self._speakers_playing = playing

    def close(self) -> None:
        for subscription in list(self._subscriptions.values()):
            subscription.cancel()
