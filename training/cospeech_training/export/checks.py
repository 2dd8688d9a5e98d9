"""What a quantised network must pass before it may reach a robot."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cospeech import joints
from cospeech.errors import CospeechError
from cospeech.tflite import Network, Runner, read_network
from cospeech_training.export import reference
from cospeech_training.export.graph import Graph, Signals
from cospeech_training.export.quantise import quantise

MAX_ERROR_DEG = 0.5
# CPU per second of audio under 32-bit Python 2.7 with no BLAS, on the machine of docs/speed.md.
# It is counted, not timed, so that an export passes or fails alike on every machine.
CPU_BUDGET_MS_PER_S = 10.0
CALL_COST_MS = 0.5e-3
WEIGHT_COST_MS = 0.7e-6
BUFFER_S = 0.085


class ExportError(CospeechError):
    """The quantised network failed a check, and no model was written."""


def degrees_per_unit(names: Sequence[str]) -> np.ndarray:
    """The span of each joint's [0, 1] output."""
    return np.degrees(joints.MAX_RAD - joints.MIN_RAD)[joints.columns(names)]


def export_network(
    graph: Graph,
    calibration: Sequence[Signals],
    degrees: Mapping[str, ArrayLike],
    steps_per_s: float,
    bits: Sequence[int] = (16,),
    stepwise: bool = False,
) -> tuple[bytes, dict[str, Any]]:
    """The .tflite bytes and their checks, for the first activation width in ``bits`` that passes."""
    data = quantise(graph, calibration, bits[0])
    try:
        return data, check_export(data, graph, calibration, degrees, steps_per_s, stepwise)
    except ExportError:
        if len(bits) == 1:
            raise
    return export_network(graph, calibration, degrees, steps_per_s, bits[1:], stepwise)


def check_export(
    data: bytes,
    graph: Graph,
    runs: Sequence[Signals],
    degrees: Mapping[str, ArrayLike],
    steps_per_s: float,
    stepwise: bool = False,
) -> dict[str, Any]:
    """Returns the figures for the model's card, or raises ExportError.

    ``degrees`` gives the degrees in one unit of each output that is an angle. With ``stepwise`` the
    float network starts every step from the quantised one's state: a network that samples motion
    turns any rounding into a different, equally good, motion.
    """
    network = read_network(data)
    cpu_ms_per_s = check_cpu_budget(network, steps_per_s)
    error_deg = _error_deg(network, graph, runs, degrees, stepwise)
    if not error_deg <= MAX_ERROR_DEG:
        raise ExportError(
            f"quantising moves the joints by {error_deg:.2f} degrees RMS, and the limit is {MAX_ERROR_DEG}"
        )
    return {
        "activation_bits": network.fed[0].bits,
        "weights": sum(kernel.weight_count for kernel in network.kernels),
        "steps_equal_to_tflite_runtime": _count_exact_steps(data, network, runs),
        "error_deg_rms": round(error_deg, 4),
        "error_measured": "step by step" if stepwise else "over whole runs",
        "cpu_ms_per_s": round(cpu_ms_per_s, 2),
    }


def check_cpu_budget(network: Network, steps_per_s: float) -> float:
    """Returns the estimate in ms per second of audio, or raises ExportError."""
    steps = math.ceil(BUFFER_S * steps_per_s)
    calls = Runner(network, np.int32).count_calls(steps) / steps
    weights = sum(kernel.weight_count for kernel in network.kernels)
    cpu_ms_per_s = steps_per_s * (calls * CALL_COST_MS + weights * WEIGHT_COST_MS)
    if cpu_ms_per_s > CPU_BUDGET_MS_PER_S:
        raise ExportError(
            f"the network would take {cpu_ms_per_s:.1f} ms of CPU per second, and the robot's budget is "
            f"{CPU_BUDGET_MS_PER_S:g}: use fewer layers or units"
        )
    return cpu_ms_per_s


def check_untrained(graph: Graph, steps_per_s: float) -> None:
    """Refuses a graph that is over the budget, before any time goes into training it."""
    rng = np.random.default_rng(0)
    run = {name: rng.normal(size=(16, node.size)) for name, node in graph.inputs.items()}
    check_cpu_budget(read_network(quantise(graph, [run])), steps_per_s)


def _error_deg(
    network: Network, graph: Graph, runs: Sequence[Signals], degrees: Mapping[str, ArrayLike], stepwise: bool
) -> float:
    errors = []
    for run in runs:
        quantised = Runner(network).run(run)
        exact = graph.evaluate({**run, **_states(network, run)} if stepwise else run)
        errors += [((quantised[name] - exact[name]) * span).ravel() for name, span in degrees.items()]
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2))) if errors else 0.0


def _states(network: Network, run: Signals) -> dict[str, np.ndarray]:
    runner, states = Runner(network), []
    for step in range(len(next(iter(run.values())))):
        states.append(runner.state())
        runner.run({name: rows[step, None] for name, rows in run.items()})
    return {name: np.array([state[name] for state in states]) for name in states[0]}


def _count_exact_steps(data: bytes, network: Network, runs: Sequence[Signals]) -> int:
    """Zero where tflite-runtime has no build, which the card then says."""
    if not reference.is_installed():
        return 0
    for run in runs:
        expected = reference.run_reference(data, run)
        for word in (np.int32, np.int64):
            for name, rows in Runner(network, word).run(run).items():
                if not np.array_equal(rows, expected[name]):
                    raise ExportError(f"the robot's interpreter and tflite-runtime differ on output {name}")
    return sum(len(next(iter(run.values()))) for run in runs)
