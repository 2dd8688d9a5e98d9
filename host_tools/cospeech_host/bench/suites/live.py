"""The live pipeline against the paper's online loop, under this Python and the robot-like one."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import python_speech_features

from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.bench.suites._pythons import each_python, figures_of
from cospeech_host.paths import find_model


def cpu_figures(
    model_dir: Path, python: str | Path = sys.executable, duration_s: float = 30
) -> dict[str, float]:
    """CPU ms per second of audio for "paper", "pipeline" and its parts."""
    baseline = Path(python_speech_features.__file__).parent
    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch) / "speech.raw"
        varied_speech(duration_s).tofile(samples)
        return figures_of(python, "_live_py2.py", model_dir, samples, baseline)


def measure(quick: bool) -> Iterator[Result]:
    duration_s = 5 if quick else 60
    for name, python in each_python():
        cpu = cpu_figures(find_model("default"), python, duration_s)
        yield Result(f"{name}: the paper's loop", cpu["paper"], "ms/s")
        yield Result(f"{name}: Pipeline.feed, in 85 ms buffers", cpu["pipeline"], "ms/s")
        yield Result("  of which features and gate", cpu["hearing"], "ms/s")
        yield Result("  network and Kalman filter", cpu["pipeline"] - cpu["hearing"] - cpu["safety"], "ms/s")
        yield Result("  safety stage", cpu["safety"], "ms/s")
        yield Result("  floor: its FFTs and the network's products alone", cpu["floor"], "ms/s")
        yield Result(
            f"{name}: less CPU than the paper's loop", cpu["paper"] / cpu["pipeline"], "x", at_least=20
        )
        yield Result(
            f"{name}: memory growth over {10 * duration_s} s of audio", cpu["growth_kb"], "kB", at_most=256
        )
