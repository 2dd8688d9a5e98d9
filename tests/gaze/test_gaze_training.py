import json

import numpy as np
import pytest
from scipy import stats

from cospeech.errors import CospeechError
from cospeech.gaze.fixations import Fixations
from cospeech.gaze.gazer import Gaze
from cospeech.gaze.model import GazeModel, load_gaze_model
from cospeech.tflite import read_network
from cospeech_training.export import quantise
from cospeech_training.gaze import analysis, folds, models, robot_network
from cospeech_training.gaze.corpus import Corpus, Stream, Take, write_corpus
from cospeech_training.gaze.folds import Design
from cospeech_training.gaze.head_stage import score_head_stage
from cospeech_training.gaze.robot_network import Roles
from cospeech_training.gaze.simulate import simulate
from cospeech_training.gaze.study import run_study
from cospeech_training.gaze.train import train_gaze

TASK = simulate(minutes=3, takes=2)
DESIGN = Design(["speech", "manipulator"], "gaze", "speech", ["unit", "speech"], epochs=4)


@pytest.fixture
def task_file(tmp_path):
    write_corpus(tmp_path / "task.npz", TASK)
    return tmp_path / "task.npz"


def tables(report):
    return json.loads(report.with_suffix(".json").read_text())["tables"]


def test_cca_of_labels_is_the_correlation_ratio_and_pearson_is_scipys():
    take = TASK.takes[0]
    pitch, codes = take.head[:, 0], take.streams["gaze"].codes
    explained = np.array([pitch[codes == code].mean() for code in range(codes.max() + 1)])[codes]
    found = analysis.canonical_correlation(TASK.one_hot(take, ["gaze"]), pitch)
    assert found == pytest.approx(explained.std() / pitch.std(), abs=1e-4)
    holed = np.where(np.arange(len(pitch)) < 100, np.nan, pitch)[:, None]
    assert analysis.pearson(explained[:, None], holed) == pytest.approx(
        stats.pearsonr(explained[100:], pitch[100:])[0]
    )


def test_coordination_histograms_hold_the_delay_of_each_turn():
    events = np.array([50, 150, 250])
    angle = sum(
        sign * 0.2 * np.tanh((np.arange(300) - at - 6) / 3)
        for sign, at in zip((1, -1, 1), events, strict=True)
    )
    peaks = analysis.velocity_peaks(angle)
    late, early = (analysis.coordination_counts(peaks, events + by) for by in (0, 12))
    assert peaks.tolist() == [56, 156, 256]
    assert (
        late.tolist()
        == np.histogram([6] * 3, analysis.DELAY_EDGES_FRAMES)[0].tolist()
        == early[::-1].tolist()
    )
    assert (analysis.chi_squared(late, 2 * late), analysis.chi_squared(late, early)) == (0, 1)


