"""A training run's state on disk, as plain arrays, so that it can go on after an interruption."""

import time
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

import jax
import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing

SAVE_EVERY_S = 2.0

State = TypeVar("State")


class Checkpoint:
    """With no path it keeps nothing. The caller gives each distinct run a path of its own."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._due_s = 0.0

    def restore(self, fresh: State) -> State:
        """What was saved, in the structure of ``fresh``; or else ``fresh``."""
        if self._path is None or not self._path.exists():
            return fresh
        try:
            with np.load(self._path) as saved:
                return jax.tree.unflatten(jax.tree.structure(fresh), list(saved.values()))
        except (ValueError, EOFError, BadZipFile) as error:
            raise CospeechError(f"{self._path} is damaged: delete it to train from the start") from error

    def save(self, state: object) -> None:
        if self._path is not None:
            with replacing(self._path) as temporary, open(temporary, "wb") as file:
                np.savez(file, *jax.tree.leaves(state))
        self._due_s = time.monotonic() + SAVE_EVERY_S

    def save_now_and_then(self, state: object) -> None:
        if time.monotonic() >= self._due_s:
            self.save(state)
