"""Where each tensor is stored, and which kernels must run one step at a time."""

import numpy as np

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Set, Tuple

    from cospeech.tflite.kernels import Kernel
    from cospeech.tflite.network import Network, Tensor


class Layout(object):
    """Gives every tensor a row per step, sharing storage so that moving integers costs nothing.

    The parts of a concatenation are written straight into the whole, and a step's next state
    straight into the following row of the state. ``copied`` holds what could not be shared.
    """

    def __init__(self, network, steps, word):
        # type: (Network, int, Any) -> None
        self._homes = {}  # type: Dict[Tensor, Tuple[Tensor, int, int]]
        self._state_holders = {state for state, _ in network.carries}
        self.copied = set()  # type: Set[Tuple[Tensor, Tensor, int]]
        # Outer tensors first, so that each knows its row before anything moves into it.
        pieces = [piece for kernel in network.kernels[::-1] for piece in kernel.pieces]
        sliced = [p for k in network.kernels for p in k.pieces if p[0] in k.outputs]
        for part, whole, column in sliced:
            self._share(part, whole, column, 0)
        for state, following in network.carries:
            self._share(following, state, 0, 1)
        for part, whole, column in pieces:
            if (part, whole, column) not in sliced:
                self._share(part, whole, column, 0)
        tensors = list(network.inputs.values()) + [t for k in network.kernels for t in k.outputs]
        places = {tensor: self._locate(tensor) for tensor in tensors}
        height = steps + 1 + max(row for _, _, row in places.values())
        roots = {t: np.zeros((height, t.size), word) for t in tensors if t not in self._homes}
        self.rows = {
            tensor: roots[root][row:, column : column + tensor.size]
            for tensor, (root, column, row) in places.items()
        }

    def overlaps_state(self, tensor):
        # type: (Tensor) -> bool
        """Whether the tensor's first row may change when the state moves up after a block."""
        root, _, row = self._locate(tensor)
        return not row and root in self._state_holders

    def _locate(self, tensor):
        # type: (Tensor) -> Tuple[Tensor, int, int]
        column = row = 0
        while tensor in self._homes:
            tensor, columns, rows = self._homes[tensor]
            column, row = column + columns, row + rows
        return tensor, column, row

    def _share(self, part, whole, column, row):
        # type: (Tensor, Tensor, int, int) -> None
        root, _, whole_row = self._locate(whole)
        # A state inside another's next row would be overwritten when the last rows move up.
        holds_state = part in self._state_holders
        if part in self._homes or root is part or (holds_state and row + whole_row):
            self.copied.add((part, whole, column))
        else:
            self._homes[part] = (whole, column, row)
            if holds_state:
                self._state_holders.add(root)


def phases(network):
    # type: (Network) -> Tuple[List[Kernel], List[Kernel], List[Kernel]]
    """The kernels before, inside and after the loop through the state.

    Only those that both read the state and feed the next one need to run step by step.
    """
    from_state = {state for state, _ in network.carries}
    for kernel in network.kernels:
        if from_state.intersection(kernel.inputs):
            from_state.update(kernel.outputs)
    to_state = {following for _, following in network.carries}
    for kernel in network.kernels[::-1]:
        if to_state.intersection(kernel.outputs):
            to_state.update(kernel.inputs)
    before = [kernel for kernel in network.kernels if kernel.outputs[0] not in from_state]
    rest = [kernel for kernel in network.kernels if kernel not in before]
    inside = [kernel for kernel in rest if to_state.intersection(kernel.outputs)]
    return before, inside, [kernel for kernel in rest if kernel not in inside]
