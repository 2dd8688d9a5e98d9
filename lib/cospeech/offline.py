"""Motion for audio that is known beforehand. It looks ahead, and smooths without lag."""

from __future__ import absolute_import, division

import numpy as np

from cospeech.features import HOP_SAMPLES
from cospeech.filters import Lowpass, interpolate
from cospeech.gaze.gate_log import GateLog
from cospeech.gesturer import Gesturer, checked_samples, smoothstep
from cospeech.joints import JOINTS, REST_RAD
from cospeech.pipeline import Styled
from cospeech.voice import STEP_SAMPLES

MYPY = False
if MYPY:
    from typing import Any, Optional

    from cospeech.gaze.gazer import Gaze
    from cospeech.model import Model

_OPENING_FRAMES = 50  # Looking ahead could start the motion in mid-stroke, so it fades in.


class OfflineMotion(Styled):
    """Target i belongs to audio time i / 50, and comes up to 2.3 s later. It still needs a SafetyStage."""

    def __init__(self, model, seed=0, gaze=None):
        # type: (Model, int, Optional[Gaze]) -> None
        Styled.__init__(self, Gesturer(model, seed, looks_ahead=True))
        self.gate_log, self._gaze = GateLog(), gaze
        self._model, self._lowpass = model, Lowpass()
        self._last_offset = np.zeros((1, len(JOINTS)))
        self._next_frame = -model.lookahead_frames
        self._sample_count = 0

    def feed(self, samples):
        # type: (Any) -> np.ndarray
        samples = checked_samples(samples)
        self._sample_count += len(samples)
        return self._targets(self._smoothed(samples))

    def finish(self):
        # type: () -> np.ndarray
        """The remaining targets, up to the end of the audio."""
        silence = np.zeros(self._model.lookahead_frames * HOP_SAMPLES + STEP_SAMPLES, np.int16)
        return self._targets(np.concatenate((self._smoothed(silence), self._lowpass.finish())))

    def _smoothed(self, samples):
        # type: (np.ndarray) -> np.ndarray
        offsets = np.concatenate((self._last_offset, self._gesturer.feed(samples) - REST_RAD))
        self._last_offset = offsets[-1:]
        self.gate_log.extend(self._gesturer.quiet_steps)
        return self._lowpass.feed(interpolate(offsets, self._model.step_frames))

    def _targets(self, offsets):
        # type: (np.ndarray) -> np.ndarray
        frames = self._next_frame + np.arange(len(offsets), dtype=np.int64)
        self._next_frame += len(offsets)
        kept = (frames >= 0) & (frames % 2 == 0) & (frames * HOP_SAMPLES < self._sample_count)
        opening = smoothstep(np.minimum(frames[kept] / _OPENING_FRAMES, 1.0))
        targets = REST_RAD + offsets[kept] * opening[:, None]
        if self._gaze is not None:
            self._gaze.steer(targets, [self.gate_log.for_pose(frame // 2) for frame in frames[kept].tolist()])
        return targets
