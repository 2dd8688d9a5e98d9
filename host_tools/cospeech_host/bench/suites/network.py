"""The stateful LSTM against the paper's way, which reruns the last 300 frames for every frame."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._pythons import each_python, figures_of
from cospeech_host.bench.suites._training_corpus import write_sample_take
from cospeech_training.train import train


def measure(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, model = Path(scratch, "corpus"), Path(scratch, "model")
        write_sample_take(corpus, "speaker", 20)
        card = train(corpus, model, "paper-lstm", {"epochs": 2}, progress=False)
        for label, python in each_python():
            costs_us = figures_of(python, "_lstm_step_py2.py", model)
            yield Result(f"{label}: LSTM frame, rerunning 300 frames in float numpy", costs_us["rerun"], "us")
            for way, key in (("a buffer of 8 frames a call", "buffer"), ("one frame a call", "frame")):
                yield Result(f"{label}: LSTM frame, {way}", costs_us[key], "us")
                yield Result(
                    "  less CPU than rerunning", costs_us["rerun"] / costs_us[key], "x", at_least=100
                )
        estimate_us = card["checks"]["cpu_ms_per_s"] * 10
        yield Result("The export check's estimate for the robot's Python, by buffer", estimate_us, "us")
