"""The models on the robot: the owner's own, which survive upgrades, and the shipped ones."""

from __future__ import absolute_import

import json
import os
import threading

from cospeech.errors import CospeechError, ModelError
from cospeech.model import load_model
from cospeech_app.log import log
from cospeech_app.settings import DEFAULTS, MODEL_NAME
from cospeech_app.text import describe

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Sequence, Tuple

    from cospeech.model import Model

_MOST_LOADED = 3
_MOST_CARD_BYTES = 1 << 20


class Models(object):
    def __init__(self, folders):
        # type: (Sequence[str]) -> None
        """A name in an earlier folder hides the same name in a later one."""
        self._folders = folders
        self._loaded = {}  # type: Dict[Any, Model]
        self._lock = threading.Lock()
        self._unusable = self.warning = ""

    def names(self):
        # type: () -> List[str]
        found = {name for folder in self._folders if os.path.isdir(folder) for name in os.listdir(folder)}
        return sorted(name for name in found if MODEL_NAME.match(name) and _is_for_gestures(self.find(name)))

    def load(self, name):
        # type: (str) -> Model
        """Reads the model again only if its files have changed."""
        folder = self.find(name)
        if not _is_for_gestures(folder):
            raise ModelError("there is no model '%s'; the models are %s" % (name, ", ".join(self.names())))
        return self._load_folder(str(folder))

    def load_or_default(self, name):
        # type: (str) -> Model
        """The shipped default stands in for a chosen model that has gone bad."""
        try:
            model = self.load(name)
        except CospeechError as error:
            self._unusable = name
            self.warning = "The model '%s' cannot be used: %s." % (name, describe(error))
            log.warning("%s", self.warning)
            return self._load_folder(os.path.join(self._folders[-1], DEFAULTS["model"]))
        self._unusable = self.warning = ""
        return model

    def name_in_use(self, chosen_name):
        # type: (str) -> str
        return DEFAULTS["model"] if chosen_name == self._unusable else chosen_name

    def find(self, name):
        # type: (str) -> Optional[str]
        paths = [os.path.join(folder, name) for folder in self._folders]
        return next((path for path in paths if os.path.isfile(os.path.join(path, "model.json"))), None)

    def _load_folder(self, folder):
        # type: (str) -> Model
        key = (folder, _stamp(folder, "model.json"), _stamp(folder, "model.tflite"))
        with self._lock:
            if key not in self._loaded:
                model = load_model(folder)
                if len(self._loaded) >= _MOST_LOADED:
                    self._loaded.clear()
                self._loaded[key] = model
            return self._loaded[key]


def _stamp(folder, file_name):
    # type: (str, str) -> Optional[Tuple[int, int, float]]
    try:
        facts = os.stat(os.path.join(folder, file_name))
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_ctime


def _is_for_gestures(folder):
    # type: (Optional[str]) -> bool
    """True for an unreadable card too, so that choosing the model says what is wrong with it."""
    if folder is None:
        return False
    try:
        with open(os.path.join(folder, "model.json"), "rb") as stream:
            return json.loads(stream.read(_MOST_CARD_BYTES).decode("utf-8-sig"))["kind"] == "gesture"
    except (EnvironmentError, ValueError, RuntimeError, KeyError, TypeError):
        return True
