"""Runs a .tflite file on tflite-runtime's reference kernels, which the robot's interpreter must equal."""

from importlib.util import find_spec

import numpy as np

from cospeech.tflite.network import NEXT_PREFIX, STATE_PREFIX
from cospeech_training.export.graph import Signals


def is_installed() -> bool:
    return find_spec("tflite_runtime") is not None


def run_reference(data: bytes, inputs: Signals) -> dict[str, np.ndarray]:
    """Every output in real numbers, as (steps, size), with states carried from zero."""
    from tflite_runtime.interpreter import Interpreter, OpResolverType

    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    sockets = {detail["name"]: detail for detail in interpreter.get_input_details()}
    outlets = {detail["name"]: detail for detail in interpreter.get_output_details()}
    fed = {name: _to_integers(rows, sockets[name]) for name, rows in inputs.items()}
    states = {
        n: _to_integers(np.zeros(d["shape"]), d) for n, d in sockets.items() if n.startswith(STATE_PREFIX)
    }
    results: dict[str, list[np.ndarray]] = {name: [] for name in outlets}
    for step in range(len(next(iter(fed.values())))):
        for name, socket in sockets.items():
            interpreter.set_tensor(socket["index"], states[name] if name in states else fed[name][step, None])
        interpreter.invoke()
        for name, outlet in outlets.items():
            results[name].append(interpreter.get_tensor(outlet["index"]))
        states = {name: results[NEXT_PREFIX + name][-1] for name in states}
    return {name: _to_reals(np.concatenate(rows), outlets[name]) for name, rows in results.items()}


def _to_integers(reals: np.ndarray, detail: dict) -> np.ndarray:
    scale, zero_point = detail["quantization"]
    limits = np.iinfo(detail["dtype"])
    integers = np.rint(np.asarray(reals, float) / scale) + zero_point
    return integers.clip(limits.min, limits.max).astype(detail["dtype"])


def _to_reals(integers: np.ndarray, detail: dict) -> np.ndarray:
    scale, zero_point = detail["quantization"]
    return (integers.astype(float) - zero_point) * scale
