"""From a corpus to a model that the robot's pipeline runs."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from invoke import Context

from cospeech.errors import CospeechError
from cospeech.hearing import Hearing
from cospeech.joints import JOINTS, PAPER_JOINTS, REST_RAD
from cospeech_host.audio_file import read_audio
from cospeech_host.commands import train as commands
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_host.synth import synthesise
from cospeech_training import train as training
from cospeech_training.corpus import open_corpus, update_info, write_take
from cospeech_training.excerpts import Excerpt
from cospeech_training.export import ExportError, read_weights
from cospeech_training.splits import GAP_S, split_corpus

SECONDS = 12
LIFTED = JOINTS.index("LShoulderPitch")
QUICK = {"layers": 2, "epochs": 12, "learning_rate": 0.01}


def speech(offset_s):
    return np.resize(np.roll(read_audio(SAMPLE_SPEECH), -offset_s * 16000), SECONDS * 16000)


def lift_rad(samples):
    """Every speaker here lifts an arm when loud, and has no tracked head."""
    loudness = np.sqrt(samples.reshape(-1, 320).std(axis=1))
    return 0.6 * np.convolve(loudness / loudness.max(), np.ones(5) / 5, "same")


def write_speaker(corpus, subject, offset_s, name="take"):
    poses = np.tile(REST_RAD, (SECONDS * 50, 1))
    poses[:, LIFTED] -= lift_rad(speech(offset_s))
    poses[:, :2] = poses[100:130] = np.nan
    return write_take(corpus, subject, name, speech(offset_s), Motion.from_poses(poses))


def train(corpus, out, recipe="paper-mlp", options=QUICK, **more):
    return training.train(corpus, out, recipe, options, progress=False, **more)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for offset_s, subject in enumerate(["ann", "bob", "cat"]):
        write_speaker(folder, subject, 3 * offset_s)
    update_info(folder, ["First corpus"], "CC BY-NC 4.0")
    return folder


@pytest.fixture(scope="module")
def mlp(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "mlp"
    train(corpus, folder)
    return folder


def assert_lifts_when_loud(model):
    poses = synthesise(model, speech(7))
    assert np.corrcoef(-poses[50:, LIFTED], lift_rad(speech(7))[50:])[0, 1] > 0.6
    np.testing.assert_allclose(poses[:, :2], np.tile(REST_RAD[:2], (len(poses), 1)), atol=1e-6)


def test_the_mlp_learns_and_its_card_is_true(mlp):
    assert_lifts_when_loud(mlp)
    card = json.loads((mlp / "model.json").read_text())
    assert card["joints"] == [name for name in PAPER_JOINTS if not name.startswith("Head")]
    assert card["scores"]["validation_mse"] < card["scores"]["mean_pose_mse"] / 2
    assert sorted(card["training"]["subjects"] + card["training"]["validation_subjects"]) == [
        "ann",
        "bob",
        "cat",
    ]
    assert card["checks"]["activation_bits"] == 8
    assert [path.name for path in mlp.parent.iterdir()] == ["mlp"]


def test_the_command_trains_an_lstm_for_one_subject(corpus, tmp_path, capsys):
    options = ["sequence-frames=50", "stride=5", "learning_rate=0.01"]
    commands.train(
        Context(),
        corpus,
        tmp_path / "m",
        "paper-lstm",
        ["bob"],
        features="mfcc13",
        epochs="20",
        option=options,
    )
    assert "min of bob" in capsys.readouterr().out
    assert_lifts_when_loud(tmp_path / "m")


@pytest.mark.parametrize("features", ["mfcc13", "logfb26", "logfb52", "logfb78"])
def test_training_sees_what_the_robot_hears(corpus, features):
    take, hearing = open_corpus(corpus)[0], Hearing(features)
    live = np.concatenate([hearing.feed(take.audio()[at : at + 1365])[0] for at in range(0, 96000, 1365)])
    np.testing.assert_allclose(Excerpt(take, 2, 5).frames(features).features, live[200:500], atol=2e-3)


def test_fine_tuning_starts_from_the_parent_and_keeps_its_terms(mlp, tmp_path):
    write_speaker(tmp_path / "own", "dan", 1)
    update_info(tmp_path / "own", ["Second corpus"])
    card = train(tmp_path / "own", tmp_path / "tuned", "", {"epochs": 1}, fine_tune=mlp)
    before, after = read_weights(mlp), read_weights(tmp_path / "tuned")
    assert 0 < max(np.abs(after[name] - before[name]).max() for name in before) < 0.01
    assert card["training"]["credits"] == ["Second corpus", "First corpus"]
    assert card["training"]["licence"] == "CC BY-NC 4.0"
    with pytest.raises(CospeechError, match="has units 8"):
        train(tmp_path / "own", tmp_path / "other", options={"units": 9}, fine_tune=mlp)
    with pytest.raises(CospeechError, match="made by paper-mlp"):
        train(tmp_path / "own", tmp_path / "other", "paper-lstm", fine_tune=mlp)


def test_an_interrupted_run_keeps_the_old_model_and_resumes(corpus, mlp, tmp_path, monkeypatch):
    out = tmp_path / "model"
    train(corpus, out, seed=5)
    old = (out / "model.tflite").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("cospeech_training.export.checks.MAX_ERROR_DEG", 0)
        with pytest.raises(ExportError):
            train(corpus, out)
    assert (out / "model.tflite").read_bytes() == old != (mlp / "model.tflite").read_bytes()
    monkeypatch.setattr("cospeech_training.trainer._run_epoch", None)
    with pytest.raises(TypeError, match="not callable"):  # Other options must not take up the checkpoint.
        train(corpus, out, options={**QUICK, "learning_rate": 0.02})
    train(corpus, out)
    assert (out / "model.tflite").read_bytes() == (mlp / "model.tflite").read_bytes()
    assert list(tmp_path.iterdir()) == [out]


def subjects_of(excerpts):
    return {excerpt.take.subject for excerpt in excerpts}


def test_subjects_stay_apart_even_where_the_published_split_mixes_them(corpus):
    takes = [
        replace(t, name=split, split=split) for t in open_corpus(corpus) for split in ("train", "val", "test")
    ]
    for seed in range(5):
        split = split_corpus(takes, seed=seed)
        assert split.validation and not subjects_of(split.training) & subjects_of(split.validation)
        assert "test" not in {excerpt.take.split for excerpt in split.training + split.validation}
    own = split_corpus(takes, ["bob"])
    assert [str(excerpt) for excerpt in own.training + own.validation] == ["bob/train", "bob/val"]
    assert subjects_of(split_corpus(takes, validate_on=["cat"]).training) == {"ann", "bob"}


def test_one_subjects_parts_share_no_frame(corpus):
    (start,), (end,), _ = split_corpus(open_corpus(corpus), ["ann"])
    whole, first, last = (part.frames("mfcc13").features for part in (Excerpt(start.take), start, end))
    assert np.array_equal(first, whole[: len(first)]) and np.array_equal(last, whole[-len(last) :])
    assert len(whole) - len(first) - len(last) == 100 * GAP_S


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"recipe": "mlp"}, "the recipes are lifelike, paper-mlp, paper-lstm"),
        ({"options": {"unit": 3}}, "no option 'unit'; it has features"),
        ({"options": {"units": "many"}}, "units must be like 8"),
        ({"options": {"dropout": "nan"}}, "dropout must be from 0 to 0.9"),
        ({"options": {"features": "mel"}}, "choose from logfb26"),
        ({"options": {"layers": 7, "units": 512}}, "budget"),
        ({"subjects": ["Ann"]}, "no subject 'Ann'; it has ann, bob, cat"),
        ({"validate_on": ["ann", "bob", "cat"]}, "leaves no subject"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_arguments_get_their_reason(corpus, tmp_path, arguments, message):
    with pytest.raises(CospeechError, match=message):
        train(corpus, tmp_path / "model", **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("samples", "poses", "message"),
    [
        (lambda: speech(0), np.zeros((100, 15)), r"bad.csv: 2.0 s of motion for 12.0 s of audio"),
        (lambda: speech(0), np.full((600, 15), np.nan), r"bad.csv: .*no known angle"),
        (lambda: 0 * speech(0), np.zeros((600, 15)), r"bad.wav: the audio is silent"),
    ],
)
def test_a_bad_take_is_named(corpus, tmp_path, samples, poses, message):
    shutil.copytree(corpus, tmp_path / "corpus")
    write_take(tmp_path / "corpus", "ann", "bad", samples(), Motion.from_poses(poses))
    with pytest.raises(CospeechError, match=message):
        train(tmp_path / "corpus", tmp_path / "model")
    assert not (tmp_path / "model").exists()
