"""The real service on a virtual Pepper, with meters on its process. Linux only."""

import contextlib
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from cospeech.features import SAMPLE_RATE_HZ
from cospeech.joints import JOINTS, POSE_RATE_HZ
from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.paths import PROJECT_ROOT, find_model, robot_python
from cospeech_host.synth import synthesise
from cospeech_host.virtual_pepper import VirtualPepper, wait_until

INTERPRETER = "32-bit Python 2.7" if robot_python() else "Python 3"

_THROTTLE_PERIOD_S = 0.001
_SYNC_WINDOW_S = 5.0


class Rig:
    def __init__(self, pepper: VirtualPepper, probe: dict[str, str]) -> None:
        self.pepper, self.scratch, root = pepper, pepper.home / "tmp", PROJECT_ROOT
        self.scratch.mkdir()
        if probe:
            root = pepper.home / "probe"
            (root / "app").mkdir(parents=True)
            shutil.copy(Path(__file__).with_name("_service_probe_py2.py"), root / "app" / "main.py")
        environment = {"PROBE_PROJECT": str(PROJECT_ROOT), "TMPDIR": str(self.scratch), **probe}
        self.program = pepper.launch_service(root=root, env=environment)
        self.service: Any = pepper.service("CoSpeech")

    def cpu_s(self) -> float:
        return time.clock_gettime(~self.program.pid << 3 | 2)  # What clock_getcpuclockid gives on Linux.

    def cpu_percent(self, seconds: float) -> float:
        cpu_s, began_s = self.cpu_s(), time.monotonic()
        time.sleep(seconds)
        return 100 * (self.cpu_s() - cpu_s) / (time.monotonic() - began_s)

    def process_figure(self, name: str) -> int:
        """A line of /proc/<pid>/status, such as VmRSS in kB or Threads."""
        lines = Path(f"/proc/{self.program.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))

    def diagnostics(self) -> dict[str, float]:
        return self.service.status()["diagnostics"]

    def talk(self) -> None:
        self.pepper.play_audio(varied_speech(60), loop=True)

    def wav(self, samples: np.ndarray) -> str:
        path = self.pepper.home / f"{len(samples)}.wav"
        soundfile.write(path, samples, SAMPLE_RATE_HZ)
        return str(path)

    def wait_until_stopped(self) -> None:
        wait_until(lambda: self.service.status()["state"] == "stopped", what="the service to stop")

    def first_sound_s(self, since_s: float) -> float:
        def starts() -> list[float]:
            sounds = self.pepper.sounds(since_s)
            return [each.time_s for each in sounds if (each.source, each.state) == ("loudspeaker", "started")]

        return wait_until(starts, what="a sound")[0]

    @contextlib.contextmanager
    def held_to(self, share: float) -> Iterator[None]:
        """Stops the process whenever it has had its share of a core, as if the core were that slow."""
        done = threading.Event()

        def throttle() -> None:
            credit_s, cpu_s, time_s = 0.0, self.cpu_s(), time.monotonic()
            while not done.wait(_THROTTLE_PERIOD_S):
                earned_s, spent_s = share * (time.monotonic() - time_s), self.cpu_s() - cpu_s
                cpu_s, time_s = cpu_s + spent_s, time_s + earned_s / share
                credit_s = min(credit_s + earned_s - spent_s, share / POSE_RATE_HZ)
                os.kill(self.program.pid, signal.SIGSTOP if credit_s < 0 else signal.SIGCONT)

        thread = threading.Thread(target=throttle)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            os.kill(self.program.pid, signal.SIGCONT)


@contextlib.contextmanager
def open_rig(**probe: str) -> Iterator[Rig]:
    with VirtualPepper() as pepper:
        yield Rig(pepper, probe)


def measure_play(rig: Rig, seconds: float, card_rate: float) -> Iterator[Result]:
    """Plays on a sound card that starts late and runs fast, and finds the shift that best matches `synth`."""
    speech = varied_speech(seconds)
    rig.pepper.set_player_faults(start_delay_s=0.15, rate=card_rate)
    since_s = time.monotonic()
    future = rig.service.play(rig.wav(speech), _async=True)
    began_s = rig.first_sound_s(since_s)
    yield Result("play: CPU", rig.cpu_percent(seconds / card_rate - 1), "%", at_most=3)
    future.value()
    rig.pepper.clear_faults()
    expected = synthesise(find_model("default"), speech)
    for what, trace in {"commands": rig.pepper.command_trace, "joints": rig.pepper.joint_trace}.items():
        recorded = trace(since_s)
        lags_s = _lags_s((recorded.times_s - began_s) * card_rate, recorded.of(JOINTS), expected)
        label = f"play: {what} against the sound over {seconds:g} s, card {card_rate - 1:.2%} fast, worst 5 s"
        yield Result(label, 1000 * np.abs(lags_s).max(), "ms", at_most=40)


def _lags_s(audio_times_s: np.ndarray, angles: np.ndarray, expected: np.ndarray) -> np.ndarray:
    shifts_s, row_times_s = np.arange(-0.2, 0.2, 0.002), np.arange(len(expected)) / POSE_RATE_HZ
    lags_s = []
    for start_s in np.arange(1.0, row_times_s[-1] - _SYNC_WINDOW_S, _SYNC_WINDOW_S):
        rows = (audio_times_s >= start_s) & (audio_times_s < start_s + _SYNC_WINDOW_S)
        shifted_s = audio_times_s[rows] - shifts_s[:, None]
        guesses = np.stack([np.interp(shifted_s, row_times_s, joint) for joint in expected.T], axis=-1)
        lags_s.append(shifts_s[np.abs(guesses - angles[rows]).mean(axis=(1, 2)).argmin()])
    return np.array(lags_s)
