"""The whole service, qi included, on the virtual Pepper."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cospeech.joints import JOINTS, POSE_RATE_HZ
from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.bench.suites._service_rig import INTERPRETER, Rig, measure_play, open_rig
from cospeech_host.virtual_pepper import wait_until
from cospeech_host.virtual_pepper.handle import has_qi

TICK_S = 1 / POSE_RATE_HZ
SENTENCE = "Welcome to the museum of modern art."
MOVING_RAD_S, STILL_RAD_S = 1.5, 0.05


def measure(quick: bool) -> Iterator[Result]:
    if not has_qi():
        raise ModuleNotFoundError(name="qi")
    seconds, trials = (7, 2) if quick else (12, 5)
    print(f"  the service runs under {INTERPRETER}")
    with open_rig() as rig:
        yield Result("idle: CPU", rig.cpu_percent(seconds / 3), "%", at_most=0.2)
        yield Result(
            "floor: a bare qi client taking the audio and sending 50 poses a second, CPU",
            _floor_percent(rig),
            "%",
        )
        yield from _listening(rig, seconds)
        yield from _held_to_a_tenth(rig, seconds)
        yield from _touches(rig, trials)
        rig.pepper.stop_audio()
        yield from _say(rig, trials)
        yield from measure_play(rig, seconds, card_rate=1.005)
        yield from (_play_starts(rig, length_s) for length_s in (5, 60 if quick else 3600))
        yield Result(
            "most memory, over all of the above", rig.process_figure("VmHWM") / 1024, "MB", at_most=60
        )
    yield from _buffer_to_command(seconds)


def _floor_percent(rig: Rig) -> float:
    script = Path(__file__).with_name("_service_floor_py2.py")
    command = [rig.pepper.python, str(script), rig.pepper.url, "4", *JOINTS]
    return float(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1])


def _listening(rig: Rig, seconds: float) -> Iterator[Result]:
    rig.talk()
    rig.service.start()
    wait_until(lambda: rig.service.status()["speaking"])
    since_s = time.monotonic()
    yield Result("listening to speech: CPU", rig.cpu_percent(seconds), "%", at_most=3)
    lateness_ms = 1000 * _lateness_s(rig.pepper.command_trace(since_s).times_s)
    yield Result("  a tick's lateness at ALMotion, p50", np.percentile(lateness_ms, 50), "ms")
    yield Result("  a tick's lateness at ALMotion, p99", np.percentile(lateness_ms, 99), "ms", at_most=5)
    began_s = time.monotonic()
    for _ in range(100):
        rig.service.status()
    yield Result("  status(), there and back", 10 * (time.monotonic() - began_s), "ms")


def _lateness_s(times_s: np.ndarray) -> np.ndarray:
    """From each point of the 20 ms grid to the next command, so that a skipped tick counts as a late one."""
    grid_s = np.arange(times_s[0], times_s[-1] - TICK_S, TICK_S)
    phases_s = np.arange(0, TICK_S, 0.0001)[:, None]
    waits_s = times_s[np.searchsorted(times_s, grid_s + phases_s)] - grid_s - phases_s
    return waits_s[waits_s.mean(axis=1).argmin()]


def _held_to_a_tenth(rig: Rig, seconds: float) -> Iterator[Result]:
    before, since_s, lags_ms = rig.diagnostics(), time.monotonic(), []
    with rig.held_to(0.1):
        while time.monotonic() < since_s + seconds:
            time.sleep(0.31)
            lags_ms.append(rig.diagnostics()["audio_lag_ms"])
    rate_hz = len(rig.pepper.commands(since_s)) / (time.monotonic() - since_s)
    first, _, last = np.array_split(lags_ms, 3)
    dropped_s = rig.diagnostics()["dropped_audio_s"] - before["dropped_audio_s"]
    yield Result("held to a tenth of a core: commands", rate_hz, "/s", at_least=48)
    yield Result("  audio dropped", dropped_s, "s", at_most=0)
    yield Result(
        "  growth of the audio's wait, first third to last", np.median(last) - np.median(first), "ms", 5
    )


def _touches(rig: Rig, trials: int) -> Iterator[Result]:
    def speeds(since_s: float) -> tuple[np.ndarray, np.ndarray]:
        trace = rig.pepper.command_trace(since_s)
        return trace.times_s[:-1], np.abs(np.diff(trace.of(JOINTS), axis=0)).max(axis=1) / TICK_S

    delays_s = []
    for _ in range(trials):
        rig.service.start({"style": "lively"})
        wait_until(lambda: (speeds(time.monotonic() - 0.05)[1] > MOVING_RAD_S).any(), what="a stroke")
        touched_s = rig.pepper.touch()
        rig.wait_until_stopped()
        times_s, speeds_rad_s = speeds(touched_s)
        is_held = np.convolve(speeds_rad_s < STILL_RAD_S, np.ones(10), "valid") == 10
        delays_s.append(times_s[np.flatnonzero(is_held)[0]] - touched_s)
    yield Result("touch in mid-stroke to the last command that moves, worst", 1000 * max(delays_s), "ms", 100)


def _say(rig: Rig, trials: int) -> Iterator[Result]:
    """From the call to the first sound, less the time that sayToFile takes when called directly."""
    voice, overheads_s = rig.pepper.service("ALTextToSpeech"), []
    for _ in range(trials):
        began_s = time.monotonic()
        voice.sayToFile(SENTENCE, str(rig.scratch / "direct.wav"))
        asked_s = time.monotonic()
        rig.service.say(f"{SENTENCE} " * 100, _async=True)
        overheads_s.append(rig.first_sound_s(asked_s) - asked_s - (asked_s - began_s))
        rig.service.stop()
        rig.wait_until_stopped()
    yield Result(
        "say, 100 sentences: added to the voice's own time, worst", 1000 * max(overheads_s), "ms", 100
    )


def _play_starts(rig: Rig, length_s: int) -> Result:
    rig.wait_until_stopped()
    path = rig.wav(varied_speech(length_s))
    asked_s = time.monotonic()
    rig.service.play(path, _async=True)
    waited_s = rig.first_sound_s(asked_s) - asked_s
    rig.service.stop()
    return Result(f"play of {length_s} s: call to the first sound", 1000 * waited_s, "ms")


def _buffer_to_command(seconds: float) -> Iterator[Result]:
    with tempfile.NamedTemporaryFile() as order, open_rig(PROBE_ORDER=order.name) as rig:
        rig.talk()
        rig.service.start()
        time.sleep(seconds)
        heard = np.array(Path(order.name).read_text().split(), int)
        time.sleep(0.2)
        buffers, commands = rig.pepper.buffers(), rig.pepper.commands()
        dropped_s = rig.diagnostics()["dropped_audio_s"]
    heard_before_command = np.cumsum(heard)[heard == 0]
    firsts = np.searchsorted(heard_before_command, np.cumsum([buffer.samples for buffer in buffers]))
    delays_ms = [
        1000 * (commands[first].time_s - buffer.time_s)
        for buffer, first in zip(buffers, firsts, strict=True)
        if first < len(heard_before_command)
    ]
    if dropped_s:
        print("  audio was dropped, so the next figures are too high: the machine is busy")
    yield Result("buffer to the first command computed with it, p50", np.percentile(delays_ms, 50), "ms")
    yield Result("buffer to the first command computed with it, p99", np.percentile(delays_ms, 99), "ms", 25)
