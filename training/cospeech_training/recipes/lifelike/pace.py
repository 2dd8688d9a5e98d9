"""Enlarges the arms' strokes until the model, running on its own output, moves as fast as its teacher."""

import numpy as np

from cospeech.joints import JOINTS, REST_RAD, from_unit
from cospeech.kinematics import arm_points
from cospeech_training.recipes.lifelike.graph import NOISE_INPUTS, build_graph
from cospeech_training.recipes.lifelike.network import Arrays
from cospeech_training.recipes.lifelike.strokes import SHORTFALL, TARGETS

_STRETCHES, _STRETCH_STEPS, _ROUNDS = 12, 500, 3
_MOST_GAIN = 2.0
_IS_ARM = np.array([name[0] in "LR" for name in JOINTS])  # The wrists' speed says nothing of head and hip.


def paced_stroke_rad(weights: Arrays, sizes: Arrays, rows: Arrays, seed: int) -> np.ndarray:
    """Strokes learned one at a time come out small, above all from little data."""
    length = min(_STRETCH_STEPS, len(rows["state"]))
    starts = np.linspace(0, len(rows["state"]) - length, _STRETCHES).astype(int)
    steps = (starts[:, None] + np.arange(length)).ravel()
    states = rows["state"][steps].astype(float)
    wanted = _mean_step_m(REST_RAD + states[:, TARGETS] + states[:, SHORTFALL])
    inputs = {
        "features": rows["heard"][steps, 1].astype(float),
        "noise": np.random.default_rng(seed).standard_normal((len(steps), NOISE_INPUTS)),
        "style": np.tile([0.0, 1.0], (len(steps), 1)),
    }
    gain = 1.0
    for _ in range(_ROUNDS):
        graph = build_graph(weights, {**sizes, "stroke_rad": sizes["stroke_rad"] * gain**_IS_ARM}, JOINTS)
        found = _mean_step_m(from_unit(graph.evaluate(inputs)["pose"], JOINTS))
        # Large strokes beget large strokes, so a full correction would overshoot.
        gain = float(np.clip(gain * (wanted / found) ** 0.7, 1.0, _MOST_GAIN))
    return sizes["stroke_rad"] * gain**_IS_ARM


def _mean_step_m(poses: np.ndarray) -> float:
    """Of the wrists. The jumps between takes are few, and are capped at a brisk step."""
    return float(np.linalg.norm(np.diff(arm_points(poses)[1], axis=0), axis=2).clip(1e-6, 0.06).mean())
