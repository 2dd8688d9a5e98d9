"""How big and how busy the gestures are. Both can change while the robot moves."""

from __future__ import absolute_import

import numbers

from cospeech.errors import CospeechError

MYPY = False
if MYPY:
    from typing import Any, Tuple

SIZE_RANGE = (0.3, 1.5)
ENERGY_RANGE = (0.5, 1.5)


def _checked(name, value, allowed):
    # type: (str, Any, Tuple[float, float]) -> float
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and allowed[0] <= value <= allowed[1]):
        raise CospeechError("%s must be a number from %g to %g" % (name, allowed[0], allowed[1]))
    return float(value)


class Style(object):
    """`size` scales the distance from the rest pose; `energy` scales how often a sampling model strikes."""

    def __init__(self, size=1.0, energy=1.0):
        # type: (float, float) -> None
        self.size = _checked("size", size, SIZE_RANGE)
        self.energy = _checked("energy", energy, ENERGY_RANGE)


PRESETS = {"calm": Style(0.8, 0.6), "natural": Style(), "lively": Style(1.15, 1.4)}
