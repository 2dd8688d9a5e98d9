"""The paper's five models, and its head stage alone: how each is built, trained and run."""

import functools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cospeech_training.layers import Weights, dense, init_dense, init_lstm, lstm
from cospeech_training.trainer import Loss, Settings, fit, masked_mean, masked_mse
from cospeech_training.windows import Windows

BASELINE, CONTROL, CASCADED = "Baseline", "Control", "Cascaded"
SINGLE_OUTPUT, MULTIPLE_OUTPUTS = "Cascaded, single output", "Cascaded, multiple outputs"
FIVE_MODELS = (BASELINE, CONTROL, CASCADED, SINGLE_OUTPUT, MULTIPLE_OUTPUTS)
HEAD_STAGE = "Head stage"
STAGE_UNITS = 40

_WINDOW_FRAMES, _BATCH_SIZE, _LEARNING_RATE = 125, 16, 0.02

# "inputs" and "gaze" are one-hot, with zeros for no label. "head" is standardised, with NaN for unknown.
Run = Mapping[str, np.ndarray]


def init_stage(rng: np.random.Generator, name: str, inputs: int, units: int, outputs: int) -> dict[str, Any]:
    return {**init_lstm(rng, f"{name}_lstm", inputs, units), **init_dense(rng, name, units, outputs)}


def stage(params: Weights, name: str, *inputs: jax.Array) -> jax.Array:
    """An LSTM, and a linear layer that reads it."""
    return dense(params, name, lstm(params, f"{name}_lstm", jnp.concatenate(inputs, axis=-1)))


def cross_entropy(logits: jax.Array, one_hot: jax.Array) -> jax.Array:
    return masked_mean(-(jax.nn.log_softmax(logits) * one_hot).sum(axis=-1), one_hot.any(axis=-1))


@dataclass(frozen=True)
class Network:
    """One of the models. Calling it gives its loss."""

    name: str
    apart: bool = False  # The cascade's first phase: its head stage reads the true gaze, so they learn apart.

    def init(self, rng: np.random.Generator, inputs: int, regions: int) -> dict[str, Any]:
        units = STAGE_UNITS
        if self.name in (BASELINE, CONTROL):
            return init_stage(rng, "head", inputs + regions * (self.name == CONTROL), 2 * units, 3)
        if self.name == MULTIPLE_OUTPUTS:
            both = init_stage(rng, "both", inputs + units, units, 3 + regions)
            return {**init_lstm(rng, "first_lstm", inputs, units), **both}
        head = init_stage(rng, "head", inputs + regions, units, 3)
        return (
            head if self.name == HEAD_STAGE else {**init_stage(rng, "gaze", inputs, units, regions), **head}
        )

    def forward(self, params: Weights, inputs: jax.Array, gaze: jax.Array) -> tuple[jax.Array, Any]:
        """The head angles, and the logits of gaze if the model is taught it."""
        if self.name == BASELINE:
            return stage(params, "head", inputs), None
        if self.name in (CONTROL, HEAD_STAGE):
            return stage(params, "head", inputs, gaze), None
        if self.name == MULTIPLE_OUTPUTS:
            both = stage(params, "both", inputs, lstm(params, "first_lstm", inputs))
            return both[..., :3], both[..., 3:]
        logits = stage(params, "gaze", inputs)
        head = stage(params, "head", inputs, gaze if self.apart else jax.nn.softmax(logits))
        return head, logits if self.name == CASCADED else None

    def __call__(
        self, params: Weights, batch: Mapping[str, jax.Array], key: Any, training: bool
    ) -> jax.Array:
        head, logits = self.forward(params, batch["inputs"], batch["gaze"])
        return masked_mse(head, batch["head"]) + (
            0 if logits is None else cross_entropy(logits, batch["gaze"])
        )


@dataclass(frozen=True)
class Schedule:
    """`frames` an epoch. Folds that share a schedule share JAX's compiled code."""

    epochs: int
    frames: int
    seed: int


@dataclass(frozen=True)
class HeadScale:
    """One spread for all three angles, so that the loss stays a squared error in radians."""

    mean_rad: np.ndarray
    spread_rad: float

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "HeadScale":
        head = np.ma.masked_invalid(np.concatenate([run["head"] for run in runs]))
        return cls(head.mean(axis=0).filled(0), float((head - head.mean(axis=0)).std()) or 1.0)

    def standardised(self, run: Run) -> Run:
        return {**run, "head": ((run["head"] - self.mean_rad) / self.spread_rad).astype(np.float32)}


@functools.cache
def decaying_adam(learning_rate: float, steps: int) -> optax.GradientTransformation:
    """The rate falls away, so the last epoch is a good one and none need be picked on held-out data."""
    rate = optax.cosine_decay_schedule(learning_rate, steps, alpha=0.02)
    return optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.adam(rate)))


def _epochs(loss: Loss, params: Any, windows: Windows, epochs: int, schedule: Schedule) -> Iterator[Any]:
    """The parameters after each epoch: the trainer goes on from its checkpoint, one epoch at a time."""
    steps = epochs * -(-schedule.frames // (_WINDOW_FRAMES * _BATCH_SIZE))
    optimiser = decaying_adam(_LEARNING_RATE, steps)
    with tempfile.TemporaryDirectory() as folder:
        for done in range(1, epochs + 1):
            settings = Settings(
                epochs=done,
                batch_size=_BATCH_SIZE,
                seed=schedule.seed,
                optimiser=optimiser,
                checkpoint=Path(folder, "state.npz"),
            )
            yield fit(loss, params, windows, None, settings).params


def train_by_epoch(name: str, runs: Sequence[Run], schedule: Schedule) -> Iterator[Any]:
    """The cascade spends half of its epochs apart and half together, so that all models get as many."""
    windows = Windows(runs, _WINDOW_FRAMES, ["head"], stride=_WINDOW_FRAMES)
    sizes = runs[0]["inputs"].shape[1], runs[0]["gaze"].shape[1]
    params = Network(name).init(np.random.default_rng(schedule.seed), *sizes)
    apart = schedule.epochs // 2 if name == CASCADED else 0
    for loss, epochs in ((Network(name, apart=True), apart), (Network(name), schedule.epochs - apart)):
        if epochs:
            for params in _epochs(loss, params, windows, epochs, schedule):  # noqa: B020
                yield params


def stacked(runs: Sequence[Run], name: str, frames: int) -> np.ndarray:
    """(runs, frames, size), padded at the end."""
    return np.array([np.pad(run[name], ((0, frames - len(run[name])), (0, 0))) for run in runs])


_forward = jax.jit(Network.forward, static_argnums=0)


def predict(
    name: str, params: Weights, runs: Sequence[Run], scale: HeadScale, longest: int
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each run, from its first frame on: head angles in radians, and the likeliest region if any."""
    head, logits = _forward(
        Network(name), params, stacked(runs, "inputs", longest), stacked(runs, "gaze", longest)
    )

    def cut(rows: np.ndarray) -> list[np.ndarray]:
        return [own[: len(run["inputs"])] for own, run in zip(rows, runs, strict=True)]

    head_rad = np.asarray(head) * scale.spread_rad + scale.mean_rad
    return cut(head_rad), [] if logits is None else cut(np.asarray(logits).argmax(axis=-1))
