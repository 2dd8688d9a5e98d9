"""Peak memory and time to train on 20 hours. The corpus is one ten-minute take, linked many times."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._training_corpus import write_sample_take
from cospeech_training.train import train

LONG = True
# The widest feature set, and the default recipe. More epochs would take no more memory.
RUNS = {"paper-mlp": {"features": "logfb78", "epochs": 2}, "lifelike": {}}


def measure(quick: bool) -> Iterator[Result]:
    hours = 2 if quick else 20
    with tempfile.TemporaryDirectory() as scratch:
        take = write_sample_take(Path(scratch), "source", 600)
        for number in range(6 * hours):
            folder = Path(scratch, "corpus", f"speaker{number // 6}")
            folder.mkdir(parents=True, exist_ok=True)
            for path in (take.audio_path, take.motion_path):
                (folder / f"take{number}{path.suffix}").hardlink_to(path)
        for recipe in RUNS:
            began = time.perf_counter()
            peak_kb = _peak_kb([sys.executable, "-m", __name__, scratch, recipe])
            yield Result(
                f"{recipe} on {hours} hours: peak memory, all processes", peak_kb / 1e6, "GB", at_most=4
            )
            yield Result("  time to read, train briefly and export", time.perf_counter() - began, "s")


def _peak_kb(command: list[str]) -> int:
    """The peaks of a process and its children, added up. Idle workers leave early, so it keeps looking."""
    peaks_kb = {}
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            for path in Path("/proc").glob("[0-9]*/status"):
                with suppress(OSError):
                    status = path.read_text()
                    peak = re.search(r"VmHWM:\s+(\d+)", status)
                    if peak and re.search(rf"^P?Pid:\s+{process.pid}$", status, re.MULTILINE):
                        peaks_kb[path] = int(peak[1])
            time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return sum(peaks_kb.values())


if __name__ == "__main__":
    scratch, recipe = sys.argv[1:]
    train(Path(scratch, "corpus"), Path(scratch, recipe), recipe, RUNS[recipe], progress=False)
