"""The study from corpus to report, on generated subjects and a Dask cluster on the loopback address."""

import json
import shutil
import socket
from dataclasses import replace
from itertools import product

import pytest

from cospeech.errors import CospeechError
from cospeech_training import parallel
from cospeech_training.corpus import open_corpus
from cospeech_training.export import ExportError
from cospeech_training.study.design import Grid, make_folds, make_personal
from cospeech_training.study.runs import Store
from cospeech_training.study.study import run_study

GRID = Grid(features=("logfb26",), layers=(1,), units=(8, 16), lstm_units=(3,), epochs=20)


@pytest.fixture
def cluster(need):
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with need.module("distributed").LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        yield cluster


def test_the_study_finds_what_was_planted_and_resumes(generated_corpus, tmp_path, cluster):
    traits = "".join(f"s{n},{n},5,{2 + 6 * (n % 2)},5,5\n" for n in range(6))
    (tmp_path / "traits.csv").write_text("subject,E,A,C,N,O\n" + traits)
    out = tmp_path / "study"

    def study(**where):
        run_study(generated_corpus, out, GRID, 3, tmp_path / "traits.csv", inferences=20, **where)
        return json.loads((out / "report.json").read_text())

    first = study(cluster=cluster.scheduler_address)
    assert cluster.workers[0].state.executed_count > 20
    rmse = {label: row["rmse_deg"] for label, row in first["tables"]["paper"].items()}
    assert rmse["MLP-SD"]["value"] < 0.6 * rmse["MLP-SI"]["value"]
    assert rmse["MLP-SD"]["mark"] == "†" and "mark" not in rmse["MLP-SI"]
    assert rmse["MLP-SD"]["value"] < rmse["MLP-SD, mismatched audio"]["value"]
    assert first["tables"]["personality"]["Conscientiousness: MLP-SD, RMSE, °"]["p"] < 0.05
    assert first["tables"]["personality"]["Extroversion: MLP-SD, RMSE, °"]["p"] > 0.05
    best = min(first["data"]["search"]["logfb26"], key=lambda tried: tried["validation_mse"])
    assert first["tables"]["features"]["logfb26"]["units"] == best["units"]
    for subject, models in first["data"]["models"].items():
        for label, folder in models.items():
            card = (out / "runs" / "by-subject" / label.lower() / subject / "model.json").read_text()
            assert card == (out / folder / "model.json").read_text()
            training = json.loads(card)["training"]
            met = {*training["subjects"], *training["validation_subjects"]}
            assert met == {subject} if label.endswith("SD") else subject not in met

    shutil.rmtree(out / first["data"]["models"]["s2"]["MLP-SD"])
    kept = {path: path.stat().st_mtime_ns for path in (out / "runs").glob("paper-*")}
    second = study(jobs=1)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert second["tables"] | {"latency": None} == first["tables"] | {"latency": None}


@pytest.mark.parametrize("count", [0, 3, 4])
def test_folds_test_each_subject_once_and_leak_none(generated_corpus, count):
    folds = make_folds(generated_corpus, open_corpus(generated_corpus), count, seed=count)
    everyone = [f"s{number}" for number in range(6)]
    assert len(folds) == (count or 6)
    assert sorted(subject for fold in folds for subject in fold.test_subjects) == everyone
    for fold in folds:
        used = [excerpt.take.subject for excerpt in (*fold.split.training, *fold.split.validation)]
        assert fold.split.validation and sorted([*used, *fold.test_subjects]) == everyone


def test_a_subjects_test_seconds_are_apart_from_the_rest(generated_corpus):
    takes = open_corpus(generated_corpus)[:2]
    personal = make_personal(takes)
    assert [excerpt.duration_s() for excerpt in personal.test] == pytest.approx([4.1, 4.1])
    for used, tested in product([*personal.split.training, *personal.split.validation], personal.test):
        assert used.stop_s < tested.start_s - 0.4
    marked = make_personal([takes[0], replace(takes[1], split="test")])
    assert [(excerpt.take.subject, excerpt.start_s) for excerpt in marked.test] == [("s1", 0)]
    assert {excerpt.take for excerpt in (*marked.split.training, *marked.split.validation)} == {takes[0]}


def test_a_winner_too_large_for_the_robot_is_passed_over():
    class SmallRobot(Store):
        def model(self, run):
            if run > 100:
                raise ExportError("too slow")

    assert SmallRobot(None, None, None).first_to_export([512, 256, 16, 8]) == 16


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"folds": 10}, "corpus.*: 10 folds need 10 subjects, and it has 6"),
        ({"folds": 2}, "at least 3"),
        ({"grid": replace(GRID, features=("mel",))}, "no features 'mel'"),
        ({"grid": replace(GRID, units=(9999,))}, "units must be from"),
        ({"ratings": "ratings.csv"}, "needs --big-five"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(generated_corpus, tmp_path, options, complaint):
    with pytest.raises(CospeechError, match=complaint):
        run_study(generated_corpus, tmp_path / "study", **{"grid": GRID, **options})
    assert not list(tmp_path.iterdir())


def test_the_grid_is_the_papers_unless_a_list_is_given():
    assert Grid.parse(100, "", layers="", units="16, 8,16") == replace(Grid(), units=(16, 8))
    with pytest.raises(CospeechError, match="--lstm-units takes whole numbers"):
        Grid.parse(100, "", lstm_units="3-27")


def test_a_cluster_that_cannot_do_the_work_is_named(cluster, tmp_path, monkeypatch):
    with (
        pytest.raises(CospeechError, match="cannot see"),
        parallel.workers(0, cluster.scheduler_address, [tmp_path / "no"]),
    ):
        pass
    monkeypatch.setattr(parallel, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        with (
            pytest.raises(CospeechError, match=f"no Dask scheduler answers at {address}"),
            parallel.workers(0, address),
        ):
            pass
