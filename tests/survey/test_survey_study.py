"""Building a survey, taking it in Chromium, and analysing answers that are simulated here."""

import base64
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from cospeech.errors import CospeechError
from cospeech_host.audio_file import write_audio
from cospeech_host.synth import synthesise
from cospeech_training.corpus import update_info
from cospeech_training.study.personality import read_ratings
from cospeech_training.survey.analysis import analyse_survey
from cospeech_training.survey.answers import read_answers
from cospeech_training.survey.build import build_survey
from cospeech_training.survey.design import pairs
from cospeech_training.survey.key import MATCHED, read_key
from cospeech_training.survey.materials import name_entrants, read_clips

HEADER = "survey,participant,position,trial,left,left_rating,right_rating,seconds"
LIFTS = {"MLP-SI": 2, "LSTM-SI": 8}  # the column of the shoulder that each model lifts


@pytest.fixture(scope="module")
def speech(tmp_path_factory, sample_speech):
    folder = tmp_path_factory.mktemp("speech")
    for at, name in enumerate(["natural/s1/one", "natural/s1/two", "natural/s2/one", "synthetic/story"]):
        write_audio(folder / f"{name}.wav", sample_speech[at * 80000 :][: 36000 + 1000 * at])
    return {kind: folder / kind for kind in ("natural", "synthetic")}


@pytest.fixture(scope="module")
def built(tmp_path_factory, speech, one_armed_models):
    out = tmp_path_factory.mktemp("built")
    models = [str(one_armed_models / name) for name in ("left", "right")]
    build_survey(out, models, speech, list(LIFTS), trials_each=2, contact="</script><i>the lab</i>")
    return out


@pytest.fixture
def survey(built, tmp_path):
    (tmp_path / "answers").mkdir()
    shutil.copy(built / "key.json", tmp_path)
    return tmp_path


def shown(built, name):
    scene = json.loads((built / f"site/trials/{name}.js").read_text().removeprefix("showScene(")[:-3])
    stored = [base64.b64decode(track["series"]["values"]) for track in scene["tracks"]]
    return [np.frombuffer(values, "<i2").reshape(-1, 15) / 1e4 for values in stored]


def test_the_key_tells_the_truth_and_the_site_does_not_tell(built, speech, one_armed_models):
    key = read_key(built)
    assert Counter(t.kind for t in key.trials.values()) == {
        "models": 4,
        "mismatch": 8,
        "attention": 2,
        "sound": 1,
    }
    clips = {clip.name: clip for kind, folder in speech.items() for clip in read_clips(folder, kind)}
    folders = dict(zip(LIFTS, ["left", "right"], strict=True))
    for name, trial in key.trials.items():
        if trial.expected:
            continue
        for label, poses in zip([trial.a, trial.b], shown(built, name), strict=True):
            own = synthesise(one_armed_models / folders[trial.model or label], clips[trial.clip].samples)
            assert poses.shape == own.shape
            assert np.allclose(poses, own, atol=1e-4) == (trial.kind == "models" or label == MATCHED)
    assert {t.a for t in key.trials.values() if t.kind == "mismatch"} == {"matched", "mismatched"}
    published = "".join(path.read_text("utf-8") for path in (built / "site").rglob("*.*"))
    assert not any(secret in published for secret in ["MLP-SI", "LSTM-SI", "mismatch", "one.wav"])


def test_four_models_make_the_papers_two_pairs_and_synthetic_speech_has_no_personal_ones(
    speech, one_armed_models, tmp_path
):
    entrants = name_entrants(["mlp-si", "lstm-si", "mlp-sd/{subject}", "lstm-sd-{subject}"], [])
    assert [(a.label, b.label) for a, b in pairs(entrants)] == [("mlp-si", "lstm-si"), ("mlp-sd", "lstm-sd")]
    for subject, model in {"s1": "left", "s2": "right"}.items():
        shutil.copytree(one_armed_models / model, tmp_path / "own" / subject)
    key = build_survey(
        tmp_path / "out", [str(one_armed_models / "left"), f"{tmp_path}/own/{{subject}}"], speech
    )
    compared = {name: trial for name, trial in key.trials.items() if trial.kind == "models"}
    assert {t.clip: np.allclose(*shown(tmp_path / "out", name)) for name, t in compared.items()} == {
        "s1/one.wav": True,
        "s1/two.wav": True,
        "s2/one.wav": False,
    }


