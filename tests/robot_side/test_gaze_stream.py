from __future__ import division

import itertools
import os

import numpy as np
import pytest
from test_pipeline_streams import DEFAULT, TALK, cut

from cospeech import Pipeline
from cospeech.errors import CospeechError
from cospeech.gaze.gazer import Gaze
from cospeech.gaze.model import load_gaze_model
from cospeech.gaze.scene import MOST_REGIONS, Scene, direction_to
from cospeech.joints import REST_RAD
from cospeech.model import load_model
from cospeech.offline import OfflineMotion
from cospeech.safety import SafetyStage

GAZE = os.path.join(DEFAULT, "..", "gaze")
MODEL = load_gaze_model(GAZE)
SPEAKING, PAUSING, SILENT = 0, 20, 1000


def play(gaze, seconds, quiet_steps, partner=None):
    """Yaw and pitch, from a gesture model at rest."""
    rows = []
    for frame in range(int(seconds * 50)):
        if partner and frame % 5 == 0:
            gaze.see_partner(*partner(frame / 50))
        rows.append(gaze.steered(REST_RAD, quiet_steps)[:2])
    return np.array(rows)


def looks(gaze, seconds, quiet_steps):
    """What is looked at, every 0.2 s."""
    return [
        (gaze.steer(np.zeros((10, 15)), [quiet_steps]), gaze.looking_at)[1] for _ in range(int(5 * seconds))
    ]


def test_how_the_audio_is_cut_never_changes_the_gaze():
    def offline(pieces):
        motion = OfflineMotion(load_model(DEFAULT), 3, Gaze(MODEL, 3))
        return np.concatenate([motion.feed(piece) for piece in pieces] + [motion.finish()])

    def live(pieces):
        pipeline = Pipeline(DEFAULT, 3, GAZE)
        return np.concatenate([pipeline.feed(piece) for piece in pieces])

    assert np.array_equal(live([TALK]), live(cut(TALK, 1)))
    assert np.allclose(offline([TALK]), offline(cut(TALK, 2)), atol=1e-9)


def test_gaze_adds_to_the_nods_and_leaves_the_arms_alone():
    plain, gazing = Pipeline(DEFAULT, 3), Pipeline(DEFAULT, 3, GAZE)
    without, with_gaze = plain.targets(TALK), gazing.targets(TALK)
    gazing.gaze.steer(with_gaze, [SPEAKING])
    alone = play(Gaze(MODEL, 3), len(without) / 50 + 0.001, SPEAKING)
    assert np.array_equal(without[:, 2:], with_gaze[:, 2:])
    assert np.abs(alone[:, 0]).max() > 0.15
    assert np.allclose(with_gaze[:, 0] - without[:, 0] / 4, alone[:, 0])
    assert np.allclose(with_gaze[:, 1] - without[:, 1], alone[:, 1] - REST_RAD[1], atol=0.005)


def test_any_shift_passes_the_safety_stage_unaltered_with_nods_on_top():
    random, gaze, safety = np.random.RandomState(0), Gaze(MODEL), SafetyStage()
    times_s = np.arange(120 * 50) / 50
    poses = np.tile(REST_RAD, (len(times_s), 1))
    poses[:, 1] += 0.2 * np.sin(2 * times_s) ** 3
    for second in poses.reshape(-1, 50, 15):
        gaze.see_partner(*random.uniform(-3, 3, 2) * random.choice([0.1, 1]))
        gaze.steer(second, [SPEAKING])
    assert np.ptp(poses[:, 0]) > 2.9 and np.ptp(poses[:, 1]) > 0.75
    assert np.array_equal(safety.limit(poses), poses)


def test_fixations_vary_in_length_and_favour_the_partner():
    seen = looks(Gaze(MODEL, 1), 600, SPEAKING)
    lengths_s = [len(list(same)) / 5 for _, same in itertools.groupby(seen)]
    assert 0.55 < seen.count("partner") / len(seen) < 0.9
    assert 1 < np.median(lengths_s) < 4
    assert np.percentile(lengths_s, 90) > 3 * np.percentile(lengths_s, 10)


def test_it_glances_away_as_a_phrase_starts():
    gaze, phrases = Gaze(MODEL, 2), []
    for _ in range(100):
        looks(gaze, 0.8, PAUSING)
        phrases.append(looks(gaze, 5, SPEAKING))
    away = (np.array(phrases) == "away").mean(axis=0)
    assert away[2] > away[-1] + 0.2


def test_the_head_follows_a_walker_in_shifts_and_goes_back_ahead_once_they_leave():
    gaze = Gaze(MODEL)
    walking = play(gaze, 10, SILENT, lambda time_s: (0.08 * time_s, -0.3))
    assert np.abs(walking[:, 0] - 0.08 * np.arange(500) / 50).max() < 0.2
    assert (np.abs(np.diff(walking[:, 0])) < 1e-12).mean() > 0.5
    standing = play(gaze, 5, SILENT, lambda time_s: (0.8 + 0.01 * np.sin(9 * time_s), -0.3))
    assert np.ptp(standing[-150:], axis=0).max() < 1e-12 and np.allclose(standing[-1], (0.8, -0.3), atol=0.06)
    assert np.allclose(play(gaze, 6, SILENT, lambda _: (np.nan, 0))[-1], REST_RAD[:2])
    assert not gaze.sees_partner


def test_it_looks_at_a_new_topic_and_remembers_a_partner_who_is_then_out_of_view():
    gaze = Gaze(MODEL)
    play(gaze, 2, SILENT, lambda _: (0.5, -0.2))
    gaze.scene.set_region("Poster", [0.962, -1, 1.15])
    gaze.scene.set_label(MODEL, "topic", " poster")
    path = play(gaze, 6.6, SILENT)
    assert np.isclose(path[:, 0].min(), -np.pi / 4) and np.isclose(path[-1, 0], 0.5, atol=0.01)
    assert {"poster", "partner", "away"} == set(looks(gaze, 200, SPEAKING))


@pytest.mark.parametrize("position", [[1, 2], "abc", [1, 0, float("nan")], [1e9, 0, 0], [0, 0, 1.1], None])
def test_a_bad_position_is_refused(position):
    with pytest.raises(CospeechError):
        direction_to(position)


def test_the_scene_refuses_unknown_names_and_has_a_limit():
    scene = Scene()
    for index in range(MOST_REGIONS):
        scene.set_region(str(index), [1, 0, 1])
    for refused, words in [
        (lambda: scene.set_region("one more", [1, 0, 1]), "limit"),
        (lambda: scene.set_region("Partner", [1, 0, 1]), "cannot be named"),
        (lambda: scene.set_label(MODEL, "topic", "moon"), "unknown region 'moon'"),
        (lambda: scene.set_label(MODEL, "hands", "up"), "unknown stream 'hands'"),
        (lambda: load_gaze_model(DEFAULT), "not a gaze model"),
    ]:
        with pytest.raises(CospeechError, match=words):
            refused()
    scene.set_label(MODEL, "topic", "3")
    scene.remove_region("3")
    assert (scene.labels, len(scene.regions)) == ({}, MOST_REGIONS - 1)
