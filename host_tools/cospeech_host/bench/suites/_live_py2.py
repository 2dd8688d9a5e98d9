"""Times the live pipeline beside the paper's loop, under either Python, and prints the figures as JSON.

Arguments: a model folder, a file of raw 16 kHz samples, and the folder of python_speech_features.
"""

from __future__ import absolute_import, division, print_function

import json
import os
import resource
import sys
import time
import types

import numpy as np

from cospeech import Pipeline
from cospeech.features import FFT_SAMPLES, HOP_SAMPLES, SAMPLE_RATE_HZ, WINDOW_SAMPLES
from cospeech.hearing import Hearing
from cospeech.model import load_model
from cospeech.pipeline import CausalMotion
from cospeech.safety import SafetyStage

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List

BUFFER_SAMPLES = 1365
ROUNDS = 7
cpu_s = getattr(time, "process_time", None) or getattr(time, "clock")  # noqa: B009


def import_logfbank(folder):
    # type: (str) -> Callable[..., np.ndarray]
    """The robot has no scipy. The package imports it for MFCCs, which the paper's loop never asks for."""
    for name in ("scipy", "scipy.fftpack"):
        sys.modules[name] = types.ModuleType(name)
    vars(sys.modules["scipy.fftpack"])["dct"] = None
    sys.path.append(os.path.dirname(folder))
    from python_speech_features import logfbank

    return logfbank


def paper_loop(samples, logfbank):
    # type: (np.ndarray, Callable[..., np.ndarray]) -> None
    """Every 10 ms: one logfbank call, the 7 x 8 MLP in plain numpy, and 11 separate full Kalman updates."""
    sizes = [26] + [8] * 7 + [11]
    layers = [(np.full(shape, 0.05), np.zeros(shape[1])) for shape in zip(sizes, sizes[1:])]
    transition, observe = np.array([[1, 0.01, 5e-5], [0, 1, 0.01], [0, 0, 1]]), np.eye(1, 3)
    process_noise, measurement_noise, identity = np.diag([0, 0, 0.5]), np.array([[0.01]]), np.eye(3)
    filters = [(np.zeros((3, 1)), np.eye(3))] * 11
    for end in range(WINDOW_SAMPLES, len(samples) + 1, HOP_SAMPLES):
        values = (logfbank(samples[end - WINDOW_SAMPLES : end])[0] - 10.0) / 3.0
        for weights, bias in layers[:-1]:
            values = np.maximum(values.dot(weights) + bias, 0)
        angles = 1 / (1 + np.exp(-values.dot(layers[-1][0]) - layers[-1][1]))
        for joint, (state, covariance) in enumerate(filters):
            state = transition.dot(state)
            covariance = transition.dot(covariance).dot(transition.T) + process_noise
            spread = observe.dot(covariance).dot(observe.T) + measurement_noise
            gain = covariance.dot(observe.T).dot(np.linalg.inv(spread))
            state = state + gain.dot(angles[joint] - observe.dot(state))
            filters[joint] = state, (identity - gain.dot(observe)).dot(covariance)


def floor_work(folder, buffer_count):
    # type: (str, int) -> Callable[[], None]
    """Only the FFTs, and one product with as many weights as the network has."""
    model = load_model(folder)
    steps = buffer_count * BUFFER_SAMPLES // (HOP_SAMPLES * model.step_frames)
    frames = np.ones((steps * min(model.step_frames, 2) // buffer_count, FFT_SAMPLES))
    weight_count = sum(kernel.weight_count for kernel in model.network.kernels)
    kind = np.int32 if sys.maxsize < 2**32 else np.float64  # type: Any
    weights, inputs = np.ones((weight_count // 100 + 1, 100), kind), np.ones(100, kind)

    def work():
        # type: () -> None
        for _ in range(buffer_count):
            np.fft.rfft(frames)
        for _ in range(steps):
            weights.dot(inputs)

    return work


def feeding(feed, items):
    # type: (Callable[[np.ndarray], Any], List[np.ndarray]) -> Callable[[], None]
    def work():
        # type: () -> None
        for item in items:
            feed(item)

    return work


def measure(folder, samples, logfbank):
    # type: (str, np.ndarray, Callable[..., np.ndarray]) -> Dict[str, float]
    """The median of interleaved rounds, in CPU ms per second of audio."""
    buffers = np.split(samples, range(BUFFER_SAMPLES, len(samples), BUFFER_SAMPLES))
    model, paper_samples = load_model(folder), samples[: 2 * SAMPLE_RATE_HZ]
    motion = CausalMotion(model, 0)
    targets = [motion.targets(buffer) for buffer in buffers]
    rounds = {}  # type: Dict[str, List[float]]
    for _ in range(ROUNDS):
        for name, work, sample_count in [
            ("paper", lambda: paper_loop(paper_samples, logfbank), len(paper_samples)),
            ("pipeline", feeding(Pipeline(folder).feed, buffers), len(samples)),
            ("hearing", feeding(Hearing(model.features).feed, buffers), len(samples)),
            ("safety", feeding(SafetyStage().limit, targets), len(samples)),
            ("floor", floor_work(folder, len(buffers)), len(samples)),
        ]:
            start_s = cpu_s()
            work()
            rounds.setdefault(name, []).append(1000 * (cpu_s() - start_s) * SAMPLE_RATE_HZ / sample_count)
    figures = {name: float(np.median(times)) for name, times in rounds.items()}

    once_through, before_kb = feeding(Pipeline(folder).feed, buffers), 0
    for _ in range(11):
        once_through()
        before_kb = before_kb or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures["growth_kb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before_kb
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], np.fromfile(sys.argv[2], "<i2"), import_logfbank(sys.argv[3]))))
