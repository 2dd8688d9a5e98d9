"""An 8-hour day in a lobby, with a visitor every two minutes, run at 20 times real time."""

from collections.abc import Iterator

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._service_lobby import run_lobby

LONG = True


def measure(quick: bool) -> Iterator[Result]:
    return run_lobby(visits=10 if quick else 240, visit_every_s=120, speed=20)
