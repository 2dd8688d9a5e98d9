"""`demo`: speech into a virtual Pepper that runs the real package, and a preview of how it moved."""

import subprocess
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.features import SAMPLE_RATE_HZ
from cospeech.joints import JOINTS, POSE_RATE_HZ
from cospeech.model import load_model
from cospeech_host import preview
from cospeech_host.audio_file import stream_audio
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH, find_model
from cospeech_host.synth import synthesise
from cospeech_host.virtual_pepper import VirtualPepper, wait_until
from cospeech_host.virtual_pepper.app import install_app
from cospeech_host.virtual_pepper.handle import has_qi

MAX_AUDIO_S = 600
TAIL_S = 1.5  # the last gesture outlasts the last word
SETTLE_S = 1.0  # the service blends in, and learns the room's noise
_WRITERS = {".html": preview.write_page, ".mp4": preview.write_clip, ".gif": preview.write_clip}


def run_demo(audio: str, model: str, out: str) -> None:
    write = _WRITERS.get(Path(out).suffix.lower())
    if write is None:
        raise CospeechError(f"--out must end in {', '.join(_WRITERS)}, not {out}")
    if audio and Path(out).resolve() == Path(audio).resolve():
        raise CospeechError(f"{out}: the preview would overwrite its own input")
    model_dir = find_model(model)
    load_model(model_dir)  # a damaged model is refused here, in its own words
    samples = _read_with_tail(audio or SAMPLE_SPEECH)
    if has_qi():
        label, motion = "Virtual Pepper", record_on_virtual_pepper(samples, model_dir)
    else:
        print("The qi library is not available here, so the live pipeline runs without the virtual Pepper.")
        label, motion = "Live pipeline", Motion.from_poses(synthesise(model_dir, samples, live=True))
    write(out, {label: motion}, samples)
    print(f"Open {Path(out).resolve().as_uri()}")


def _read_with_tail(audio: str | Path) -> np.ndarray:
    blocks, count = [], 0
    for block in stream_audio(audio):
        blocks.append(block)
        if (count := count + len(block)) > MAX_AUDIO_S * SAMPLE_RATE_HZ:
            raise CospeechError(f"the demo runs in real time, for at most {MAX_AUDIO_S} s; use synth")
    return np.concatenate([*blocks, np.zeros(int(TAIL_S * SAMPLE_RATE_HZ), np.int16)])


def record_on_virtual_pepper(samples: np.ndarray, model_dir: Path) -> Motion:
    """The angles that the joints' sensors showed while the samples played to the microphones."""
    duration_s = len(samples) / SAMPLE_RATE_HZ
    with VirtualPepper() as pepper:
        print(f"Installing the package on a virtual Pepper, under {_describe(pepper.python)}.")
        install_app(pepper, model_dir).start()
        wait_until(lambda: len(pepper.commands()) >= SETTLE_S * POSE_RATE_HZ, what="the service to move")
        start_s = pepper.play_audio(samples)
        tenths = range(int(duration_s * 10) + 2)
        for tenth in tqdm(tenths, "Listening", bar_format="{l_bar}{bar}|", leave=False, disable=None):
            time.sleep(max(0.0, start_s + tenth / 10 - time.monotonic()))
        trace = pepper.joint_trace(start_s)
        print(
            f"{len(pepper.buffers(start_s))} microphone buffers in, {len(pepper.commands(start_s))} "
            f"setAngles calls out, {len(pepper.violations())} angles out of range."
        )
    times_s = np.arange(int(duration_s * POSE_RATE_HZ)) / POSE_RATE_HZ
    return Motion.from_poses(Motion(JOINTS, trace.times_s - start_s, trace.of(JOINTS)).at(times_s))


def _describe(python: str) -> str:
    script = "import sys; print('%d-bit Python %s' % (sys.maxsize.bit_length() + 1, sys.version.split()[0]))"
    return subprocess.run([python, "-c", script], capture_output=True, text=True, check=True).stdout.strip()
