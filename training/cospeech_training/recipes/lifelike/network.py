"""The MLP that decides, every 40 ms, whether a stroke starts and, from noise, what shape it has."""

from typing import Any

import numpy as np

from cospeech.joints import FREE_MAX_RAD, FREE_MIN_RAD, REST_RAD
from cospeech.prosody import PROSODY_SIZE, QUIETNESS
from cospeech_training.recipes.lifelike.strokes import JOINT_COUNT, SHORTFALL, STATE_SIZE, TARGETS

Arrays = dict[str, Any]

INPUT_SIZE = PROSODY_SIZE + 1 + STATE_SIZE  # What was heard, whether it looks ahead, and the state.
NOISE_SIZE = 8
FIRST_UNITS, SECOND_UNITS = 79, 63

_LIMIT_MARGIN_RAD = 0.03
_BEYOND_DATA_RAD = 0.08
_MOST_ROWS_MEASURED = 200_000


def measure(rows: Arrays) -> Arrays:
    """The sizes that are fixed before training: of inputs, of strokes, and of each joint's working range."""
    every = len(rows["fired"]) // _MOST_ROWS_MEASURED + 1
    heard, states = rows["heard"][::every, 0].astype(float), rows["state"][::every].astype(float)
    strokes = np.ma.masked_invalid(rows["stroke"][rows["fired"]].astype(float))
    angles = np.ma.masked_where(np.isnan(rows["stroke"][::every]), states[:, TARGETS] + states[:, SHORTFALL])
    floor, ceiling = FREE_MIN_RAD + _LIMIT_MARGIN_RAD - REST_RAD, FREE_MAX_RAD - _LIMIT_MARGIN_RAD - REST_RAD
    low = (angles.min(axis=0).filled(0) - _BEYOND_DATA_RAD).clip(floor, ceiling - _BEYOND_DATA_RAD)
    high = (angles.max(axis=0).filled(0) + _BEYOND_DATA_RAD).clip(low + _BEYOND_DATA_RAD, ceiling)
    # Motion starts from how the speaker stands once the talk is over or, if that is seldom seen, on average.
    is_idle = heard[:, QUIETNESS] == 1
    start = np.ma.median(angles[is_idle] if is_idle.mean() > 0.02 else angles, axis=0).filled(0)
    return {
        "input_mean": np.r_[heard.mean(axis=0), 0.5, states.mean(axis=0)],
        "input_deviation": np.r_[heard.std(axis=0), 0.5, states.std(axis=0)] + 0.02,
        "stroke_rad": strokes.std(axis=0).filled(0) + 1e-3,
        "low_rad": low,
        "high_rad": high,
        "start_rad": start.clip(low, high),
    }


def initial_weights(random: np.random.Generator) -> Arrays:
    def matrix(inputs: int, outputs: int, gain: float) -> np.ndarray:
        return random.normal(0, gain / np.sqrt(inputs), (inputs, outputs))

    return {
        "first": matrix(INPUT_SIZE, FIRST_UNITS, 1.0),
        "first_noise": matrix(NOISE_SIZE, FIRST_UNITS, 0.7),
        "first_bias": np.zeros(FIRST_UNITS),
        "urge": matrix(FIRST_UNITS, 1, 0.1)[:, 0],
        "urge_bias": np.array(-1.2),
        "second": matrix(FIRST_UNITS, SECOND_UNITS, 1.4),
        "second_bias": np.zeros(SECOND_UNITS),
        "stroke": matrix(SECOND_UNITS, JOINT_COUNT, 0.5),
        "stroke_bias": np.zeros(JOINT_COUNT),
    }


def propose(weights: Arrays, sizes: Arrays, inputs: Any, noise: Any) -> tuple[Any, Any]:
    """The urge to strike and the stroke in radians. It fires if the urge plus a normal draw is positive."""
    scores = (inputs - sizes["input_mean"]) / sizes["input_deviation"]
    first = _relu(scores @ weights["first"] + weights["first_bias"] + noise @ weights["first_noise"])
    second = _relu(first @ weights["second"] + weights["second_bias"])
    stroke = (second @ weights["stroke"] + weights["stroke_bias"]) * sizes["stroke_rad"]
    return first @ weights["urge"] + weights["urge_bias"], stroke


def _relu(values: Any) -> Any:
    return values * (values > 0)
