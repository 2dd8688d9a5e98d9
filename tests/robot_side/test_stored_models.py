"""Models and settings as each format version stored them. The samples never change."""

import os

import numpy as np
import pytest
from test_pipeline_streams import TALK

from cospeech import Pipeline
from cospeech_app.settings import Settings

V1 = os.path.join(os.path.dirname(__file__), "..", "stored", "v1")


@pytest.mark.parametrize("name", ["lifelike", "mlp", "lstm"])
def test_a_version_1_model_moves_as_it_did(name):
    poses = Pipeline(os.path.join(V1, name), 0, os.path.join(V1, "gaze")).feed(TALK)
    assert np.abs(poses[::50] - np.loadtxt(os.path.join(V1, name, "poses.txt"))).max() < 0.005


def test_version_1_settings_open_whole():
    settings = Settings(V1)
    stored = {"source": "loudspeaker", "model": "lobby", "size": 1.2, "energy": 0.8, "microphone": "rear"}
    assert settings.warning == ""
    assert settings.values == dict(settings.values, leave_head=True, gaze=True, **stored)
