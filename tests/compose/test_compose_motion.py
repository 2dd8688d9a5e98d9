import numpy as np
import pytest
from made_speech import phrase, sing

from cospeech.clearance import clearance_m
from cospeech.joints import JOINTS, LEFT_ARM, REST_RAD, clip_to_limits, columns
from cospeech.kinematics import SHOULDERS_M, arm_points
from cospeech.safety import SafetyStage
from cospeech_host.audio_file import read_audio
from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_training.compose.clips import find_strokes, repertoire_from
from cospeech_training.compose.motion import compose_motion
from cospeech_training.compose.posture import arm_angles, both_arms
from cospeech_training.compose.prosody import Phrase, Syllable, find_phrases
from cospeech_training.compose.shapes import BUILT_IN
from cospeech_training.evaluation.scores import score_poses, speeds_cm_s, wrist_paths


def compose(phrases, length_s, seed, repertoire=BUILT_IN):
    return compose_motion(phrases, int(length_s * 50), repertoire, np.random.default_rng(seed))


def random_phrases(rng, length_s):
    """Any rhythm, down to one-syllable phrases and up to extreme stress."""
    phrases, start_s = [], 0.0
    while start_s < length_s:
        times_s = start_s + 0.03 + np.cumsum(np.r_[0, rng.uniform(0.11, 0.5, rng.integers(12))])
        syllables = tuple(Syllable(time_s, rng.normal(0, 1.5)) for time_s in times_s)
        phrases.append(Phrase(start_s, times_s[-1] + 0.03, syllables))
        start_s = times_s[-1] + 0.25 + rng.exponential(0.8)
    return phrases


def assert_safe_and_polite(poses):
    stage = SafetyStage()
    stage.limit(poses)
    assert stage.altered_frames < 0.005 * len(poses)
    assert np.array_equal(clip_to_limits(poses), poses)
    assert clearance_m(poses).min() > 0.015
    _, wrists, hands = arm_points(poses)
    heights_m = (wrists - SHOULDERS_M)[..., 2]
    bends_deg = np.degrees(np.abs(poses[:, columns(["LElbowRoll", "RElbowRoll"])]))
    assert heights_m.max() < 0
    assert bends_deg[heights_m > -0.1].min() > 45, "a raised arm is bent"
    assert np.abs(hands[..., 1][hands[..., 2] < -0.17]).min() > 0.1, "a low hand stays beside the hip"
    assert poses[:, columns(["LHand", "RHand"])].min() > 0.5, "no fists"


@pytest.mark.parametrize("seed", range(6))
def test_any_rhythm_gives_safe_and_polite_motion(seed):
    assert_safe_and_polite(compose(random_phrases(np.random.default_rng(seed), 90), 90, seed))


def test_shapes_from_real_clips_are_used_and_stay_polite(shared_data):
    repertoire = repertoire_from(shared_data / "open" / "motion")
    assert sum(len(kind.recorded) for kind in repertoire.values()) > 40
    assert_safe_and_polite(compose(random_phrases(np.random.default_rng(0), 300), 300, 0, repertoire))
    kind, rng = repertoire["sweep"], np.random.default_rng(0)
    assert 100 < sum(kind.draw(rng) in kind.recorded for _ in range(200)) < 150


@pytest.mark.parametrize("seed", range(4))
def test_hands_stay_up_through_a_short_pause_and_rest_in_a_long_one(seed):
    phrases = find_phrases(sing(phrase(2, 12) | phrase(5.7, 12) | phrase(14, 8), 20))
    poses = compose(phrases, 20, seed)
    moved = (poses != REST_RAD).any(axis=1)
    assert not moved[: int(50 * phrases[0].start_s)].any()
    assert not moved[int(50 * (phrases[1].end_s + 3)) : int(50 * phrases[2].start_s)].any()
    pause = slice(int(50 * (phrases[0].end_s + 0.4)), int(50 * phrases[1].start_s))
    assert wrist_paths(poses)[pause, :, 2].max(axis=1).min() > -0.28
    assert np.median(speeds_cm_s(wrist_paths(poses))[pause]) < 4


def test_no_speech_is_rest():
    assert np.array_equal(compose([], 2, 0), np.tile(REST_RAD, (100, 1)))


def test_strokes_and_nods_are_fastest_on_the_stressed_syllables():
    sung = phrase(1, 240, stressed_every=6)
    poses = compose(find_phrases(sing(sung, 62)), 62, 0)
    around = np.rint(50 * np.array(list(sung)[2::6])).astype(int)[:, None] + np.arange(-35, 36)
    wrists = speeds_cm_s(wrist_paths(poses)).max(axis=1)
    for speed in (wrists, np.diff(poses[:, JOINTS.index("HeadPitch")])):
        assert abs(speed[around].mean(axis=0).argmax() - 35) <= 4


def test_motion_for_real_speech_scores_as_a_persons_does():
    audio = read_audio(SAMPLE_SPEECH)
    takes = [compose(find_phrases(audio), len(audio) / 16000, seed) for seed in range(12)]
    scores = score_poses((poses, audio) for poses in takes)
    assert 4 < scores["spread_cm"] < 10 and 14 < scores["reach_cm"] < 20
    assert 0.1 < scores["holds"] < 0.4 and 7 < scores["tremor_per_s"] < 11
    assert scores["coupling"] > 0.3
    assert np.vstack(takes).std(axis=0).min() > 0.015, "every joint takes part"
    speeds = np.vstack([speeds_cm_s(wrist_paths(poses)) for poses in takes])
    strokes = speeds[speeds.max(axis=1) > 25]
    assert 0.15 < (strokes.min(axis=1) < 0.35 * strokes.max(axis=1)).mean() < 0.6, "one hand and two"


def test_angles_put_the_wrist_where_it_was_wanted_and_turn_the_palm():
    wanted = np.array([[0.2, 0.08, -0.17, 0.2, palm, 0.8] for palm in (-0.7, 1)])
    _, wrists, hands = arm_points(both_arms(arm_angles(wanted), arm_angles(wanted)))
    assert np.allclose((wrists - SHOULDERS_M) * [[1, 1, 1], [1, -1, 1]], wanted[:, None, :3], atol=0.003)
    # The hand's centre lies on the palm's side of the forearm.
    assert (hands[1, :, 2] > hands[0, :, 2] + 0.04).all()
    assert np.array_equal(both_arms(*[REST_RAD[None, LEFT_ARM]] * 2)[0], REST_RAD)


def test_a_stroke_is_taken_from_a_clip_unless_the_tracker_slipped():
    high, low = np.array([0.23, 0.05, -0.12, 0.2, 0, 0.8]), np.array([0.16, 0.05, -0.22, 0.2, 0, 0.8])
    share = (1 - np.cos(np.pi * np.arange(75) / 25))[:, None] / 2
    postures = low + share * (high - low)
    (stroke,) = find_strokes(postures)
    assert np.allclose([stroke.ready, stroke.apex], [high, low], atol=0.005)
    for fault in (np.nan, 0.15):
        damaged = postures.copy()
        damaged[37, 1] += fault
        assert list(find_strokes(damaged)) == []
