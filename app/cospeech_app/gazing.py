"""The gaze of the service: its model, the scene that apps describe, and one Gaze for each spell of motion."""

from __future__ import absolute_import

import random

from cospeech.errors import CospeechError
from cospeech.gaze.gazer import Gaze
from cospeech.gaze.model import load_gaze_model
from cospeech.gaze.scene import Scene
from cospeech_app.log import log
from cospeech_app.people import People
from cospeech_app.settings import MOST_SEED
from cospeech_app.text import checked_text, describe

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional

    from cospeech.gaze.model import GazeModel
    from cospeech_app.models import Models
    from cospeech_app.naoqi import Naoqi
    from cospeech_app.takeover import Takeover

MODEL_NAME = "gaze"
_MOST_NAME_CHARACTERS = 64


class Gazing(object):
    """The supervisor calls `keep` and `close`; the other methods serve remote calls."""

    def __init__(self, naoqi, models):
        # type: (Naoqi, Models) -> None
        self._models, self._scene = models, Scene()
        self._people = People(naoqi, self._see_partner)
        self._gaze = None  # type: Optional[Gaze]
        self._model = None  # type: Optional[GazeModel]
        self._takeover = None  # type: Optional[Takeover]
        self._refusal = ""

    @property
    def warning(self):
        # type: () -> str
        return self._refusal or self._people.warning

    def keep(self, takeover, is_wanted, is_check_due):
        # type: (Takeover, bool, bool) -> Optional[Gaze]
        """The gaze for this takeover. If its model is unusable, the gestures go on without."""
        if not is_wanted:
            self.close()
        elif takeover is not self._takeover:
            self._takeover, self._gaze, is_check_due = takeover, self._begin(takeover), True
        if self._gaze is not None and is_check_due:
            self._people.watch()
        return self._gaze

    def close(self, after_a_crash=False):
        # type: (bool) -> None
        if self._takeover is not None or after_a_crash:
            self._takeover = self._gaze = None
            self._refusal = ""
            self._people.close()

    def load_model(self):
        # type: () -> GazeModel
        self._model = load_gaze_model(self._models.find(MODEL_NAME) or MODEL_NAME)
        return self._model

    def set_region(self, name, position_m):
        # type: (Any, Any) -> None
        self._scene.set_region(_name("a region's name", name), position_m)

    def remove_region(self, name):
        # type: (Any) -> None
        self._scene.remove_region(_name("a region's name", name))

    def set_label(self, stream, label):
        # type: (Any, Any) -> None
        names = _name("a stream's name", stream), _name("a label", label)
        self._scene.set_label(self._model or self.load_model(), *names)

    def describe(self):
        # type: () -> Dict[str, Any]
        gaze = self._gaze
        return {
            "looking_at": gaze.looking_at if gaze else "",
            "sees_partner": gaze is not None and gaze.sees_partner,
            "regions": sorted(self._scene.regions),
            "labels": self._scene.labels,
        }

    def _begin(self, takeover):
        # type: (Takeover) -> Optional[Gaze]
        """It starts where the head is: awareness will have left it facing whoever it was tracking."""
        try:
            model, self._refusal = self.load_model(), ""
        except CospeechError as error:
            self._refusal = "The gaze is off: %s." % describe(error)
            log.warning("%s", self._refusal)
            return None
        return Gaze(model, random.randint(0, MOST_SEED), self._scene, takeover.head_rad)

    def _see_partner(self, yaw_rad, pitch_rad):
        # type: (float, float) -> None
        gaze = self._gaze
        if gaze is not None:
            gaze.see_partner(yaw_rad, pitch_rad)


def _name(what, value):
    # type: (str, Any) -> Any
    return checked_text(what, value, _MOST_NAME_CHARACTERS)
