"""A gaze model's folder. Its network steps five times a second, and says where to look and when to leave."""

from __future__ import absolute_import

import numpy as np

from cospeech.errors import CospeechError, ModelError
from cospeech.model import read_folder

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Mapping, Tuple

PARTNER, AWAY, TOPIC = "partner", "away", "topic"  # Regions that the robot places by itself.
NO_LABEL = "none"
MOST_LABELS = 64
STEP_FRAMES = 10  # Of 20 ms. Every call of the network costs the same, whatever time it stands for.
AGE_EDGES_STEPS = (2, 3, 4, 6, 9, 14, 22, 35, 60)  # A fixation's age falls in one of the bins between.

_MOST_LOGIT = 50.0


def label_key(text):
    # type: (Any) -> Any
    """Labels and names are the same in any letter case and spacing."""
    return " ".join(text.split()).lower()


class GazeModel(object):
    """A checked gaze model. It never changes, so any number of streams may share it."""

    def __init__(self, card, network):
        # type: (Dict[str, Any], Any) -> None
        if card.get("kind") != "gaze":
            raise ModelError("it is not a gaze model")
        self.card, self.network = card, network
        self.regions = [label_key(name) for name in card["regions"]]
        if PARTNER not in self.regions:
            raise ModelError("none of its regions is '%s'" % PARTNER)
        # The network's inputs are the speech gate, and then one for each of these.
        self.labels = [(label_key(stream), label_key(label)) for stream, label in card["labels"]]
        count = len(self.regions)
        self.routes = _table(card["routes"], (count, count), "routes")
        self.dwell = _table(card["dwell"], (count, len(AGE_EDGES_STEPS) + 1), "dwell")
        self.directions = {
            label_key(name): tuple(_table(angles, (2,), "directions"))
            for name, angles in card["directions"].items()
        }
        fed, results = ([(each.name, each.size) for each in side] for side in (network.fed, network.results))
        if fed != [("inputs", 1 + len(self.labels))] or results != [("logits", 2 * count)]:
            raise ModelError("its network does not match its labels and regions")

    def inputs_for(self, labels):
        # type: (Mapping[str, str]) -> List[float]
        return [float(labels.get(stream) == label) for stream, label in self.labels]

    def check_label(self, stream, label):
        # type: (str, str) -> None
        known = [own for own_stream, own in self.labels if own_stream == stream]
        if not known:
            streams = sorted({own_stream for own_stream, _ in self.labels} | {TOPIC})
            raise CospeechError("unknown stream '%s'; the streams are %s" % (stream, ", ".join(streams)))
        if label not in known + [NO_LABEL]:
            raise CospeechError("unknown label '%s'; '%s' has %s" % (label, stream, ", ".join(known)))


def _table(numbers, shape, name):
    # type: (Any, Tuple[int, ...], str) -> List[Any]
    table = np.array(numbers, dtype=float)
    if table.shape != shape or not (np.abs(table) <= _MOST_LOGIT).all():
        raise ModelError('"%s" has the wrong shape, or a number out of range' % name)
    return table.tolist()


def load_gaze_model(folder):
    # type: (Any) -> GazeModel
    try:
        return GazeModel(*read_folder(folder))
    except (ModelError, EnvironmentError, OverflowError) as error:
        raise ModelError("cannot use the gaze model in %s: %s" % (folder, error))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError("cannot use the gaze model in %s: model.json is malformed (%r)" % (folder, error))
