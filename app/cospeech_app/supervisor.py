"""Makes the robot match the intent. The slow calls that this takes all run on one thread, so none race."""

from __future__ import absolute_import

from cospeech.errors import CospeechError
from cospeech.style import Style
from cospeech_app import clock, reasons
from cospeech_app.listener import LivePerformer
from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError
from cospeech_app.takeover import Takeover
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional, Tuple

    from cospeech.model import Model
    from cospeech_app.listener import Listener
    from cospeech_app.motion_loop import Performer
    from cospeech_app.parts import Parts
    from cospeech_app.recital import Request

_BUSY_PERIOD_S = 0.25
_RECHECK_S = 3.0  # In case an event was missed, or another app turned an ability back on.
_SETTLED_AFTER_LIFE_CHANGE_S = 1.5  # Life resets the abilities some time around its event.
_OWN_VOICE_ECHO_S = 0.5


class Supervisor(object):
    def __init__(self, parts):
        # type: (Parts) -> None
        self._parts = parts
        self._owner = None  # type: Any
        self._model = None  # type: Optional[Model]
        self._model_choice = None  # type: Optional[str]
        self._recheck_at_s = self._life_settles_at_s = 0.0
        self._checked_stops = -1
        self._was_speaking = False
        self.holds_robot = False

    def life_changed(self):
        # type: () -> None
        self._life_settles_at_s = clock.now_s() + _SETTLED_AFTER_LIFE_CHANGE_S
        self._parts.intent.wakeup.set()

    def reload_model(self):
        # type: () -> None
        self._model_choice = None

    def step(self):
        # type: () -> Optional[float]
        """Returns how soon it must run again, or None if only a change of intent matters."""
        intent = self._parts.intent
        refusal, replies = None, []  # type: Tuple[Any, Any]
        try:
            if intent.has_starts:
                refusal = self._parts.watch.hazard()
                replies = intent.admit_starts(refusal)
            self._reconcile()
        except Exception as error:
            if not isinstance(error, CospeechError):
                log.exception("The supervisor failed: %s", describe(error))
            as_reason = reasons.motion_failed if isinstance(error, NaoqiError) else reasons.error
            refusal = as_reason(describe(error))
            intent.keep_still(refusal)
            replies += intent.admit_starts(refusal)
        for reply in replies:
            if refusal is None:
                reply.succeed()
            else:
                reply.fail(refusal.sentence)
        if intent.is_active or self.holds_robot:
            return _BUSY_PERIOD_S
        return _RECHECK_S if self._parts.abilities.any_paused else None

    def _reconcile(self):
        # type: () -> None
        parts, intent = self._parts, self._parts.intent
        with intent.lock:
            stops, live_options = intent.stops, intent.live_options
            request = intent.requests[0] if intent.requests else None
            self.holds_robot |= intent.is_active
        if live_options is None:
            parts.listener.close()
        else:
            parts.listener.keep_open(parts.settings.with_options(live_options))
        if request is not None:
            parts.listener.ignore_audio()
            self._was_speaking = True
            self._serve_request(request, stops)
        elif live_options is not None:
            self._serve_listener(parts.listener, parts.settings.with_options(live_options), stops)
        else:
            self._let_go()
            self._was_speaking &= self.holds_robot

    def _serve_request(self, request, stops):
        # type: (Request, int) -> None
        if not request.options.get("gestures", True):
            request.kept_still_by = reasons.GESTURES_OFF
        if request.kept_still_by:
            self._let_go()
            return
        values = self._parts.settings.with_options(request.options)
        request.manner = self._model_for(request, values), Style(values["size"], values["energy"])
        self._drive(request.score, values, stops)

    def _serve_listener(self, listener, values, stops):
        # type: (Listener, Dict[str, Any], int) -> None
        model, performer = self._model_for(listener, values), listener.performer
        if performer is None or performer.model is not model:
            deaf_s = _OWN_VOICE_ECHO_S if self._was_speaking else 0.0
            performer = listener.performer = LivePerformer(model, listener.inbox, clock.now_s() + deaf_s)
            self._was_speaking = False
        performer.motion.style = Style(values["size"], values["energy"])
        self._drive(performer, values, stops)

    def _model_for(self, owner, values):
        # type: (Any, Dict[str, Any]) -> Model
        """A model's files are read when a source begins or the setting changes, never in between."""
        if self._model is None or owner is not self._owner or values["model"] != self._model_choice:
            self._owner, self._model_choice, self._recheck_at_s = owner, values["model"], 0.0
            self._model = None
            self._model = self._parts.models.load_or_default(values["model"])
        return self._model

    def _drive(self, performer, values, stops):
        # type: (Optional[Performer], Dict[str, Any], int) -> None
        parts, now_s, leave_head = self._parts, clock.now_s(), values["leave_head"]
        takeover = parts.loop.takeover
        if takeover is not None and takeover.leave_head != leave_head:
            parts.loop.ease_out()  # The head changes hands only at rest.
            return
        is_due = now_s >= self._recheck_at_s or now_s < self._life_settles_at_s
        if takeover is None or is_due or stops != self._checked_stops:
            hazard = parts.watch.hazard()
            if hazard is not None:
                parts.intent.keep_still(hazard)
                return
            parts.abilities.pause(head_too=not leave_head)
            self._recheck_at_s, self._checked_stops = now_s + _RECHECK_S, stops
        takeover = takeover or Takeover(parts.naoqi, leave_head)
        takeover.gaze = parts.gazing.keep(takeover, values["gaze"] and not leave_head, is_due)
        parts.intent.follow(takeover, performer, stops)

    def _let_go(self):
        # type: () -> None
        parts = self._parts
        self._owner = None
        parts.loop.ease_out()
        if parts.loop.takeover is None:
            parts.gazing.close()
            if parts.abilities.any_paused:
                parts.abilities.restore()
            self.holds_robot = False
