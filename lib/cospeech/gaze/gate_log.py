"""The speech gate's recent readings, for motion that is played later than its audio was heard."""

from __future__ import absolute_import

from cospeech.voice import PAUSE_STEPS

MYPY = False
if MYPY:
    from typing import List, Tuple

_KEPT_STEPS = 250  # 10 s
_LEAD_STEPS = 8  # The gate opens late, and people look away as a phrase starts, not after.


class GateLog(object):
    """One thread may `extend` while another reads."""

    def __init__(self):
        # type: () -> None
        self._readings = (0, [PAUSE_STEPS])  # type: Tuple[int, List[int]]

    def extend(self, quiet_steps):
        # type: (List[int]) -> None
        first, kept = self._readings
        spent = max(len(kept) - _KEPT_STEPS, 0)
        self._readings = first + spent, kept[spent:] + quiet_steps

    def for_pose(self, index):
        # type: (int) -> int
        """Steps since speech, for the 50 Hz pose of this index."""
        first, kept = self._readings
        return kept[max(min(index // 2 + _LEAD_STEPS - first, len(kept) - 1), 0)]
