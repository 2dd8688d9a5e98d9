"""What other programs can call. Port 9559 has no login, so nothing that arrives here is trusted.

qi exposes every method of these objects, even those with an underscore, so their helpers are functions.
Calls run one at a time, in order, and never wait: whatever takes time is answered through a Reply.
"""

from __future__ import absolute_import

import os
import sys

import qi

from cospeech.errors import CospeechError
from cospeech.style import SIZE_RANGE
from cospeech_app import reasons
from cospeech_app.recital import Request
from cospeech_app.reply import Reply
from cospeech_app.sentences import MOST_TEXT_CHARACTERS, split_sentences
from cospeech_app.settings import checked_options, checked_setting, style_name
from cospeech_app.status import read_status
from cospeech_app.text import checked_text, describe, native
from cospeech_app.wav import WavFile

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Sequence

    from cospeech_app.capture import Microphone
    from cospeech_app.parts import Parts

SERVICE = "CoSpeech"

_SIZE_STEP = 0.2
_MOST_PATH_CHARACTERS = 1024


class CoSpeech(object):
    """Gestures along with speech. See docs/api.md."""

    def __init__(self, parts):
        # type: (Parts) -> None
        self._parts = parts
        self.stateChanged = qi.Signal()
        self.settingsChanged = qi.Signal()

    def start(self, *options):
        # type: (*Any) -> Any
        """start([options]): gestures along with the live source until stopped."""
        parts = self._parts
        return _answer(lambda reply: parts.intent.ask_to_start(_options(parts, options, False), reply))

    def stop(self):
        # type: () -> None
        """Ends the live source, silences say and play, and eases out to rest."""
        self._parts.intent.stop(reasons.REQUESTED)

    def say(self, *text_and_options):
        # type: (*Any) -> Any
        """say(text[, options]): speaks and gestures. False if it was cancelled."""
        return _answer(lambda reply: _enqueue(self._parts, "say", text_and_options, reply))

    def play(self, *path_and_options):
        # type: (*Any) -> Any
        """play(path[, options]): plays a WAV file on the robot and gestures. False if it was cancelled."""
        return _answer(lambda reply: _enqueue(self._parts, "play", path_and_options, reply))

    def stopSpeaking(self):
        # type: () -> None
        """Cancels say and play. A started live source carries on."""
        self._parts.intent.cancel(self._parts.intent.requests, reasons.REQUESTED)

    def status(self):
        # type: () -> Dict[str, Any]
        """What it is doing, and the reason whenever it is not gesturing."""
        return read_status(self._parts)

    def getSettings(self):
        # type: () -> Dict[str, Any]
        """Every setting by name."""
        values = self._parts.settings.values
        return dict(values, style=style_name(values))

    def setSetting(self, name, value):
        # type: (Any, Any) -> Any
        """Checks, saves and applies one setting."""
        return _answer(lambda reply: _set_setting(self, name, value, reply))

    def bigger(self):
        # type: () -> float
        """Makes the gestures one step bigger, and returns their size."""
        return _resize(self, _SIZE_STEP)

    def smaller(self):
        # type: () -> float
        """Makes the gestures one step smaller, and returns their size."""
        return _resize(self, -_SIZE_STEP)

    def listModels(self):
        # type: () -> List[str]
        """The names that the model setting accepts."""
        return self._parts.models.names()

    def setGazeRegion(self, name, position):
        # type: (Any, Any) -> Any
        """Names a place to look at: [ahead, left, up] in metres from the robot's base."""
        return _apply(self._parts.gazing.set_region, name, position)

    def removeGazeRegion(self, name):
        # type: (Any) -> Any
        """Forgets a place, if it is known."""
        return _apply(self._parts.gazing.remove_region, name)

    def setGazeLabel(self, stream, label):
        # type: (Any, Any) -> Any
        """Sets a stream's label, or clears it for "none". The stream "topic" takes a region's name."""
        return _apply(self._parts.gazing.set_label, stream, label)

    def getGaze(self):
        # type: () -> Dict[str, Any]
        """What is being looked at, and the regions and labels in force."""
        return self._parts.gazing.describe()

    def showTablet(self):
        # type: () -> Any
        """Shows the control page. False if the tablet cannot be reached."""
        return _answer(lambda reply: self._parts.tablet.request(True, reply))

    def hideTablet(self):
        # type: () -> Any
        """Hides the control page, if showTablet showed it."""
        return _answer(lambda reply: self._parts.tablet.request(False, reply))


