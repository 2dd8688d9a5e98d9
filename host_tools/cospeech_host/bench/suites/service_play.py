"""`play` for ten minutes, on a sound card that gains 0.3 s over them."""

from collections.abc import Iterator

from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._service_rig import measure_play, open_rig

LONG = True


def measure(quick: bool) -> Iterator[Result]:
    with open_rig() as rig:
        yield from measure_play(rig, 30 if quick else 600, card_rate=1.0005)
