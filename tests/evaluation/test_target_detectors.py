"""Each detector of the target table fires on the fault that it is for, and not on sound motion."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from cospeech_training.targets import endurance, sounds

FRAMES = 120 * 50


@pytest.fixture
def paths():
    return gaussian_filter1d(np.random.default_rng(0).normal(0, 0.2, (FRAMES, 2, 3)), 10, axis=0)


def test_drift(paths):
    assert endurance.drift_cm(paths) < 1.5
    paths[:, 1, 2] += np.linspace(0, 0.3, FRAMES)
    assert endurance.drift_cm(paths) == pytest.approx(20, abs=1)


def test_a_freeze_counts_only_while_there_is_speech(paths):
    audio = np.random.default_rng(0).normal(0, 3000, FRAMES * 320)
    assert endurance.longest_freeze_s(paths, audio) < 0.1
    paths[1000:1500] = paths[1000]
    assert endurance.longest_freeze_s(paths, audio) == pytest.approx(10, abs=0.7)
    audio[1100 * 320 : 1400 * 320] = 0
    assert endurance.longest_freeze_s(paths, audio) == pytest.approx(4, abs=0.7)


def test_a_loop_of_any_period_is_found_and_stillness_is_not_one(paths):
    assert endurance.closest_repeat(paths) < 0.5
    for period in (37, 2003):
        assert endurance.closest_repeat(paths[np.arange(FRAMES) % period]) > 0.99
    paths[2000:] = paths[2000]
    assert endurance.closest_repeat(paths) < 0.5


def test_rest_means_still_and_back_in_place(paths):
    paths *= np.interp(np.arange(FRAMES), [1100, 1150], [1, 0])[:, None, None]
    assert endurance.seconds_to_rest(paths, 1000, np.zeros((2, 3))) == pytest.approx(3, abs=0.2)
    assert endurance.seconds_to_rest(paths, 1500, np.zeros((2, 3))) == 0
    assert endurance.seconds_to_rest(paths, 1000, np.full((2, 3), 0.1)) > 99


def test_levels_are_set_in_dbfs_and_mixing_never_wraps():
    sine = 32767 * np.sin(np.arange(16000))
    assert sounds.level_dbfs(sine) == pytest.approx(-3.01, abs=0.01)
    assert np.std(sounds.at_level(sine, -33)) == pytest.approx(32768 * 10 ** (-33 / 20), rel=1e-3)
    assert sounds.mix(np.int16([30000, -30000]), np.int16([30000, -30000])).tolist() == [32767, -32768]
    assert len(sounds.up_to_last_word(np.concatenate([sine, sine / 100]))) == 16000
