"""Finds the partner with ALPeoplePerception, which runs only while something is subscribed to it."""

from __future__ import absolute_import

from cospeech_app.log import log
from cospeech_app.naoqi import NaoqiError
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Callable, Optional, Tuple

    from cospeech_app.naoqi import Naoqi

_SERVICE, _SUBSCRIBER = "ALPeoplePerception", "CoSpeech"
_EVENT = "PeoplePerception/PeopleDetected"
_PATIENCE_DETECTIONS = 10  # Without the partner, before someone else in view takes their place.


class People(object):
    def __init__(self, naoqi, on_partner):
        # type: (Naoqi, Callable[[float, float], None]) -> None
        self._naoqi, self._on_partner = naoqi, on_partner
        self._link = None  # type: Optional[Tuple[Any, Any]]
        self._partner_id, self._misses = None, 0  # type: Tuple[Any, int]
        self.warning = ""

    def watch(self):
        # type: () -> None
        """Call it again and again: perception may start late, or be restarted and forget us."""
        try:
            subscribers = self._naoqi.call(_SERVICE, "getSubscribersInfo")
            if not any(each[0] == _SUBSCRIBER for each in subscribers):
                self._naoqi.call(_SERVICE, "subscribe", _SUBSCRIBER)
            if self._link is None:
                event = self._naoqi.call("ALMemory", "subscriber", _EVENT)
                self._link = event, event.signal.connect(lambda value: self._detected(value))
            self.warning = ""
        except (NaoqiError, RuntimeError) as error:
            self.warning = "People cannot be seen, so the gaze stays straight ahead: %s." % describe(error)
            log.warning("%s", self.warning)

    def close(self):
        # type: () -> None
        """Also ends a subscription that a killed process left."""
        link, self._link, self._partner_id, self.warning = self._link, None, None, ""
        if link is not None:
            try:
                link[0].signal.disconnect(link[1])
            except RuntimeError as error:
                log.warning("ALMemory has gone: %s", describe(error))
        self._naoqi.attempt(_SERVICE, "unsubscribe", _SUBSCRIBER)

    def _detected(self, detection):
        # type: (Any) -> None
        """The partner is the nearest person, and stays so while in view."""
        try:
            people, camera = detection[1:3]
            same = [person for person in people if person[0] == self._partner_id]
            self._misses = 0 if same else self._misses + 1
            if same or self._partner_id is None or self._misses > _PATIENCE_DETECTIONS:
                self._partner_id, _, pitch, yaw = min(same or people, key=lambda person: person[1])[:4]
                self._on_partner(float(camera[5] + yaw), float(camera[4] + pitch))
        except (TypeError, ValueError, IndexError, KeyError):
            return  # Nobody, or not a detection: any program may raise this event.
