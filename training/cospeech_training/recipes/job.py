"""What a recipe is given, and what it hands back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from cospeech.errors import CospeechError, ModelError
from cospeech.model import load_model
from cospeech_training.excerpts import Excerpt, Frames
from cospeech_training.export import Graph, Signals, read_weights
from cospeech_training.trainer import Settings

LARGE_AUDIO_BYTES = 120 << 20  # About an hour.
MOST_READERS = 4


@dataclass(frozen=True)
class Parent:
    """A model to fine-tune."""

    folder: Path
    card: Mapping[str, Any]
    weights: Mapping[str, np.ndarray]

    @classmethod
    def read(cls, folder: Path) -> "Parent":
        return cls(folder, load_model(str(folder)).card, read_weights(folder))


@dataclass(frozen=True)
class Job:
    training: Sequence[Excerpt]
    validation: Sequence[Excerpt]
    options: Any  # the recipe's own Options
    seed: int = 0
    parent: Parent | None = None
    checkpoints: Path | None = None
    progress: bool = False
    for_robot: bool = False  # If so, a recipe should refuse at once what could never be exported.

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**31:
            raise CospeechError(f"the seed must be a whole number from 0 to {2**31 - 1}")

    def frames(self, excerpts: Sequence[Excerpt], features: str) -> Iterator[Frames]:
        """The frames of each excerpt, in order. A large corpus is read by several processes."""
        is_large = sum(excerpt.take.audio_path.stat().st_size for excerpt in excerpts) > LARGE_AUDIO_BYTES
        readers = Parallel(min(cpu_count(), MOST_READERS) if is_large else 1, return_as="generator")
        frames = readers(delayed(Excerpt.frames)(excerpt, features) for excerpt in excerpts)
        hidden = None if self.progress else True
        yield from tqdm(frames, "Listening", len(excerpts), leave=False, unit="take", disable=hidden)

    def starting_weights(self, fresh: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """``fresh``, or when fine-tuning the parent's arrays of the same names and shapes."""
        if self.parent is None:
            return dict(fresh)
        for name, array in fresh.items():
            stored = self.parent.weights.get(name, np.zeros(0))
            if stored.shape != array.shape or stored.dtype.kind != "f" or not np.isfinite(stored).all():
                raise ModelError(f"cannot fine-tune {self.parent.folder}: its weights for {name} do not fit")
        return {name: self.parent.weights[name] for name in fresh}

    def settings(self, stage: str = "Training", **fields: Any) -> Settings:
        """The trainer's settings, with this job's seed, and a checkpoint and progress bar for ``stage``."""
        checkpoint = self.checkpoints / f"{stage}.npz" if self.checkpoints else None
        return Settings(
            seed=self.seed, checkpoint=checkpoint, progress=stage if self.progress else None, **fields
        )


@dataclass(frozen=True)
class Trained:
    """``card`` needs "joints" and "features", and may set any other field of model.json.

    Its "training" and "scores" are added to what every card says there.
    """

    graph: Graph
    calibration: Sequence[Signals]
    card: Mapping[str, Any]
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)  # what fine-tuning starts from
    bits: Sequence[int] = (16,)  # activation widths to try, in order
    samples_motion: bool = False  # If so, it is compared with the float network step by step.
