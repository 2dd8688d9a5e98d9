"""The sounds of one `say` or `play`: WAV files that ALAudioPlayer plays and we read for gestures."""

from __future__ import absolute_import, division

import collections
import glob
import os
import shutil
import tempfile

import numpy as np

from cospeech.errors import CospeechError
from cospeech_app import clock
from cospeech_app.naoqi import NaoqiError
from cospeech_app.text import describe, native
from cospeech_app.wav import WavFile

MYPY = False
if MYPY:
    from typing import Callable, Deque, Optional, Sequence

    from cospeech_app.naoqi import Call, Naoqi
    from cospeech_app.sentences import Sentence

_SCRATCH_PREFIX = "cospeech-say-"
_SOUNDS_AHEAD = 4
_LOADING_TIMEOUT_S = 10.0
_SPEAKING_TIMEOUT_S = 30.0


class Sound(object):
    """`start` and `end` count 16 kHz samples from the start of the call."""

    def __init__(self, naoqi, path, start, gestures):
        # type: (Naoqi, str, int, bool) -> None
        self._naoqi, self._wav, self._gestures = naoqi, WavFile(path), gestures
        self.path, self.duration_s = path, self._wav.duration_s
        self.start, self.end = start, start + self._wav.length
        try:
            self.player_id = naoqi.begin("ALAudioPlayer", "loadFile", path).result(_LOADING_TIMEOUT_S)
        except NaoqiError:
            self._wav.close()
            raise

    def read(self, start, most):
        # type: (int, int) -> np.ndarray
        count = min(most, self.end - start)
        return self._wav.read(start - self.start, count) if self._gestures else np.zeros(count, np.int16)

    def close(self):
        # type: () -> None
        self._wav.close()
        self._naoqi.attempt("ALAudioPlayer", "unloadFile", self.player_id)


class Programme(object):
    """The sounds that are ready, in order, starting with the one being played."""

    def __init__(self, naoqi):
        # type: (Naoqi) -> None
        self.ready = collections.deque()  # type: Deque[Sound]
        self._naoqi, self._end = naoqi, 0

    @property
    def is_complete(self):
        # type: () -> bool
        """Whether `ready` holds all that is left."""
        return True

    def add(self, path, gestures=True):
        # type: (str, bool) -> None
        self.ready.append(Sound(self._naoqi, path, self._end, gestures))
        self._end = self.ready[-1].end

    def collect(self):
        # type: () -> None
        """Adds any sound that has become ready."""

    def prepare(self):
        # type: () -> None
        """Sets about the next sound."""

    def drop_first(self):
        # type: () -> None
        self.ready.popleft().close()

    def close(self):
        # type: () -> None
        while self.ready:
            self.drop_first()


class SpokenProgramme(Programme):
    """Has the robot's voice write each sentence to a file, a few sentences ahead of the one being heard."""

    def __init__(self, naoqi, sentences, on_ready):
        # type: (Naoqi, Sequence[Sentence], Callable[[], None]) -> None
        Programme.__init__(self, naoqi)
        self._sentences, self._on_ready = collections.deque(sentences), on_ready
        self._call = None  # type: Optional[Call]
        self._path, self._deadline_s = "", 0.0
        try:
            self._folder = tempfile.mkdtemp(prefix="%s%d-" % (_SCRATCH_PREFIX, os.getpid()))
        except EnvironmentError as error:
            raise CospeechError("the speech cannot be written to a temporary file: %s" % describe(error))

    @property
    def is_complete(self):
        # type: () -> bool
        return not self._sentences

    @property
    def voice_is_busy(self):
        # type: () -> bool
        return self._call is not None and not self._call.is_finished() and clock.now_s() < self._deadline_s

    def collect(self):
        # type: () -> None
        if self._call is not None and not self.voice_is_busy:
            call, self._call = self._call, None
            call.result(0)
            self.add(self._path, self._sentences.popleft().gestures)

    def prepare(self):
        # type: () -> None
        if self._call is None and self._sentences and len(self.ready) < _SOUNDS_AHEAD:
            self._path = os.path.join(self._folder, "%d.wav" % len(self._sentences))
            self._deadline_s = clock.now_s() + _SPEAKING_TIMEOUT_S
            text = native(self._sentences[0].text)
            self._call = self._naoqi.begin("ALTextToSpeech", "sayToFile", text, self._path)
            self._call.when_finished(self._on_ready)

    def drop_first(self):
        # type: () -> None
        path = self.ready[0].path
        Programme.drop_first(self)
        os.remove(path)

    def remove_files(self):
        # type: () -> None
        shutil.rmtree(self._folder, ignore_errors=True)


def remove_stale_speech():
    # type: () -> None
    """Removes the speech files of this process, and of any that was killed."""
    try:
        scratch = tempfile.gettempdir()
    except EnvironmentError:  # Every disk is full.
        return
    for folder in glob.glob(os.path.join(scratch, _SCRATCH_PREFIX + "*-*")):
        pid = os.path.basename(folder).split("-")[2]
        if pid.isdigit() and (int(pid) == os.getpid() or not _is_alive(int(pid))):
            shutil.rmtree(folder, ignore_errors=True)


def _is_alive(pid):
    # type: (int) -> bool
    try:
        os.getpgid(pid)
    except (OSError, OverflowError):
        return False
    return True
