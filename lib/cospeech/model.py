"""A model folder: model.tflite, and model.json, which says how to feed it and what it learned from."""

from __future__ import absolute_import

import io
import json
import numbers
import os

from cospeech.errors import ModelError
from cospeech.hearing import ROW_SHAPES
from cospeech.joints import JOINTS
from cospeech.tflite import MAX_FILE_BYTES, read_network

MYPY = False
if MYPY:
    from typing import Any, Dict, Tuple

FORMAT_VERSION = 1
MAX_CARD_BYTES = 1 << 20
MAX_LOOKAHEAD_FRAMES = 100
STYLE_SIZE = 2


class Model(object):
    """A checked gesture model. It never changes, so any number of streams may share it."""

    def __init__(self, card, network):
        # type: (Dict[str, Any], Any) -> None
        _require(card.get("kind") == "gesture", "it is not a gesture model")
        self.card, self.network = card, network
        names = card.get("joints")
        known = isinstance(names, list) and names and all(name in JOINTS for name in names)
        _require(
            known and len(set(card["joints"])) == len(card["joints"]), '"joints" must list distinct joints'
        )
        self.joints = tuple(str(name) for name in card["joints"])
        choices = sorted(ROW_SHAPES)
        _require(card.get("features") in choices, '"features" must be one of ' + ", ".join(choices))
        self.features = str(card["features"])
        feature_size, self.step_frames = ROW_SHAPES[self.features]
        _require(card.get("step_frames") == self.step_frames, '"step_frames" must be %d' % self.step_frames)
        self.lookahead_frames = int(_number(card, "lookahead_frames", 0, MAX_LOOKAHEAD_FRAMES))
        self.kalman_q = _number(card.get("kalman"), "q", 1e-3, 1e6)
        self.kalman_r = _number(card.get("kalman"), "r", 1e-4, 1)
        self.halts_in_pauses = card.get("halts_in_pauses", False)
        _require(isinstance(self.halts_in_pauses, bool), '"halts_in_pauses" must be true or false')
        _require(self.features == "prosody" or not self.halts_in_pauses, '"halts_in_pauses" needs prosody')
        self._check_tensors(feature_size)

    def _check_tensors(self, feature_size):
        # type: (int) -> None
        inputs = {name: tensor.size for name, tensor in self.network.inputs.items()}
        pose = self.network.outputs.get("pose")
        _require(
            pose is not None and pose.size == len(self.joints), "its pose output does not match its joints"
        )
        _require(
            inputs.pop("features", 0) == feature_size, "its features input does not match " + self.features
        )
        _require(inputs.pop("style", STYLE_SIZE) == STYLE_SIZE, "its style input has the wrong size")
        self.noise_size = inputs.pop("noise", 0)
        for name in inputs:
            _require(name.startswith("state_"), "it has an unknown input, %r" % name)


def _require(condition, complaint):
    # type: (Any, str) -> None
    if not condition:
        raise ModelError(complaint)


def _number(fields, name, low, high):
    # type: (Any, str, float, float) -> float
    value = fields.get(name) if isinstance(fields, dict) else None  # type: Any
    is_valid = isinstance(value, numbers.Real) and low <= float(value) <= high
    _require(is_valid, '"%s" must be a number from %g to %g' % (name, low, high))
    return float(value)


def _read(folder, name, max_bytes):
    # type: (Any, str, int) -> bytes
    path = os.path.join(folder, name)
    _require(os.path.isfile(path), "it has no " + name)
    _require(os.path.getsize(path) <= max_bytes, "%s is over the limit of %d MB" % (name, max_bytes >> 20))
    with io.open(path, "rb") as stream:
        return stream.read()


def read_folder(folder):
    # type: (Any) -> Tuple[Dict[str, Any], Any]
    """The card and network of any kind of model."""
    try:
        card = json.loads(_read(folder, "model.json", MAX_CARD_BYTES).decode("utf-8-sig"))
    except (ValueError, RuntimeError) as error:  # RuntimeError: nested too deeply.
        raise ModelError("model.json is not valid JSON (%s)" % error)
    _require(isinstance(card, dict), "model.json does not hold an object")
    version = card.get("format_version")
    complaint = "its format is %r, and this release reads the number %d" % (version, FORMAT_VERSION)
    _require(version == FORMAT_VERSION, complaint)
    return card, read_network(_read(folder, "model.tflite", MAX_FILE_BYTES))


def load_model(folder):
    # type: (Any) -> Model
    try:
        return Model(*read_folder(folder))
    except (ModelError, EnvironmentError, OverflowError) as error:
        raise ModelError("cannot use the model in %s: %s" % (folder, error))
