"""Runs a measuring script under this Python and under the robot-like one."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cospeech_host.paths import PROJECT_ROOT, robot_python


def each_python() -> Iterator[tuple[str, str | Path]]:
    yield "Python 3", sys.executable
    if python := robot_python():
        yield "32-bit Python 2.7", python
    else:
        print("  32-bit Python 2.7: not built; see .ci/build-robot-python")


def figures_of(python: str | Path, script: str, *arguments: Path) -> dict[str, float]:
    """What a script in this folder prints as JSON."""
    # OpenBLAS's threads spin on after a call, which would bill one side's CPU to the other.
    environment = {**os.environ, "PYTHONPATH": str(PROJECT_ROOT / "lib"), "OPENBLAS_NUM_THREADS": "1"}
    command = [python, "-B", Path(__file__).with_name(script), *arguments]
    return dict(json.loads(subprocess.check_output(list(map(str, command)), env=environment)))
