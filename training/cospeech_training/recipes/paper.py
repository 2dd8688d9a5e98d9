"""What the two networks of Ondras et al. share: features in, 11 joints out, mean squared error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar

import jax
import numpy as np
from scipy.special import logit

from cospeech.errors import CospeechError
from cospeech.features import FEATURE_SIZES
from cospeech.joints import PAPER_JOINTS, columns
from cospeech_training import trainer
from cospeech_training.excerpts import FRAMES_PER_S, Excerpt
from cospeech_training.export import Graph, Node, Signals
from cospeech_training.export.checks import check_untrained
from cospeech_training.layers import Weights, dense, dense_node, dropout_mask, init_dense
from cospeech_training.recipes import check_ranges
from cospeech_training.recipes.job import Job, Trained
from cospeech_training.windows import Windows

FEATURE_LIMIT = 4.0  # The running normalisation gives no more.
CALIBRATION_RUNS, CALIBRATION_FRAMES = 8, 1000
# An epoch is cut short here, so that early stopping and checkpoints keep pace on a large corpus.
MOST_FRAMES_AN_EPOCH = 2_000_000


@dataclass(frozen=True)
class PaperOptions:
    features: str = "logfb26"
    layers: int = 1
    units: int = 8
    dropout: float = 0.05
    epochs: int = 100
    patience: int = 10
    batch_size: int = 256
    learning_rate: float = 1e-3

    def __post_init__(self) -> None:
        if self.features not in FEATURE_SIZES:
            raise CospeechError(
                f"no features {self.features!r}; choose from {', '.join(sorted(FEATURE_SIZES))}"
            )
        check_ranges(self, layers=(1, 8), units=(1, 512), dropout=(0, 0.9), learning_rate=(1e-6, 1))
        check_ranges(self, epochs=(1, 100_000), patience=(1, 100_000), batch_size=(1, 16_384))


@dataclass(frozen=True)
class PaperNetwork:
    """Hidden layers, which a subclass gives in both forms, then a sigmoid. Calling it gives the loss."""

    layers: int
    units: int
    dropout: float

    description: ClassVar[str]
    bits: ClassVar[tuple[int, ...]]

    def init_hidden(self, rng: np.random.Generator, name: str, inputs: int) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def hidden(self, params: Weights, name: str, x: jax.Array) -> jax.Array:
        raise NotImplementedError

    def hidden_node(self, graph: Graph, params: Weights, name: str, x: Node) -> Node:
        raise NotImplementedError

    def init(self, seed: int, inputs: int, mean_pose: np.ndarray) -> dict[str, np.ndarray]:
        """The output starts near the mean pose, which a few units would otherwise be spent on."""
        rng = np.random.default_rng(seed)
        params: dict[str, np.ndarray] = {}
        for layer in range(self.layers):
            params |= self.init_hidden(rng, f"hidden{layer}", self.units if layer else inputs)
        bias = logit(mean_pose.clip(0.02, 0.98))
        return params | init_dense(rng, "pose", self.units, len(mean_pose), gain=0.1, bias=bias)

    def predict(self, params: Weights, x: jax.Array, dropout_key: jax.Array | None = None) -> jax.Array:
        shape = (self.layers, *x.shape[:-1], self.units)
        masks = None if dropout_key is None else dropout_mask(dropout_key, self.dropout, shape)
        for layer in range(self.layers):
            x = self.hidden(params, f"hidden{layer}", x)
            x = x if masks is None else x * masks[layer]
        return jax.nn.sigmoid(dense(params, "pose", x))

    def __call__(
        self, params: Weights, batch: dict[str, jax.Array], key: jax.Array, training: bool
    ) -> jax.Array:
        predicted = self.predict(params, batch["features"], key if training and self.dropout else None)
        return trainer.masked_mse(predicted, batch["pose"])

    def graph(self, params: Weights, inputs: int) -> Graph:
        graph = Graph()
        x = graph.input("features", inputs, FEATURE_LIMIT)
        for layer in range(self.layers):
            x = self.hidden_node(graph, params, f"hidden{layer}", x)
        graph.output("pose", graph.logistic(dense_node(graph, params, "pose", x)))
        return graph


def fit_network(job: Job, network: PaperNetwork, window_frames: int = 1, stride: int = 1) -> Trained:
    options: PaperOptions = job.options
    inputs = FEATURE_SIZES[options.features]
    names = job.parent.card["joints"] if job.parent else PAPER_JOINTS
    if job.for_robot:
        check_untrained(
            network.graph(network.init(0, inputs, np.full(len(names), 0.5)), inputs), FRAMES_PER_S
        )
    most = MOST_FRAMES_AN_EPOCH // window_frames
    training = Windows(_runs(job, job.training, names), window_frames, ["pose"], stride, most)
    validation = Windows(_runs(job, job.validation, names), window_frames, ["pose"], stride, most)
    mean_pose = np.array([_known_mean(column) for column in training.arrays["pose"].T])
    seen = np.isfinite(mean_pose)
    if not job.parent and not seen.all():  # A joint never seen is left out of the model, and so rests.
        names, mean_pose = list(compress(names, seen)), mean_pose[seen]
        for windows in (training, validation):
            windows.arrays["pose"] = windows.arrays["pose"].compress(seen, axis=1)
    settings = job.settings(
        epochs=options.epochs,
        patience=options.patience,
        batch_size=options.batch_size,
        learning_rate=options.learning_rate,
    )
    start = job.starting_weights(network.init(job.seed, inputs, mean_pose))
    fit = trainer.fit(network, start, training, validation, settings)
    card = {
        "description": network.description,
        "joints": list(names),
        "features": options.features,
        "training": fit.summary(),
        "scores": {
            "validation_mse": float(fit.best_loss),
            "mean_pose_mse": _known_mean((validation.arrays["pose"] - mean_pose.astype(np.float32)) ** 2),
        },
    }
    return Trained(network.graph(fit.params, inputs), _calibration(training), card, fit.params, network.bits)


def _runs(job: Job, excerpts: Sequence[Excerpt], names: Sequence[str]) -> Iterator[Signals]:
    for frames in job.frames(excerpts, job.options.features):
        yield {"features": frames.features, "pose": frames.poses[:, columns(names)]}


def _known_mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean(dtype=float)) if len(known) else np.nan


def _calibration(windows: Windows) -> list[Signals]:
    parts = np.array_split(windows.arrays["features"], CALIBRATION_RUNS)
    return [{"features": part[:CALIBRATION_FRAMES].astype(float)} for part in parts if len(part)]
