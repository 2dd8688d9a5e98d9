"""The recipe that samples strokes."""

import numpy as np
import pytest
from scipy import signal

from cospeech.errors import CospeechError
from cospeech.hearing import hear
from cospeech.joints import JOINTS, REST_RAD, from_unit
from cospeech.voice import STEP_S
from cospeech_host.audio_file import read_audio
from cospeech_host.bench.speech import varied_speech
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH, find_model
from cospeech_host.synth import synthesise
from cospeech_training.corpus import write_take
from cospeech_training.evaluation.scores import score_poses
from cospeech_training.export import read_weights
from cospeech_training.recipes.lifelike import graph, network, strokes
from cospeech_training.train import train

STRUCK, IDLE = JOINTS.index("RShoulderPitch"), JOINTS.index("LShoulderPitch")


def followed(targets, step_s):
    """scipy's own Bessel filter, in continuous time."""
    system = signal.bessel(3, 1 / strokes.HALFWAY_S, analog=True, norm="delay")
    return signal.lsim(system, targets, np.arange(len(targets)) * step_s, interp=False)[1]


def test_planted_strokes_are_found_at_their_times_and_sizes():
    planted = np.zeros(200)
    planted[[30, 42, 90, 150]] = 0.4, -0.25, 0.3, -0.45
    angles = np.zeros((200, len(JOINTS)))
    angles[:, STRUCK] = followed(planted.cumsum(), STEP_S)
    targets, fired = strokes.find_strokes(angles)
    np.testing.assert_allclose(np.flatnonzero(fired), np.flatnonzero(planted), atol=1)
    np.testing.assert_allclose(
        np.diff(targets[:, STRUCK], prepend=0)[fired], planted[planted != 0], atol=0.02
    )


def test_the_exported_graph_moves_as_the_trained_network_asks():
    weights, random = read_weights(find_model("default")), np.random.default_rng(0)
    heard = hear(read_audio(SAMPLE_SPEECH), "prosody")[0][:250]
    noise = random.standard_normal((len(heard), graph.NOISE_INPUTS)).clip(-4, 4)
    carried, struck, marked = strokes.dynamics()
    state, vigour, expected, count = np.zeros(strokes.STATE_SIZE), 0, [], 0
    state[strokes.TARGETS] = weights["start_rad"]
    for step, (draw, *shape, wander) in enumerate(noise.copy()):
        urge, stroke = network.propose(weights, weights, np.r_[heard[step], 0, state], np.array(shape))
        urge += draw + graph.LIVE_URGE + graph.URGE_PER_VIGOUR * vigour
        if abs(urge) < 0.1:  # The graph's threshold is a steep ramp, so keep off it.
            noise[step, 0] += 0.2 * np.sign(urge)
        target, fires = state[strokes.TARGETS], urge > 0
        vigour = graph.VIGOUR_DECAY * vigour + np.sqrt(1 - graph.VIGOUR_DECAY**2) * wander
        stroke = (target + stroke).clip(weights["low_rad"], weights["high_rad"]) - target
        state, count = state @ carried + fires * (stroke @ struck + marked), count + fires
        expected.append(REST_RAD + state[strokes.TARGETS] + state[strokes.SHORTFALL])
    inputs = {"features": heard, "noise": noise, "style": np.zeros((len(heard), 2))}
    poses = from_unit(graph.build_graph(weights, weights, JOINTS).evaluate(inputs)["pose"], JOINTS)
    assert count > 20
    np.testing.assert_allclose(poses, expected, atol=0.01)


def write_one_armed_speaker(corpus, seconds, strokes_a_second):
    """The right arm goes to random heights at random times, so its average is to stand still."""
    random, frames = np.random.default_rng(0), 50 * seconds
    moves = (random.random(frames) < strokes_a_second / 50).cumsum()
    poses = np.tile(REST_RAD, (frames, 1))
    poses[:, STRUCK] -= followed(random.uniform(0, 0.7, frames)[moves], 0.02)
    poses[:, :2] = np.nan
    write_take(corpus, "ann", "take", varied_speech(seconds), Motion.from_poses(poses))
    return np.where(np.isnan(poses), REST_RAD, poses)


def test_it_learns_a_speakers_kind_of_motion_and_not_its_average(tmp_path):
    own = write_one_armed_speaker(tmp_path / "corpus", 90, strokes_a_second=1.5)
    card = train(tmp_path / "corpus", tmp_path / "model", options={"updates": 800}, progress=False)
    first, second = (synthesise(tmp_path / "model", varied_speech(60), seed=seed) for seed in (0, 1))
    found, wanted = (score_poses([(poses, None)]) for poses in (first, own))
    assert found["spread_cm"] == pytest.approx(wanted["spread_cm"], rel=0.35)
    assert first[:, IDLE].std() < 0.25 * first[:, STRUCK].std()
    assert abs(np.corrcoef(np.diff(first[:, STRUCK]), np.diff(second[:, STRUCK]))[0, 1]) < 0.3
    assert "HeadYaw" not in card["joints"] and np.allclose(first[:, :2], REST_RAD[:2])


def test_a_speaker_who_barely_moves_is_refused(tmp_path):
    write_one_armed_speaker(tmp_path / "corpus", 20, strokes_a_second=0.2)
    with pytest.raises(CospeechError, match="strokes, and learning needs at least 20"):
        train(tmp_path / "corpus", tmp_path / "model", progress=False)
    assert not (tmp_path / "model").exists()
