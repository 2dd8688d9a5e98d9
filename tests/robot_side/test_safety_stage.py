from __future__ import division

import numpy as np
import pytest

from cospeech.clearance import clearance_m
from cospeech.errors import CospeechError
from cospeech.joints import MAX_RAD, MIN_RAD, REST_RAD, TOP_SPEED_RAD_S, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S, SafetyStage

TALKING = np.array([0, 0] + [1.0, 0.3, -1.3, -1.0, -0.5, 0.6] + [1.0, -0.3, 1.3, 1.0, 0.5, 0.6] + [0])


def random_poses(random, count):
    return MIN_RAD + random.rand(count, 15) * (MAX_RAD - MIN_RAD)


def hostile_targets(seed):
    random = np.random.RandomState(seed)
    jumps = np.repeat(random_poses(random, 12), random.randint(1, 50, 12), axis=0)
    garbage = random.standard_normal((40, 15)) * 10.0 ** random.randint(-2, 300, (40, 1))
    garbage[random.rand(40, 15) < 0.2] = [np.nan, np.inf, -np.inf][seed % 3]
    wander = REST_RAD + random.normal(0, 0.004, (150, 15)).cumsum(axis=0).cumsum(axis=0)
    return np.vstack([jumps, garbage, wander, random_poses(random, 20)])


def gentle_targets():
    time_s = np.arange(300)[:, None] / 50
    return TALKING + 0.08 * (1 - np.cos(time_s * np.linspace(2, 6, 15)))


def assert_safe(start, commands):
    path = np.vstack([start, start, commands])
    assert np.isfinite(path).all()
    assert (path >= MIN_RAD).all() and (path <= MAX_RAD).all()
    assert (np.abs(np.diff(path, axis=0)) * 50 <= np.minimum(MAX_SPEED_RAD_S, TOP_SPEED_RAD_S / 2)).all()
    assert (np.abs(np.diff(path, 2, axis=0)) * 2500 <= MAX_ACCELERATION_RAD_S2).all()
    degrees = np.degrees(path)
    turn, pitch = np.abs(degrees[:, 0]), degrees[:, 1]
    assert (pitch <= np.interp(turn, [33.33, 61.6, 91.4], [25.5, 20.9, 13.5]) + 1e-6).all()
    assert (pitch >= np.interp(turn, [33.33, 61.6, 91.4, 119.5], [-40.5, -35.2, -35.1, -35]) - 1e-6).all()
    assert (
        degrees[:, 5] >= np.interp(degrees[:, 4], [-60, 0, 99.5, 119.5], [-78, -89.5, -89.5, -83]) - 1e-6
    ).all()
    assert (
        degrees[:, 11] <= np.interp(degrees[:, 10], [-119.5, -99.5, 0, 60], [83, 89.5, 89.5, 78]) + 1e-6
    ).all()
    gaps = clearance_m(path)
    assert (gaps[1:] >= np.minimum(gaps[:-1], 0) - 1e-9).all()


@pytest.mark.parametrize("seed", range(12))
def test_any_targets_give_safe_commands_and_rest_is_always_regained(seed):
    targets = np.vstack([hostile_targets(seed), [REST_RAD] * 200])
    commands = SafetyStage().limit(targets)
    assert_safe(REST_RAD, commands)
    assert np.abs(commands[-1] - REST_RAD).max() < 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_batching_never_changes_the_commands(seed):
    targets = np.vstack([gentle_targets(), hostile_targets(seed)])
    stage = SafetyStage()
    assert np.array_equal([stage.limit(row) for row in targets], SafetyStage().limit(targets))


def test_gentle_motion_passes_untouched():
    stage = SafetyStage(TALKING)
    assert np.array_equal(stage.limit(gentle_targets()), gentle_targets())
    assert (stage.frames, stage.altered_frames) == (300, 0)


def test_a_jump_is_reached_with_under_a_degree_of_overshoot_and_counted():
    stage = SafetyStage()
    commands = stage.limit([TALKING] * 50)
    assert np.array_equal(commands[-1], TALKING)
    assert ((commands - TALKING) * np.sign(TALKING - REST_RAD) < np.radians(1)).all()
    assert 5 < stage.altered_frames < 30


def test_a_hand_left_against_the_body_gets_away():
    poses = clip_to_limits(random_poses(np.random.RandomState(0), 600))
    gaps = clearance_m(poses)
    starts = poses[(gaps < 0) & (gaps > -0.04)][:10]
    assert len(starts) == 10
    for start in starts:
        commands = SafetyStage(start).limit([REST_RAD] * 250)
        assert_safe(start, commands)
        assert np.abs(commands[-1] - REST_RAD).max() < 1e-9


def test_an_unknown_start_is_refused():
    with pytest.raises(CospeechError):
        SafetyStage(REST_RAD * np.nan)
