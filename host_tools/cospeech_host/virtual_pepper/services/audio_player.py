"""ALAudioPlayer: sound files on the loudspeakers."""

import itertools
import os
import threading
import time
from typing import TYPE_CHECKING

import numpy as np

from cospeech_host.virtual_pepper.hardware.room import RATE_HZ
from cospeech_host.virtual_pepper.hardware.sounds import read_sound
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi


class Track:
    def __init__(self, path: str, samples: np.ndarray) -> None:
        self.path = path
        self.samples = samples
        self.length_s = len(samples) / RATE_HZ
        self.resume_at_s = 0.0
        self.started_at_s: float | None = None
        self.interrupted = threading.Event()


class ALAudioPlayer(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._tracks: dict[int, Track] = {}
        self._ids = itertools.count(1)

    @api
    def loadFile(self, path: str) -> int:
        if not os.path.isabs(path) or not os.path.isfile(path):
            raise FileNotFoundError(f"no file at the absolute path '{path}'")
        track_id = next(self._ids)
        self._tracks[track_id] = Track(path, read_sound(path))
        return track_id

    @api
    def play(self, track_id: int, volume: float = 1.0, pan: float = 0.0) -> None:
        if not (0 <= volume <= 1 and -1 <= pan <= 1):
            raise ValueError("volume runs from 0 to 1, and pan from -1 to 1")
        track, faults = self._track(track_id), self.robot.player_faults
        track.interrupted = interrupted = threading.Event()
        if interrupted.wait(faults.start_delay_s):
            return
        remaining = track.samples[int(track.resume_at_s * RATE_HZ) :]
        sound = self.robot.room.start_loudspeaker(remaining * np.float32(volume), track.path)
        track.started_at_s = time.monotonic()
        finished = not interrupted.wait(len(remaining) / RATE_HZ / faults.rate)
        if finished:
            track.started_at_s, track.resume_at_s = None, 0.0
        self.robot.room.end_loudspeaker(sound, finished)

    @api
    def playFile(self, path: str, volume: float = 1.0, pan: float = 0.0) -> None:
        track_id = self.loadFile(path)
        try:
            self.play(track_id, volume, pan)
        finally:
            self._tracks.pop(track_id, None)

    @api
    def getCurrentPosition(self, track_id: int) -> float:
        step_s = self.robot.player_faults.position_step_s
        return self._position_s(self._track(track_id)) // step_s * step_s

    @api
    def getFileLength(self, track_id: int) -> float:
        return self._track(track_id).length_s

    @api
    def getLoadedFilesIds(self) -> list[str]:
        return [str(track_id) for track_id in list(self._tracks)]

    @api
    def pause(self, track_id: int) -> None:
        track = self._track(track_id)
        self._interrupt(track, self._position_s(track))

    @api
    def stopAll(self) -> None:
        for track in list(self._tracks.values()):
            self._interrupt(track, 0.0)

    @api
    def unloadFile(self, track_id: int) -> None:
        self._interrupt(self._track(track_id), 0.0)
        self._tracks.pop(track_id, None)

    def _interrupt(self, track: Track, resume_at_s: float) -> None:
        track.started_at_s, track.resume_at_s = None, resume_at_s
        track.interrupted.set()

    def _position_s(self, track: Track) -> float:
        started_at_s = track.started_at_s
        played_s = 0.0 if started_at_s is None else time.monotonic() - started_at_s
        return min(track.length_s, track.resume_at_s + played_s * self.robot.player_faults.rate)

    def _track(self, track_id: int) -> Track:
        if track_id not in self._tracks:
            raise LookupError(f"no file is loaded with the id {track_id}")
        return self._tracks[track_id]

    def close(self) -> None:
        self.stopAll()
