"""Section IV-B2 of the paper: how long each model takes over a 10 ms frame, on this machine."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from cospeech import Pipeline
from cospeech.hearing import hear
from cospeech.model import load_model
from cospeech.tflite import Runner
from cospeech_training.evaluation.statistics import difference
from cospeech_training.report import Column, Report

PAPER_INFERENCES = 10_000
SEQUENCE_FRAMES = 300

_FRAME_SAMPLES = 160
_COLUMNS = (
    Column("mean_ms", "Mean, ms", ".3f"),
    Column("deviation_ms", "Standard deviation", ".3f"),
    Column("median_ms", "Median", ".3f"),
    Column("count", "Calls", "d"),
    Column("paper", "The paper's, ms"),
)


def report_latency(report: Report, models: Mapping[str, Path], speech: np.ndarray, inferences: int) -> None:
    """`models` holds the MLP, then the LSTM."""
    (mlp, mlp_folder), (lstm, lstm_folder) = models.items()
    speech = np.resize(speech, max(inferences, 2 * SEQUENCE_FRAMES) * _FRAME_SAMPLES)
    frames = speech.reshape(-1, _FRAME_SAMPLES)[:inferences]
    timed = {
        f"{mlp}: inference": (_inference_ms(mlp_folder, speech, 1, inferences), "1 ± 1"),
        f"{lstm}: inference, carrying its state": (_inference_ms(lstm_folder, speech, 1, inferences), None),
        f"{lstm}: inference, rerunning 300 frames": (
            _inference_ms(lstm_folder, speech, SEQUENCE_FRAMES, max(3, inferences // 100)),
            "41 ± 10",
        ),
        f"{mlp}: samples to safe pose": (_each_ms(Pipeline(mlp_folder).feed, frames), "10"),
        f"{lstm}: samples to safe pose": (_each_ms(Pipeline(lstm_folder).feed, frames), "50"),
    }
    rows = {
        label: {
            "mean_ms": times.mean(),
            "deviation_ms": times.std(),
            "median_ms": float(np.median(times)),
            "count": len(times),
            "paper": paper,
        }
        for label, (times, paper) in timed.items()
    }
    mlp_ms, lstm_ms, _, mlp_total_ms, lstm_total_ms = (times for times, _ in timed.values())
    found, ratio = difference(mlp_ms, lstm_ms), lstm_total_ms.mean() / mlp_total_ms.mean()
    report.heading("Latency")
    report.data("latency", {"inference": found, "lstm_over_mlp": ratio})
    report.table(
        "latency",
        "Time for one 10 ms frame on this machine, with the robot's interpreter. The paper's totals are from "
        "its own machine, and include reading the microphone and sending commands. From samples to pose the "
        f"LSTM takes {ratio:.1f} times as long as the MLP (the paper: about 5). Inference, MLP against LSTM: "
        f"{found.test}, p {'< 0.001' if found.p < 0.001 else f'= {found.p:.2g}'}.",
        _COLUMNS,
        rows,
    )


def _inference_ms(folder: Path, speech: np.ndarray, frames_a_call: int, calls: int) -> np.ndarray:
    model = load_model(folder)
    features, runner = hear(speech, model.features)[0], Runner(model.network)
    return _each_ms(runner.run, ({"features": features[at : at + frames_a_call]} for at in range(calls)))


def _each_ms(function: Callable[..., object], arguments: Iterable[object]) -> np.ndarray:
    times_s = []
    for argument in arguments:
        began = time.perf_counter()
        function(argument)
        times_s.append(time.perf_counter() - began)
    return 1000 * np.array(times_s)
