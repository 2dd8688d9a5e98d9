"""Layers in two forms that agree: JAX functions to train, and Graph nodes to export.

Parameters are one flat dict of arrays, which a model folder stores as it is. A layer named ``name``
owns ``name.weights`` and ``name.bias``.
"""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from cospeech_training.export import Graph, Node

Weights = Mapping[str, Any]

# The robot's LSTM saturates here, so training does too. tanh is flat long before.
CELL_LIMIT = 16.0
GATE_LIMIT = 16.0


def init_dense(
    rng: np.random.Generator, name: str, inputs: int, outputs: int, gain: float = 1.0, bias: Any = 0.0
) -> dict[str, np.ndarray]:
    """A gain of 1 keeps the variance of the inputs; use the square root of 2 before a ReLU."""
    weights = rng.normal(0, gain / np.sqrt(inputs), (inputs, outputs))
    return {f"{name}.weights": weights.astype(np.float32), f"{name}.bias": np.full(outputs, bias, np.float32)}


def dense(params: Weights, name: str, x: jax.Array) -> jax.Array:
    return x @ params[f"{name}.weights"] + params[f"{name}.bias"]


def dense_node(
    graph: Graph, params: Weights, name: str, x: Node, relu: bool = False, limit: float | None = None
) -> Node:
    return graph.dense(x, params[f"{name}.weights"], params[f"{name}.bias"], relu, limit)


def dropout_mask(key: jax.Array, rate: float, shape: tuple[int, ...]) -> jax.Array:
    """Zero with chance ``rate``, to the nearest 1/256, and otherwise what keeps the mean at one."""
    # Drawing the bits is most of a small network's step, so each word gives four decisions.
    size, threshold = int(np.prod(shape)), min(round(256 * rate), 255)
    octets = jax.lax.bitcast_convert_type(jax.random.bits(key, (-(-size // 4),)), jnp.uint8)
    return (octets.ravel()[:size].reshape(shape) >= threshold) * (256 / (256 - threshold))


def init_lstm(rng: np.random.Generator, name: str, inputs: int, units: int) -> dict[str, np.ndarray]:
    """Rows: the inputs, then the units. Columns: the input, forget and output gates, then the candidate."""
    params = init_dense(rng, name, inputs + units, 4 * units)
    params[f"{name}.weights"][inputs:] = np.linalg.qr(rng.normal(size=(4 * units, units)))[0].T
    params[f"{name}.bias"][units : 2 * units] = 1.0  # Begin by remembering.
    return params


def lstm(params: Weights, name: str, x: jax.Array) -> jax.Array:
    """(batch, steps, inputs) -> (batch, steps, units), from a state of zero."""
    units = len(params[f"{name}.bias"]) // 4
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so a single tanh serves the gates and the candidate.
    halving = np.repeat([0.5, 0.5, 0.5, 1.0], units)[:, None]
    weights, bias = params[f"{name}.weights"].T * halving, params[f"{name}.bias"][:, None] * halving

    def step(state: tuple[jax.Array, jax.Array], inputs: jax.Array) -> tuple[Any, jax.Array]:
        hidden, cell = state
        *gates, candidate = jnp.split(jnp.tanh(weights @ jnp.concatenate([inputs, hidden]) + bias), 4)
        admit, keep, emit = (0.5 + 0.5 * gate for gate in gates)
        cell = jnp.clip(keep * cell + admit * candidate, -CELL_LIMIT, CELL_LIMIT)
        hidden = emit * jnp.tanh(cell)
        return (hidden, cell), hidden

    # With the batch last, each gate is one block of memory. Redoing a step for its gradient is
    # quicker than storing all that it computed.
    zeros, redone = jnp.zeros((units, len(x))), jax.checkpoint(step, prevent_cse=False)
    return jax.lax.scan(redone, (zeros, zeros), x.transpose(1, 2, 0))[1].transpose(2, 0, 1)


def lstm_node(graph: Graph, params: Weights, name: str, x: Node) -> Node:
    """One step of ``lstm``, which carries the states ``<name>_hidden`` and ``<name>_cell``."""
    weights, bias = np.array(params[f"{name}.weights"], float), np.asarray(params[f"{name}.bias"])
    units = len(bias) // 4
    # The hidden values are stored at the input's limit, so that the two join with no rescaling.
    hidden = graph.state(f"{name}_hidden", units, max(x.limit or 1.0, 1.0))
    cell = graph.state(f"{name}_cell", units, CELL_LIMIT)
    sums = graph.dense(graph.concat([x, hidden]), weights, bias, limit=GATE_LIMIT)
    gates, candidate = graph.split(sums, [3 * units, units])
    admit, keep, emit = graph.split(graph.logistic(gates), [units] * 3)
    kept, admitted = graph.mul(keep, cell, CELL_LIMIT), graph.mul(admit, graph.tanh(candidate), CELL_LIMIT)
    next_cell = graph.add(kept, admitted, CELL_LIMIT)
    next_hidden = graph.mul(emit, graph.tanh(next_cell), hidden.limit)
    graph.carry(hidden, next_hidden)
    graph.carry(cell, next_cell)
    return next_hidden
