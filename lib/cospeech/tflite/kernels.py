"""The operators. Each is checked and folded into constants once, then emits its numpy calls."""

import numpy as np

from cospeech.tflite.fixed_point import INT32_MAX, Rescale, Saturate, round_once, round_twice
from cospeech.tflite.tables import activation_table

MYPY = False
if MYPY:
    from typing import Callable, Dict, List, Tuple

    from cospeech.tflite.network import Operator, Tensor
    from cospeech.tflite.program import Program

    Piece = Tuple[Tensor, Tensor, int]

_MOST_UNTHREADED_WEIGHTS = 9215


class Kernel(object):
    """``pieces`` lists (part, whole, column) for a kernel that only moves integers about.

    The runner stores such a part inside its whole wherever it can, and then nothing runs.
    """

    weight_count = 0

    def __init__(self, operator):
        # type: (Operator) -> None
        self.name = operator.name
        self.inputs = operator.inputs
        self.outputs = operator.outputs
        self.pieces = []  # type: List[Piece]

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        """Appends the calls for one row, or for a block of rows."""
        raise NotImplementedError


class Pieces(Kernel):
    def __init__(self, operator, parts, whole):
        # type: (Operator, List[Tensor], Tensor) -> None
        Kernel.__init__(self, operator)
        operator.require(all(part.matches(whole) for part in parts), "mixes quantisation scales")
        column = 0
        for part in parts:
            self.pieces.append((part, whole, column))
            column += part.size
        operator.require(column == whole.size, "has sizes that do not add up")
        for output in self.outputs:
            output.low = min(tensor.low for tensor in self.inputs)
            output.high = max(tensor.high for tensor in self.inputs)


def _concatenation(operator):
    # type: (Operator) -> Kernel
    operator.expect(inputs=len(operator.inputs))
    return Pieces(operator, operator.inputs, operator.outputs[0])


def _split(operator):
    # type: (Operator) -> Kernel
    operator.expect(inputs=1, constants=[2], outputs=None)
    sizes, axis = (constant.values.ravel().tolist() for constant in operator.constants)
    operator.require(axis in ([1], [-1]), "is supported along the last axis only")
    operator.require(sizes == [part.size for part in operator.outputs], "has the wrong sizes")
    return Pieces(operator, operator.outputs, operator.inputs[0])


class Rescaling(Kernel):
    """A kernel whose last steps are to rescale 32-bit integers and to saturate."""

    def _end_with(self, operator, rescale):
        # type: (Operator, Rescale) -> None
        operator.require(rescale.peak < 1 << 63, "can overflow 64 bits")
        if operator.relu:
            rescale.ignore_negatives()
        self._rescale = rescale
        self._saturate = Saturate(operator, rescale.low, rescale.high)

    def _emit_end(self, program, source, target):
        # type: (Program, np.ndarray, np.ndarray) -> None
        self._saturate.emit(program, self._rescale.emit(program, source, target), target)


