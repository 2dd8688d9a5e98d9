"""The two live sources. Each fills the inbox with 16 kHz mono between `open` and `close`."""

from __future__ import absolute_import

import os
import subprocess
import threading

import numpy as np

from cospeech.errors import CospeechError
from cospeech.features import SAMPLE_RATE_HZ
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

    from cospeech_app.inbox import AudioInbox
    from cospeech_app.naoqi import Naoqi

MICROPHONE_SERVICE = "CoSpeechMicrophone"

_SELECTORS = {"left": 1, "right": 2, "front": 3, "rear": 4}
_BLOCK_BYTES = 2 * SAMPLE_RATE_HZ * 40 // 1000
_PAREC = [
    "parec",
    "--device=@DEFAULT_MONITOR@",
    "--raw",
    "--format=s16le",
    "--rate=%d" % SAMPLE_RATE_HZ,
    "--channels=1",
    "--latency-msec=60",  # Any less would make the sound card work harder for every app.
    "--client-name=cospeech",
]


class Microphone(object):
    def __init__(self, naoqi, inbox):
        # type: (Naoqi, AudioInbox) -> None
        self._naoqi, self._inbox = naoqi, inbox
        self._is_open = False

    def open(self, values):
        # type: (Dict[str, Any]) -> None
        selector = _SELECTORS[values["microphone"]]
        self._naoqi.call(
            "ALAudioDevice", "setClientPreferences", MICROPHONE_SERVICE, SAMPLE_RATE_HZ, selector, 0
        )
        self._is_open = True
        self._naoqi.call("ALAudioDevice", "subscribe", MICROPHONE_SERVICE)

    def close(self):
        # type: () -> None
        self._is_open = False
        self._naoqi.attempt("ALAudioDevice", "unsubscribe", MICROPHONE_SERVICE)

    def trouble(self):
        # type: () -> str
        return "ALAudioDevice sends nothing from the microphones"

    def receive(self, channels, buffer):
        # type: (Any, Any) -> None
        """Runs on a qi thread, and takes no lock that `close` holds: unsubscribing waits for it."""
        if not self._is_open or channels not in (1, 2, 4) or not isinstance(buffer, (bytes, bytearray)):
            return
        pcm = bytes(buffer)
        if channels != 1 and len(pcm) > 1:  # Interleaved, whatever was asked for: keep the first.
            pcm = bytes(bytearray(np.frombuffer(pcm, "<i2", len(pcm) // 2)[:: int(channels)].copy().data))
        self._inbox.put(pcm)


class Loudspeaker(object):
    """What any app plays, read from the monitor of PulseAudio's default output."""

    def __init__(self, inbox):
        # type: (AudioInbox) -> None
        self._inbox = inbox
        self._process = None  # type: Optional[subprocess.Popen]
        self._readers = []  # type: List[threading.Thread]
        self._complaint = ""

    def open(self, values):
        # type: (Dict[str, Any]) -> None
        try:
            process = subprocess.Popen(_PAREC, stdout=subprocess.PIPE, stderr=subprocess.PIPE, close_fds=True)
        except OSError as error:
            raise CospeechError("PulseAudio's parec cannot be run: %s" % describe(error))
        self._process = process
        self._readers = [
            threading.Thread(target=self._read_audio, args=(process.stdout,)),
            threading.Thread(target=self._read_complaints, args=(process.stderr,)),
        ]
        for reader in self._readers:
            reader.daemon = True
            reader.start()

    def close(self):
        # type: () -> None
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()
            for reader in self._readers:
                reader.join()

    def trouble(self):
        # type: () -> str
        return "PulseAudio sends nothing from the loudspeakers" + self._complaint

    def _read_audio(self, stream):
        # type: (Any) -> None
        with stream:
            pending = b""
            # PulseAudio's fragments may be tiny; whole blocks cost less, and never split a sample.
            for fragment in iter(lambda: os.read(stream.fileno(), 65536), b""):
                self._complaint = ""
                pending += fragment
                if len(pending) >= _BLOCK_BYTES:
                    whole = len(pending) // 2 * 2
                    self._inbox.put(pending[:whole])
                    pending = pending[whole:]

    def _read_complaints(self, stream):
        # type: (Any) -> None
        with stream:
            for line in iter(stream.readline, b""):
                self._complaint = " (%s)" % describe(CospeechError(line))
