"""A robot in a lobby: visitor after visitor, while we watch for anything that grows."""

import os
import time
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from cospeech_host.bench.result import Result
from cospeech_host.bench.speech import varied_speech
from cospeech_host.bench.suites._service_rig import Rig, open_rig

GREETING = "Welcome! ^start(animations/Stand/Gestures/Hey_1) How can I help you today?"
LISTENING_S = 45.0
WARM_UP_SHARE = 0.2
# What may grow between the end of the warm-up and the end of the run, and by how much.
ALLOWED_GROWTH = {
    "memory": ("kB", 512),
    "threads": ("", 0),
    "open files": ("", 0),
    "files on disk": ("", 0),
    "log": ("bytes", 0),
    "the audio's wait": ("ms", 5),
}


def run_lobby(visits: int, visit_every_s: float, speed: float) -> Iterator[Result]:
    """`speed` multiplies the service's clock, the microphones and the sound card alike."""
    with open_rig(**({"PROBE_SPEED": str(speed)} if speed != 1 else {})) as rig:
        rig.pepper.set_audio_faults(speed=speed)
        rig.pepper.set_player_faults(rate=speed)
        rig.talk()
        found, path, began_s = _abilities(rig), rig.wav(varied_speech(4)), time.monotonic()
        readings, troubles = [], 0
        for number in tqdm(range(visits), unit="visit", leave=False):
            lag_ms, is_sound = _visit(rig, number, path, speed)
            troubles += not is_sound or bool(rig.pepper.violations()) or _abilities(rig) != found
            rig.pepper.clear_records()
            time.sleep(max(began_s + (number + 1) * visit_every_s / speed - time.monotonic(), 0))
            readings.append([*_read_meters(rig), lag_ms / speed])
        yield Result("on the service's clock", (time.monotonic() - began_s) * speed / 3600, "h")
        yield Result("ticks", rig.diagnostics()["ticks"], "")
        yield Result("ticks missed", rig.diagnostics()["missed_ticks"], "")
        yield Result(
            f"of {visits} visits, those with a fault or a setting not put back", troubles, "", at_most=0
        )
        yield Result("most memory", rig.process_figure("VmHWM") / 1024, "MB", at_most=60)
        if troubles:
            print(rig.program.log())
    warm = np.array(readings)[int(visits * WARM_UP_SHARE) :]
    first, *_, last = np.array_split(warm, min(4, len(warm)))
    growths = np.median(last, axis=0) - np.median(first, axis=0)
    for (what, (unit, allowed)), growth in zip(ALLOWED_GROWTH.items(), growths, strict=True):
        yield Result(f"growth after warming up: {what}", growth, unit, at_most=allowed)


def _visit(rig: Rig, number: int, path: str, speed: float) -> tuple[float, bool]:
    """The typical wait of the audio, and whether all went as asked."""
    service, lags_ms = rig.service, []
    service.setSetting("style", ("calm", "natural", "lively")[number % 3])
    service.showTablet()
    service.start()
    is_sound = service.say(GREETING) and service.play(path)
    rig.pepper.set_life_state(("interactive", "solitary")[number % 2])
    for _ in range(15):
        time.sleep(LISTENING_S / 15 / speed)
        status = service.status()
        lags_ms.append(status["diagnostics"]["audio_lag_ms"])
        is_sound &= status["state"] == "running"
    (rig.pepper.touch if number % 2 else service.stop)()
    rig.wait_until_stopped()
    return float(np.median(lags_ms)), is_sound


def _abilities(rig: Rig) -> list[object]:
    state = rig.pepper.state()
    return [state["abilities"], state["awareness_paused"], state["audio_subscribers"]]


def _read_meters(rig: Rig) -> list[float]:
    return [
        # Not VmRSS: the kernel's dropping of library pages would hide a leak.
        rig.process_figure("RssAnon") + rig.process_figure("VmSwap"),
        rig.process_figure("Threads"),
        len(os.listdir(f"/proc/{rig.program.pid}/fd")),
        len(list(rig.pepper.home.rglob("*"))),
        len(rig.program.log()),
    ]
