"""Prints the CPU microseconds that a frame costs a paper-lstm model, three ways. Runs on either Python."""

from __future__ import division, print_function

import json
import os
import sys
import time

import numpy as np

from cospeech.model import load_model
from cospeech.tflite import Runner

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict

SEQUENCE_FRAMES = 300
BUFFER_FRAMES = 8


def rerun(weights, frames):
    # type: (Dict[str, np.ndarray], np.ndarray) -> np.ndarray
    """The paper's way: the pose for the last frame, from a state of zero 300 frames earlier."""
    inputs, units = frames.shape[1], len(weights["pose.weights"])
    recurrent = weights["hidden0.weights"][inputs:]
    hidden = cell = np.zeros(units, np.float32)
    for drive in frames.dot(weights["hidden0.weights"][:inputs]) + weights["hidden0.bias"]:
        sums = drive + hidden.dot(recurrent)
        gates = 1 / (1 + np.exp(-sums[: 3 * units]))
        cell = gates[units : 2 * units] * cell + gates[:units] * np.tanh(sums[3 * units :])
        hidden = gates[2 * units :] * np.tanh(cell)
    return 1 / (1 + np.exp(-hidden.dot(weights["pose.weights"]) - weights["pose.bias"]))


def cpu_us(work, calls):
    # type: (Callable[[], Any], int) -> float
    clock = vars(time).get("process_time") or vars(time)["clock"]
    rounds_s = []
    for _ in range(7):
        began = clock()
        for _ in range(calls):
            work()
        rounds_s.append(clock() - began)
    return float(1e6 * min(rounds_s) / calls)


def main(folder):
    # type: (str) -> None
    runner = Runner(load_model(folder).network)
    weights = dict(np.load(os.path.join(folder, "weights.npz")).items())
    frames = np.random.RandomState(0).randn(SEQUENCE_FRAMES, runner.network.inputs["features"].size)
    single = frames.astype(np.float32)
    assert np.allclose(runner.run({"features": frames})["pose"][-1], rerun(weights, single), atol=0.01)
    buffer, frame = {"features": frames[:BUFFER_FRAMES]}, {"features": frames[:1]}
    costs = {
        "rerun": cpu_us(lambda: rerun(weights, single), 10),
        "buffer": cpu_us(lambda: runner.run(buffer), 300) / BUFFER_FRAMES,
        "frame": cpu_us(lambda: runner.run(frame), 1000),
    }
    print(json.dumps(costs))


if __name__ == "__main__":
    main(sys.argv[1])
