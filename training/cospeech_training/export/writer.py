"""Writes tensors and operators as a TFLite flatbuffer."""

from collections.abc import Sequence

import flatbuffers
import numpy as np
import tflite
from numpy.typing import ArrayLike

from cospeech.tflite.schema import FILE_IDENTIFIER, SCHEMA_VERSION

# The first version of each operator that takes 8-bit and 16-bit activations, in that order.
_VERSIONS = {
    "ADD": (2, 4),
    "CONCATENATION": (2, 3),
    "FULLY_CONNECTED": (4, 7),
    "LOGISTIC": (2, 3),
    "MUL": (3, 4),
    "QUANTIZE": (1, 2),
    "SPLIT_V": (2, 1),
    "TANH": (2, 3),
}
_BUFFER_ALIGNMENT = 16


class FileWriter:
    """Add tensors, then the operators on them in running order, then ``finish``."""

    def __init__(self) -> None:
        self._builder = flatbuffers.Builder()
        self._buffers = [self._table("Buffer")]  # Buffer 0 is empty, for tensors that hold no data.
        self._tensors: list[int] = []
        self._operators: list[int] = []
        self._names: list[str] = []
        self._bits = 8

    def activation(self, name: str, size: int, bits: int, scale: float, zero_point: int = 0) -> int:
        self._bits = bits
        return self._tensor(name, (1, size), f"INT{bits}", [scale], zero_point, buffer=0)

    def constant(self, name: str, values: np.ndarray, scales: ArrayLike = ()) -> int:
        self._builder.Prep(_BUFFER_ALIGNMENT, values.nbytes)
        self._buffers.append(self._table("Buffer", Data=self._builder.CreateByteVector(values.tobytes())))
        return self._tensor(name, values.shape, values.dtype.name.upper(), scales, 0, len(self._buffers) - 1)

    def operator(self, name: str, inputs: Sequence[int], outputs: Sequence[int], relu: bool = False) -> None:
        if name not in self._names:
            self._names.append(name)
        fused = {"FusedActivationFunction": tflite.ActivationFunctionType.RELU if relu else 0}
        table, fields = {
            "ADD": ("AddOptions", {**fused, "PotScaleInt16": False}),
            "CONCATENATION": ("ConcatenationOptions", {"Axis": 1}),
            "FULLY_CONNECTED": ("FullyConnectedOptions", fused),
            "MUL": ("MulOptions", fused),
            "SPLIT_V": ("SplitVOptions", {"NumSplits": len(outputs)}),
        }.get(name, ("NONE", {}))
        operator = self._table(
            "Operator",
            OpcodeIndex=self._names.index(name),
            Inputs=self._numbers(inputs, np.int32),
            Outputs=self._numbers(outputs, np.int32),
            BuiltinOptionsType=getattr(tflite.BuiltinOptions, table),
            BuiltinOptions=self._table(table, **fields) if fields else 0,
        )
        self._operators.append(operator)

    def finish(self, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
        graph = self._table(
            "SubGraph",
            Tensors=self._tables(self._tensors),
            Inputs=self._numbers(inputs, np.int32),
            Outputs=self._numbers(outputs, np.int32),
            Operators=self._tables(self._operators),
        )
        model = self._table(
            "Model",
            Version=SCHEMA_VERSION,
            OperatorCodes=self._tables([self._operator_code(name) for name in self._names]),
            Subgraphs=self._tables([graph]),
            Description=self._builder.CreateString("cospeech"),
            Buffers=self._tables(self._buffers),
        )
        self._builder.Finish(model, file_identifier=FILE_IDENTIFIER)
        return bytes(self._builder.Output())

    def _operator_code(self, name: str) -> int:
        code = getattr(tflite.BuiltinOperator, name)
        version = _VERSIONS.get(name, (1, 1))[self._bits == 16]
        return self._table(
            "OperatorCode", DeprecatedBuiltinCode=min(code, 127), BuiltinCode=code, Version=version
        )

    def _tensor(
        self, name: str, shape: Sequence[int], type_name: str, scales: ArrayLike, zero_point: int, buffer: int
    ) -> int:
        quantisation = self._table(
            "QuantizationParameters",
            Scale=self._numbers(scales, np.float32),
            ZeroPoint=self._numbers([zero_point] * np.size(scales), np.int64),
        )
        tensor = self._table(
            "Tensor",
            Shape=self._numbers(shape, np.int32),
            Type=getattr(tflite.TensorType, type_name),
            Buffer=buffer,
            Name=self._builder.CreateString(name),
            Quantization=quantisation,
        )
        self._tensors.append(tensor)
        return len(self._tensors) - 1

    def _table(self, kind: str, **fields: object) -> int:
        getattr(tflite, f"{kind}Start")(self._builder)
        for name, value in fields.items():
            getattr(tflite, f"{kind}Add{name}")(self._builder, value)
        return getattr(tflite, f"{kind}End")(self._builder)

    def _numbers(self, values: ArrayLike, dtype: type) -> int:
        return self._builder.CreateNumpyVector(np.array(values, dtype))

    def _tables(self, offsets: Sequence[int]) -> int:
        self._builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return self._builder.EndVector()
