"""Training examples as windows into long runs of frames, so that overlap costs no memory."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from cospeech.errors import CospeechError

Batch = dict[str, np.ndarray]

# Batches go to JAX many at a time: one call for each would cost more than a small network's step.
CHUNK_BYTES = 4 << 20
MOST_BATCHES_A_CHUNK = 256


class Windows:
    """Every ``length`` frames in a row within one run, as name -> (batch, length, size).

    A run shorter than that is padded, with NaN in the ``targets`` and zero elsewhere. Windows with
    no known target are left out. An epoch draws one window in ``stride``, and ``most`` at most.
    """

    def __init__(
        self,
        runs: Iterable[Mapping[str, np.ndarray]],
        length: int,
        targets: Iterable[str] = (),
        stride: int = 1,
        most: int | None = None,
    ) -> None:
        self.length, targets = length, tuple(targets)
        parts: dict[str, list[np.ndarray]] = {}
        starts, frames = [np.zeros(0, np.int32)], 0
        for run in runs:
            padded = {
                name: _pad(rows, length, np.nan if name in targets else 0) for name, rows in run.items()
            }
            for name, rows in padded.items():
                parts.setdefault(name, []).append(rows)
            starts.append(frames + _useful_starts(padded, length, targets))
            frames += len(next(iter(padded.values())))
        self._starts = np.concatenate(starts)
        if not len(self._starts):
            raise CospeechError("there is nothing to learn from: no frame has a known target")
        self.arrays = {name: _join(rows) for name, rows in parts.items()}
        self._count = min(-(-len(self._starts) // stride), most or len(self._starts))

    def __len__(self) -> int:
        """Windows in an epoch."""
        return self._count

    def chunks(self, batch_size: int, rng: np.random.Generator) -> Iterator[tuple[Batch, int]]:
        """One epoch: batches stacked on a new first axis, and how many of them count.

        Every chunk has one shape, whatever the corpus, so JAX compiles a model once. To that end the
        last batch is filled up from the first.
        """
        starts = rng.choice(self._starts, self._count, replace=False)
        batches = np.resize(starts, (-(-len(starts) // batch_size), batch_size, 1))
        batch_bytes = batch_size * self.length * sum(rows[:1].nbytes for rows in self.arrays.values())
        per_chunk = min(max(CHUNK_BYTES // batch_bytes, 1), MOST_BATCHES_A_CHUNK)
        for first in range(0, len(batches), per_chunk):
            frames = batches[first : first + per_chunk] + np.arange(self.length)
            yield {name: _gather(rows, frames, per_chunk) for name, rows in self.arrays.items()}, len(frames)


def _pad(rows: np.ndarray, length: int, value: float) -> np.ndarray:
    if len(rows) >= length:
        return rows
    return np.concatenate([rows, np.full((length - len(rows), *rows.shape[1:]), value, rows.dtype)])


def _useful_starts(run: Mapping[str, np.ndarray], length: int, targets: tuple[str, ...]) -> np.ndarray:
    frames = len(next(iter(run.values())))
    known = np.full(frames, not targets)
    for name in targets:
        known |= np.isfinite(run[name]).reshape(frames, -1).any(axis=1)
    known_before = np.concatenate([[0], np.cumsum(known)])
    return np.flatnonzero(known_before[length:] > known_before[:-length]).astype(np.int32)


def _join(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenates and empties ``parts``, so that a large corpus is never held twice."""
    stop = sum(map(len, parts))
    joined = np.empty((stop, *parts[0].shape[1:]), parts[0].dtype)
    while parts:
        part = parts.pop()
        joined[stop - len(part) : stop] = part
        stop -= len(part)
    return joined


def _gather(rows: np.ndarray, frames: np.ndarray, batches: int) -> np.ndarray:
    chunk = np.zeros((batches, *frames.shape[1:], *rows.shape[1:]), rows.dtype)
    rows.take(frames, axis=0, out=chunk[: len(frames)], mode="clip")
    return chunk
