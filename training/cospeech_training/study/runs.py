"""The study's jobs. Each result is stored under a digest of all that it depends on, so a rerun resumes."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cospeech_host.atomic import replacing, replacing_folder
from cospeech_training.corpus import CorpusInfo
from cospeech_training.evaluation.clips import Measured, load_clip
from cospeech_training.evaluation.controls import measure_controls
from cospeech_training.evaluation.evaluate import measure_models
from cospeech_training.evaluation.scores import RATE_HZ
from cospeech_training.excerpts import Excerpt
from cospeech_training.export import ExportError
from cospeech_training.recipes import load_recipe, make_options
from cospeech_training.recipes.job import Job, Trained
from cospeech_training.splits import Split
from cospeech_training.train import fingerprint, save_model


@dataclass(frozen=True)
class Run:
    """One model to train."""

    recipe: str
    options: Mapping[str, Any]
    split: Split
    seed: int

    def job(self) -> Job:
        return Job(
            self.split.training, self.split.validation, make_options(self.recipe, self.options), self.seed
        )


@dataclass(frozen=True)
class Store:
    folder: Path
    corpus_name: str
    info: CorpusInfo

    def validation_loss(self, run: Run) -> float:
        path = self._place(run).with_suffix(".json")
        if not path.exists():
            with self._fitted(run) as trained, replacing(path) as temporary:
                temporary.write_text(json.dumps(trained.card["scores"]))
        return float(json.loads(path.read_text())["validation_mse"])

    def model(self, run: Run) -> Path:
        """The folder of the trained, quantised and checked model."""
        folder = self._place(run)
        if not folder.exists():
            with self._fitted(run) as trained:
                origin = {"data": self.corpus_name, "validated_on": run.split.method}
                save_model(folder, run.recipe, run.job(), trained, self.info, origin)
        return folder

    def first_to_export(self, runs: Sequence[Run]) -> Run:
        """A search may well prefer a network that is too large for the robot."""
        for run in runs[:-1]:
            try:
                self.model(run)
            except ExportError:
                continue
            return run
        return runs[-1]

    def publish(self, by_subject: Mapping[str, Mapping[str, Path]]) -> None:
        """Copy the models to by-subject/<label>/<subject>, where people and the survey can name them."""
        with replacing_folder(self.folder / "by-subject") as temporary:
            for subject, models in by_subject.items():
                for label, folder in models.items():
                    shutil.copytree(folder, temporary / label.lower() / subject)

    def _place(self, run: Run) -> Path:
        return self.folder / f"{run.recipe}-{fingerprint(run.recipe, run.job())}"

    @contextmanager
    def _fitted(self, run: Run) -> Iterator[Trained]:
        checkpoints = self._place(run).with_suffix(".resume")
        yield load_recipe(run.recipe).fit(replace(run.job(), checkpoints=checkpoints))
        shutil.rmtree(checkpoints, ignore_errors=True)


def mean_pose(excerpt: Excerpt) -> np.ndarray:
    start, stop = _frames(excerpt)
    return load_clip(excerpt.take).part(start, stop).mean_pose()


def measure_excerpt(
    excerpt: Excerpt, models: Mapping[str, Path], centre: np.ndarray, own_centre: np.ndarray | None, seed: int
) -> dict[str, Measured]:
    """Models and controls on the end of a take. `centre` is the mean pose of the SI models' training."""
    clip, start = load_clip(excerpt.take), _frames(excerpt)[0]
    seed = clip.seed(seed)
    return measure_models(clip, models, False, seed, start) | measure_controls(
        clip.part(start), centre, seed, own_centre
    )


def _frames(excerpt: Excerpt) -> tuple[int, int]:
    return round(excerpt.start_s * RATE_HZ), round((excerpt.start_s + excerpt.duration_s()) * RATE_HZ)
