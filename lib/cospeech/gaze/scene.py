"""What an app tells the gaze: named places to look at, and the current label of each stream."""

from __future__ import absolute_import, division

from math import atan2, hypot
from numbers import Real

from cospeech.errors import CospeechError
from cospeech.gaze.model import AWAY, NO_LABEL, PARTNER, TOPIC, label_key

MYPY = False
if MYPY:
    from typing import Any, Dict

    from cospeech.gaze.head import Direction
    from cospeech.gaze.model import GazeModel

MOST_REGIONS = 64
MOST_DISTANCE_M = 100.0
_EYES_X_M, _EYES_Z_M = -0.038, 1.15  # Above the neck of an upright Pepper.
_NEAREST_M = 0.2


def direction_to(position_m):
    # type: (Any) -> Direction
    """For a point in the robot's frame: ahead of its base, to its left, and above the floor."""
    is_point = isinstance(position_m, (list, tuple)) and len(position_m) == 3
    if not is_point or not all(
        isinstance(each, Real) and abs(float(each)) <= MOST_DISTANCE_M for each in position_m
    ):
        raise CospeechError("a position is [ahead, left, up] in metres, each within %d" % MOST_DISTANCE_M)
    ahead, left, up = position_m[0] - _EYES_X_M, position_m[1], position_m[2] - _EYES_Z_M
    if hypot(hypot(ahead, left), up) < _NEAREST_M:
        raise CospeechError("that position is inside the robot's head")
    return atan2(left, ahead), -atan2(up, hypot(ahead, left))


class Scene(object):
    """`regions` and `labels` are replaced whole, so another thread may read them."""

    def __init__(self):
        # type: () -> None
        self.regions = {}  # type: Dict[str, Direction]
        self.labels = {}  # type: Dict[str, str]

    def set_region(self, name, position_m):
        # type: (str, Any) -> None
        name, regions = label_key(name), dict(self.regions)
        if name in ("", NO_LABEL, PARTNER, AWAY, TOPIC):
            raise CospeechError("a region cannot be named '%s'" % name)
        regions[name] = direction_to(position_m)
        if len(regions) > MOST_REGIONS:
            raise CospeechError("there are already %d regions, which is the limit" % MOST_REGIONS)
        self.regions = regions

    def remove_region(self, name):
        # type: (str) -> None
        name = label_key(name)
        if self.labels.get(TOPIC) == name:
            self.labels = _without(self.labels, TOPIC)
        self.regions = _without(self.regions, name)

    def set_label(self, model, stream, label):
        # type: (GazeModel, str, str) -> None
        """Every model has the stream "topic", whose labels are the regions. "" and "none" clear a label."""
        stream, label = label_key(stream), label_key(label) or NO_LABEL
        if stream != TOPIC:
            model.check_label(stream, label)
        elif label != NO_LABEL and label not in self.regions:
            known = ", ".join(sorted(self.regions)) or "not set yet"
            raise CospeechError("unknown region '%s'; the regions are %s" % (label, known))
        labels = _without(self.labels, stream)
        if label != NO_LABEL:
            labels[stream] = label
        self.labels = labels


def _without(entries, name):
    # type: (Dict[str, Any], str) -> Dict[str, Any]
    return {key: value for key, value in entries.items() if key != name}
