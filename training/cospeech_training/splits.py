"""Divides a corpus into training and validation, so that neither has seen anything of the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cospeech_training.corpus import CorpusError, Take
from cospeech_training.excerpts import Excerpt

VALIDATION_SHARE = 0.15
# Smoothing at 4 Hz mixes neighbouring poses, so the frames between the two parts go unused.
GAP_S = 0.5
LEAST_DATA_S = 5.0


class Split(NamedTuple):
    training: list[Excerpt]
    validation: list[Excerpt]
    method: str


def split_corpus(
    takes: Sequence[Take], subjects: Sequence[str] = (), validate_on: Sequence[str] = (), seed: int = 0
) -> Split:
    """Subject-dependent for the ``subjects`` named, or a corpus of one; otherwise subject-independent.

    Takes that the corpus marks as "test" are never used.
    """
    known = sorted({take.subject for take in takes})
    for subject in [*subjects, *validate_on]:
        if subject not in known:
            raise CorpusError(f"the corpus has no subject {subject!r}; it has {', '.join(known)}")
    wanted = {*(subjects or known), *validate_on}
    usable = [take for take in takes if take.subject in wanted and take.split != "test"]
    present = sorted({take.subject for take in usable})
    if missing := sorted({*subjects, *validate_on} - {*present}) or (known if not usable else []):
        raise CorpusError(f"every take of {missing[0]} is marked as test in corpus.json, so none may be used")
    if validate_on or (not subjects and len(present) > 1):
        return split_by_subject(usable, validate_on or _validation_subjects(usable, present, seed))
    marked = [Excerpt(take) for take in usable if take.split == "val"]
    rest = [Excerpt(take) for take in usable if take.split != "val"]
    if marked and {excerpt.take.subject for excerpt in rest} == {*present}:
        return Split(rest, marked, "the takes marked val")
    return split_by_time([Excerpt(take) for take in usable])


def split_by_subject(takes: Sequence[Take], validate_on: Sequence[str]) -> Split:
    training = [Excerpt(take) for take in takes if take.subject not in validate_on]
    if not training:
        raise CorpusError(f"validating on {', '.join(validate_on)} leaves no subject to train on")
    return Split(training, [Excerpt(take) for take in takes if take.subject in validate_on], "other subjects")


def split_by_time(excerpts: Sequence[Excerpt]) -> Split:
    """The end of every excerpt validates."""
    durations_s = [excerpt.duration_s() for excerpt in excerpts]
    if sum(durations_s) < LEAST_DATA_S:
        raise CorpusError(
            f"{excerpts[0].take.audio_path.parent}: {sum(durations_s):.1f} s is too little to train on; "
            f"the least is {LEAST_DATA_S:g} s, and two minutes is better"
        )
    training, validation = [], []
    for excerpt, duration_s in zip(excerpts, durations_s, strict=True):
        gap_s = min(GAP_S, duration_s / 2)
        start, end = excerpt.cut((duration_s - gap_s) * (1 - VALIDATION_SHARE), gap_s)
        training.append(start)
        validation.append(end)
    return Split(training, validation, "the end of each take")


def _validation_subjects(takes: Sequence[Take], subjects: Sequence[str], seed: int) -> list[str]:
    """The corpus's own choice if that keeps subjects apart, which BEAT2's does not."""
    marked = {take.subject for take in takes if take.split == "val"}
    unmarked = {take.subject for take in takes if take.split != "val"}
    if marked and unmarked and not marked & unmarked:
        return sorted(marked)
    shuffled = np.random.default_rng(seed).permutation(subjects).tolist()
    # Where one speaker made much of a small corpus, the model should learn from them.
    sizes = {name: sum(t.audio_path.stat().st_size for t in takes if t.subject == name) for name in subjects}
    shuffled.sort(key=lambda name: sizes[name] > 2 * VALIDATION_SHARE * sum(sizes.values()))
    return shuffled[: max(int(VALIDATION_SHARE * len(subjects)), 1)]
