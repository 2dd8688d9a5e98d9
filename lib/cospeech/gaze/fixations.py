"""Draws one fixation after another. Staying is nearly always likeliest, so never drawing would stare."""

from __future__ import absolute_import, division

import random
from bisect import bisect_right
from math import exp

import numpy as np

from cospeech.gaze.model import AGE_EDGES_STEPS, PARTNER
from cospeech.tflite import Runner

MYPY = False
if MYPY:
    from typing import List

    from cospeech.gaze.model import GazeModel

_MOST_LOG_ODDS = 50.0


class Fixations(object):
    """Each step, call `observe`, and then `move_to` with a drawn region or any other."""

    def __init__(self, model, seed):
        # type: (GazeModel, int) -> None
        self.region, self.age_steps = PARTNER, 1
        self.random = random.Random(int(seed))  # `random()` gives the same numbers on Python 2 and 3.
        self._model, self._runner = model, Runner(model.network)
        self._inputs = {"inputs": np.zeros((1, 1 + len(model.labels)))}
        self._logits = [0.0] * (2 * len(model.regions))

    def observe(self, inputs):
        # type: (List[float]) -> None
        self._inputs["inputs"][0] = inputs
        self._logits = self._runner.run(self._inputs)["logits"].tolist()[0]

    def odds(self):
        # type: () -> List[float]
        """Of being at each region next, against staying."""
        model, logits = self._model, self._logits
        here = model.regions.index(self.region)
        leaving = (
            logits[len(model.regions) + here]
            + model.dwell[here][bisect_right(AGE_EDGES_STEPS, self.age_steps)]
        )
        odds = [
            exp(min(leaving + pull + route, _MOST_LOG_ODDS))
            for pull, route in zip(logits, model.routes[here])
        ]
        odds[here] = 1.0
        return odds

    def draw(self):
        # type: () -> str
        odds = self.odds()
        left = self.random.random() * sum(odds)
        for region, chance in zip(self._model.regions, odds):
            left -= chance
            if left < 0:
                return region
        return self.region

    def move_to(self, region):
        # type: (str) -> None
        self.region, self.age_steps = region, self.age_steps + 1 if region == self.region else 1
