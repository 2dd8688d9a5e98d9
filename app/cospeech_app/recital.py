"""One `say` or `play`, from the queue to its last sound. It runs on the speech thread."""

from __future__ import absolute_import, division

import random

from cospeech.features import SAMPLE_RATE_HZ
from cospeech_app import clock, reasons
from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError
from cospeech_app.playhead import Playhead
from cospeech_app.score import Score
from cospeech_app.settings import MOST_SEED
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional, Tuple

    from cospeech.model import Model
    from cospeech.style import Style
    from cospeech_app.naoqi import Call, Naoqi
    from cospeech_app.reasons import Reason
    from cospeech_app.reply import Reply
    from cospeech_app.sounds import Programme, Sound

SOUND_KEY = "CoSpeech/PlayingSound"  # So that the next start can silence what a killed process left playing.

_POLL_S = 0.131  # No multiple of a sound card's period, so readings fall all over it.
_STARTING_POLL_S = 0.013
_PAUSES, _PAUSING_S = 2, 0.1
_OVERDUE_S = 10.0
_MOST_BEHIND_S = 1.0


class Request(object):
    """`source` is "say", with sentences for `content`, or "play", with a path."""

    def __init__(self, source, content, options, reply):
        # type: (str, Any, Dict[str, Any], Reply) -> None
        self.source, self.content, self.options, self.reply = source, content, options, reply
        # A file gets the gestures that `synth` previews for it; the same words said twice should differ.
        self.seed = options.get("seed", 0 if source == "play" else random.randint(0, MOST_SEED))
        self.is_cancelled = False
        self.kept_still_by = None  # type: Optional[Reason]
        self.manner = None  # type: Optional[Tuple[Model, Style]]
        self.score = None  # type: Optional[Score]


class Recital(object):
    def __init__(self, naoqi, request, programme, wakeup, on_change):
        # type: (Naoqi, Request, Programme, clock.Wakeup, Callable[[], None]) -> None
        self._naoqi, self._request, self._programme = naoqi, request, programme
        self._wakeup, self._on_change = wakeup, on_change

    def run(self):
        # type: () -> None
        programme = self._programme
        while not self._request.is_cancelled and (programme.ready or not programme.is_complete):
            if programme.ready:
                self._play(programme.ready[0])
                programme.drop_first()
            else:
                programme.prepare()
                self._wakeup.wait(_POLL_S)
                programme.collect()

    def _play(self, sound):
        # type: (Sound) -> None
        call = self._naoqi.begin("ALAudioPlayer", "play", sound.player_id)
        try:
            playhead = Playhead(sound.start / SAMPLE_RATE_HZ, sound.duration_s, clock.now_s())
            call.when_finished(self._wakeup.set)
            self._naoqi.attempt("ALMemory", "insertData", SOUND_KEY, sound.player_id)
            self._accompany(sound, call, playhead)
        finally:
            self._silence(sound, call)
            self._naoqi.attempt("ALMemory", "insertData", SOUND_KEY, "")

    def _silence(self, sound, call):
        # type: (Sound, Call) -> None
        """`stopAll` would silence other apps too. A pause can overtake the play, so it is repeated."""
        for _ in range(_PAUSES):
            if not call.is_finished():
                self._naoqi.attempt("ALAudioPlayer", "pause", sound.player_id)
                call.wait(_PAUSING_S)

    def _accompany(self, sound, call, playhead):
        # type: (Sound, Call, Playhead) -> None
        overdue_at_s = clock.now_s() + sound.duration_s * 1.01 + _OVERDUE_S
        while not self._request.is_cancelled:
            if call.is_finished():
                call.result()
                return
            if clock.now_s() > overdue_at_s:
                raise NaoqiError("ALAudioPlayer.play does not finish")
            position_s = self._naoqi.attempt("ALAudioPlayer", "getCurrentPosition", sound.player_id)
            playhead.observe(position_s or 0.0, clock.now_s())
            self._programme.collect()
            self._programme.prepare()
            if not self._try_to_work_ahead(sound, playhead):
                self._wakeup.wait(_POLL_S if playhead.has_begun else _STARTING_POLL_S)

    def _try_to_work_ahead(self, sound, playhead):
        # type: (Sound, Playhead) -> bool
        """A fault in the gestures must not cut the sound off."""
        try:
            return self._work_ahead(sound, playhead)
        except Exception as error:
            log.exception("The gestures failed: %s", describe(error))
            self._request.kept_still_by = reasons.error(describe(error))
            self._on_change()
            return False

    def _work_ahead(self, sound, playhead):
        # type: (Sound, Playhead) -> bool
        """Extends the gestures by a block. True if there may be more to do at once."""
        request, position_s = self._request, playhead.at(clock.now_s())
        if request.manner is None or request.kept_still_by:
            return False
        (model, style), score = request.manner, request.score
        if score is None or not _can_go_on(score, model, sound, position_s):
            is_opening = position_s - sound.start / SAMPLE_RATE_HZ < _MOST_BEHIND_S
            start = sound.start if is_opening else int(position_s * SAMPLE_RATE_HZ)
            seed = int((request.seed + start) % MOST_SEED)  # numpy 1.8 refuses a `long`.
            score = request.score = Score(model, seed, start, playhead)
            self._on_change()
        score.playhead, score.motion.style = playhead, style
        return score.advance(self._programme.ready, position_s)


def _can_go_on(score, model, sound, position_s):
    # type: (Score, Model, Sound, float) -> bool
    """Not after a change of model, a wait for the next sentence, or falling behind."""
    if score.model is not model or score.heard_to < sound.start:
        return False
    if score.is_finished:
        return score.heard_to >= sound.end
    return score.heard_to / SAMPLE_RATE_HZ > position_s - _MOST_BEHIND_S
