"""How long `train` takes on two minutes of one person, and its loop beside Keras's `fit`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import jax
import numpy as np

from cospeech.joints import PAPER_JOINTS, columns
from cospeech_host.bench.result import Result
from cospeech_host.bench.suites._training_corpus import write_sample_take
from cospeech_host.bench.suites._training_keras import time_keras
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
    parts = [{name: rows[part] for name, rows in run.items()} for part in (np.s_[:10_200], np.s_[10_200:])]
    training, validation = (Windows([part], length, ["pose"], stride) for part in parts)
    settings = trainer.Settings(epochs, epochs, options.batch_size, options.learning_rate)
    jax.clear_caches()
    began = time.perf_counter()
    trainer.fit(network, network.init(0, 26, np.full(11, 0.5)), training, validation, settings)
    ours_s = time.perf_counter() - began
    name = f"{type(network).__name__.upper()}, {epochs} epochs"
    yield Result(f"{name}: cospeech", ours_s, "s")
    cut = [tuple(_cut(rows, length, stride) for rows in part.values()) for part in parts]
    # TensorFlow is Keras's default, and the paper's. A process can use only one backend.
    for backend in filter(find_spec, ("tensorflow", "jax")):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            keras_s = process.submit(time_keras, backend, asdict(options), epochs, *cut).result()
        yield Result(f"{name}: Keras fit on {backend}", keras_s, "s")
        yield Result("  cospeech is faster by", keras_s / ours_s, "x", at_least=2)


def _cut(rows: np.ndarray, length: int, stride: int) -> np.ndarray:
    windows = np.array(
        [rows[at : at + length] for at in range(0, len(rows) - length + 1, stride)], np.float32
    )
    return windows[:, 0] if length == 1 else windows
