"""What gaze adds to the live pipeline's CPU, under this Python and the robot-like one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.bench.suites._pythons import each_python, figures_of
from cospeech_host.paths import find_model


def measure(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        varied_speech(10 if quick else 120).tofile(samples := Path(scratch) / "speech.raw")
        for name, python in each_python():
            cpu = figures_of(python, "_gaze_py2.py", find_model("default"), find_model("gaze"), samples)
            yield Result(f"{name}: Pipeline.feed with gaze", cpu["gazing"], "ms/s")
            yield Result("  more than without", 100 * (cpu["gazing"] / cpu["plain"] - 1), "%", at_most=30)
