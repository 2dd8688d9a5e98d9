"""The robot's interpreter against tflite-runtime's reference kernels."""

import os
import subprocess

import numpy as np
import pytest
import tflite_cases_py2 as cases
from random_graphs import random_dense, random_graph

from cospeech.tflite import Runner, read_network
from cospeech_host.paths import PROJECT_ROOT
from cospeech_training.export import Graph, quantise
from cospeech_training.export.reference import run_reference
from cospeech_training.export.writer import FileWriter


@pytest.fixture(autouse=True)
def reference(need):
    need.module("tflite_runtime")


def random_case(seed, bits):
    graph, run = random_graph(seed)
    data = quantise(graph, [run], bits)
    louder = {name: 2 * rows for name, rows in run.items()}  # so that every tensor saturates
    return data, louder, run_reference(data, louder)


def assert_exact_on_both_words(graph, run, bits):
    data = quantise(graph, [run], bits)
    expected = run_reference(data, run)
    for word in (np.int32, np.int64):
        cases.assert_exact(data, run, expected, word)


@pytest.mark.parametrize("bits", [8, 16])
def test_random_networks_are_bit_exact(bits):
    for seed in range(30):
        case = random_case(seed, bits)
        for word in (np.int32, np.int64):
            cases.assert_exact(*case, word)


def test_the_robots_python_is_bit_exact_and_refuses_damage(robot_python, tmp_path):
    for seed in range(100, 130):
        data, inputs, expected = random_case(seed, bits=8 + 8 * (seed % 2))
        (tmp_path / f"{seed}.tflite").write_bytes(data)
        np.savez(tmp_path / f"{seed}.tflite.in.npz", **inputs)
        np.savez(tmp_path / f"{seed}.tflite.out.npz", **expected)
    environment = {**os.environ, "PYTHONPATH": str(PROJECT_ROOT / "lib")}
    assert int(subprocess.check_output([robot_python, "-B", cases.__file__, tmp_path], env=environment)) == 30


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("limit", [0.3, 8.0, 8.004, 11.1, 16.0, 64.0])
def test_curves_are_exact_for_every_possible_input(bits, limit):
    graph = Graph()
    x = graph.input("x", 256, limit)
    graph.output("logistic", graph.logistic(x))
    graph.output("tanh", graph.tanh(x))
    every_value = np.linspace(-limit, limit, 2**bits, endpoint=False).reshape(-1, 256)
    assert_exact_on_both_words(graph, {"x": every_value}, bits)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("relu", [False, True])
def test_a_layer_with_no_bias_and_one_weight_scale_is_exact(bits, relu):
    rng, file = np.random.default_rng(0), FileWriter()
    x, y = (file.activation(name, 20, bits, limit / 2**bits) for name, limit in (("x", 7.3), ("y", 9.1)))
    weights = file.constant("w", rng.integers(-127, 128, (20, 20), np.int8), [0.0031])
    file.operator("FULLY_CONNECTED", [x, weights, -1], [y], relu)
    data, run = file.finish([x], [y]), {"x": rng.normal(size=(500, 20))}
    for word in (np.int32, np.int64):
        cases.assert_exact(data, run, run_reference(data, run), word)


def test_sums_past_32_bits_are_exact():
    graph = Graph()
    graph.output("y", graph.dense(graph.input("x", 1000, 1.0), np.ones((1000, 3)) * [1, -1, 0.5], [0, 1, 2]))
    assert_exact_on_both_words(graph, {"x": np.linspace(-1, 1, 9)[:, None] * np.ones(1000)}, 16)


@pytest.mark.parametrize("bits", [8, 16])
def test_steep_gates_and_dead_units_are_exact(bits):
    graph = Graph()
    weights = np.array([[400.0, -300.0, 0.0, 1e-12], [-250.0, 1.0, 0.0, 0.0]])
    graph.output("y", graph.dense(graph.input("x", 2, 4.0), weights, [0, 3, 0, 0.5], limit=1.0))
    run = {"x": np.random.default_rng(0).normal(size=(300, 2)) * np.logspace(-4, 0, 300)[:, None]}
    assert_exact_on_both_words(graph, run, bits)


def test_a_delay_line_of_states_shifts_by_one_step_each():
    graph = Graph()
    x, first, second = graph.input("x", 2, 4.0), graph.state("a", 2, 4.0), graph.state("b", 4, 4.0)
    graph.carry(first, x)
    graph.carry(second, graph.concat([first, graph.split(second, [2, 2])[0]]))
    graph.output("y", second)
    rows = np.random.default_rng(0).integers(-100, 100, (30, 2)) / 32
    runner = Runner(read_network(quantise(graph, [{"x": rows}])))
    delayed = np.concatenate([runner.run({"x": part})["y"] for part in np.split(rows, [1, 2, 5, 6])])
    assert np.array_equal(delayed[3:], np.hstack([rows[1:-2], rows[:-3]]))


def test_cutting_the_steps_up_changes_nothing_and_reset_forgets():
    for seed in range(15):
        data, inputs, expected = random_case(seed, 16)
        runner = Runner(read_network(data))
        runner.run(inputs)
        runner.reset()
        cuts = [0, *sorted(np.random.default_rng(seed).integers(0, 100, 12)), 100]
        parts = [slice(start, stop) for start, stop in zip(cuts, cuts[1:], strict=False)]
        outputs = [runner.run({name: rows[part] for name, rows in inputs.items()}) for part in parts]
        for name in outputs[0]:
            assert np.array_equal(np.concatenate([output[name] for output in outputs]), expected[name])


@pytest.mark.filterwarnings("error")
def test_inputs_that_are_not_finite_saturate():
    graph, rng = Graph(), np.random.default_rng(0)
    graph.output("y", random_dense(graph, rng, graph.input("x", 4, 2.0), 5))
    runner = Runner(read_network(quantise(graph, [{"x": rng.normal(size=(50, 4))}])))
    wild = runner.run({"x": np.array([[np.nan, np.inf, -np.inf, 1e308]])})["y"]
    assert np.array_equal(wild, runner.run({"x": np.array([[-2.0, 2.0, -2.0, 2.0]])})["y"])
