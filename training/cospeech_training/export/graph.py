"""One step of a network in real numbers, built from the operators that the robot can run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from cospeech.tflite.network import NEXT_PREFIX, STATE_PREFIX

# One unbroken run of a network: name -> (steps, size).
Signals = Mapping[str, np.ndarray]


@dataclass(eq=False)
class Node:
    """A row of ``size`` values. They saturate at +-``limit``; without one, calibration sets the range."""

    kind: str
    size: int
    sources: tuple["Node", ...] = field(default=(), repr=False)
    limit: float | None = None
    relu: bool = False
    column: int = 0
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    bias: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)

    def compute(self, values: Mapping["Node", np.ndarray]) -> np.ndarray:
        rows = [values[source] for source in self.sources]
        match self.kind:
            case "dense":
                result = rows[0] @ self.weights + self.bias
                return np.maximum(result, 0) if self.relu else result
            case "concat":
                return np.concatenate(rows, axis=-1)
            case "slice":
                return rows[0][..., self.column : self.column + self.size]
            case "add":
                return rows[0] + rows[1]
            case "mul":
                return rows[0] * rows[1]
            case "logistic":
                return expit(rows[0])
            case "tanh":
                return np.tanh(rows[0])
        return rows[0]

    def saturate(self, values: np.ndarray) -> np.ndarray:
        return values if self.limit is None else values.clip(-self.limit, self.limit)


class Graph:
    """Limits that are powers of two, and equal limits on what is joined or added, run fastest."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.inputs: dict[str, Node] = {}
        self.outputs: dict[str, Node] = {}

    def input(self, name: str, size: int, limit: float | None = None) -> Node:
        if name in self.inputs:
            raise ValueError(f"there is already an input named {name}")
        self.inputs[name] = self._append(Node("input", size, limit=limit))
        return self.inputs[name]

    def state(self, name: str, size: int, limit: float | None = None) -> Node:
        """The input ``state_<name>``: zero at first, then what ``carry`` gave it a step earlier."""
        return self.input(STATE_PREFIX + name, size, limit)

    def dense(
        self, x: Node, weights: ArrayLike, bias: ArrayLike, relu: bool = False, limit: float | None = None
    ) -> Node:
        """``x @ weights + bias``."""
        weights, bias = np.array(weights, float), np.array(bias, float)
        if bias.ndim != 1 or weights.shape != (x.size, len(bias)):
            raise ValueError(f"weights {weights.shape} and bias {bias.shape} do not fit {x.size} inputs")
        return self._append(Node("dense", len(bias), (x,), limit, relu, weights=weights, bias=bias))

    def concat(self, xs: Sequence[Node]) -> Node:
        return xs[0] if len(xs) == 1 else self._append(Node("concat", sum(x.size for x in xs), tuple(xs)))

    def split(self, x: Node, sizes: Sequence[int]) -> list[Node]:
        """Consecutive slices, which cost nothing to run."""
        if sum(sizes) != x.size:
            raise ValueError(f"slices of {list(sizes)} do not add up to {x.size}")
        return [
            self._append(Node("slice", size, (x,), column=sum(sizes[:index])))
            for index, size in enumerate(sizes)
        ]

    def add(self, a: Node, b: Node, limit: float | None = None) -> Node:
        return self._elementwise("add", (a, b), limit)

    def mul(self, a: Node, b: Node, limit: float | None = None) -> Node:
        return self._elementwise("mul", (a, b), limit)

    def logistic(self, x: Node) -> Node:
        return self._elementwise("logistic", (x,), 1.0)

    def tanh(self, x: Node) -> Node:
        return self._elementwise("tanh", (x,), 1.0)

    def carry(self, state: Node, tensor: Node) -> None:
        """Makes ``tensor`` the state's value in the next step."""
        (name,) = (name for name, node in self.inputs.items() if node is state)
        if tensor.size != state.size:
            raise ValueError(f"{name} has {state.size} values, not {tensor.size}")
        if state.limit not in (None, tensor.limit):
            tensor = self._elementwise("copy", (tensor,), state.limit)
        self.output(NEXT_PREFIX + name, tensor)

    def output(self, name: str, tensor: Node) -> None:
        # A tensor in the file has one name, so a second name takes a slice of the whole.
        if tensor.kind == "input" or tensor in self.outputs.values():
            (tensor,) = self.split(tensor, [tensor.size])
        self.outputs[name] = tensor

    @property
    def carries(self) -> dict[str, tuple[Node, Node]]:
        """Each state's input name -> (the state, its next value)."""
        states = {name: node for name, node in self.inputs.items() if name.startswith(STATE_PREFIX)}
        return {name: (node, self.outputs[NEXT_PREFIX + name]) for name, node in states.items()}

    def evaluate(self, inputs: Signals) -> dict[str, np.ndarray]:
        """Every output, as (steps, size). States start at zero, unless given for every step."""
        values = self.trace(inputs)
        return {name: values[node] for name, node in self.outputs.items()}

    def trace(self, inputs: Signals) -> dict[Node, np.ndarray]:
        """The values of every node, as ``evaluate`` finds them."""
        free = {name: pair for name, pair in self.carries.items() if name not in inputs}
        steps = len(next(iter(inputs.values())))
        states = {name: np.zeros((steps, state.size)) for name, (state, _) in free.items()}
        given = {**inputs, **states}
        for step in range(steps - 1 if free else 0):
            values = self._compute({name: rows[step] for name, rows in given.items()})
            for name, (_, following) in free.items():
                states[name][step + 1] = values[following]
        return self._compute(given)

    def _compute(self, inputs: Signals) -> dict[Node, np.ndarray]:
        values = {node: node.saturate(np.asarray(inputs[name], float)) for name, node in self.inputs.items()}
        for node in self.nodes:
            if node.sources:
                values[node] = node.saturate(node.compute(values))
        return values

    def _elementwise(self, kind: str, sources: tuple[Node, ...], limit: float | None) -> Node:
        if len({source.size for source in sources}) != 1:
            raise ValueError(f"{kind} needs equal sizes, not {[source.size for source in sources]}")
        return self._append(Node(kind, sources[0].size, sources, limit))

    def _append(self, node: Node) -> Node:
        self.nodes.append(node)
        return node
