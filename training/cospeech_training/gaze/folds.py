"""Leave-one-out runs of the five models. Each finished run is kept on disk, so a study can be resumed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech.gaze.model import label_key
from cospeech_host.atomic import replacing
from cospeech_training.gaze import analysis
from cospeech_training.gaze.corpus import SPEECH, Corpus, Take
from cospeech_training.gaze.models import FIVE_MODELS, HeadScale, Run, Schedule, predict, train_by_epoch
from cospeech_training.parallel import run_all

SHIFT_FRAMES = 10
MOST_EPOCHS, MOST_SEEDS = 1000, 100


def stream_names(listed: str) -> list[str]:
    return list(dict.fromkeys(label_key(name) for name in listed.split(",") if name.strip()))


def check_count(name: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise CospeechError(f"--{name} is {count}; give a number from {least} to {most}")


def held_out_groups(corpus: Corpus, folds: int) -> list[list[str]]:
    """Each group alone, or all dealt into `folds` folds."""
    groups = corpus.groups
    if len(groups) < 2:
        raise CospeechError("holding data out needs two takes or more, from different interactions")
    check_count("folds", folds := folds or len(groups), 2, len(groups))
    return [groups[first::folds] for first in range(folds)]


@dataclass(frozen=True)
class Design:
    inputs: Sequence[str]
    gaze: str
    speech: str
    events: Sequence[str]  # The streams whose changes the head is coordinated with.
    epochs: int = 16
    seeds: int = 1
    folds: int = 0

    @classmethod
    def parse(cls, inputs: str, gaze: str, speech: str, events: str, *counts: int) -> "Design":
        streams = stream_names(inputs) or [SPEECH]
        return cls(streams, label_key(gaze), label_key(speech), stream_names(events) or streams, *counts)

    def check(self, corpus: Corpus) -> None:
        check_count("epochs", self.epochs, 2, MOST_EPOCHS)
        check_count("seeds", self.seeds, 1, MOST_SEEDS)
        for stream in (*self.inputs, self.gaze, *self.events):
            corpus.labels(stream)
        if self.gaze in self.inputs:
            raise CospeechError(f"'{self.gaze}' is what the cascade predicts, so it cannot be an input")
        if self.speech and self.speech not in self.inputs:
            raise CospeechError(
                f"the stream to shift, '{self.speech}', is no input; give --speech '' for none"
            )

    def run_of(self, corpus: Corpus, take: Take, shifted: bool) -> Run:
        parts = [corpus.one_hot(take, [stream]) for stream in self.inputs]
        if shifted:
            index = self.inputs.index(self.speech)
            parts[index] = np.pad(parts[index], ((0, SHIFT_FRAMES), (0, 0)))[SHIFT_FRAMES:]
        return {"inputs": np.hstack(parts), "gaze": corpus.one_hot(take, [self.gaze]), "head": take.head}


class Variant(NamedTuple):
    model: str
    seed: int
    shifted: bool = False


class Outcome(NamedTuple):
    """One model on one fold's takes, laid end to end."""

    rmse_by_epoch: np.ndarray  # (epochs, 3)
    head_rad: np.ndarray
    regions: np.ndarray  # Empty for a model that is not taught gaze.


def cross_validate(
    corpus: Corpus, design: Design, folds: Sequence[Sequence[Take]], kept_in: Path
) -> dict[Variant, list[Outcome]]:
    """An outcome for every fold. Speech is shifted with the first seed only."""
    variants = [Variant(model, 0, True) for model in FIVE_MODELS if design.speech]
    variants += [Variant(model, seed) for seed in range(design.seeds) for model in FIVE_MODELS]
    frames = sum(map(len, corpus.takes)) * (len(folds) - 1) // len(folds)
    runs = {
        shifted: [[design.run_of(corpus, take, shifted) for take in fold] for fold in folds]
        for shifted in {variant.shifted for variant in variants}
    }
    calls = [
        (each.model, runs[each.shifted], fold, Schedule(design.epochs, frames, each.seed), kept_in)
        for each in variants
        for fold in range(len(folds))
    ]
    outcomes = iter(run_all("Training", _kept_outcome, calls))
    return {variant: [next(outcomes) for _ in folds] for variant in variants}


def _kept_outcome(
    model: str, folds: list[list[Run]], fold: int, schedule: Schedule, kept_in: Path
) -> Outcome:
    data = [[[joblib.hash(np.asarray(rows)) for rows in run.values()] for run in runs] for runs in folds]
    path = kept_in / f"{joblib.hash(repr((__version__, model, data, fold, schedule)))}.npz"
    if not path.exists():
        outcome = _outcome(model, folds, fold, schedule)
        with replacing(path) as temporary:
            np.savez(temporary, **outcome._asdict())
    with np.load(path) as kept:
        return Outcome(**kept)


def _outcome(model: str, folds: list[list[Run]], fold: int, schedule: Schedule) -> Outcome:
    training = [run for index, runs in enumerate(folds) if index != fold for run in runs]
    scale, longest = HeadScale.of(training), max(len(run["head"]) for runs in folds for run in runs)
    true_rad, errors = np.concatenate([run["head"] for run in folds[fold]]), []
    for params in train_by_epoch(model, list(map(scale.standardised, training)), schedule):
        heads, regions = predict(model, params, folds[fold], scale, longest)
        errors.append(analysis.rmse(np.concatenate(heads), true_rad))
    return Outcome(np.array(errors), np.concatenate(heads), np.concatenate([np.zeros(0, int), *regions]))
