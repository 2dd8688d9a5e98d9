"""The owner's settings, kept outside the package, and the options that override them for one call."""

from __future__ import absolute_import

import json
import os
import re
from numbers import Integral

from cospeech.errors import CospeechError
from cospeech.style import PRESETS, Style
from cospeech_app.log import log
from cospeech_app.text import checked_text, describe, native

MYPY = False
if MYPY:
    from typing import Any, Dict, Sequence

FORMAT_VERSION = 1
DEFAULTS = {
    "source": "listen",
    "model": "default",
    "size": 1.0,
    "energy": 1.0,
    "leave_head": False,
    "gaze": False,
    "microphone": "front",
}  # type: Dict[str, Any]
MODEL_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z")
MOST_SEED = 2**31 - 1

_CHOICES = {"source": ("listen", "loudspeaker"), "microphone": ("front", "rear", "left", "right")}
_NAMES = sorted(list(DEFAULTS) + ["style"])
_ANIMATED_SPEECH_MODE_KEYS = ("bodyLanguageMode", "speakingMovementMode")
_MOST_FILE_BYTES = 65536


def _choice(name, value, allowed):
    # type: (str, Any, Sequence[str]) -> str
    choice = native(checked_text(name, value, 64).strip().lower())
    if choice not in allowed:
        raise CospeechError("%s must be one of %s" % (name, ", ".join(allowed)))
    return choice


def checked_setting(name, value):
    # type: (Any, Any) -> Dict[str, Any]
    """The stored values that this setting stands for: a style is a size and an energy."""
    name = _choice("a setting's name", name, _NAMES)
    if name == "style":
        preset = PRESETS[_choice(name, value, sorted(PRESETS))]
        return {"size": preset.size, "energy": preset.energy}
    if name in ("size", "energy"):
        return {name: getattr(Style(**{name: value}), name)}
    if name in _CHOICES:
        return {name: _choice(name, value, _CHOICES[name])}
    if name == "model":
        model = native(checked_text("a model's name", value, 64))
        if not MODEL_NAME.match(model):
            raise CospeechError("a model's name is letters, digits, '-', '_' and '.', and never a path")
        return {name: model}
    if value not in (True, False):
        raise CospeechError("%s must be true or false" % name)
    return {name: bool(value)}


def checked_options(options, for_speech):
    # type: (Any, bool) -> Dict[str, Any]
    """Options as a map, or as the list of pairs that ALProxy makes of one."""
    try:
        given = dict(options)
    except (TypeError, ValueError):
        raise CospeechError("options must be a map of settings, such as {'style': 'calm'}")
    checked = {}  # type: Dict[str, Any]
    # The style goes first, so that a size given beside it wins.
    for name in sorted(given, key=lambda name: name != "style"):
        value = given[name]
        if for_speech and name in _ANIMATED_SPEECH_MODE_KEYS:
            checked["gestures"] = _choice(name, value, ("contextual", "disabled", "random")) != "disabled"
        elif for_speech and name == "seed":
            if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= MOST_SEED:
                raise CospeechError("seed must be a whole number from 0 to %d" % MOST_SEED)
            checked["seed"] = int(value)
        else:
            checked.update(checked_setting(name, value))
    return checked


def style_name(values):
    # type: (Dict[str, Any]) -> str
    for name, preset in PRESETS.items():
        if (preset.size, preset.energy) == (values["size"], values["energy"]):
            return name
    return "custom"


class Settings(object):
    """`values` is replaced whole, so any thread may read it."""

    def __init__(self, folder):
        # type: (str) -> None
        self._path = os.path.join(folder, "settings.json")
        self._foreign = {}  # type: Dict[str, Any]
        self._file_is_damaged = False
        self.values = dict(DEFAULTS)
        self.warning = ""
        if os.path.lexists(self._path):
            self._load()

    def with_options(self, options):
        # type: (Dict[str, Any]) -> Dict[str, Any]
        return dict(self.values, **options)

    def update(self, changes):
        # type: (Dict[str, Any]) -> None
        """Applies checked changes. They hold even if the disk is full, and `warning` then says so."""
        values = self.with_options(changes)
        if values == self.values and not self.warning:
            return
        self.values = values
        try:
            self._save()
            self.warning = ""
        except EnvironmentError as error:
            self._warn("Settings could not be saved, and last only until a restart: %s." % describe(error))

    def _load(self):
        # type: () -> None
        try:
            stored = self._read()
        except (EnvironmentError, ValueError, RuntimeError, CospeechError) as error:
            self._file_is_damaged = True
            self._warn("settings.json is damaged, so the defaults are in use: %s." % describe(error))
            return
        for name in sorted(stored, key=lambda name: name != "style"):
            if name.strip().lower() not in _NAMES:
                self._foreign[name] = stored[name]  # Perhaps another release's: keep it.
                continue
            try:
                self.values.update(checked_setting(name, stored[name]))
            except CospeechError as error:
                self._file_is_damaged = True
                self._warn("A value in settings.json is ignored: %s." % describe(error))

    def _read(self):
        # type: () -> Dict[str, Any]
        with open(self._path, "rb") as stream:
            stored = json.loads(stream.read(_MOST_FILE_BYTES).decode("utf-8-sig"))
        if not isinstance(stored, dict):
            raise CospeechError("it does not hold a JSON object")
        if stored.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise CospeechError(
                "its format_version is not the number %d, which this release reads" % FORMAT_VERSION
            )
        return stored

    def _save(self):
        # type: () -> None
        stored = dict(self._foreign, format_version=FORMAT_VERSION, **self.values)
        if not os.path.isdir(os.path.dirname(self._path)):
            os.makedirs(os.path.dirname(self._path))
        with open(self._path + ".new", "w") as stream:
            stream.write(json.dumps(stored, indent=2, separators=(",", ": "), sort_keys=True) + "\n")
            stream.flush()
            os.fsync(stream.fileno())
        if self._file_is_damaged and os.path.lexists(self._path):
            os.rename(self._path, self._path + ".damaged")
        self._file_is_damaged = False
        os.rename(self._path + ".new", self._path)

    def _warn(self, warning):
        # type: (str) -> None
        self.warning = warning
        log.warning("%s", warning)