def _answer(work):
    # type: (Callable[[Reply], None]) -> Any
    """A raised error would reach the caller wrapped in a traceback; a failed future is just its sentence."""
    reply = Reply()
    future = reply.future()
    try:
        work(reply)
    except (CospeechError, EnvironmentError) as error:
        reply.fail(describe(error))
    except Exception:
        reply.fail("")
        raise
    return future


def _options(parts, given, for_speech):
    # type: (Parts, Sequence[Any], bool) -> Dict[str, Any]
    if len(given) > 1:
        raise CospeechError("too many arguments: options go in one map")
    options = checked_options(given[0], for_speech) if given else {}
    if "model" in options:
        parts.models.load(options["model"])
    return options


def _enqueue(parts, source, arguments, reply):
    # type: (Parts, str, Sequence[Any], Reply) -> None
    first = arguments[0] if arguments else None
    options = _options(parts, arguments[1:], True)
    if source == "say":
        content = split_sentences(checked_text("what to say", first, MOST_TEXT_CHARACTERS))  # type: Any
    else:
        content = _checked_wav_path(first)
    if content:
        parts.intent.enqueue(Request(source, content, options, reply))
    else:
        reply.succeed(True)


def _checked_wav_path(value):
    # type: (Any) -> str
    path = native(checked_text("the path", value, _MOST_PATH_CHARACTERS))
    if not os.path.isabs(path):
        raise CospeechError("the path must be absolute, and name a file on the robot")
    WavFile(path).close()
    return path


def _apply(change, *arguments):
    # type: (Callable[..., None], *Any) -> Any
    def work(reply):
        # type: (Reply) -> None
        change(*arguments)
        reply.succeed()

    return _answer(work)


def _set_setting(service, name, value, reply):
    # type: (CoSpeech, Any, Any, Reply) -> None
    _change(service, checked_setting(name, value))
    reply.succeed()


def _change(service, changes):
    # type: (CoSpeech, Dict[str, Any]) -> None
    parts, before = service._parts, service.getSettings()
    if "model" in changes:
        parts.models.load(changes["model"])
        parts.supervisor.reload_model()
    if changes.get("gaze"):
        parts.gazing.load_model()
    parts.settings.update(changes)
    parts.intent.forget_options(changes)
    if service.getSettings() != before:
        service.settingsChanged(service.getSettings())


def _resize(service, step):
    # type: (CoSpeech, float) -> float
    parts = service._parts
    size = parts.settings.with_options(parts.intent.live_options or {})["size"]
    size = min(max(round(size + step, 2), SIZE_RANGE[0]), SIZE_RANGE[1])
    _change(service, {"size": size})
    return size


class MicrophoneSink(object):
    """ALAudioDevice's subscriber: a service of its own, so that audio never queues behind other calls."""

    def __init__(self, microphone):
        # type: (Microphone) -> None
        self._microphone = microphone

    def processRemote(self, channels, samples_per_channel, timestamp, buffer):
        # type: (Any, Any, Any, Any) -> None
        self._microphone.receive(channels, buffer)

    if sys.version_info[0] >= 3:  # Without a signature, qi 3 turns binary data into the text of its repr.
        processRemote = qi.bind(qi.Void, [qi.Int32, qi.Int32, qi.List(qi.Int32), qi.Buffer])(processRemote)
