"""Live audio on its way from the thread that receives it to the motion loop. Nothing here is ever stored."""

from __future__ import absolute_import, division

import collections
import threading

import numpy as np

from cospeech.features import SAMPLE_RATE_HZ
from cospeech_app import clock

MYPY = False
if MYPY:
    from typing import Any, Callable, Deque, Dict, Optional, Tuple

_BYTES_PER_S = 2 * SAMPLE_RATE_HZ
_MOST_QUEUED_S = 0.4
_LONGEST_BUFFER_S = 2.0
_STALE_S = 1.0
_MUTED_AFTER_S = 3.0
_RATE_WINDOW_S = 4.0


class AudioInbox(object):
    def __init__(self, on_arrival):
        # type: (Callable[[], None]) -> None
        self._on_arrival = on_arrival
        self._lock = threading.Lock()
        self._queue = collections.deque()  # type: Deque[Tuple[float, bytes]]
        self._queued_s = 0.0
        self._latest = b""
        self._fresh_until_s = self._zeros_s = 0.0
        self._buffers = self._repeats = 0
        self._dropped_s = self._lag_s = self._rate_hz = 0.0
        self._window_start_s, self._window_samples = 0.0, 0

    def expect(self):
        # type: () -> None
        """A source has just been opened: forget the last one, and give it time to deliver."""
        with self._lock:
            self._queue.clear()
            self._queued_s = self._zeros_s = self._window_start_s = 0.0
            self._fresh_until_s = clock.now_s() + _STALE_S

    def put(self, pcm):
        # type: (bytes) -> None
        """Takes 16-bit mono of any length. If the loop is behind, the oldest audio goes."""
        given_bytes = len(pcm) // 2 * 2
        pcm = pcm[:given_bytes][-int(_LONGEST_BUFFER_S * _BYTES_PER_S) :]
        if not pcm:
            return
        all_zeros = not pcm.lstrip(b"\0")
        now_s, duration_s = clock.now_s(), len(pcm) / _BYTES_PER_S
        with self._lock:
            if pcm == self._latest and not all_zeros:  # A stuck driver's buzz is not speech.
                self._repeats += 1
                return
            self._latest, self._fresh_until_s = pcm, now_s + duration_s + _STALE_S
            self._zeros_s = self._zeros_s + duration_s if all_zeros else 0.0
            self._count(now_s, given_bytes // 2)
            self._dropped_s += (given_bytes - len(pcm)) / _BYTES_PER_S
            self._queue.append((now_s, pcm))
            self._queued_s += duration_s
            while self._queued_s > _MOST_QUEUED_S and len(self._queue) > 1:
                oldest_s = len(self._queue.popleft()[1]) / _BYTES_PER_S
                self._queued_s -= oldest_s
                self._dropped_s += oldest_s
        self._on_arrival()

    def take(self):
        # type: () -> Optional[np.ndarray]
        """Everything that has arrived since the last call."""
        if not self._queue:
            return None
        with self._lock:
            queue, self._queue, self._queued_s = self._queue, collections.deque(), 0.0
        if not queue:
            return None
        self._lag_s = clock.now_s() - queue[0][0]
        return np.frombuffer(b"".join([pcm for _, pcm in queue]), dtype="<i2")

    def is_stale(self, now_s):
        # type: (float) -> bool
        return now_s > self._fresh_until_s

    @property
    def only_zeros(self):
        # type: () -> bool
        return self._zeros_s > _MUTED_AFTER_S

    def diagnostics(self):
        # type: () -> Dict[str, Any]
        return {
            "buffers": self._buffers,
            "buffer_samples": len(self._latest) // 2,
            "audio_rate_hz": round(self._rate_hz, 0),
            "repeated_buffers": self._repeats,
            "dropped_audio_s": round(self._dropped_s, 2),
            "audio_lag_ms": round(self._lag_s * 1000, 1),
        }

    def _count(self, now_s, samples):
        # type: (float, int) -> None
        self._buffers += 1
        self._window_samples += samples
        elapsed_s = now_s - self._window_start_s
        if elapsed_s >= _RATE_WINDOW_S:
            if self._window_start_s:
                self._rate_hz = self._window_samples / elapsed_s
            self._window_start_s, self._window_samples = now_s, 0
