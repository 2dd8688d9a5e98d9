"""The virtual Pepper's record of everything that happens to it."""

import heapq
import itertools
import json
import threading
import time
from collections import defaultdict, deque
from typing import Any

ENTRIES_PER_STREAM = 100_000  # 33 minutes at 50 Hz


class Journal:
    """Named streams of entries, stamped with `time.monotonic()`, which all processes of a machine share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._streams: defaultdict[tuple[str, ...], deque[tuple[float, str]]] = defaultdict(
            lambda: deque(maxlen=ENTRIES_PER_STREAM)
        )

    def write(self, stream: tuple[str, ...], *fields: Any) -> None:
        with self._lock:
            now_s = time.monotonic()
            self._streams[stream].append((now_s, json.dumps([now_s, *fields], default=repr)))

    def read(self, prefix: tuple[str, ...], since_s: float) -> str:
        """The later entries of the streams under `prefix`, as JSON: qi is slow with nested lists."""
        with self._lock:
            recent = [
                list(itertools.takewhile(lambda entry: entry[0] > since_s, reversed(entries)))[::-1]
                for stream, entries in self._streams.items()
                if stream[: len(prefix)] == prefix
            ]
        return "[" + ",".join(text for _, text in heapq.merge(*recent)) + "]"

    def clear(self) -> None:
        with self._lock:
            self._streams.clear()
