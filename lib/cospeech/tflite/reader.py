"""Turns the bytes of a .tflite file into a Network, or refuses them with the reason."""

import numpy as np

from cospeech.errors import ModelError
from cospeech.tflite import schema
from cospeech.tflite.flatbuffer import Table
from cospeech.tflite.kernels import KERNELS
from cospeech.tflite.network import Constant, Network, Operator, Tensor

MYPY = False
if MYPY:
    from typing import Dict, List, Tuple

MAX_FILE_BYTES = 4 << 20
MAX_OPERATORS = 128
MAX_TENSORS = 512
MAX_TENSOR_SIZE = 4096
MAX_ACTIVATIONS = 1 << 14
MAX_WEIGHTS = 1 << 22
SCALE_RANGE = (1e-18, 1e9)

_ACTIVATION_BITS = {"INT8": 8, "INT16": 16}
_CONSTANT_DTYPES = {"INT8": "i1", "INT32": "<i4", "INT64": "<i8"}
# The code of each operator's options table, and the field in it that names the fused activation.
_OPTIONS = {"FULLY_CONNECTED": (8, 0), "CONCATENATION": (10, 1), "ADD": (11, 0), "MUL": (21, 0)}


def read_network(data):
    # type: (bytes) -> Network
    """Raises ModelError for a damaged file, and for anything that cannot be run exactly."""
    if len(data) > MAX_FILE_BYTES:
        raise ModelError("the network is over the limit of %d MB" % (MAX_FILE_BYTES >> 20))
    if data[4:8] != schema.FILE_IDENTIFIER:
        raise ModelError("not a .tflite file: it lacks the TFL3 mark")
    model = Table(data)
    if model.scalar(0, "I") != schema.SCHEMA_VERSION:
        raise ModelError("TFLite schema version %d is not supported" % model.scalar(0, "I"))
    return _GraphReader(model).read()


def _item(items, index, what):
    # type: (List[Table], int, str) -> Table
    if not 0 <= index < len(items):
        raise ModelError("the file is damaged: it refers to %s %d of %d" % (what, index, len(items)))
    return items[index]


def _indices(table, field):
    # type: (Table, int) -> List[int]
    return list(table.array(field, "<i4", MAX_TENSORS, "tensors").tolist())


def _operator_name(code):
    # type: (Table) -> str
    number = max(code.scalar(0, "b"), code.scalar(3, "i"))
    name = code.text(1) or schema.OPERATOR_NAMES.get(number, "number %d" % number)
    if name not in KERNELS or code.text(1):
        raise ModelError("operator %s is not supported; use only %s" % (name, ", ".join(sorted(KERNELS))))
    return name


def _has_relu(name, operator, bits):
    # type: (str, Table, int) -> bool
    """Checks the options, of which only a fused ReLU changes what the kernels do."""
    if name not in _OPTIONS:
        return False
    options_type, activation_field = _OPTIONS[name]
    options = operator.table(4)
    if options is None or operator.scalar(3, "B") != options_type:
        raise ModelError("the file is damaged: %s lacks its options" % name)
    if name == "CONCATENATION" and options.scalar(0, "i") not in (1, -1):
        raise ModelError("CONCATENATION is supported along the last axis only")
    if name == "FULLY_CONNECTED" and options.scalar(1, "b"):
        raise ModelError("FULLY_CONNECTED with shuffled weights is not supported")
    if name == "ADD" and bits == 16 and options.scalar(1, "B", 1):
        raise ModelError("INT16 ADD is supported only with pot_scale_int16 off")
    activation = schema.ACTIVATION_NAMES.get(options.scalar(activation_field, "b"), "unknown")
    if activation != "NONE" and (activation != "RELU" or name == "CONCATENATION"):
        raise ModelError("%s with fused activation %s is not supported" % (name, activation))
    return activation == "RELU"


def _quantisation(tensor):
    # type: (Table) -> Tuple[np.ndarray, np.ndarray]
    table = tensor.table(4)
    if table is None:
        return np.zeros(0), np.zeros(0)
    with np.errstate(invalid="ignore"):
        scales = table.array(2, "<f4", MAX_TENSOR_SIZE, "scales").astype(np.float64)
        usable = np.all((scales >= SCALE_RANGE[0]) & (scales <= SCALE_RANGE[1]))
    if not usable or table.scalar(6, "i"):
        raise ModelError("tensor '%s' has an unusable quantisation scale" % tensor.text(3))
    return scales, table.array(3, "<i8", MAX_TENSOR_SIZE, "zero points")


