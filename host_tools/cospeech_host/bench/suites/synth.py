"""Audio to motion through the command line and the library, on 5 s and on an hour."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import soundfile
import soxr

from cospeech import Pipeline
from cospeech.features import SAMPLE_RATE_HZ
from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.paths import PROJECT_ROOT, find_model

_CD_RATE_HZ = 44100
# A child's peak memory starts from its parent's, so a small launcher stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_invoke(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "invoke", *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command, cwd=PROJECT_ROOT).split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(quick: bool) -> Iterator[Result]:
    long_s = 120 if quick else 3600
    yield Result("invoke --list", min(run_invoke("--list")[0] for _ in range(5)), "s", at_most=0.3)
    with tempfile.TemporaryDirectory() as scratch:
        audio, out = Path(scratch) / "speech.wav", Path(scratch) / "motion.csv"
        synth = ("synth", "--audio", audio, "--out", out)
        for duration_s in (5, long_s):
            speech = varied_speech(duration_s)
            start_s = time.perf_counter()
            Pipeline(find_model("default")).feed(speech)
            speed = duration_s / (time.perf_counter() - start_s)
            yield Result(f"Pipeline, loaded and fed {duration_s} s", speed, "x real")
            soundfile.write(audio, soxr.resample(speech, SAMPLE_RATE_HZ, _CD_RATE_HZ, "LQ"), _CD_RATE_HZ)
            if duration_s == 5:
                yield Result("synth on 5 s", min(run_invoke(*synth)[0] for _ in range(3)), "s", at_most=1)
        for flags in ([], ["--live"]):
            seconds, peak_mb = run_invoke(*synth, *flags)
            name = " ".join(["synth", *flags, f"on {long_s} s at 44.1 kHz"])
            yield Result(name, long_s / seconds, "x real", at_least=None if quick else 200)
            yield Result(f"{name}: peak memory", peak_mb, "MB", at_most=300)
