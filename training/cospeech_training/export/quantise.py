"""Calibrates a Graph and compiles it to the bytes of a .tflite file."""

from collections.abc import Mapping, Sequence

import numpy as np

from cospeech.errors import CospeechError
from cospeech_training.export.graph import Graph, Node, Signals
from cospeech_training.export.ranges import Grid, choose_grids
from cospeech_training.export.rounding import round_weights
from cospeech_training.export.writer import FileWriter

_OPERATORS = {"add": "ADD", "mul": "MUL", "logistic": "LOGISTIC", "tanh": "TANH", "copy": "QUANTIZE"}


def quantise(graph: Graph, calibration: Sequence[Signals], bits: int = 16) -> bytes:
    """Weights get 8 bits and activations ``bits``, 8 or 16. ``calibration`` holds typical runs."""
    traces = [graph.trace(run) for run in calibration]
    seen = {node: np.concatenate([trace[node] for trace in traces]) for node in graph.nodes}
    if not all(np.isfinite(values).all() for values in seen.values()):
        raise CospeechError("the network gives values that are not finite, so it cannot be quantised")
    return _Compiler(graph, seen, bits).compile()


class _Compiler:
    def __init__(self, graph: Graph, seen: Mapping[Node, np.ndarray], bits: int) -> None:
        self._graph, self._seen, self._bits = graph, seen, bits
        self._grids = choose_grids(graph, seen, bits)
        self._file = FileWriter()
        names = {node: name for name, node in (graph.inputs | graph.outputs).items()}
        self._indices = {
            node: self._activation(names.get(node, f"{node.kind}_{number}"), node.size, self._grids[node])
            for number, node in enumerate(graph.nodes)
        }

    def compile(self) -> bytes:
        for node in self._graph.nodes:
            sources = [self._indices[source] for source in node.sources]
            if node.kind == "dense":
                self._dense(node)
            elif node.kind == "concat":
                parts = [self._on_grid(part, self._grids[node]) for part in node.sources]
                self._file.operator("CONCATENATION", parts, [self._indices[node]])
            elif node.kind == "slice" and node.column == 0:
                self._split(node)
            elif node.kind in _OPERATORS:
                self._file.operator(_OPERATORS[node.kind], sources, [self._indices[node]])
        inputs, outputs = self._graph.inputs.values(), self._graph.outputs.values()
        return self._file.finish([self._indices[n] for n in inputs], [self._indices[n] for n in outputs])

    def _activation(self, name: str, size: int, grid: Grid) -> int:
        return self._file.activation(name, size, self._bits, grid.scale, grid.zero_point)

    def _on_grid(self, node: Node, grid: Grid) -> int:
        if self._grids[node] == grid:
            return self._indices[node]
        rescaled = self._activation(f"rescaled_{self._indices[node]}", node.size, grid)
        self._file.operator("QUANTIZE", [self._indices[node]], [rescaled])
        return rescaled

    def _split(self, first: Node) -> None:
        whole, parts = first.sources[0], []
        for node in self._graph.nodes[self._graph.nodes.index(first) :]:
            parts.append(node)
            if node.column + node.size == whole.size:
                break
        sizes = self._file.constant("sizes", np.array([part.size for part in parts], np.int32))
        axis = self._file.constant("axis", np.array(1, np.int32))
        self._file.operator("SPLIT_V", [self._indices[whole], sizes, axis], [self._indices[p] for p in parts])

    def _dense(self, node: Node) -> None:
        source, inputs = node.sources[0], self._seen[node.sources[0]]
        input_scale, output_scale = self._grids[source].scale, self._grids[node].scale
        # The floors keep the bias of an all but dead unit in range, and its multiplier above zero.
        floor = np.maximum(np.abs(node.bias) / 2 ** (self._bits + 14), output_scale / 2**24) / input_scale
        scales = np.maximum(np.abs(node.weights).max(axis=0) / 127, floor).astype(np.float32).astype(float)
        weights = round_weights(node.weights, scales, inputs)
        bias = node.bias + inputs.mean(axis=0) @ (node.weights - weights * scales)
        integers = np.rint(bias / (input_scale * scales)).astype(np.int32 if self._bits == 8 else np.int64)
        index = self._indices[node]
        operands = [
            self._indices[source],
            self._file.constant(f"weights_{index}", weights.T, scales),
            self._file.constant(f"bias_{index}", integers, input_scale * scales),
        ]
        self._file.operator("FULLY_CONNECTED", operands, [index], relu=node.relu)
