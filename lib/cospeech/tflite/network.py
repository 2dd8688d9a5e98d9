"""A checked network: its tensors, its kernels in running order, and the state that it carries."""

from cospeech.errors import ModelError

MYPY = False
if MYPY:
    from typing import Dict, List, Optional, Sequence, Tuple

    import numpy as np

    from cospeech.tflite.kernels import Kernel

STATE_PREFIX = "state_"
NEXT_PREFIX = "next_"


class Tensor(object):
    """One row of ``size`` integers, each standing for ``scale * (integer - zero_point)``.

    The interpreter keeps integers with the zero point already taken off. ``low`` and ``high``
    bound those; the kernel that writes the tensor narrows them where it can.
    """

    def __init__(self, name, size, bits, scale, zero_point):
        # type: (str, int, int, float, int) -> None
        self.name = name
        self.size = size
        self.bits = bits
        self.scale = scale
        self.zero_point = zero_point
        self.low = -(1 << (bits - 1)) - zero_point
        self.high = (1 << (bits - 1)) - 1 - zero_point

    @property
    def peak(self):
        # type: () -> int
        return max(-self.low, self.high)

    def matches(self, other):
        # type: (Tensor) -> bool
        """Whether the same integer means the same value in both."""
        mine = (self.bits, self.scale, self.zero_point)
        return mine == (other.bits, other.scale, other.zero_point)


class Constant(object):
    """Weights, biases or sizes stored in the file."""

    def __init__(self, values, scales):
        # type: (np.ndarray, np.ndarray) -> None
        self.values = values
        self.scales = scales


class Operator(object):
    """An operator as the file gives it, with its inputs sorted into tensors and constants."""

    def __init__(self, name, inputs, constants, outputs, relu):
        # type: (str, List[Tensor], List[Constant], List[Tensor], bool) -> None
        self.name = name
        self.inputs = inputs
        self.constants = constants
        self.outputs = outputs
        self.relu = relu

    def require(self, condition, problem):
        # type: (object, str) -> None
        if not condition:
            raise ModelError("%s writing '%s' %s" % (self.name, self.outputs[0].name, problem))

    def expect(self, inputs, constants=(0,), outputs=1):
        # type: (int, Sequence[int], Optional[int]) -> None
        counts_fit = len(self.inputs) == inputs and len(self.constants) in constants
        self.require(counts_fit, "has the wrong number of tensors or constants as inputs")
        self.require(outputs in (None, len(self.outputs)), "has the wrong number of outputs")


class Network(object):
    """Never changes once read, so any number of runners can share it.

    ``inputs`` and ``outputs`` map names to tensors, states included. ``carries`` pairs each
    ``state_X`` input with its ``next_state_X`` output.
    """

    def __init__(self, inputs, outputs, kernels):
        # type: (Sequence[Tensor], Sequence[Tensor], Sequence[Kernel]) -> None
        self.inputs = _by_name(inputs, "inputs")
        self.outputs = _by_name(outputs, "outputs")
        self.kernels = tuple(kernels)
        self.carries = tuple(self._carry(t) for t in inputs if t.name.startswith(STATE_PREFIX))
        carried = {tensor for pair in self.carries for tensor in pair}
        self.fed = tuple(tensor for tensor in inputs if tensor not in carried)
        self.results = tuple(tensor for tensor in outputs if tensor not in carried)
        if not self.fed or not self.results:
            raise ModelError("the network needs an input and an output besides its state")

    def _carry(self, state):
        # type: (Tensor) -> Tuple[Tensor, Tensor]
        following = self.outputs.get(NEXT_PREFIX + state.name)
        if following is None or following.size != state.size or not following.matches(state):
            raise ModelError(
                "input '%s' needs an output '%s' of the same size and quantisation"
                % (state.name, NEXT_PREFIX + state.name)
            )
        return state, following


def _by_name(tensors, what):
    # type: (Sequence[Tensor], str) -> Dict[str, Tensor]
    named = {tensor.name: tensor for tensor in tensors}
    if len(named) != len(tensors):
        raise ModelError("two of the network's %s have the same name" % what)
    return named
