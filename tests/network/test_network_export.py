"""Quantisation, the export checks and the model folder."""

import json

import numpy as np
import pytest
from random_graphs import random_dense, random_graph

from cospeech.errors import CospeechError, ModelError
from cospeech.tflite import Runner, read_network
from cospeech_training.export import (
    ExportError,
    Graph,
    check_export,
    export_network,
    quantise,
    read_weights,
    reference,
    write_model,
)
from cospeech_training.export.rounding import round_weights


def layer(inputs=6, outputs=4):
    graph, rng = Graph(), np.random.default_rng(0)
    graph.output("pose", random_dense(graph, rng, graph.input("x", inputs), outputs))
    return graph, [{"x": rng.normal(size=(200, inputs))}]


def test_float_evaluation_carries_state_and_saturates():
    graph = Graph()
    total = graph.state("total", 1, limit=2.5)
    summed = graph.add(total, graph.input("x", 1))
    graph.carry(total, summed)
    graph.output("y", summed)
    outputs = graph.evaluate({"x": np.array([[1.0], [1], [1], [1], [-1]])})
    assert outputs["y"].ravel().tolist() == [1, 2, 3, 3.5, 1.5]


def test_any_graph_stays_near_its_float_form():
    for seed in range(20):
        graph, run = random_graph(seed)
        exact = graph.evaluate(run)
        percent = {name: 100 / (1 + np.abs(exact[name]).max()) for name in exact if name.startswith("out")}
        checks = check_export(quantise(graph, [run]), graph, [run], percent, 25, stepwise=True)
        assert checks["error_deg_rms"] < 0.2


def test_rounding_beats_the_nearest_integer_on_correlated_inputs():
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(1000, 26)).cumsum(axis=1), rng.uniform(-100, 100, (26, 20))
    ours = inputs[500:] @ (round_weights(weights, np.ones(20), inputs[:500]) - weights)
    assert ours.std() < 0.6 * (inputs[500:] @ (np.rint(weights) - weights)).std()


def test_the_reported_error_is_the_real_one_and_8_bits_give_way_to_16():
    graph, runs = layer()
    data, checks = export_network(graph, runs, {"pose": 10}, 100, bits=(8, 16))
    error = 10 * (Runner(read_network(data)).run(runs[0])["pose"] - graph.evaluate(runs[0])["pose"])
    assert checks["activation_bits"] == 8
    assert checks["error_deg_rms"] == pytest.approx(np.sqrt(np.mean(error**2)), abs=1e-4)
    assert export_network(graph, runs, {"pose": 60}, 100, bits=(8, 16))[1]["activation_bits"] == 16
    with pytest.raises(ExportError, match="degrees RMS"):
        export_network(graph, runs, {"pose": 60}, 100, bits=(8,))


def test_a_chaotic_network_passes_only_step_by_step():
    graph = Graph()
    state = graph.state("x", 1, 1.0)
    square = graph.mul(state, state, 1.0)
    following = graph.dense(graph.concat([square, graph.input("x", 1, 1.0)]), [[-1.9], [0]], [1], limit=1.0)
    graph.carry(state, following)
    graph.output("pose", following)
    runs = [{"x": np.zeros((200, 1))}]
    assert export_network(graph, runs, {"pose": 100}, 25, stepwise=True)[1]["error_deg_rms"] < 0.05
    with pytest.raises(ExportError, match="degrees RMS"):
        export_network(graph, runs, {"pose": 100}, 25)


def test_the_cpu_budget_counts_weights_and_step_rate():
    graph, runs = layer(100, 2000)
    assert export_network(graph, runs, {}, 25)[1]["weights"] == 200_000
    with pytest.raises(ExportError, match="budget is 10"):
        export_network(graph, runs, {}, 100)


def test_one_wrong_bit_fails_the_export(need, monkeypatch):
    need.module("tflite_runtime")
    graph, runs = layer()
    assert export_network(graph, runs, {}, 100)[1]["steps_equal_to_tflite_runtime"] == 200
    monkeypatch.setattr("cospeech.tflite.kernels.round_once", lambda ratio: (int(ratio * 2**22), 0, 0, 22))
    with pytest.raises(ExportError, match="tflite-runtime differ on output pose"):
        export_network(graph, runs, {}, 100)


def test_the_card_says_when_tflite_runtime_was_absent(monkeypatch, tmp_path):
    monkeypatch.setattr(reference, "is_installed", lambda: False)
    data, checks = export_network(*layer(), {}, 100)
    write_model(tmp_path / "model", data, {"checks": checks})
    assert "Not compared with tflite-runtime" in (tmp_path / "model/README.md").read_text()


def test_weights_that_are_not_finite_are_refused():
    graph, runs = layer()
    graph.outputs["pose"].weights[0, 0] = np.nan
    with pytest.raises(CospeechError, match="not finite"):
        quantise(graph, runs)


def test_a_failed_write_keeps_the_earlier_model(tmp_path):
    write_model(tmp_path / "model", b"first", {"recipe": "a"})
    with pytest.raises(ValueError):
        write_model(tmp_path / "model", b"second", {"scores": {"loss": np.nan}})
    assert (tmp_path / "model/model.tflite").read_bytes() == b"first"
    assert json.loads((tmp_path / "model/model.json").read_text()) == {"format_version": 1, "recipe": "a"}
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("names", [["README.md"], ["model.tflite", "notes.txt"]])
def test_other_files_are_never_replaced(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    with pytest.raises(CospeechError, match=f"holds {names[-1]}"):
        write_model(tmp_path, b"", {})
    assert (tmp_path / names[-1]).read_text() == "mine"


def test_credits_stay_text_in_the_card(tmp_path):
    write_model(tmp_path / "model", b"", {"training": {"credits": ["<img src=x>|\n# [a](b)"]}})
    assert r"| credits | \<img src=x\>\| # \[a\](b) |" in (tmp_path / "model/README.md").read_text()


def test_pickled_weights_are_not_loaded(tmp_path):
    np.savez(tmp_path / "weights.npz", w=np.array([{}], object))
    with pytest.raises(ModelError, match="missing or damaged"):
        read_weights(tmp_path)
