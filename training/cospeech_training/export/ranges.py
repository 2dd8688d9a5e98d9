"""Chooses each tensor's scale and zero point, from its limit or from the values seen in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cospeech_training.export.graph import Graph, Node

# 16 bits can spare some range for values beyond those seen in calibration. 8 bits cannot.
HEADROOM_16_BIT = 1.5
SMALLEST_RANGE = 2.0**-6


@dataclass(frozen=True)
class Grid:
    """The real values that a tensor can hold: ``scale * (integer - zero_point)``."""

    scale: float
    zero_point: int = 0


@dataclass(eq=False)
class _Group:
    """Tensors that must share a grid: a state and its next value, a whole and its slices."""

    low: float
    high: float
    fixed: Grid | None


def choose_grids(graph: Graph, seen: Mapping[Node, np.ndarray], bits: int) -> dict[Node, Grid]:
    groups = {
        node: _Group(min(seen[node].min(), 0.0), max(seen[node].max(), 0.0), _fixed_grid(node, bits))
        for node in graph.nodes
    }
    ties = [(node, node.sources[0]) for node in graph.nodes if node.kind == "slice"]
    for first, second in ties + [pair[::-1] for pair in graph.carries.values()]:
        _merge(groups, first, second)
    # The parts of a concatenation share its grid too. One with a limit of its own is rescaled instead.
    joins = [(node, part) for node in graph.nodes if node.kind == "concat" for part in node.sources]
    for whole, part in joins:
        if not groups[part].fixed and not groups[whole].fixed:
            _merge(groups, whole, part)
    for whole, part in sorted(joins, key=lambda join: (groups[join[1]].fixed or Grid(0)).scale)[::-1]:
        if not groups[whole].fixed and _holds(groups[part].fixed, groups[whole], bits):
            groups[whole].fixed = groups[part].fixed
    return {node: group.fixed or _calibrated_grid(group, bits) for node, group in groups.items()}


def _merge(groups: dict[Node, _Group], first: Node, second: Node) -> None:
    a, b = groups[first], groups[second]
    merged = _Group(min(a.low, b.low), max(a.high, b.high), a.fixed or b.fixed)
    groups.update({node: merged for node, group in groups.items() if group in (a, b)})


def _fixed_grid(node: Node, bits: int) -> Grid | None:
    if node.kind == "logistic" and bits == 8:
        return Grid(1 / 256, -128)
    return None if node.limit is None else Grid(float(np.float32(node.limit / 2 ** (bits - 1))))


def _holds(grid: Grid | None, group: _Group, bits: int) -> bool:
    if grid is None:
        return False
    low, high = ((end - grid.zero_point) * grid.scale for end in (-(2 ** (bits - 1)), 2 ** (bits - 1)))
    return low - grid.scale <= group.low and group.high <= high + grid.scale


def _calibrated_grid(group: _Group, bits: int) -> Grid:
    if bits == 16:
        # Between powers of two, the robot rescales with a shift and no 64-bit product.
        reach = max(HEADROOM_16_BIT * max(-group.low, group.high), SMALLEST_RANGE)
        return Grid(2.0 ** (math.ceil(math.log2(reach)) - 15))
    scale = float(np.float32(max(group.high - group.low, SMALLEST_RANGE) / 255))
    return Grid(scale, -128 - round(group.low / scale))
