"""The trained MLP, its sampling and its strokes as five dense layers, so any TFLite runtime yields poses."""

import numpy as np
from scipy import linalg

from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, REST_RAD, columns, to_unit
from cospeech.model import STYLE_SIZE
from cospeech.prosody import PROSODY_SIZE
from cospeech_training.export import Graph, Node
from cospeech_training.recipes.lifelike.network import NOISE_SIZE, Arrays
from cospeech_training.recipes.lifelike.strokes import (
    JOINT_COUNT,
    JOINT_STATES,
    SHORTFALL,
    STATE_SIZE,
    TARGETS,
    dynamics,
)

NOISE_INPUTS = 2 + NOISE_SIZE  # The draw that fires a stroke, the stroke's shape, and the vigour's change.
# The MLP remembers about a second, so by itself it keeps an even pace. People gesture in bouts and lulls,
# so a standard normal "vigour" wanders slowly, and moves the urge to strike.
VIGOUR_DECAY = 124 / 127  # About 1.7 s. In 127ths, which int8 weights hold exactly.
URGE_PER_VIGOUR = 0.9
LIVE_URGE = 0.25  # Live, halts add stillness, and this takes as much away.

_LIMIT = 4.0
_FIRST_LIMIT = 16.0
_SECOND_SHRINK = 4.0
_DRAW_OFFSET = 6.0  # Carries the signed draw through a ReLU.
_VETO_STEEPNESS = 200.0
_URGE_PER_ENERGY = 1.2


def build_graph(weights: Arrays, sizes: Arrays, joints: tuple[str, ...]) -> Graph:
    """In the graph, a joint's states count half its working range as one, and its target starts at zero."""
    half_range_rad = (sizes["high_rad"] - sizes["low_rad"]) / 2
    graph = Graph()
    heard = graph.input("features", PROSODY_SIZE, _LIMIT)
    style = graph.input("style", STYLE_SIZE, _LIMIT)
    noise = graph.input("noise", NOISE_INPUTS, _LIMIT)
    state = graph.state("body", STATE_SIZE + 1, _LIMIT)  # The last is the vigour.
    first = _first_layer(graph, graph.concat([heard, style, noise, state]), weights, sizes, half_range_rad)
    second = _second_layer(graph, first, weights)
    targets = graph.split(state, [JOINT_COUNT, state.size - JOINT_COUNT])[0]
    ramps = _ramp_layer(graph, graph.concat([second, targets]), weights, sizes, half_range_rad)

    carried, struck, marked = dynamics()
    kept = linalg.block_diag(carried, VIGOUR_DECAY)
    added = linalg.block_diag(np.vstack([struck, -struck, -struck, marked]), np.sqrt(1 - VIGOUR_DECAY**2))
    sources = graph.concat([state, ramps, graph.split(noise, [NOISE_INPUTS - 1, 1])[1]])
    following = graph.dense(sources, np.vstack([kept, added]), np.zeros(state.size), limit=_LIMIT)
    graph.carry(state, following)

    to_pose = np.zeros((state.size, JOINT_COUNT))
    to_pose[TARGETS] = to_pose[SHORTFALL] = np.diag(half_range_rad / (MAX_RAD - MIN_RAD))
    start, chosen = to_unit(REST_RAD + sizes["start_rad"], JOINTS), columns(joints)
    graph.output("pose", graph.dense(following, to_pose[:, chosen], start[chosen], limit=1.0))
    return graph


def _first_layer(
    graph: Graph, inputs: Node, weights: Arrays, sizes: Arrays, half_range_rad: np.ndarray
) -> Node:
    """The first hidden layer, and one more unit for the random draw, raised by energy and vigour."""
    scaled = weights["first"] / sizes["input_deviation"][:, None]
    heard, ahead, state = np.split(scaled, [PROSODY_SIZE, PROSODY_SIZE + 1])
    bias = weights["first_bias"] - sizes["input_mean"] @ scaled + sizes["start_rad"] @ state[TARGETS]
    units = np.ones(STATE_SIZE)
    units[: JOINT_STATES * JOINT_COUNT] = np.tile(half_range_rad, JOINT_STATES)
    unused = np.zeros_like(ahead)
    noise = np.vstack([unused, weights["first_noise"], unused])
    matrix = np.vstack([heard, unused, ahead, noise, state * units[:, None], unused])
    draw = np.zeros(len(matrix))
    draw[PROSODY_SIZE : PROSODY_SIZE + STYLE_SIZE + 1] = _URGE_PER_ENERGY, -LIVE_URGE, 1.0
    draw[-1] = URGE_PER_VIGOUR
    bias = np.r_[bias, _DRAW_OFFSET + LIVE_URGE]
    return graph.dense(inputs, np.c_[matrix, draw], bias, relu=True, limit=_FIRST_LIMIT)


def _second_layer(graph: Graph, first: Node, weights: Arrays) -> Node:
    """The second hidden layer, and a veto: zero if a stroke fires, and otherwise saturated."""
    hidden = np.pad(weights["second"], ((0, 1), (0, 0))) / _SECOND_SHRINK
    veto = -_VETO_STEEPNESS * np.r_[weights["urge"], 1.0]
    veto_bias = -_VETO_STEEPNESS * (weights["urge_bias"] - _DRAW_OFFSET)
    bias = np.r_[weights["second_bias"] / _SECOND_SHRINK, veto_bias]
    return graph.dense(first, np.c_[hidden, veto], bias, relu=True, limit=_LIMIT)


def _ramp_layer(
    graph: Graph, inputs: Node, weights: Arrays, sizes: Arrays, half_range_rad: np.ndarray
) -> Node:
    """Three ReLUs a joint, all zero under a veto, then whether a stroke fired.

    relu(target + stroke - low) - relu(target + stroke - high) - relu(target - low) is the stroke, cut short
    where it would leave the working range.
    """
    scale = sizes["stroke_rad"] / half_range_rad
    stroke, stroke_bias = weights["stroke"] * scale * _SECOND_SHRINK, weights["stroke_bias"] * scale
    low, high = ((sizes[end] - sizes["start_rad"]) / half_range_rad for end in ("low_rad", "high_rad"))
    veto, target = np.full(JOINT_COUNT, -1.5), np.eye(JOINT_COUNT)
    moved, unmoved = np.vstack([stroke, veto, target]), np.vstack([0 * stroke, veto, target])
    fired = -np.eye(len(moved))[len(stroke)]
    bias = np.r_[stroke_bias - low, stroke_bias - high, -low, 1.0]
    return graph.dense(inputs, np.c_[moved, moved, unmoved, fired], bias, relu=True, limit=_LIMIT)
