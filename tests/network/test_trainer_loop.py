"""The generic trainer and the layers, on problems whose answers are known."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_training import layers
from cospeech_training.export import Graph
from cospeech_training.trainer import Settings, fit, masked_mse
from cospeech_training.windows import Windows

SETTINGS = Settings(epochs=40, patience=5, batch_size=32, learning_rate=0.05)
START = {"w": np.zeros((3, 2))}
TRUTH = np.array([[1.0, -1.0], [0.5, 0.0], [-2.0, 1.0]])


def linear_loss(params, batch, key, training):
    x = batch["x"] + (0.01 * jax.random.normal(key, batch["x"].shape) if training else 0)
    return masked_mse(x @ params["w"], batch["y"])


def examples(weights=TRUTH, seed=0, kind=Windows):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(500, 3))
    y = np.where(rng.random((500, 2)) < 0.3, np.nan, x @ weights)
    return kind([{"x": x.astype(np.float16), "y": y.astype(np.float32)}], 1, ["y"])


def test_unknown_targets_do_not_pull_on_the_fit():
    result = fit(linear_loss, START, examples(), examples(seed=1), SETTINGS)
    np.testing.assert_allclose(result.params["w"], TRUTH, atol=0.01)


def test_training_stops_early_and_keeps_the_best_epoch():
    result = fit(linear_loss, START, examples(), examples(TRUTH / 2), SETTINGS)
    summary = result.summary()
    assert summary["epochs"] == summary["best_epoch"] + SETTINGS.patience
    best = fit(linear_loss, START, examples(), None, replace(SETTINGS, epochs=summary["best_epoch"]))
    assert np.array_equal(result.params["w"], best.params["w"])


def test_the_seed_decides_the_result():
    a, b, c = (fit(linear_loss, START, examples(), None, replace(SETTINGS, seed=s)).params for s in (1, 1, 2))
    assert np.array_equal(a["w"], b["w"]) and not np.array_equal(a["w"], c["w"])


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    class FourEpochsAtMost(Windows):
        epochs = 0

        def chunks(self, *arguments):
            self.epochs += 1
            if self.epochs > 4:
                raise KeyboardInterrupt
            return super().chunks(*arguments)

    monkeypatch.setattr("cospeech_training.checkpoint.SAVE_EVERY_S", 0)
    plain = replace(SETTINGS, epochs=7)
    saving = replace(plain, checkpoint=tmp_path / "run.npz")
    with pytest.raises(KeyboardInterrupt):
        fit(linear_loss, START, examples(kind=FourEpochsAtMost), examples(seed=1), saving)
    resumed = fit(linear_loss, START, examples(kind=FourEpochsAtMost), examples(seed=1), saving)
    unbroken = fit(linear_loss, START, examples(), examples(seed=1), plain)
    assert np.array_equal(resumed.params["w"], unbroken.params["w"])
    assert np.array_equal(resumed.validation_losses, unbroken.validation_losses)


def test_models_side_by_side_each_keep_their_own_best_epoch():
    def loss(params, batch, key, training):
        return (params - (10.0 if training else jnp.array([1.0, 4.0]))) ** 2

    result = fit(loss, np.zeros(2), examples(), examples(), replace(SETTINGS, learning_rate=0.02))
    np.testing.assert_allclose(result.params, [1, 4], atol=0.2)


def test_divergence_is_reported():
    with pytest.raises(CospeechError, match="diverged in epoch 1"):
        fit(linear_loss, {"w": np.full((3, 2), 1e30)}, examples(), None, SETTINGS)


def test_windows_stay_within_a_run_and_short_runs_are_padded():
    runs = [np.arange(1.0, 6), np.array([10.0, 11]), np.full(9, np.nan)]
    windows = Windows([{"x": rows, "y": rows} for rows in runs], 3, ["y"])
    ((chunk, count),) = windows.chunks(4, np.random.default_rng(0))
    assert count == 1
    assert sorted(chunk["x"][0].tolist()) == [[1, 2, 3], [2, 3, 4], [3, 4, 5], [10, 11, 0]]
    assert np.isnan(chunk["y"][0]).sum() == 1


def test_dropout_drops_its_share_and_keeps_the_mean():
    mask = np.asarray(jax.jit(lambda key: layers.dropout_mask(key, 0.25, (301, 99)))(jax.random.key(0)))
    assert (mask == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert mask.mean() == pytest.approx(1, abs=0.02)


def test_both_forms_of_the_lstm_follow_the_textbook():
    rng = np.random.default_rng(0)
    params, x = layers.init_lstm(rng, "a", 5, 4), rng.normal(size=(60, 5))
    hidden, cell, expected = np.zeros(4), np.zeros(4), []
    for row in x:
        i, f, o, g = np.split(np.r_[row, hidden] @ params["a.weights"] + params["a.bias"], 4)
        cell = cell / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        hidden = np.tanh(cell) / (1 + np.exp(-o))
        expected.append(hidden)
    graph = Graph()
    graph.output("y", layers.lstm_node(graph, params, "a", graph.input("x", 5)))
    np.testing.assert_allclose(graph.evaluate({"x": x})["y"], expected, atol=1e-9)
    np.testing.assert_allclose(
        jax.jit(lambda x: layers.lstm(params, "a", x))(x[None])[0], expected, atol=1e-5
    )
