"""The default recipe: an MLP that samples strokes in time with speech, where the paper's averages poses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import optax

from cospeech.errors import CospeechError
from cospeech.hearing import FRAMES_PER_STEP
from cospeech.joints import JOINTS
from cospeech_training import trainer
from cospeech_training.excerpts import Excerpt
from cospeech_training.export import Signals
from cospeech_training.recipes import check_ranges
from cospeech_training.recipes.job import Job, Trained
from cospeech_training.recipes.lifelike import network
from cospeech_training.recipes.lifelike.examples import LOOKAHEAD_STEPS, stroke_rows
from cospeech_training.recipes.lifelike.graph import NOISE_INPUTS, build_graph
from cospeech_training.recipes.lifelike.loss import StrokeLoss
from cospeech_training.recipes.lifelike.pace import paced_stroke_rad
from cospeech_training.windows import Windows

ARCHITECTURE = ()
# Strokes are smooth already, so the filter trusts them more than the paper's does, and lags less.
KALMAN = {"q": 300.0, "r": 0.01}

_BATCH_ROWS = 1024
_MOST_BATCHES_AN_EPOCH = 250
_LEAST_STROKES = 20
# With fewer, the inputs are blurred, so that the network cannot learn the takes by heart.
_AMPLE_STROKES = 3000
_UPDATES_A_STROKE, _USUAL_UPDATES = 3, (600, 8000)


@dataclass(frozen=True)
class Options:
    updates: int = 0  # 0 chooses by the number of strokes.
    learning_rate: float = 4e-3

    def __post_init__(self) -> None:
        check_ranges(self, updates=(0, 10_000_000), learning_rate=(1e-6, 1))


def fit(job: Job) -> Trained:
    training, validation = _rows(job, job.training), _rows(job, job.validation)
    rows = training.arrays
    strokes = int(rows["fired"].sum())
    if strokes < _LEAST_STROKES:
        raise CospeechError(f"the motion has {strokes} strokes, and learning needs at least {_LEAST_STROKES}")
    sizes = network.measure(rows)
    # A parent's weights mean something only beside the scales that it was trained with.
    sizes |= job.starting_weights({name: sizes[name] for name in ("input_mean", "input_deviation")})
    start = job.starting_weights(network.initial_weights(np.random.default_rng(job.seed)))
    loss = StrokeLoss(sizes, input_noise=0.5 * max(1 - strokes / _AMPLE_STROKES, 0.0))
    fitted = trainer.fit(loss, start, training, validation, _settings(job, len(training), strokes))

    is_seen = np.isfinite(rows["stroke"][rows["fired"]]).any(axis=0)
    joints = tuple(name for name, seen in zip(JOINTS, is_seen, strict=True) if seen)
    weights = {**fitted.params, "stroke": fitted.params["stroke"] * is_seen}
    weights["stroke_bias"] = weights["stroke_bias"] * is_seen
    sizes["stroke_rad"] = paced_stroke_rad(weights, sizes, rows, job.seed)
    card = {
        "description": "An MLP that draws strokes in time with the speech's stress, pitch and pauses.",
        "joints": list(joints),
        "features": "prosody",
        "lookahead_frames": (LOOKAHEAD_STEPS + 1) * FRAMES_PER_STEP - 1,
        "kalman": KALMAN,
        "halts_in_pauses": True,
        "training": {"strokes": strokes, **fitted.summary()},
    }
    graph = build_graph(weights, sizes, joints)
    return Trained(graph, _calibration(rows["heard"], job.seed), card, weights | sizes, samples_motion=True)


def _rows(job: Job, excerpts: Sequence[Excerpt]) -> Windows:
    runs = (
        stroke_rows(frames)
        for frames in job.frames(excerpts, "prosody")
        if len(frames.poses) > LOOKAHEAD_STEPS
    )
    return Windows(runs, 1, ["stroke"], most=_MOST_BATCHES_AN_EPOCH * _BATCH_ROWS)


def _settings(job: Job, rows_an_epoch: int, strokes: int) -> trainer.Settings:
    """With few strokes, the validation loss turns up long before the motion stops improving."""
    updates = job.options.updates or int(np.clip(_UPDATES_A_STROKE * strokes, *_USUAL_UPDATES))
    batches_an_epoch = -(-rows_an_epoch // _BATCH_ROWS)
    rate = optax.warmup_cosine_decay_schedule(0, job.options.learning_rate, min(100, updates // 2), updates)
    return job.settings(
        epochs=max(updates // batches_an_epoch, 1),
        patience=40 if strokes >= _AMPLE_STROKES else None,
        batch_size=_BATCH_ROWS,
        optimiser=optax.flatten(optax.adamw(rate, weight_decay=0.02)),
    )


def _calibration(heard: np.ndarray, seed: int) -> list[Signals]:
    random = np.random.default_rng(seed)
    runs: list[Signals] = []
    for style, part in zip([(0, 0), (-0.5, 1), (0.5, 0)], np.array_split(heard[:, 0], 3), strict=True):
        features = part[:500].astype(float)
        noise = random.standard_normal((len(features), NOISE_INPUTS))
        runs.append({"features": features, "noise": noise, "style": np.tile(style, (len(features), 1))})
    return runs
