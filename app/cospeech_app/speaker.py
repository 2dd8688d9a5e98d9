"""The speech thread: it takes `say` and `play` calls from the queue, one at a time."""

from __future__ import absolute_import

from numbers import Integral

from cospeech.errors import CospeechError
from cospeech_app.log import log
from cospeech_app.recital import SOUND_KEY, Recital
from cospeech_app.sounds import Programme, SpokenProgramme
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Optional

    from cospeech_app.intent import Intent
    from cospeech_app.naoqi import Naoqi
    from cospeech_app.recital import Request

_VOICE_POLL_S = 0.5


class Speaker(object):
    def __init__(self, naoqi, intent):
        # type: (Naoqi, Intent) -> None
        self._naoqi, self._intent = naoqi, intent
        self._wakeup = intent.speech_wakeup

    def silence_leftover(self):
        # type: () -> None
        player_id = self._naoqi.attempt("ALMemory", "getData", SOUND_KEY)
        if isinstance(player_id, Integral):
            self._naoqi.attempt("ALAudioPlayer", "pause", player_id)
            self._naoqi.attempt("ALAudioPlayer", "unloadFile", player_id)
            self._naoqi.attempt("ALMemory", "insertData", SOUND_KEY, "")

    def run(self):
        # type: () -> None
        while True:
            request = self._intent.begin_next_request()
            if request is None:
                self._wakeup.wait()
            else:
                self._perform(request)

    def _perform(self, request):
        # type: (Request) -> None
        spoken = None  # type: Optional[SpokenProgramme]
        failure = ""
        try:
            if request.source == "say":
                spoken = SpokenProgramme(self._naoqi, request.content, self._wakeup.set)
            self._recite(request, spoken or Programme(self._naoqi))
        except CospeechError as error:
            failure = describe(error)
        except Exception as error:
            failure = describe(error)
            log.exception("%s failed: %s", request.source, failure)
        self._intent.end_request(request, failure)
        if spoken is not None:
            # The voice cannot be interrupted. Waiting keeps cancelled sentences from piling up in it.
            while spoken.voice_is_busy:
                self._wakeup.wait(_VOICE_POLL_S)
            spoken.remove_files()

    def _recite(self, request, programme):
        # type: (Request, Programme) -> None
        try:
            if request.source == "play":
                programme.add(request.content)
            Recital(self._naoqi, request, programme, self._wakeup, self._intent.wakeup.set).run()
        finally:
            programme.close()
