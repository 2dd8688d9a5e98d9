"""Reading and ingesting, beside pandas, numpy, PyMotion and bare MediaPipe."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from cospeech_host.bench.result import Result
from cospeech_host.paths import RECORDINGS

_BARE_MEDIAPIPE = """
import sys, cv2, mediapipe
film, pose = cv2.VideoCapture(sys.argv[1]), mediapipe.solutions.pose.Pose()
while (frame := film.read()[1]) is not None:
    pose.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
"""
_COMMAND = "from cospeech_host.cli import main; main()"


def measure(quick: bool) -> Iterator[Result]:
    recordings = RECORDINGS / "research"
    with tempfile.TemporaryDirectory() as scratch:
        for seconds in (5,) if quick else (5, 3600):
            yield from _motion_csv(Path(scratch), seconds)
        yield from _audio(Path(scratch), 60 if quick else 600)
        if not recordings.is_dir():
            print("  BVH and video: skipped, because COSPEECH_DATA names no recordings")
            return
        for path in sorted(recordings.glob("bvh/*.bvh")):
            yield from _bvh(path)
        video = recordings / "video" / ("show_half.mp4" if quick else "pouw_sample.mp4")
        yield from _video(video, Path(scratch))


def _cpu_s(work: Callable[[], object], repeats: int = 3) -> float:
    times_s = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times_s.append(time.process_time() - began)
    return min(times_s)


def _motion_csv(scratch: Path, seconds: int) -> Iterator[Result]:
    import pandas

    from cospeech_host.motion_file import Motion, read_motion, write_motion

    path, what = scratch / "motion.csv", f"Motion CSV of {seconds} s"
    motion = Motion.from_poses(np.random.default_rng(0).uniform(-2, 2, (seconds * 50, 15)))
    table = pandas.DataFrame(motion.angles, motion.times_s)
    theirs_s = _cpu_s(lambda: table.to_csv(path, float_format="%.6f"), repeats=1 if seconds > 60 else 3)
    ours_s = _cpu_s(lambda: write_motion(path, motion))
    yield Result(f"{what}: writing, times faster than pandas", theirs_s / ours_s, "x", at_least=2)
    ours_s = _cpu_s(lambda: read_motion(path))
    yield Result(f"{what}: reading", ours_s * 1e3, "ms")
    for name, read in {
        "numpy.loadtxt": lambda: np.loadtxt(path, delimiter=",", skiprows=1),
        "pandas": lambda: pandas.read_csv(path),
    }.items():
        yield Result(f"{what}: reading, times faster than {name}", _cpu_s(read) / ours_s, "x", at_least=2)


def _audio(scratch: Path, seconds: int) -> Iterator[Result]:
    import soundfile
    import soxr

    from cospeech_host.audio_file import read_audio

    path, what = scratch / "sound.wav", f"Stereo 44.1 kHz wav of {seconds} s"
    soundfile.write(
        path, np.random.default_rng(0).integers(-9000, 9000, (seconds * 44100, 2), np.int16), 44100
    )
    theirs_s = _cpu_s(
        lambda: soxr.resample(soundfile.read(path, dtype="float32")[0].mean(axis=1), 44100, 16000)
    )
    ours_s = _cpu_s(lambda: read_audio(path))
    yield Result(f"{what}: reading, times real time", seconds / ours_s, "x")
    yield Result(f"{what}: times faster than soundfile, mean and soxr", theirs_s / ours_s, "x", at_least=2)


def _bvh(path: Path) -> Iterator[Result]:
    from pymotion.io.bvh import BVH
    from pymotion.ops.skeleton import fk

    from cospeech_training.ingest.bvh import read_bvh
    from cospeech_training.ingest.retarget import retarget

    def pymotion() -> object:
        file = BVH()
        file.load(str(path))
        rotations, shifts, parents, offsets, *_ = file.get_data()
        return fk(rotations, shifts[:, 0], offsets, parents)

    ratio = _cpu_s(pymotion) / _cpu_s(lambda: read_bvh(path, {}))
    yield Result(f"{path.name}: to joint positions, times faster than PyMotion", ratio, "x", at_least=2)
    body = read_bvh(path, {})
    yield Result(
        f"{path.name}: retargeting, times real time", body.times_s[-1] / _cpu_s(lambda: retarget(body)), "x"
    )


def _video(path: Path, scratch: Path) -> Iterator[Result]:
    import mediapipe  # noqa: F401  Warms the disk cache for both, or skips this part.

    def wall_s(code: str, *arguments: str | Path) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)
        return time.perf_counter() - began

    theirs_s = wall_s(_BARE_MEDIAPIPE, path)
    ours_s = wall_s(_COMMAND, "ingest", "--source", path, "--corpus", scratch / "corpus")
    yield Result(f"{path.name}: the whole ingest command", ours_s, "s")
    yield Result(f"{path.name}: that, over MediaPipe alone", ours_s / theirs_s, "x", at_most=1.2)