class FullyConnected(Rescaling):
    def __init__(self, operator):
        # type: (Operator) -> None
        Kernel.__init__(self, operator)
        operator.expect(inputs=1, constants=[1, 2])
        source, target = self.inputs[0], self.outputs[0]
        self._weights = operator.constants[0].values
        self.weight_count = self._weights.size
        fits = self._weights.shape == (target.size, source.size)
        operator.require(fits and self._weights.dtype == np.int8, "has weights that do not fit")
        self._bias = self._read_bias(operator)
        gain = np.abs(self._weights.astype(np.int16)).sum(axis=1, dtype=np.int64).max()
        self._peak = int(gain) * source.peak
        # TFLite sums in 64 bits only where the bias has that many.
        is_wide = operator.constants[-1].values.dtype.itemsize == 8
        rounding = round_once if is_wide else round_twice
        terms = [rounding(ratio) for ratio in self._ratios(operator)]
        # With two roundings the sign of the whole sum matters, so the bias cannot wait.
        self._adds_bias = not is_wide and not operator.relu
        if not is_wide:
            self._peak += max(abs(bias) for bias in self._bias)
            operator.require(self._peak <= INT32_MAX, "can overflow 32 bits")
        if not self._adds_bias:
            terms = [(m, o + b * m, step, s) for (m, o, step, s), b in zip(terms, self._bias)]
        self._end_with(operator, Rescale(terms, -self._peak, self._peak))
        self._relu = operator.relu

    def _read_bias(self, operator):
        # type: (Operator) -> List[int]
        source, target = self.inputs[0], self.outputs[0]
        if len(operator.constants) == 1:
            return [0] * target.size
        bias = operator.constants[1].values
        fits = bias.shape == (target.size,) and bias.dtype.itemsize == source.bits // 2
        operator.require(fits, "needs a bias per output: INT32 for INT8, INT64 for INT16")
        return list(bias.tolist())

    def _ratios(self, operator):
        # type: (Operator) -> List[float]
        source, target = self.inputs[0], self.outputs[0]
        scales = operator.constants[0].scales.tolist()
        operator.require(len(scales) in (1, target.size), "has the wrong number of weight scales")
        products = [source.scale * scale for scale in scales]
        if len(products) == 1:  # TFLite multiplies in float32 when all outputs share a scale.
            products = [float(np.float32(products[0]))] * target.size
        operator.require(max(products) < 128 * target.scale, "has too small an output scale")
        return [product / target.scale for product in products]

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        # 64-bit numpy comes with BLAS, which is fastest in float64 and exact below 2**53.
        # The robot's has none, and there the int32 product is over twice as fast.
        if program.word == np.int64 and self._rescale.peak < 1 << 53 and not self._adds_bias:
            self._emit_float(program, sources[0], target)
            return
        dtype = program.word if self._peak <= INT32_MAX else np.int64
        weights = program.keep(self, lambda: self._weights.astype(dtype).T)
        sums = program.scratch("sums", target.shape, dtype)
        program.call(program.cast(sources[0], "operand", dtype).dot, weights, sums)
        if self._adds_bias:
            program.apply(np.add, sums, self._bias, sums)
        self._emit_end(program, sums, target)

    def _emit_float(self, program, source, target):
        # type: (Program, np.ndarray, np.ndarray) -> None
        padded = program.scratch("padded", source.shape[:-1] + (source.shape[-1] + 1,), float)
        sums = program.scratch("sums", target.shape, float)
        program.copy(source, padded[..., :-1])
        weights = program.keep(self, self._folded_weights)
        # Past a size, OpenBLAS wakes its threads for one row, and they then spin on every core.
        width = max(_MOST_UNTHREADED_WEIGHTS // len(weights), 1) if sums.ndim == 1 else weights.shape[1]
        for first in range(0, weights.shape[1], width):
            part = program.keep((self, first, width), weights[:, first : first + width].copy)
            program.call(padded.dot, part, sums[..., first : first + width])
        if not self._relu:  # The copy truncates, which floors all that a ReLU keeps.
            program.call(np.floor, sums, sums)
        program.copy(sums, target)
        self._saturate.emit(program, target, target)

    def _folded_weights(self):
        # type: () -> np.ndarray
        """Weights that rescale as well, with a last row that adds the bias and the rounding."""
        multipliers, offsets, shifts = (
            np.array(terms, float)
            for terms in (self._rescale.multipliers, self._rescale.offsets, self._rescale.shifts)
        )
        return np.vstack([self._weights.T * multipliers, offsets]) / 2.0**shifts


def _check_elementwise(operator, inputs):
    # type: (Operator, int) -> None
    operator.expect(inputs)
    sizes = {tensor.size for tensor in operator.inputs + operator.outputs}
    operator.require(len(sizes) == 1, "needs tensors of one size")


class Mul(Rescaling):
    def __init__(self, operator):
        # type: (Operator) -> None
        Kernel.__init__(self, operator)
        _check_elementwise(operator, 2)
        left, right = self.inputs
        product_scale = float(np.float32(left.scale * right.scale))
        operator.require(product_scale < 1e9 * self.outputs[0].scale, "can overflow 32 bits")
        ratio = float(np.float32(product_scale / self.outputs[0].scale))
        ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        self._end_with(operator, Rescale([round_twice(ratio)], min(ends), max(ends)))

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        products = program.scratch("sums", target.shape, program.word)
        program.call(np.multiply, sources[0], sources[1], products)
        self._emit_end(program, products, target)


class Add(Rescaling):
    def __init__(self, operator):
        # type: (Operator) -> None
        Kernel.__init__(self, operator)
        _check_elementwise(operator, 2)
        target = self.outputs[0]
        headroom = 20 if target.bits == 8 else 15
        common_scale = 2.0 * max(tensor.scale for tensor in self.inputs)
        if all(tensor.scale == target.scale for tensor in self.inputs):
            headroom, common_scale = 0, target.scale  # The general way gives the plain sum.
        ratio = common_scale / (target.scale * (1 << headroom))
        operator.require(ratio < 1 or not headroom, "has too small an output scale")
        self._aligns = [
            Rescale([round_twice(tensor.scale / common_scale, headroom)], tensor.low, tensor.high)
            for tensor in self.inputs
        ]
        low, high = sum(a.low for a in self._aligns), sum(a.high for a in self._aligns)
        self._end_with(operator, Rescale([round_twice(ratio)], low, high))

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        left, right = (
            align.emit(program, source, program.scratch(side, target.shape, program.word))
            for align, source, side in zip(self._aligns, sources, ("left", "right"))
        )
        program.call(np.add, left, right, target)
        self._emit_end(program, target, target)


class Quantize(Rescaling):
    def __init__(self, operator):
        # type: (Operator) -> None
        Kernel.__init__(self, operator)
        source, target = self.inputs[0], self.outputs[0]
        terms = [round_twice(source.scale / target.scale)]
        self._end_with(operator, Rescale(terms, source.low, source.high))

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        self._emit_end(program, sources[0], target)


def _quantize(operator):
    # type: (Operator) -> Kernel
    _check_elementwise(operator, 1)
    if operator.outputs[0].matches(operator.inputs[0]):
        return Pieces(operator, operator.outputs, operator.inputs[0])
    return Quantize(operator)


class Curve(Kernel):
    """LOGISTIC and TANH."""

    def __init__(self, operator):
        # type: (Operator) -> None
        Kernel.__init__(self, operator)
        _check_elementwise(operator, 1)
        source, target = self.inputs[0], self.outputs[0]
        steps = 32768 if target.bits == 16 else 128 if self.name == "TANH" else 256
        operator.require(target.scale * steps == 1, "needs an output scale of 1/%d" % steps)
        operator.require(source.bits == 8 or source.scale <= 4, "has too large an input scale")
        self._table = activation_table(self.name, source, target).astype(np.int16)
        target.low, target.high = int(self._table.min()), int(self._table.max())

    def emit(self, program, sources, target):
        # type: (Program, List[np.ndarray], np.ndarray) -> None
        table = program.keep(self, lambda: self._table.astype(program.word))
        program.call(table.take, sources[0], None, target, "wrap")


KERNELS = {
    "ADD": Add,
    "CONCATENATION": _concatenation,
    "FULLY_CONNECTED": FullyConnected,
    "LOGISTIC": Curve,
    "MUL": Mul,
    "QUANTIZE": _quantize,
    "SPLIT_V": _split,
    "TANH": Curve,
}  # type: Dict[str, Callable[[Operator], Kernel]]
