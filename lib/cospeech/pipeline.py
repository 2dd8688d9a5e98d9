"""The live path, which uses only past audio: features, network, Kalman filter, safety."""

from __future__ import absolute_import

import numpy as np

from cospeech.filters import Kalman
from cospeech.gaze.gazer import Gaze
from cospeech.gaze.model import load_gaze_model
from cospeech.gesturer import Gesturer, checked_samples
from cospeech.joints import JOINTS, REST_RAD
from cospeech.model import load_model
from cospeech.safety import SafetyStage

MYPY = False
if MYPY:
    from typing import Any

    from cospeech.model import Model
    from cospeech.style import Style


class Styled(object):
    """A stream of motion whose style may be changed as it runs."""

    def __init__(self, gesturer):
        # type: (Gesturer) -> None
        self._gesturer = gesturer

    @property
    def style(self):
        # type: () -> Style
        return self._gesturer.style

    @style.setter
    def style(self, style):
        # type: (Style) -> None
        self._gesturer.style = style


class CausalMotion(Styled):
    def __init__(self, model, seed):
        # type: (Model, int) -> None
        Styled.__init__(self, Gesturer(model, seed, looks_ahead=False))
        self._kalman = Kalman(REST_RAD, model.kalman_q, model.kalman_r, model.step_frames)

    def targets(self, samples):
        # type: (Any) -> np.ndarray
        """Smoothed poses that have yet to pass a SafetyStage."""
        return self._kalman.feed(self._gesturer.feed(checked_samples(samples)))


class Pipeline(CausalMotion):
    """16 kHz int16 samples in, safe 50 Hz poses out. How the audio is cut up never changes the result."""

    joints = JOINTS

    def __init__(self, model_dir, seed=0, gaze=None):
        # type: (Any, int, Any) -> None
        """`gaze` is a gaze model's folder. Tell `self.gaze` about the partner and the scene."""
        CausalMotion.__init__(self, load_model(model_dir), seed)
        self.gaze = None if gaze is None else Gaze(load_gaze_model(gaze), seed)
        self.safety = SafetyStage()

    def feed(self, samples):
        # type: (Any) -> np.ndarray
        """The new poses, shaped (frames, joints): two for every 640 samples."""
        targets = self.targets(samples)
        if self.gaze is not None:
            self.gaze.steer(targets, self._gesturer.quiet_steps)
        return self.safety.limit(targets)
