"""One job on each of the robots that the user named."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import fabric

from cospeech.errors import CospeechError
from cospeech_host.robot.ssh import connect

MAX_ROBOTS = 64
Report = Callable[[str], None]
Job = Callable[[fabric.Connection, Report], None]


def addresses(named: Sequence[str]) -> list[str]:
    found = list(dict.fromkeys(" ".join(named).replace(",", " ").split()))
    if not 0 < len(found) <= MAX_ROBOTS:
        raise CospeechError(f"name 1 to {MAX_ROBOTS} robots, for example with --robot pepper.local")
    return found


def for_each_robot(named: Sequence[str], job: Job) -> None:
    """Logs in one by one, as each may ask questions, then works on all at once, whichever fail."""
    robots, failures, printing = addresses(named), {}, threading.Lock()

    @contextmanager
    def noting_failure(address: str) -> Iterator[None]:
        try:
            yield
        except CospeechError as error:
            failures[address] = error

    def work(address: str, connection: fabric.Connection) -> None:
        def report(text: str) -> None:
            with printing:
                for line in text.splitlines():
                    print(f"{address}: {line}" if len(robots) > 1 else line, flush=True)

        with noting_failure(address):
            job(connection, report)

    # The connections close first, so that on Ctrl-C the robots give up and the threads end.
    with ThreadPoolExecutor(len(robots)) as pool, ExitStack() as open_connections:
        connections = {}
        for address in robots:
            with noting_failure(address):
                connections[address] = open_connections.enter_context(connect(address))
        list(pool.map(work, connections, connections.values()))
    if failures:
        raise CospeechError(
            "\nerror: ".join(f"{name}: {failures[name]}" for name in robots if name in failures)
        )