def test_a_corpus_gives_its_test_takes_cut_in_a_pause(tmp_path):
    samples = np.random.default_rng(0).integers(-3000, 3000, 20 * 16000).astype(np.int16)
    samples[13 * 16000 :][:4000] = 0
    for name in ("seen", "unseen"):
        write_audio(tmp_path / f"s1/{name}.wav", samples)
    update_info(tmp_path, splits={"s1/seen": "train", "s1/unseen": "test"})
    (clip,) = read_clips(tmp_path, "natural")
    assert clip.name == "s1/unseen.wav" and 13 < len(clip.samples) / 16000 < 13.25


def test_a_survey_is_never_built_over_another(built, speech):
    before = (built / "key.json").read_bytes()
    with pytest.raises(CospeechError, match="not empty"):
        build_survey(built, ["default"], speech)
    assert (built / "key.json").read_bytes() == before


def test_a_participant_takes_it_across_a_reload_and_the_ratings_reach_the_right_model(built, survey, page):
    key = read_key(built)
    page.set_viewport_size({"width": 500, "height": 600})
    page.goto((built / "site/index.html").as_uri())
    page.evaluate(
        "PLAN.trials = PLAN.trials.filter((t) => t.check || t.condition == 3); visit.order = drawOrder(PLAN)"
    )
    page.click("#begin")
    for position in range(5):
        page.wait_for_selector(".play")
        assert page.is_disabled("[name=Left] >> nth=0") and page.is_disabled("#next")
        trial = key.trials[page.evaluate("current().name")]
        page.evaluate("player.seek(player.recording.durationS * 0.7)")
        assert page.is_visible("#instruction") == (trial.kind == "attention")
        if trial.kind == "attention":
            assert f"choose {trial.expected} " in page.inner_text("#instruction")
        # This participant likes the robot that lifts its left arm, judging by what is drawn.
        lifts = page.evaluate(
            "player.stage.panels.map(({angles}) => angles.RShoulderPitch - angles.LShoulderPitch)"
        )
        page.evaluate("player.seek(player.recording.durationS - 0.1)")
        page.click(".play")
        for side, lift in zip(["Left", "Right"], lifts, strict=True):
            page.check(f"[name={side}][value='{trial.expected or (5 if lift > 0 else 2)}']")
        page.click("#next")
        if position == 1:
            page.reload()
    assert page.inner_text("#contact") == "</script><i>the lab</i>"
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(survey / "answers/mine.csv")
    rows = analyse_survey(survey, [survey / "answers"]).tables["ratings"].rows
    assert {label: row["rating"].value for label, row in rows.items()} == {
        "MLP-SI, natural": 5,
        "LSTM-SI, natural": 2,
        "MLP-SI, synthetic": 5,
        "LSTM-SI, synthetic": 2,
    }


def test_orders_are_random_and_balanced(built, page):
    page.goto((built / "site/index.html").as_uri())
    orders = page.evaluate("Array.from({length: 300}, () => drawOrder({...PLAN, trialsEach: 6}))")
    for order in orders:
        assert order[0]["check"] == "sound" and len({trial["name"] for trial in order}) == 9
        assert len({(trial["speech"], trial["condition"]) for trial in order if "check" not in trial}) == 6
    assert len({tuple(trial["name"] for trial in order) for order in orders}) > 280
    assert 0.44 < np.mean([trial["left"] == "a" for order in orders for trial in order]) < 0.56
    only = page.evaluate("drawOrder(PLAN, 'synthetic')")
    assert {trial.get("speech") for trial in only} == {None, "synthetic"}


