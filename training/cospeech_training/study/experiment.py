"""Trains and tests the study's models. Nothing here knows about the report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from cospeech_training.corpus import open_corpus, read_info
from cospeech_training.evaluation.clips import average_pose
from cospeech_training.evaluation.comparison import Comparison
from cospeech_training.excerpts import Excerpt
from cospeech_training.parallel import run_all
from cospeech_training.splits import Split
from cospeech_training.study.design import Grid, make_folds, make_personal
from cospeech_training.study.runs import Run, Store, mean_pose, measure_excerpt

MLP_SI, LSTM_SI, MLP_SD, LSTM_SD = MODELS = ("MLP-SI", "LSTM-SI", "MLP-SD", "LSTM-SD")
LSTM_SEARCH = "LSTM"
SD_LSTM_EPOCHS_FACTOR = 5

Folders = dict[
    str, dict[str, Path]
]  # By subject, then by label: the models that never saw that subject's test.


class Experiment:
    """Making it checks the corpus and the grid; each property does its work when first asked."""

    def __init__(self, corpus: Path, runs_folder: Path, grid: Grid, folds: int, seed: int) -> None:
        self.grid, self.seed = grid, seed
        self.takes = open_corpus(corpus)
        self.folds = make_folds(corpus, self.takes, folds, seed)
        self.subjects = sorted({take.subject for take in self.takes})
        self.personal = {s: make_personal([t for t in self.takes if t.subject == s]) for s in self.subjects}
        self.store = Store(runs_folder, corpus.name, read_info(corpus))
        self.candidates = {
            features: [
                self._run("paper-mlp", features=features, layers=layers, units=units)
                for layers, units in product(grid.layers, grid.units)
            ]
            for features in grid.features
        } | {
            LSTM_SEARCH: [
                self._run("paper-lstm", features=grid.compared_features, units=n) for n in grid.lstm_units
            ]
        }

    @cached_property
    def losses(self) -> dict[str, list[float]]:
        """The validation loss of every candidate, on the first fold."""
        calls = [(run,) for runs in self.candidates.values() for run in runs]
        found = iter(run_all("Searching", self.store.validation_loss, calls))
        return {name: [next(found) for _ in runs] for name, runs in self.candidates.items()}

    @cached_property
    def best(self) -> dict[str, Run]:
        """For each search, the candidate with the least loss that the robot can run."""
        ranked = [
            ([runs[at] for at in np.argsort(self.losses[name])],) for name, runs in self.candidates.items()
        ]
        return dict(
            zip(self.candidates, run_all("Choosing", self.store.first_to_export, ranked), strict=True)
        )

    @cached_property
    def independent(self) -> Folders:
        """Labelled as the searches are."""
        by_fold = self._train("Cross-validating", self.best, [fold.split for fold in self.folds])
        return {
            s: models for fold, models in zip(self.folds, by_fold, strict=True) for s in fold.test_subjects
        }

    @cached_property
    def four_models(self) -> Folders:
        mlp, lstm = self.best[self.grid.compared_features], self.best[LSTM_SEARCH]
        longer = replace(lstm, options={**lstm.options, "epochs": SD_LSTM_EPOCHS_FACTOR * self.grid.epochs})
        splits = [personal.split for personal in self.personal.values()]
        dependent = self._train("Training per subject", {MLP_SD: mlp, LSTM_SD: longer}, splits)
        return {
            subject: {
                MLP_SI: self.independent[subject][self.grid.compared_features],
                LSTM_SI: self.independent[subject][LSTM_SEARCH],
                **own,
            }
            for subject, own in zip(self.subjects, dependent, strict=True)
        }

    def compare_features(self) -> Comparison:
        """The best MLP of each feature set, on the whole takes of the subjects that it never met."""
        centres = (
            self._others_pose
        )  # First: it reads every take, so a bad one stops the study before it trains.
        models = {s: {name: self.independent[s][name] for name in self.grid.features} for s in self.subjects}
        calls = [
            (Excerpt(take), models[take.subject], centres[take.subject], None, self.seed)
            for take in self.takes
        ]
        return Comparison(run_all("Scoring features", measure_excerpt, calls))

    def compare_models(self) -> Comparison:
        """All four models on the same seconds, which none of them trained or validated on."""
        own_poses = self._mean_poses([personal.split for personal in self.personal.values()])
        calls = [
            (excerpt, self.four_models[subject], self._others_pose[subject], own_pose, self.seed)
            for (subject, personal), own_pose in zip(self.personal.items(), own_poses, strict=True)
            for excerpt in personal.test
        ]
        return Comparison(run_all("Scoring models", measure_excerpt, calls))

    @cached_property
    def _others_pose(self) -> dict[str, np.ndarray]:
        poses = self._mean_poses([fold.split for fold in self.folds])
        return {s: pose for fold, pose in zip(self.folds, poses, strict=True) for s in fold.test_subjects}

    def _mean_poses(self, splits: Sequence[Split]) -> list[np.ndarray]:
        """Over each split's training frames: what a model that ignored the audio would learn."""
        excerpts = list(dict.fromkeys(excerpt for split in splits for excerpt in split.training))
        poses = dict(zip(excerpts, run_all("Reading", mean_pose, [(e,) for e in excerpts]), strict=True))
        return [
            average_pose([poses[e] for e in split.training], [e.duration_s() for e in split.training])
            for split in splits
        ]

    def _run(self, recipe: str, **options: Any) -> Run:
        run = Run(recipe, {**options, "epochs": self.grid.epochs}, self.folds[0].split, self.seed)
        run.job()  # Refuses options that are out of range.
        return run

    def _train(self, what: str, runs: Mapping[str, Run], splits: Sequence[Split]) -> list[dict[str, Path]]:
        calls = [(replace(run, split=split),) for split in splits for run in runs.values()]
        folders = iter(run_all(what, self.store.model, calls))
        return [{label: next(folders) for label in runs} for _ in splits]
