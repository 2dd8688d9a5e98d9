"""Pauses the autonomous abilities that would fight for the joints, and puts them back.

What is paused is noted in ALMemory before it is touched. The note outlives a killed service, needs no
disk space, and vanishes when NAOqi restarts, just as the pauses do.
"""

from __future__ import absolute_import

import json

from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError

MYPY = False
if MYPY:
    from typing import Dict

    from cospeech_app.naoqi import Naoqi

AWARENESS = "ALBasicAwareness"
_SPEAKING = "ALSpeakingMovement"
_MOVEMENTS = ("ALBackgroundMovement", "ALListeningMovement", _SPEAKING)
_NOTE_KEY = "CoSpeech/PausedAbilities"


class Abilities(object):
    def __init__(self, naoqi):
        # type: (Naoqi) -> None
        self._naoqi = naoqi
        self._paused = self._read_note()  # Service name: Autonomous Life's state when it was paused.
        self.warning = ""

    @property
    def any_paused(self):
        # type: () -> bool
        return bool(self._paused)

    def pause(self, head_too):
        # type: (bool) -> None
        """Pauses those that are on. Call it again and again: Autonomous Life keeps turning them back on."""
        for service in _MOVEMENTS + ((AWARENESS,) if head_too else ()):
            try:
                if self._is_active(service):
                    self._paused[service] = self._life_state()
                    self._write_note()
                    self._switch(service, False)
            except NaoqiError as error:
                log.warning("An autonomous ability could not be paused: %s", error)
        if not head_too and AWARENESS in self._paused:
            self._restore_one(AWARENESS, self._life_state())

    def restore(self):
        # type: () -> None
        """Whatever cannot be put back now stays noted, for the next call."""
        self.warning = ""
        life_state = self._life_state()
        for service in sorted(self._paused):
            self._restore_one(service, life_state)

    def _restore_one(self, service, life_state):
        # type: (str, str) -> None
        # In these states the robot is meant to keep still. Life turns the abilities on as it leaves them.
        turned_off_since = life_state in ("disabled", "safeguard") and life_state != self._paused[service]
        try:
            if service in (AWARENESS, _SPEAKING) or not turned_off_since:
                self._switch(service, True)
        except NaoqiError as error:
            self.warning = "An autonomous ability is still paused: %s." % error
            log.warning("%s", self.warning)
        else:
            del self._paused[service]
            self._write_note()

    def _is_active(self, service):
        # type: (str) -> bool
        if not self._naoqi.call(service, "isEnabled"):
            return False
        return service != AWARENESS or not self._naoqi.call(service, "isAwarenessPaused")

    def _switch(self, service, on):
        # type: (str, bool) -> None
        if service == AWARENESS:  # Pausing remembers the person being tracked; disabling would forget.
            self._naoqi.call(service, "resumeAwareness" if on else "pauseAwareness")
        else:
            self._naoqi.call(service, "setEnabled", on)

    def _life_state(self):
        # type: () -> str
        return self._naoqi.attempt("ALAutonomousLife", "getState") or ""

    def _write_note(self):
        # type: () -> None
        self._naoqi.attempt("ALMemory", "insertData", _NOTE_KEY, json.dumps(self._paused))

    def _read_note(self):
        # type: () -> Dict[str, str]
        try:
            note = json.loads(self._naoqi.call("ALMemory", "getData", _NOTE_KEY))
            return {service: note[service] for service in _MOVEMENTS + (AWARENESS,) if service in note}
        except (NaoqiError, ValueError, TypeError, RuntimeError):
            return {}
