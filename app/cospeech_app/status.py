"""The status map, read from the parts when it is asked for, and its changes as signals and events."""

from __future__ import absolute_import

import os

from cospeech import __version__
from cospeech.live import SILENCE_DBFS
from cospeech_app import clock, reasons

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional, Tuple

    from cospeech_app.parts import Parts
    from cospeech_app.reasons import Reason
    from cospeech_app.recital import Request

_SOUNDING_DBFS = -55.0
_EVENTS = (
    # The state comes last, so that whoever it wakes finds the other keys up to date.
    ("CoSpeech/Source", "source"),
    ("CoSpeech/Model", "model"),
    ("CoSpeech/Reason", "reason"),
    ("CoSpeech/ReasonCode", "reason_code"),
    ("CoSpeech/Speaking", "speaking"),
    ("CoSpeech/State", "state"),
)


def read_status(parts):
    # type: (Parts) -> Dict[str, Any]
    status, level_dbfs = _read_state(parts)
    return _complete(parts, status, level_dbfs)


def _complete(parts, state, level_dbfs):
    # type: (Parts, Dict[str, Any], float) -> Dict[str, Any]
    return dict(
        state,
        level_dbfs=round(level_dbfs, 1),
        version=__version__,
        package=parts.package,
        pid=os.getpid(),
        diagnostics=dict(parts.listener.inbox.diagnostics(), **parts.loop.diagnostics()),
    )


def _read_state(parts):
    # type: (Parts) -> Tuple[Dict[str, Any], float]
    intent = parts.intent
    with intent.lock:
        live_options, requests, reason = intent.live_options, intent.requests, intent.ended_by
        is_winding_down = parts.supervisor.holds_robot or intent.sounding is not None
    values = parts.settings.with_options(requests[0].options if requests else live_options or {})
    state, source, loudness = "running", "", None
    if requests:
        source, loudness = requests[0].source, _loudness_of(requests[0])
        reason = requests[0].kept_still_by or _hindrance(parts) or reasons.NONE
    elif live_options is not None:
        source, loudness, reason = values["source"], parts.listener.loudness(), parts.listener.reason()
        if reason is reasons.NONE or reason is reasons.SILENCE:
            reason = _hindrance(parts) or reason
    else:
        state = "stopping" if is_winding_down else "stopped"
    level_dbfs, speaking = loudness or (SILENCE_DBFS, False)
    warnings = (parts.settings.warning, parts.models.warning, parts.abilities.warning, parts.gazing.warning)
    return {
        "state": state,
        "source": source,
        "started": live_options is not None,
        "reason": reason.sentence,
        "reason_code": reason.code,
        "model": parts.models.name_in_use(values["model"]),
        "speaking": speaking,
        "queued": len(requests),
        "warnings": [warning for warning in warnings if warning],
    }, level_dbfs


def _loudness_of(request):
    # type: (Request) -> Optional[Tuple[float, bool]]
    score = request.score
    if score is None:
        return None
    level_dbfs = score.level_at(clock.now_s())
    return level_dbfs, level_dbfs > _SOUNDING_DBFS


def _hindrance(parts):
    # type: (Parts) -> Optional[Reason]
    takeover = parts.loop.takeover
    if takeover is not None and clock.now_s() < takeover.slow_until_s:
        return reasons.MOTION_SLOW
    return reasons.OBSTACLE if parts.watch.arms_are_slowed() else None


class Publisher(object):
    def __init__(self, parts, signal):
        # type: (Parts, Callable[[Dict[str, Any]], None]) -> None
        self._parts, self._signal = parts, signal
        self._published = {}  # type: Dict[str, Any]

    def publish_changes(self):
        # type: () -> None
        state, level_dbfs = _read_state(self._parts)
        if state == self._published:
            return
        previous, self._published = self._published, state
        self._signal(_complete(self._parts, state, level_dbfs))
        for event, key in _EVENTS:
            if state[key] != previous.get(key):
                self._parts.naoqi.attempt("ALMemory", "raiseEvent", event, state[key])
