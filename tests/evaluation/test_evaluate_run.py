"""`evaluate` and `targets`, from corpus to report."""

import json
import shutil

import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_host.audio_file import write_audio
from cospeech_host.motion_file import Motion
from cospeech_host.paths import find_model
from cospeech_host.synth import synthesise
from cospeech_training.corpus import open_corpus, update_info, write_take
from cospeech_training.evaluation import scores
from cospeech_training.evaluation.clips import choose_takes, load_clip
from cospeech_training.evaluation.evaluate import evaluate, label_models
from cospeech_training.targets.check import Inputs, check_targets


def tables(path):
    return json.loads(path.with_suffix(".json").read_text())["tables"]


def test_evaluate_scores_what_synth_gives_beside_the_controls(generated_corpus, tmp_path, page):
    out, subjects = tmp_path / "report.html", ["s0", "s2", "s4"]
    evaluate(generated_corpus, [], out, subjects, live=True, seed=7, jobs=1)
    motion, paper = (
        {
            label: {name: cell["value"] for name, cell in row.items()}
            for label, row in tables(out)[key].items()
        }
        for key in ("motion", "paper")
    )
    clips = list(map(load_clip, choose_takes(generated_corpus, subjects)))
    made = [(synthesise(find_model("default"), c.audio, live=True, seed=c.seed(7)), c.audio) for c in clips]
    assert motion["default"] == pytest.approx(scores.score_poses(made, [clip.wrists for clip in clips]))
    assert motion["Mean pose"]["holds"] == 1 and motion["Loudness oscillator"]["coupling"] > 0.5
    assert motion["default, mismatched audio"]["coupling"] != motion["default"]["coupling"]
    assert paper["People, on Pepper"]["rmse_deg"] < 0.1 < paper["People, played backwards"]["rmse_deg"]
    # The three subjects hold this joint at 0.3, 0.5 and 0.7 rad.
    assert paper["Mean pose"]["rmse_LShoulderRoll_deg"] == pytest.approx(np.degrees(0.4 / 3), rel=1e-3)
    reach = tables(out)["motion"]["People"]["reach_cm"]
    assert reach["low"] < reach["value"] < reach["high"]

    fetched = []
    page.on("request", lambda request: fetched.append(request.url.split(":")[0]))
    page.goto(out.as_uri())
    assert page.locator(".cospeech-player").count() == 2
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert fetched.count("file") == 1 and set(fetched) <= {"file", "data", "blob"}


def test_the_test_split_is_the_default_where_there_is_one(generated_corpus, tmp_path):
    corpus = shutil.copytree(generated_corpus, tmp_path / "corpus")
    assert len(choose_takes(corpus, split="")) == 6
    update_info(corpus, splits={"s1/talk": "test"})
    assert [take.subject for take in choose_takes(corpus, split="")] == ["s1"]
    with pytest.raises(CospeechError, match="no takes in the split 'val'"):
        choose_takes(corpus, split="val")
    with pytest.raises(CospeechError, match="no subject 'nobody'; it has s0"):
        choose_takes(corpus, ["nobody"])


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda poses: poses[:100], "2.0 s of motion for 11.0 s"),
        (lambda poses: np.nan * poses, "both arms tracked"),
    ],
)
def test_a_bad_take_is_named_and_an_earlier_report_is_kept(generated_corpus, tmp_path, spoil, complaint):
    take, out = open_corpus(generated_corpus)[0], tmp_path / "report.html"
    write_take(tmp_path / "corpus", "s", "bad", take.audio(), Motion.from_poses(spoil(take.motion().poses())))
    out.write_text("earlier")
    with pytest.raises(CospeechError, match=f"bad.csv: .*{complaint}"):
        evaluate(tmp_path / "corpus", [], out, jobs=1)
    assert out.read_text() == "earlier"


def test_scoring_a_model_on_its_own_training_takes_is_pointed_out(generated_corpus, tmp_path, capsys):
    model = shutil.copytree(find_model("default"), tmp_path / "mine")
    card = json.loads((model / "model.json").read_text())
    card["training"] = {"data": generated_corpus.name, "subjects": ["s0", "s1"]}
    (model / "model.json").write_text(json.dumps(card))
    evaluate(generated_corpus, ["default", str(model)], tmp_path / "report.html", ["s1"], jobs=1)
    cautions = [line for line in capsys.readouterr().out.splitlines() if "was trained on" in line]
    assert cautions == ["mine was trained on s1 of this corpus, so these scores flatter it."]


def test_models_that_share_a_name_get_distinct_labels(tmp_path):
    twin = shutil.copytree(find_model("default"), tmp_path / "default")
    assert list(label_models([str(twin)])) == ["default"]
    assert len(label_models(["default", str(twin)])) == 2


def test_targets_reports_passes_misses_and_what_it_could_not_measure(generated_corpus, tmp_path, capsys):
    out, speech = tmp_path / "targets.html", open_corpus(generated_corpus)[0].audio()
    write_audio(tmp_path / "not_motors.wav", speech)
    inputs = Inputs(generated_corpus, ["s0"], motors=[tmp_path / "not_motors.wav"], seeds=1)
    check_targets("default", [], inputs, ["people", "quiet", "silence", "motors", "fan"], out, jobs=1)
    verdicts = {what: row["verdict"] for what, row in tables(out)["targets"].items()}
    assert verdicts["Silence: mean wrist speed, cm/s"] == "met"
    assert verdicts["Motor noise, worst alone: mean wrist speed, cm/s"] == "MISSED"
    assert "Not measured: fan (needs --fan)" in capsys.readouterr().out
    with pytest.raises(CospeechError, match="no row 'all'"):
        check_targets("default", [], inputs, ["all"], out)