@pytest.mark.parametrize("name", models.FIVE_MODELS)
def test_each_model_has_80_units_and_only_the_control_reads_the_true_gaze(name):
    rng, network = np.random.default_rng(0), models.Network(name)
    params = network.init(rng, 4, 5)
    assert sum(len(bias) // 4 for key, bias in params.items() if key.endswith("_lstm.bias")) == 80
    inputs, gaze = rng.random((1, 6, 4)), rng.random((2, 1, 6, 5))
    one, other = (models._forward(network, params, inputs, each)[0] for each in gaze)
    assert np.array_equal(one, other) == (name != models.CONTROL)


def test_only_speech_is_shifted_and_it_comes_early():
    plain, shifted = (DESIGN.run_of(TASK, TASK.takes[0], early)["inputs"] for early in (False, True))
    assert np.array_equal(shifted[:-10, :4], plain[10:, :4]) and np.array_equal(shifted[:, 4:], plain[:, 4:])


def test_the_study_reports_every_measure_and_resumes(task_file, tmp_path, monkeypatch):
    out = tmp_path / "study.html"
    run_study(task_file, out, DESIGN, jobs=1)
    found = tables(out)
    assert set(found) == {"cca", "accuracy", "ordering", "best_epoch", "chi_squared", "shifted"}
    assert found["cca"]["gaze"]["pitch"]["value"] > 0.6 > 0.2 > found["cca"]["F0"]["pitch"]["value"]
    errors = {model: row["rmse_pitch"]["value"] for model, row in found["accuracy"].items()}
    assert list(errors) == list(models.FIVE_MODELS)
    assert errors["Control"] < min(errors["Baseline"], TASK.takes[0].head[:, 0].std())
    monkeypatch.delattr(folds, "train_by_epoch")
    run_study(task_file, out, DESIGN, jobs=1)
    assert tables(out) == found


def test_the_head_stage_is_tested_only_on_time_that_it_never_saw(tmp_path):
    """The rule that links gaze and head is reversed for the last 30%."""
    codes = (np.arange(2000) // 25 % 2).astype(np.int8)
    head_rad = np.tile(((codes - 0.5) * np.where(np.arange(2000) < 1400, 1, -1))[:, None], 3)
    take = Take("one", "one", {"gaze": Stream(("left", "right"), codes)}, head_rad)
    write_corpus(tmp_path / "turns.npz", Corpus([take], "Made up."))
    score_head_stage(tmp_path / "turns.npz", tmp_path / "head.html", epochs=20)
    rows = tables(tmp_path / "head.html")["accuracy"]
    assert rows["Head stage on gaze"]["r_yaw"]["value"] < -0.9
    assert rows["Mean pose for each label of gaze"]["rmse_yaw"]["value"] == pytest.approx(1)


def test_the_robot_draws_from_the_odds_that_were_trained():
    rng, roles = np.random.default_rng(0), Roles("speech", "gaze", "partner", [])
    run, regions = roles.run_of(TASK, TASK.takes[0]), roles.regions(TASK)
    params = models.init_stage(rng, "gaze", 1, 8, 10)
    params.update(routes=rng.normal(size=(5, 5)), dwell=rng.normal(size=(5, 10)))
    trained = np.exp(robot_network.logits(params, {key: rows[None] for key, rows in run.items()})[1][0])
    network = read_network(quantise(robot_network.network_graph(params, 1), [{"inputs": run["inputs"]}]))
    card = {"kind": "gaze", "regions": regions, "labels": [], "directions": {}, **params}
    fixations, played = Fixations(GazeModel(card, network), 0), []
    for inputs, gaze in zip(run["inputs"].tolist(), run["gaze"], strict=True):
        fixations.observe(inputs)
        played.append(fixations.odds())
        fixations.move_to(regions[gaze.argmax()])
    assert np.allclose(played[1:], trained[1:], rtol=0.03)


def test_a_model_of_ones_own_task_looks_where_an_apps_labels_lead(task_file, tmp_path):
    roles, out = Roles("speech", "gaze", "partner", ["unit"]), tmp_path / "gaze"
    train_gaze(task_file, out, tmp_path / "model.html", roles, epochs=3)
    found = tables(tmp_path / "model.html")
    assert found["held_out"]["Gaze stage"]["gain"]["value"] > 0.5
    assert found["fixations"]["Sampled"]["mean_s"] == pytest.approx(
        found["fixations"]["People"]["mean_s"], rel=0.3
    )
    model = load_gaze_model(out)
    gaze = Gaze(model)
    gaze.scene.set_label(model, "unit", "get")
    poses = np.zeros((250, 15))
    gaze.steer(poses, [1000])
    assert poses[:, 0].min() < -0.08 and poses[:, 1].max() > 0.15  # The tablet is low, to the right.
    with pytest.raises(CospeechError, match="unknown label 'rest'; 'unit' has check, "):
        gaze.scene.set_label(model, "unit", "rest")


def test_bad_choices_are_refused_before_any_training(task_file, tmp_path):
    with pytest.raises(CospeechError, match="no stream 'hands'; it has gaze, "):
        run_study(task_file, tmp_path / "a.html", Design.parse("speech,hands", "gaze", "speech", ""))
    with pytest.raises(CospeechError, match="cannot be an input"):
        run_study(task_file, tmp_path / "a.html", Design.parse("speech,gaze", "gaze", "speech", ""))
    with pytest.raises(CospeechError, match="--partner must name"):
        train_gaze(task_file, tmp_path / "m", tmp_path / "a.html", Roles("speech", "gaze", "face", []), 1)
