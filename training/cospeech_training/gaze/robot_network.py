"""The gaze stage that runs on the robot: the paper's first LSTM, at five steps a second.

Beside the chance of each region, it gives the readiness to leave each. With two learned tables, for the
route and for the fixation's age, those make the odds that `cospeech.gaze.fixations` draws from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from cospeech.errors import CospeechError
from cospeech.gaze.model import AGE_EDGES_STEPS, PARTNER, STEP_FRAMES, label_key
from cospeech.joints import POSE_RATE_HZ
from cospeech.voice import HANGOVER_STEPS
from cospeech_training.export import Graph
from cospeech_training.gaze.corpus import RATE_HZ, Corpus, Take
from cospeech_training.gaze.folds import stream_names
from cospeech_training.gaze.models import STAGE_UNITS, Run, cross_entropy, decaying_adam, init_stage, stage
from cospeech_training.layers import Weights, dense_node, lstm_node
from cospeech_training.trainer import Settings, fit
from cospeech_training.windows import Windows

STEPS_PER_S = POSE_RATE_HZ // STEP_FRAMES
_FRAMES_A_STEP = RATE_HZ // STEPS_PER_S
_GATE_DELAY_FRAMES = 3  # The gate wants three voiced frames before it opens.
_WINDOW_STEPS, _BATCH_SIZE, _LEARNING_RATE, _LEAST_UPDATES_AN_EPOCH = 400, 16, 0.01, 60
_LOGIT_LIMIT = 16.0


@dataclass(frozen=True)
class Roles:
    """Which of a corpus's streams and labels mean what to the robot."""

    speech: str
    gaze: str
    partner: str
    inputs: Sequence[str]

    @classmethod
    def parse(cls, speech: str, gaze: str, partner: str, inputs: str) -> "Roles":
        return cls(label_key(speech), label_key(gaze), label_key(partner), stream_names(inputs))

    def regions(self, corpus: Corpus) -> list[str]:
        labels = corpus.labels(self.gaze)
        if self.partner not in labels or len(labels) < 2 or PARTNER in set(labels) - {self.partner}:
            raise CospeechError(
                f"--partner must name the partner's face among two or more gaze labels: {', '.join(labels)}"
            )
        if self.gaze in (self.speech, *self.inputs):
            raise CospeechError(f"'{self.gaze}' is what the model predicts, so it cannot be an input")
        return [PARTNER if label == self.partner else label for label in labels]

    def run_of(self, corpus: Corpus, take: Take) -> Run:
        """One row a step. "before" and "age" describe the fixation that the step finds under way."""
        gate = _as_the_gate_hears(corpus.one_hot(take, [self.speech]).any(axis=1))
        inputs = np.column_stack([gate, corpus.one_hot(take, self.inputs)])[::_FRAMES_A_STEP]
        gaze = corpus.one_hot(take, [self.gaze])[::_FRAMES_A_STEP]
        before = np.pad(gaze, ((1, 0), (0, 0)))[:-1]
        steps = np.arange(len(gaze))
        began = np.maximum.accumulate(steps * np.diff(before, axis=0, prepend=0).any(axis=1))
        age_bin = np.searchsorted(AGE_EDGES_STEPS, steps - began + 1, "right")
        age = np.eye(len(AGE_EDGES_STEPS) + 1, dtype=np.float32)[age_bin]
        return {"inputs": inputs.astype(np.float32), "gaze": gaze, "before": before, "age": age}


def _as_the_gate_hears(is_speech: np.ndarray) -> np.ndarray:
    """Late to open and late to close, and so from past frames alone."""
    lags = np.arange(HANGOVER_STEPS)
    return np.convolve(is_speech, (lags >= _GATE_DELAY_FRAMES).astype(float))[: len(is_speech)] > 0


def logits(params: Weights, batch: Mapping[str, Any]) -> tuple[jax.Array, jax.Array]:
    """Of the region, from the inputs alone; and of the region, given also the fixation under way."""
    pull, leaving = jnp.split(stage(params, "gaze", batch["inputs"]), 2, axis=-1)
    before = batch["before"]
    readiness = (before * (leaving + batch["age"] @ params["dwell"].T)).sum(axis=-1, keepdims=True)
    return pull, (1 - before) * (readiness + pull + before @ params["routes"])


def _loss(params: Weights, batch: Mapping[str, jax.Array], key: Any, training: bool) -> jax.Array:
    alone, following = logits(params, batch)
    after_known = batch["gaze"] * batch["before"].sum(axis=-1, keepdims=True)
    return cross_entropy(alone + batch["habit"], batch["gaze"]) + cross_entropy(following, after_known)


def _with_habits(runs: Sequence[Run]) -> list[Run]:
    """Gives each take its own lean towards each region, in training only.

    Otherwise the network learns to tell the takes apart by their speech, which is no use on new people.
    """
    counts = np.array([run["gaze"].sum(axis=0) for run in runs]) + 1
    habits = np.log(counts / counts.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum()))
    return [{**run, "habit": 0 * run["gaze"] + habit} for run, habit in zip(runs, habits, strict=True)]


def fit_network(runs: Sequence[Run], epochs: int, steps_an_epoch: int, seed: int) -> dict[str, np.ndarray]:
    """Folds that share `steps_an_epoch` share JAX's compiled code."""
    inputs, regions = runs[0]["inputs"].shape[1], runs[0]["gaze"].shape[1]
    params = init_stage(np.random.default_rng(seed), "gaze", inputs, STAGE_UNITS, 2 * regions)
    params["routes"] = np.zeros((regions, regions))
    params["dwell"] = np.full((regions, len(AGE_EDGES_STEPS) + 1), -3.0)
    updates = max(steps_an_epoch // (_WINDOW_STEPS * _BATCH_SIZE), _LEAST_UPDATES_AN_EPOCH)
    windows = Windows(_with_habits(runs), _WINDOW_STEPS, most=updates * _BATCH_SIZE)
    optimiser = decaying_adam(_LEARNING_RATE, epochs * updates)
    # Short takes hold few windows, so it takes several passes over them to make an epoch's updates.
    passes = epochs * updates // -(-len(windows) // _BATCH_SIZE)
    settings = Settings(passes, batch_size=_BATCH_SIZE, seed=seed, optimiser=optimiser)
    return fit(_loss, params, windows, None, settings).params


def network_graph(params: Weights, inputs: int) -> Graph:
    graph = Graph()
    hidden = lstm_node(graph, params, "gaze_lstm", graph.input("inputs", inputs, limit=1.0))
    graph.output("logits", dense_node(graph, params, "gaze", hidden, limit=_LOGIT_LIMIT))
    return graph
