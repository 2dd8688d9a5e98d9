"""What gaze adds to the live pipeline's CPU, under this Python and the robot-like one."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.bench.suites.live import ENVIRONMENT
from cospeech_host.paths import find_model, robot_python


def measure(quick: bool) -> Iterator[Result]:
    script = Path(__file__).with_name("_gaze_py2.py")
    with tempfile.TemporaryDirectory() as scratch:
        varied_speech(10 if quick else 120).tofile(samples := Path(scratch) / "speech.raw")
        for name, python in {"Python 3": sys.executable, "32-bit Python 2.7": robot_python()}.items():
            if python is None:
                print(f"  {name}: not built; see .ci/build-robot-python")
                continue
            command = [python, "-B", script, find_model("default"), find_model("gaze"), samples]
            cpu = json.loads(subprocess.check_output(list(map(str, command)), env=ENVIRONMENT))
            yield Result(f"{name}: Pipeline.feed with gaze", cpu["gazing"], "ms/s")
            yield Result("  more than without", 100 * (cpu["gazing"] / cpu["plain"] - 1), "%", at_most=30)
