"""Packaging, beside the maker's qipkg, and exporting keyframes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cospeech.joints import POSE_RATE_HZ
from cospeech_host.audio_file import read_audio
from cospeech_host.bench.result import Result
from cospeech_host.choregraphe.project import PML
from cospeech_host.motion_file import Motion, write_motion
from cospeech_host.paths import PROJECT_ROOT, SAMPLE_SPEECH, find_model
from cospeech_host.synth import synthesise


def _best_s(folder: str, runs: int, program: str, *arguments: str | Path) -> float:
    times_s = []
    for _ in range(runs):
        command = [Path(sys.executable).with_name(program), *arguments]
        start_s = time.perf_counter()
        subprocess.run(
            command, cwd=folder, env={**os.environ, "HOME": folder}, check=True, capture_output=True
        )
        times_s.append(time.perf_counter() - start_s)
    return min(times_s)


def measure(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        ours_s = _best_s(folder, 5, "cospeech", "package")
        theirs_s = _best_s(folder, 5, "qipkg", "make-package", PROJECT_ROOT / PML)
        (package,) = Path(folder, "dist").iterdir()
        yield Result("package: size", package.stat().st_size / 1e6, "MB", at_most=2)
        yield Result("package: command", ours_s, "s")
        yield Result("package: speed-up over qipkg make-package", theirs_s / ours_s, "x", at_least=2)

        speech = read_audio(SAMPLE_SPEECH)
        for seconds in (5, 60 if quick else 600):
            poses = synthesise(find_model("default"), np.resize(speech, seconds * 16000))
            write_motion(Path(folder, "motion.csv"), Motion.from_poses(poses))
            export_s = _best_s(folder, 2, "cospeech", "export", "motion.csv", "motion.qianim")
            yield Result(f"export: command, on {len(poses) / POSE_RATE_HZ:.0f} s of motion", export_s, "s")