def simulate(survey, participant, opinion, random):
    """Write one participant's file. `opinion(trial, label)` is their rating."""
    key, lines = read_key(survey), [HEADER]
    for at, (name, trial) in enumerate(key.trials.items()):
        a, b = opinion(trial, trial.a), opinion(trial, trial.b)
        sides = f"a,{a},{b}" if random.random() < 0.5 else f"b,{b},{a}"
        lines.append(f"{key.survey},{participant},{at},{name},{sides},9")
    path = survey / "answers" / f"{participant}.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def test_the_analysis_finds_what_was_planted_and_drops_the_careless(survey):
    random, given = np.random.default_rng(0), {}

    def careful(trial, label):
        if trial.kind == "mismatch":
            return 4 if (trial.model, label) == ("LSTM-SI", MATCHED) else 3
        better = (trial.speech, label) in [("natural", "LSTM-SI"), ("synthetic", "MLP-SI")]
        rating = trial.expected or int(random.integers(1, 4)) + 2 * better
        given.setdefault((label, trial.speech), {}).setdefault(participant, []).append(rating)
        return rating

    for participant in [f"p{number}" for number in range(20)]:
        path = simulate(survey, participant, careful, random)
    shutil.copy(path, survey / "answers/sent twice.csv")
    simulate(survey, "clicker", lambda trial, _: 3, random)
    simulate(survey, "muted", lambda trial, _: trial.expected if trial.kind == "attention" else 1, random)
    tables = analyse_survey(survey, [survey / "answers"]).tables

    assert {name: row["reason"] for name, row in tables["left_out"].rows.items()} == {
        "clicker": "failed a check (attention, sound)",
        "muted": "failed a check (sound)",
    }
    mlp, lstm = ([np.mean(each) for each in given[model, "natural"].values()] for model in LIFTS)
    row = tables["differences"].rows["MLP-SI, natural vs LSTM-SI, natural"]
    reference = (
        stats.ttest_ind(mlp, lstm, equal_var=False) if row["test"] == "Welch" else stats.ks_2samp(mlp, lstm)
    )
    assert [row["first"].value, row["second"].value] == pytest.approx([np.mean(mlp), np.mean(lstm)])
    assert row["p"] == pytest.approx(reference.pvalue) and row["holm_p"] < 0.001
    assert tables["differences"].rows["MLP-SI, natural vs MLP-SI, synthetic"]["p"] < 0.001
    linked, unlinked = (tables["mismatch"].rows[f"{model}, natural"] for model in ("LSTM-SI", "MLP-SI"))
    assert (linked["preferred"].value, unlinked["preferred"].value, unlinked["p"]) == (1, 0.5, 1)
    by_speaker = read_ratings(survey / "ratings.csv", ["s1", "s2"], list(LIFTS))["LSTM-SI"]
    assert (2 * by_speaker["s1"] + by_speaker["s2"]) / 3 == pytest.approx(np.mean(lstm))


def test_answers_saved_by_a_spreadsheet_read_the_same(survey):
    random = np.random.default_rng(1)
    path = simulate(survey, "p1", lambda *_: random.integers(1, 6), random)
    clean = read_answers([path], read_key(survey))
    path.write_text("\ufeffMy answers\r\n\r\n" + path.read_text().upper().replace(",", ";"), "utf-8")
    assert read_answers([path], read_key(survey)) == clean


@pytest.mark.parametrize(
    "line, message",
    [
        ("s0000,p2,1,t1,a,1,1,9", "line 17: an answer to survey 's0000'"),
        ("{survey},p2,1,t999,a,1,1,9", "a trial of this survey"),
        ("{survey},p2,1,t1,a,6,1,9", "from 1 to 5"),
        ("{survey},p2,1,t1,a,,1,9", "from 1 to 5"),
        ("{survey},p1,1,t1,a,1,1,9", "already answered t1 differently"),
        ("", "all 1 participants failed"),
    ],
)
def test_bad_answers_are_named_and_write_no_report(survey, line, message):
    path = simulate(survey, "p1", lambda *_: 3, np.random.default_rng(0))
    path.write_text(path.read_text() + line.format(survey=read_key(survey).survey))
    with pytest.raises(CospeechError, match=message):
        analyse_survey(survey, [path])
    assert not (survey / "report.html").exists()
