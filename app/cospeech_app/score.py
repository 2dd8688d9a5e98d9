"""Gestures for known audio: worked out ahead on the speech thread, and read off by the motion loop."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.features import SAMPLE_RATE_HZ
from cospeech.joints import JOINTS, POSE_RATE_HZ
from cospeech.live import SILENCE_DBFS, level_dbfs
from cospeech.offline import OfflineMotion
from cospeech_app.motion_loop import Performer

MYPY = False
if MYPY:
    from typing import Dict, Iterable, Optional

    from cospeech.model import Model
    from cospeech_app.playhead import Playhead
    from cospeech_app.sounds import Sound

_LEAD_S = 0.02  # A joint reaches its target about one cycle after the command.
_READY_AHEAD_S = 0.5
_LAST_CALL_S = 0.3  # With less than this ready and no more audio yet, the motion is rounded off.
_BLOCK_SAMPLES = 8960  # 0.56 s, which with the resampler's margins makes a quick FFT.
_LEVEL_SAMPLES = SAMPLE_RATE_HZ // 10


class Score(Performer):
    """The motion from sample `start` of a call onward."""

    def __init__(self, model, seed, start, playhead):
        # type: (Model, int, int, Playhead) -> None
        self.model, self.playhead = model, playhead
        self.motion = OfflineMotion(model, seed)
        self.heard_to = start
        self.is_finished = False
        self._start_s = start / SAMPLE_RATE_HZ
        self._rows = (0, np.zeros((0, len(JOINTS))))  # The first row's index, and the rows: replaced whole.
        self._levels_dbfs = {}  # type: Dict[int, float]

    @property
    def ready_to_s(self):
        # type: () -> float
        first, rows = self._rows
        return self._start_s + (first + len(rows)) / POSE_RATE_HZ

    def advance(self, sounds, position_s):
        # type: (Iterable[Sound], float) -> bool
        """Works out one block, if one is due. True if more may be."""
        if self.is_finished or self.ready_to_s > position_s + _READY_AHEAD_S:
            return False
        for sound in sounds:
            if sound.start <= self.heard_to < sound.end:
                samples = sound.read(self.heard_to, _BLOCK_SAMPLES)
                self._measure_levels(samples, position_s)
                self.heard_to += len(samples)
                self._append(self.motion.feed(samples), position_s)
                return True
        if self.ready_to_s < position_s + _LAST_CALL_S:
            self.is_finished = True
            self._append(self.motion.finish(), position_s)
        return False

    def target(self, now_s, ticks):
        # type: (float, int) -> Optional[np.ndarray]
        first, rows = self._rows
        if not len(rows):
            return None
        place = max((self.playhead.at(now_s) + _LEAD_S - self._start_s) * POSE_RATE_HZ - first, 0.0)
        index = int(place)
        if index + 1 >= len(rows):
            return rows[-1]
        return rows[index] + (rows[index + 1] - rows[index]) * (place - index)

    def quiet_steps(self, now_s):
        # type: (float) -> int
        return self.motion.gate_log.for_pose(int((self.playhead.at(now_s) - self._start_s) * POSE_RATE_HZ))

    def level_at(self, now_s):
        # type: (float) -> float
        block = int(self.playhead.at(now_s) * SAMPLE_RATE_HZ) // _LEVEL_SAMPLES
        return self._levels_dbfs.get(block, SILENCE_DBFS)

    def _append(self, new_rows, position_s):
        # type: (np.ndarray, float) -> None
        first, rows = self._rows
        played = int((position_s - self._start_s - 1.0) * POSE_RATE_HZ) - first
        spent = min(max(played, 0), max(len(rows) - 1, 0))
        self._rows = (first + spent, np.concatenate((rows[spent:], new_rows)))

    def _measure_levels(self, samples, position_s):
        # type: (np.ndarray, float) -> None
        current = int(position_s * SAMPLE_RATE_HZ) // _LEVEL_SAMPLES
        levels = {block: level for block, level in self._levels_dbfs.items() if block >= current}
        for offset in range(0, len(samples), _LEVEL_SAMPLES):
            block = (self.heard_to + offset) // _LEVEL_SAMPLES
            levels[block] = level_dbfs(samples[offset : offset + _LEVEL_SAMPLES])
        self._levels_dbfs = levels
