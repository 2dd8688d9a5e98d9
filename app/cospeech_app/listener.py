"""Gestures for live audio: keeps the chosen source open, and turns what it hears into targets."""

from __future__ import absolute_import

import random

from cospeech.errors import CospeechError
from cospeech.live import LiveMotion
from cospeech_app import clock, reasons
from cospeech_app.capture import Loudspeaker, Microphone
from cospeech_app.inbox import AudioInbox
from cospeech_app.log import log
from cospeech_app.motion_loop import Performer
from cospeech_app.settings import MOST_SEED

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional, Tuple

    import numpy as np

    from cospeech.model import Model
    from cospeech_app.naoqi import Naoqi
    from cospeech_app.reasons import Reason

_REOPEN_EVERY_S = 2.0
_PAUSE_S = 1.5  # Shorter gaps in speech are not reported as silence.
_MOST_SKIPPED_TICKS = 50


class LivePerformer(Performer):
    def __init__(self, model, inbox, deaf_until_s):
        # type: (Model, AudioInbox, float) -> None
        self.model, self.motion = model, LiveMotion(model, seed=int(random.randint(0, MOST_SEED)))
        self.speech_until_s = 0.0
        self._inbox, self._deaf_until_s = inbox, deaf_until_s
        self._has_heard = False

    def absorb(self):
        # type: () -> None
        samples = self._inbox.take()
        if samples is not None and clock.now_s() >= self._deaf_until_s:
            self.motion.hear(samples)
            self._has_heard = True
            if self.motion.speaking:
                self.speech_until_s = clock.now_s() + _PAUSE_S

    def target(self, now_s, ticks):
        # type: (float, int) -> Optional[np.ndarray]
        if not self._has_heard or self._inbox.is_stale(now_s):
            return None
        for _ in range(min(ticks - 1, _MOST_SKIPPED_TICKS)):
            self.motion.tick()
        return self.motion.tick()

    def quiet_steps(self, now_s):
        # type: (float) -> int
        return self.motion.quiet_steps_now


class Listener(object):
    def __init__(self, naoqi, on_audio):
        # type: (Naoqi, Callable[[], None]) -> None
        self.inbox = AudioInbox(on_audio)
        self.microphone = Microphone(naoqi, self.inbox)
        self.performer = None  # type: Optional[LivePerformer]
        self._sources = {"listen": self.microphone, "loudspeaker": Loudspeaker(self.inbox)}  # type: Dict[str, Any]
        self._choice = None  # type: Optional[Tuple[str, str]]
        self._reopen_at_s = 0.0
        self._refusal = ""

    def keep_open(self, values):
        # type: (Dict[str, Any]) -> None
        """Opens the source that these settings name, and opens it afresh while it delivers nothing."""
        choice, now_s = (values["source"], values["microphone"]), clock.now_s()
        if choice != self._choice:
            self.close()
            self.inbox.expect()
        elif (self._refusal or self.inbox.is_stale(now_s)) and now_s >= self._reopen_at_s:
            log.warning("%s", self.reason().sentence)
            self._sources[choice[0]].close()
        else:
            return
        self._choice, self._reopen_at_s = choice, now_s + _REOPEN_EVERY_S
        try:
            self._sources[choice[0]].open(values)
            self._refusal = ""
        except CospeechError as error:
            self._refusal = str(error)

    def close(self):
        # type: () -> None
        choice, self._choice, self.performer = self._choice, None, None
        if choice is not None:
            self._sources[choice[0]].close()

    def ignore_audio(self):
        # type: () -> None
        """While the robot itself speaks. Audio that is let go on purpose does not count as dropped."""
        self.performer = None
        self.inbox.take()

    def loudness(self):
        # type: () -> Optional[Tuple[float, bool]]
        """The latest level in dBFS and whether it is speech, if anything is being heard."""
        performer = self.performer
        if performer is None or self.inbox.is_stale(clock.now_s()):
            return None
        return float(performer.motion.level_dbfs), bool(performer.motion.speaking)

    def reason(self):
        # type: () -> Reason
        choice, performer, now_s = self._choice, self.performer, clock.now_s()
        if choice is None:
            return reasons.SILENCE
        if self._refusal or self.inbox.is_stale(now_s):
            return reasons.no_audio(self._refusal or self._sources[choice[0]].trouble())
        if self.inbox.only_zeros and choice[0] == "listen":
            return reasons.MUTED
        return reasons.NONE if performer is not None and now_s < performer.speech_until_s else reasons.SILENCE
