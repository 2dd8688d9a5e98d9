"""Joins short recordings into takes, with natural pauses and some long silences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from cospeech_training.compose.prosody import HOP, SAMPLE_RATE_HZ, Phrase, find_phrases

TAKE_S = (30.0, 60.0)
LONGEST_PIECE_S = 18
TEMPO = (0.9, 1.12)  # played faster or slower, a voice also sounds like somebody else's
MARGIN_S = 0.15  # kept around the speech, for its weak first and last sounds
SHORT_PAUSE_S, LONG_SILENCE_S = (0.0, 0.9), (3.0, 8.0)
LONG_SILENCE_SHARE = 0.2
CLOSING_SILENCE_S = (3.2, 4.5)


@dataclass(frozen=True)
class Speech:
    samples: np.ndarray  # float32, with unit RMS over the phrases
    phrases: list[Phrase]

    @property
    def length_s(self) -> float:
        return len(self.samples) / SAMPLE_RATE_HZ


def utterances(recording: np.ndarray, rng: np.random.Generator) -> Iterator[Speech]:
    """A recording of any length as short pieces at a random tempo. Pieces without speech are left out."""
    for piece in _cut_at_pauses(recording):
        samples = soxr.resample(
            piece.astype(np.float32), SAMPLE_RATE_HZ * rng.uniform(*TEMPO), SAMPLE_RATE_HZ, "LQ"
        )
        if phrases := find_phrases(samples):
            yield _trimmed(samples, phrases)


def join_into_takes(pieces: Iterable[Speech], rng: np.random.Generator) -> Iterator[Speech]:
    """Takes that start and end in silence. Only the last can be shorter than TAKE_S."""
    placed: list[tuple[float, Speech]] = []
    end_s, wanted_s = 0.0, 0.0
    for piece in pieces:
        is_long = rng.random() < LONG_SILENCE_SHARE
        start_s = end_s + rng.uniform(*(LONG_SILENCE_S if is_long else SHORT_PAUSE_S))
        if placed and (end_s >= wanted_s or start_s + piece.length_s > TAKE_S[1] - CLOSING_SILENCE_S[1]):
            yield _joined(placed, end_s + rng.uniform(*CLOSING_SILENCE_S))
            placed = []
        if not placed:
            start_s, wanted_s = rng.uniform(0.3, 2.5), rng.uniform(*TAKE_S)
        placed.append((start_s, piece))
        end_s = start_s + piece.length_s
    if placed:
        yield _joined(placed, end_s + rng.uniform(*CLOSING_SILENCE_S))


def _cut_at_pauses(recording: np.ndarray) -> Iterator[np.ndarray]:
    longest, block = LONGEST_PIECE_S * SAMPLE_RATE_HZ, 20 * HOP
    while len(recording) > longest:
        blocks = recording[longest // 3 : longest].astype(np.float32).reshape(-1, block)
        cut = longest // 3 + int(blocks.std(axis=1).argmin()) * block + block // 2
        yield recording[:cut]
        recording = recording[cut:]
    yield recording


def _trimmed(samples: np.ndarray, phrases: list[Phrase]) -> Speech:
    spoken = np.concatenate([samples[_index(each.start_s) : _index(each.end_s)] for each in phrases])
    start_s = max(phrases[0].start_s - MARGIN_S, 0)
    kept = (samples[_index(start_s) : _index(phrases[-1].end_s + MARGIN_S)] - spoken.mean()) / spoken.std()
    fade = np.linspace(0, 1, HOP, dtype=np.float32)
    kept[:HOP] *= fade
    kept[-HOP:] *= fade[::-1]
    return Speech(kept, [each.shifted(-start_s) for each in phrases])


def _joined(placed: list[tuple[float, Speech]], length_s: float) -> Speech:
    samples = np.zeros(_index(length_s), np.float32)
    for start_s, piece in placed:
        samples[_index(start_s) :][: len(piece.samples)] = piece.samples
    return Speech(samples, [each.shifted(start_s) for start_s, piece in placed for each in piece.phrases])


def _index(time_s: float) -> int:
    return round(time_s * SAMPLE_RATE_HZ)
