"""The machine itself: everything that outlasts a restart of NAOqi."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from cospeech_host.virtual_pepper.config import AudioFaults, CallFault, Config, PlayerFaults
from cospeech_host.virtual_pepper.hardware.body import CYCLE_S, Body
from cospeech_host.virtual_pepper.hardware.room import Room
from cospeech_host.virtual_pepper.journal import Journal


class Robot:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.home = Path(config.home)
        self.journal = Journal()
        self.body = Body(self.journal)
        self.room = Room(self.journal, config.noise_rms)
        self.absent = set(config.absent)
        self.audio_faults = AudioFaults()
        self.player_faults = PlayerFaults()
        self.call_faults: dict[str, CallFault] = {}
        self.preferences: dict[str, dict[str, str]] = {}
        self.restart_requested = threading.Event()
        self.restart_takes_s = 0.0
        repeat(self.body.step, lambda: CYCLE_S, threading.Event())


def in_background(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def repeat(work: Callable[[], None], period_s: Callable[[], float], stopped: threading.Event) -> None:
    """Call `work` after each period, in the background. Deadlines add up, so a late call is caught up on."""

    def loop() -> None:
        deadline_s = time.monotonic() + period_s()
        while not stopped.wait(max(0.0, deadline_s - time.monotonic())):
            work()
            deadline_s += period_s()

    in_background(loop)
