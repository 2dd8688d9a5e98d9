"""The one training loop: any loss, seeded, stopped early, and resumed after an interruption."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech_training.checkpoint import Checkpoint
from cospeech_training.windows import Windows

Params = Any
# loss(params, batch, key, training). JAX compiles once for losses that are equal, so give a plain
# function or a frozen dataclass. A vector of losses trains as many models side by side: each has
# its own row in every parameter, and its own best epoch.
Loss = Callable[[Params, dict[str, jax.Array], jax.Array, bool], jax.Array]


@dataclass(frozen=True)
class Settings:
    """``patience`` is how many epochs may pass with no new best validation loss. None keeps the last."""

    epochs: int = 100
    patience: int | None = 10
    batch_size: int = 256
    learning_rate: float = 1e-3
    seed: int = 0
    optimiser: optax.GradientTransformation | None = None  # in place of Adam at learning_rate
    checkpoint: Path | None = None
    progress: str | None = None  # the progress bar's title


@dataclass(frozen=True)
class Fit:
    """The parameters after the best epoch, and the losses after each one."""

    params: Params
    training_losses: np.ndarray
    validation_losses: np.ndarray

    @property
    def best_loss(self) -> Any:
        return self.validation_losses.min(axis=0)

    def summary(self) -> dict[str, Any]:
        """For the model's card."""
        return {
            "epochs": len(self.validation_losses),
            "best_epoch": (self.validation_losses.argmin(axis=0) + 1).tolist(),
            "validation_loss": self.best_loss.tolist(),
        }


class _State(NamedTuple):
    params: Params
    moments: optax.OptState
    best_params: Params
    training_losses: Any
    validation_losses: Any


def masked_mean(values: jax.Array, known: jax.Array) -> jax.Array:
    return jnp.where(known, values, 0).sum() / jnp.maximum(known.sum(), 1)


def masked_mse(predicted: jax.Array, target: jax.Array) -> jax.Array:
    """Mean squared error over the targets that are not NaN; the others give no gradient."""
    known = ~jnp.isnan(target)
    return masked_mean((predicted - jnp.where(known, target, 0)) ** 2, known)


def fit(loss: Loss, params: Params, training: Windows, validation: Windows | None, settings: Settings) -> Fit:
    """Minimises ``loss``. With no validation windows, every epoch runs and the last one is kept.

    An epoch's randomness depends only on the seed and its number, so a resumed run ends exactly
    where an unbroken one does.
    """
    optimiser = settings.optimiser or _adam(settings.learning_rate)
    params = jax.tree.map(lambda leaf: np.asarray(leaf, np.float32), params)
    checkpoint = Checkpoint(settings.checkpoint)
    state = checkpoint.restore(_State(params, _start(optimiser, params), params, np.zeros(0), np.zeros(0)))
    done, hidden = len(state.training_losses), None if settings.progress else True
    with tqdm(
        desc=settings.progress, total=settings.epochs, initial=done, unit="epoch", disable=hidden
    ) as bar:
        for _ in range(done, settings.epochs):
            if validation and settings.patience and _has_stalled(state.validation_losses, settings.patience):
                break
            state = _run_epoch(loss, optimiser, state, training, validation, settings)
            checkpoint.save_now_and_then(state)
            bar.set_postfix(loss=f"{np.mean(state.validation_losses[-1]):.5f}", refresh=False)
            bar.update()
    checkpoint.save(state)
    return Fit(state.best_params, state.training_losses, state.validation_losses)


def _has_stalled(losses: np.ndarray, patience: int) -> bool:
    return len(losses) > 0 and len(losses) - 1 - losses.argmin(axis=0).max() >= patience


def _run_epoch(
    loss: Loss,
    optimiser: optax.GradientTransformation,
    state: _State,
    training: Windows,
    validation: Windows | None,
    settings: Settings,
) -> _State:
    epoch = len(state.training_losses)
    rng = np.random.default_rng([settings.seed, epoch + 1])
    carry, total, batches = (state.params, state.moments), 0.0, 0
    for chunk, count in training.chunks(settings.batch_size, rng):
        carry, summed = _train_chunk(loss, optimiser, carry, chunk, count, rng.integers(2**31))
        total, batches = total + np.asarray(summed, float), batches + count
    params, moments = jax.device_get(carry)
    training_loss = total / batches
    score = _validate(loss, params, validation, settings) if validation else training_loss
    if not np.isfinite([training_loss, score]).all():
        raise CospeechError(f"training diverged in epoch {epoch + 1}: try a lower learning rate")
    competes = epoch and validation and settings.patience
    improved = np.asarray(score < state.validation_losses.min(axis=0) if competes else True)
    best = jax.tree.map(lambda new, old: np.where(improved, new.T, old.T).T, params, state.best_params)
    losses = np.array([*state.training_losses, training_loss]), np.array([*state.validation_losses, score])
    return _State(params, moments, best, *losses)


def _validate(loss: Loss, params: Params, validation: Windows, settings: Settings) -> Any:
    """On the same windows and random numbers every time, so that epochs can be compared."""
    rng = np.random.default_rng([settings.seed, 0])
    total, batches = 0.0, 0
    for chunk, count in validation.chunks(settings.batch_size, rng):
        summed = _score_chunk(loss, params, chunk, count, rng.integers(2**31))
        total, batches = total + np.asarray(summed, float), batches + count
    return total / batches


@functools.cache
def _adam(learning_rate: float) -> optax.GradientTransformation:
    return optax.flatten(optax.adam(learning_rate))


@functools.partial(jax.jit, static_argnums=0)
def _start(optimiser: optax.GradientTransformation, params: Params) -> optax.OptState:
    return optimiser.init(params)


def _batch_loss(loss: Loss, params: Params, chunk: Any, index: Any, seed: Any, training: bool) -> jax.Array:
    """Frames may be stored as float16 to save memory; the loss always gets float32."""
    batch = {
        name: rows[index].astype(jnp.float32) if rows.dtype == jnp.float16 else rows[index]
        for name, rows in chunk.items()
    }
    return loss(params, batch, jax.random.fold_in(jax.random.key(seed), index), training)


def _zero_loss(loss: Loss, params: Params, chunk: Any) -> jax.Array:
    return jnp.zeros_like(jax.eval_shape(lambda: _batch_loss(loss, params, chunk, 0, 0, False)))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _train_chunk(
    loss: Loss, optimiser: optax.GradientTransformation, carry: Any, chunk: Any, count: int, seed: int
) -> tuple[Any, jax.Array]:
    def step(index: jax.Array, running: Any) -> Any:
        (params, moments), total = running
        value, pull_back = jax.vjp(lambda p: _batch_loss(loss, p, chunk, index, seed, True), params)
        (gradients,) = pull_back(jnp.ones_like(value))
        updates, moments = optimiser.update(gradients, moments, params)
        return (optax.apply_updates(params, updates), moments), total + value

    return jax.lax.fori_loop(0, count, step, (carry, _zero_loss(loss, carry[0], chunk)))


@functools.partial(jax.jit, static_argnums=0)
def _score_chunk(loss: Loss, params: Params, chunk: Any, count: int, seed: int) -> jax.Array:
    def step(index: jax.Array, total: jax.Array) -> jax.Array:
        return total + _batch_loss(loss, params, chunk, index, seed, False)

    return jax.lax.fori_loop(0, count, step, _zero_loss(loss, params, chunk))
