"""The virtual Pepper's own cost and steadiness, which every figure measured through it rests on."""

import time
from collections.abc import Iterator

import numpy as np

from cospeech_host.bench.result import Result
from cospeech_host.virtual_pepper import VirtualPepper
from cospeech_host.virtual_pepper.app import install_app
from cospeech_host.virtual_pepper.hardware.body import CYCLE_S


def measure(quick: bool) -> Iterator[Result]:
    start_s = time.monotonic()
    with VirtualPepper() as pepper:
        yield Result("virtual Pepper: boot", time.monotonic() - start_s, "s")
        service = install_app(pepper)
        yield Result("virtual Pepper: boot, build and install the app", time.monotonic() - start_s, "s")
        service.start()
        start_s = time.monotonic()
        time.sleep(2 if quick else 10)
        off_s = np.abs(np.diff(pepper.joint_trace(start_s).times_s) - CYCLE_S)
        yield Result(
            "virtual Pepper: joint cycle off 20 ms, p99", 1000 * float(np.percentile(off_s, 99)), "ms"
        )
