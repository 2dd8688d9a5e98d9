"""How well a gaze model foretells held-out gaze, and how human its sampled fixations are."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import jax
import numpy as np

from cospeech.gaze.fixations import Fixations
from cospeech.gaze.model import GazeModel
from cospeech_training.evaluation.statistics import bootstrap
from cospeech_training.gaze.models import Run, stacked
from cospeech_training.gaze.robot_network import STEPS_PER_S, logits
from cospeech_training.layers import Weights
from cospeech_training.report import Estimate

PRIOR, TABLE, STAGE = "Class prior", "Table by current inputs", "Gaze stage"
CHAIN, SAMPLER = "Markov chain, given the last gaze", "Sampler, given the gaze so far"
PERCENTILES = (10, 50, 90)

_MOST_SAMPLED_STEPS = 50_000
_logits = jax.jit(logits)


def _chances_by(key: str, training: Run, held_out: Run) -> np.ndarray:
    """From counts of gaze for each distinct row of `key`, with one more of each region."""
    kinds = np.unique(np.concatenate([training[key], held_out[key]]), axis=0, return_inverse=True)[1].ravel()
    counts = np.ones((kinds.max() + 1, training["gaze"].shape[1]))
    np.add.at(counts, kinds[: len(training[key])], training["gaze"])
    return (counts / counts.sum(axis=1, keepdims=True))[kinds[len(training[key]) :]]


def tally(
    params: Weights, training: Sequence[Run], held_out: Sequence[Run], longest: int
) -> dict[str, np.ndarray]:
    """For each predictor, three rows with a column a true region: steps, hits, and summed log loss."""
    taught, tested = (
        {key: np.concatenate([run[key] for run in runs]) for key in runs[0]} for runs in (training, held_out)
    )
    prior = (taught["gaze"].sum(axis=0, dtype=float) + 1) / (
        taught["gaze"].sum(dtype=float) + taught["gaze"].shape[1]
    )
    outputs = [
        np.asarray(
            jax.nn.softmax(np.array(_logits(params, {key: stacked([run], key, longest) for key in run})))
        )[:, 0, : len(run["gaze"])]
        for run in held_out
    ]
    alone, following = np.concatenate(outputs, axis=1)
    chances = {
        PRIOR: np.tile(prior, (len(alone), 1)),
        TABLE: _chances_by("inputs", taught, tested),
        STAGE: alone,
        CHAIN: _chances_by("before", taught, tested),
        SAMPLER: following,
    }
    return {name: _tally(rows, prior, tested["gaze"].astype(float)) for name, rows in chances.items()}


def _tally(chances: np.ndarray, prior: np.ndarray, true: np.ndarray) -> np.ndarray:
    # Balanced accuracy weighs the regions equally, so the best guess for it divides out the prior.
    guessed = (chances / prior).argmax(axis=1)[:, None] == np.arange(len(prior))
    return np.array([true, true * guessed, -true * np.log(np.maximum(chances, 1e-12))]).sum(axis=1)


def held_out_rows(folds: Sequence[dict[str, np.ndarray]]) -> dict[str, dict]:
    """Scores pooled over folds, with intervals from resampling the folds."""

    def row(name: str) -> dict[str, Estimate | str]:
        def measure(picks: tuple[int, ...]) -> dict[str, float]:
            steps, hits, loss = np.sum([folds[pick][name] for pick in picks], axis=0)
            prior_loss = sum(folds[pick][PRIOR][2].sum() for pick in picks)
            return {
                "log_loss": loss.sum() / steps.sum(),
                "gain": (prior_loss - loss.sum()) / steps.sum(),
                "balanced_accuracy": np.mean(hits[steps > 0] / steps[steps > 0]),
            }

        wins = sum(fold[name][2].sum() < fold[PRIOR][2].sum() for fold in folds)
        return {**bootstrap(len(folds), measure), "folds_won": f"{wins} of {len(folds)}"}

    return {name: row(name) for name in folds[0]}


def fixation_rows(model: GazeModel, runs: Sequence[Run]) -> dict[str, dict[str, float]]:
    """People's fixations, beside those of the quantised model on the same inputs."""
    names = np.array(["", *model.regions])
    people = [names[run["gaze"].argmax(axis=1) + run["gaze"].any(axis=1)].tolist() for run in runs]
    steps = _MOST_SAMPLED_STEPS // len(runs) + 1
    starts = [max(len(run["inputs"]) - steps, 0) // 2 for run in runs]
    parts = [run["inputs"][start : start + steps] for run, start in zip(runs, starts, strict=True)]
    return {
        "People": _describe(own[start : start + steps] for own, start in zip(people, starts, strict=True)),
        "Sampled": _describe(_play(model, inputs, seed, True) for seed, inputs in enumerate(parts)),
        "Likeliest choice": _describe(_play(model, inputs, 0, False) for inputs in parts),
    }


def _play(model: GazeModel, inputs: np.ndarray, seed: int, draws: bool) -> list[str]:
    fixations, regions = Fixations(model, seed), []
    for row in inputs.tolist():
        fixations.observe(row)
        fixations.move_to(fixations.draw() if draws else model.regions[int(np.argmax(fixations.odds()))])
        regions.append(fixations.region)
    return regions


def _describe(paths: Iterable[Sequence[str]]) -> dict[str, float]:
    steps = [len(list(same)) for path in paths for region, same in groupby(path) if region]
    lengths_s = np.array(steps or [0]) / STEPS_PER_S
    return {
        "mean_s": lengths_s.mean(),
        **{f"p{rank}_s": np.percentile(lengths_s, rank) for rank in PERCENTILES},
    }
