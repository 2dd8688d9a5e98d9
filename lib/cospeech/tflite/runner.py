"""Runs a network on real numbers, step after step, and keeps its state between calls."""

import numpy as np

from cospeech.tflite.layout import Layout, phases
from cospeech.tflite.program import Program

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Mapping, Sequence, Tuple

    from cospeech.tflite.kernels import Kernel
    from cospeech.tflite.network import Network
    from cospeech.tflite.program import Call

    Plan = Tuple[List[Tuple[str, np.ndarray]], List[Call], List[Tuple[str, np.ndarray, Any]]]

# Any run is cut into blocks of these lengths, which bounds the plans that are kept. A live
# buffer of 85 ms is one block.
BLOCK_STEPS = (64, 17, 9, 8, 7, 6, 5, 4, 3, 2, 1)


class Runner(object):
    """Not thread-safe. ``word`` picks the arithmetic of a 32-bit or a 64-bit machine.

    How the steps are divided between calls never changes the result.
    """

    def __init__(self, network, word=np.intp):
        # type: (Network, Any) -> None
        self.network = network
        self._program = Program(word)
        self._layout = Layout(network, BLOCK_STEPS[0], word)
        self._before, self._inside, self._after = phases(network)
        self._step_calls = []  # type: List[List[Call]]
        self._plans = {}  # type: Dict[int, Plan]
        self._first_input = network.fed[0].name

    def reset(self):
        # type: () -> None
        """Sets every state back to zero."""
        for state, _ in self.network.carries:
            self._layout.rows[state][0] = 0

    def state(self):
        # type: () -> Dict[str, np.ndarray]
        """The real values that the next step starts from, by input name."""
        return {s.name: self._layout.rows[s][0] * s.scale for s, _ in self.network.carries}

    def run(self, inputs):
        # type: (Mapping[str, np.ndarray]) -> Dict[str, np.ndarray]
        """Maps each input but the states, as (steps, size), to each output but the states.

        Inputs are rounded and saturated; NaN counts as the lowest value.
        """
        steps = len(inputs[self._first_input])
        if steps not in BLOCK_STEPS:
            return self._run_in_blocks(inputs, steps)
        slots, calls, results = self._plans.get(steps) or self._plan(steps)
        for name, slot in slots:
            slot[...] = inputs[name]
        for function, arguments in calls:
            function(*arguments)
        return {name: integers.astype(float) * scale for name, integers, scale in results}

    def count_calls(self, steps):
        # type: (int) -> int
        """How many numpy calls a block takes: for small networks, these are most of the time."""
        slots, calls, results = self._plan(steps)
        return len(slots) + len(calls) + 2 * len(results)

    def _run_in_blocks(self, inputs, steps):
        # type: (Mapping[str, np.ndarray], int) -> Dict[str, np.ndarray]
        outputs = {t.name: np.empty((steps, t.size)) for t in self.network.results}
        start = 0
        while start < steps:
            stop = start + next(length for length in BLOCK_STEPS if start + length <= steps)
            block = self.run({t.name: inputs[t.name][start:stop] for t in self.network.fed})
            for name, rows in block.items():
                outputs[name][start:stop] = rows
            start = stop
        return outputs

    def _plan(self, steps):
        # type: (int) -> Plan
        program, rows = self._program, self._layout.rows
        while len(self._step_calls) < steps:
            self._step_calls.append(self._plan_step(len(self._step_calls)))
        block = slice(0, steps) if steps > 1 else 0
        slots = self._emit_quantise(steps)
        self._emit(self._before, block)
        calls = program.finish() + [call for step in self._step_calls[:steps] for call in step]
        self._emit(self._after, block)
        results = []
        for tensor in self.network.results:
            integers = rows[tensor][:steps]
            if self._layout.overlaps_state(tensor):
                integers = np.empty_like(integers)
                program.copy(rows[tensor][:steps], integers)
            results.append((tensor.name, integers, np.full(integers.shape, tensor.scale)))
        for state, _ in self.network.carries:
            program.copy(rows[state][steps], rows[state][0])
        self._plans[steps] = slots, calls + program.finish(), results
        return self._plans[steps]

    def _plan_step(self, step):
        # type: (int) -> List[Call]
        self._emit(self._inside, step)
        rows = self._layout.rows
        for state, following in self.network.carries:
            if (following, state, 0) in self._layout.copied:
                self._program.copy(rows[following][step], rows[state][step + 1])
        return self._program.finish()

    def _emit_quantise(self, steps):
        # type: (int) -> List[Tuple[str, np.ndarray]]
        """All inputs are laid end to end and quantised together. Returns the slot for each."""
        program, fed = self._program, self.network.fed
        counts = [steps * tensor.size for tensor in fed]
        reals = np.zeros(sum(counts))
        for ufunc, constants in (
            (np.fmax, [tensor.low * tensor.scale for tensor in fed]),
            (np.fmin, [tensor.high * tensor.scale for tensor in fed]),
            (np.divide, [tensor.scale for tensor in fed]),
        ):
            program.call(ufunc, reals, np.repeat(constants, counts), reals)
        program.call(np.rint, reals, reals)
        slots = [part.reshape(steps, -1) for part in np.split(reals, np.cumsum(counts)[:-1])]
        for tensor, slot in zip(fed, slots):
            program.copy(slot, self._layout.rows[tensor][:steps])
        return [(tensor.name, slot) for tensor, slot in zip(fed, slots)]

    def _emit(self, kernels, index):
        # type: (Sequence[Kernel], Any) -> None
        rows = self._layout.rows
        for kernel in kernels:
            if not kernel.pieces:
                sources = [rows[tensor][index] for tensor in kernel.inputs]
                kernel.emit(self._program, sources, rows[kernel.outputs[0]][index])
            for part, whole, column in self._layout.copied.intersection(kernel.pieces):
                inside_whole = rows[whole][index, column : column + part.size]
                self._program.copy(rows[part][index], inside_whole)