def _layout(tensor):
    # type: (Table) -> Tuple[str, List[int]]
    """The type's name and the shape."""
    shape = tensor.array(0, "<i4", 8, "dimensions").tolist()
    if len(shape) > 2 or not all(1 <= length <= MAX_TENSOR_SIZE for length in shape):
        raise ModelError(
            "tensor '%s' has shape %s; the limit is two axes of %d" % (tensor.text(3), shape, MAX_TENSOR_SIZE)
        )
    if tensor.scalar(5, "B") or tensor.table(6) is not None:
        raise ModelError("tensor '%s' is variable or sparse: not supported" % tensor.text(3))
    return schema.TYPE_NAMES.get(tensor.scalar(1, "b"), "of an unknown type"), shape


def _activation(tensor):
    # type: (Table) -> Tensor
    name = tensor.text(3)
    type_name, shape = _layout(tensor)
    if type_name not in _ACTIVATION_BITS:
        raise ModelError("tensor '%s' is %s; quantise it to INT8 or INT16" % (name, type_name))
    if len(shape) != 2 or shape[0] != 1:
        raise ModelError("tensor '%s' has shape %s, not (1, size)" % (name, shape))
    scales, zero_points = _quantisation(tensor)
    if len(scales) != 1 or len(zero_points) != 1:
        raise ModelError("tensor '%s' needs exactly one scale and zero point" % name)
    bits, zero_point = _ACTIVATION_BITS[type_name], int(zero_points[0])
    if not -128 <= zero_point <= 127 or (bits == 16 and zero_point):
        raise ModelError("tensor '%s' cannot have zero point %d" % (name, zero_point))
    return Tensor(name, shape[1], bits, float(scales[0]), zero_point)


class _GraphReader(object):
    """Walks the operators in order, so that nothing is read before it is written."""

    def __init__(self, model):
        # type: (Table) -> None
        self._graph = _item(model.tables(2, 1, "subgraphs"), 0, "subgraph")
        self._codes = model.tables(1, MAX_OPERATORS, "operator codes")
        self._buffers = model.tables(4, 2 * MAX_TENSORS, "buffers")
        self._tensors = self._graph.tables(0, MAX_TENSORS, "tensors")
        self._written = {}  # type: Dict[int, Tensor]
        self._weights = 0

    def read(self):
        # type: () -> Network
        operators = self._graph.tables(3, MAX_OPERATORS, "operators")
        names = [_operator_name(_item(self._codes, op.scalar(0, "I"), "code")) for op in operators]
        inputs = [self._write(index) for index in _indices(self._graph, 1)]
        kernels = [KERNELS[name](self._operator(name, op)) for name, op in zip(names, operators)]
        outputs = [self._written.get(index) for index in _indices(self._graph, 2)]
        if None in outputs:
            raise ModelError("the file is damaged: no operator writes one of its outputs")
        return Network(inputs, [tensor for tensor in outputs if tensor], kernels)

    def _operator(self, name, table):
        # type: (str, Table) -> Operator
        indices = [index for index in _indices(table, 1) if index != -1]  # -1: no bias
        count = sum(index in self._written for index in indices)
        if not count or not all(index in self._written for index in indices[:count]):
            raise ModelError("%s reads a constant, or a tensor that nothing has written" % name)
        inputs = [self._written[index] for index in indices[:count]]
        constants = [self._constant(index) for index in indices[count:]]
        outputs = [self._write(index) for index in _indices(table, 2)]
        if not outputs or len({tensor.bits for tensor in inputs + outputs}) != 1:
            raise ModelError("%s needs inputs and outputs of one type" % name)
        return Operator(name, inputs, constants, outputs, _has_relu(name, table, outputs[0].bits))

    def _write(self, index):
        # type: (int) -> Tensor
        if index in self._written:
            raise ModelError("the file is damaged: tensor %d is written twice" % index)
        self._written[index] = _activation(_item(self._tensors, index, "tensor"))
        if sum(tensor.size for tensor in self._written.values()) > MAX_ACTIVATIONS:
            raise ModelError("the network is over the limit of %d activations" % MAX_ACTIVATIONS)
        return self._written[index]

    def _constant(self, index):
        # type: (int) -> Constant
        tensor = _item(self._tensors, index, "tensor")
        type_name, shape = _layout(tensor)
        if type_name not in _CONSTANT_DTYPES:
            raise ModelError("constant '%s' is %s: not supported" % (tensor.text(3), type_name))
        dtype, count = np.dtype(_CONSTANT_DTYPES[type_name]), int(np.prod(shape))
        self._weights += count
        if self._weights > MAX_WEIGHTS:
            raise ModelError("the network is over the limit of %d weights" % MAX_WEIGHTS)
        stored = _item(self._buffers, tensor.scalar(2, "I"), "buffer")
        raw = stored.array(0, "u1", MAX_FILE_BYTES, "bytes")
        scales, zero_points = _quantisation(tensor)
        if len(raw) != count * dtype.itemsize or np.any(zero_points):
            raise ModelError("constant '%s' is damaged, or has a zero point" % tensor.text(3))
        return Constant(raw.copy().view(dtype).reshape(shape), scales)
