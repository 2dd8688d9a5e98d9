"""20 minutes in a lobby in real time, with hardly a break between visitors."""

from collections.abc import Iterator

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._service_lobby import run_lobby

LONG = True


def measure(quick: bool) -> Iterator[Result]:
    return run_lobby(visits=2 if quick else 20, visit_every_s=60, speed=1)
