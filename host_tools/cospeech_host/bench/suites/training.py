"""How long `train` takes on two minutes of one person, and its loop beside Keras's `fit`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np

from cospeech.joints import PAPER_JOINTS, columns
from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._training_corpus import write_sample_take
from cospeech_training import trainer
from cospeech_training.excerpts import Excerpt
from cospeech_training.recipes import RECIPES, paper_lstm, paper_mlp
from cospeech_training.recipes.paper import PaperNetwork, PaperOptions
from cospeech_training.windows import Windows

LONG = True
EPOCHS = 100  # The paper's, with no early stop on either side.


def measure(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        take = write_sample_take(Path(scratch, "corpus"), "speaker", 120)
        for recipe in RECIPES:
            command = [sys.executable, "-c", "from cospeech_host.cli import main; main()", "train"]
            command += ["--corpus", f"{scratch}/corpus", "--out", f"{scratch}/model", "--recipe", recipe]
            began = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            yield Result(
                f"train, {recipe}, two minutes of data", time.perf_counter() - began, "s", at_most=60
            )
        frames = Excerpt(take).frames("logfb26")
    run = {"features": frames.features, "pose": frames.poses[:, columns(PAPER_JOINTS)]}
    mlp, lstm = paper_mlp.Options(), paper_lstm.Options()
    epochs = 10 if quick else EPOCHS
    yield from _race(paper_mlp.Mlp(mlp.layers, mlp.units, mlp.dropout), mlp, run, 1, 1, epochs)
    network = paper_lstm.Lstm(lstm.layers, lstm.units, lstm.dropout)
    yield from _race(network, lstm, run, lstm.sequence_frames, lstm.stride, epochs)


def _race(
    network: PaperNetwork,
    options: PaperOptions,
    run: dict[str, np.ndarray],
    length: int,
    stride: int,
    epochs: int,
) -> Iterator[Result]:
    """The same layers, windows, batch, epochs and validation. Both sides' times include compiling."""
    os.environ.setdefault("KERAS_BACKEND", "jax")
    import keras

    parts = [{name: rows[part] for name, rows in run.items()} for part in (np.s_[:10_200], np.s_[10_200:])]
    training, validation = (Windows([part], length, ["pose"], stride) for part in parts)
    settings = trainer.Settings(epochs, epochs, options.batch_size, options.learning_rate)
    jax.clear_caches()
    began = time.perf_counter()
    trainer.fit(network, network.init(0, 26, np.full(11, 0.5)), training, validation, settings)
    ours_s = time.perf_counter() - began
    (x, y), held_out = (tuple(_cut(rows, length, stride) for rows in part.values()) for part in parts)
    model = _keras_model(keras, options, length)
    began = time.perf_counter()
    model.fit(x, y, options.batch_size, epochs, verbose=0, validation_data=held_out)
    keras_s = time.perf_counter() - began
    name = type(network).__name__.upper()
    yield Result(f"{name}, {epochs} epochs: Keras fit on {keras.backend.backend()}", keras_s, "s")
    yield Result(f"{name}, {epochs} epochs: cospeech", ours_s, "s")
    yield Result("  faster than Keras", keras_s / ours_s, "x", at_least=2)


def _cut(rows: np.ndarray, length: int, stride: int) -> np.ndarray:
    windows = np.array(
        [rows[at : at + length] for at in range(0, len(rows) - length + 1, stride)], np.float32
    )
    return windows[:, 0] if length == 1 else windows


def _keras_model(keras: Any, options: PaperOptions, length: int) -> Any:
    model = keras.Sequential([keras.Input((26,) if length == 1 else (length, 26))])
    for _ in range(options.layers):
        if length == 1:
            model.add(keras.layers.Dense(options.units, "relu"))
        else:
            model.add(keras.layers.LSTM(options.units, return_sequences=True))
        model.add(keras.layers.Dropout(options.dropout))
    model.add(keras.layers.Dense(11, "sigmoid"))
    model.compile(keras.optimizers.Adam(options.learning_rate), "mse")
    return model
