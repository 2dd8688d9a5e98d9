"""What the study tries, and which data trains, validates and tests each model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech_training.corpus import Take
from cospeech_training.excerpts import Excerpt
from cospeech_training.splits import GAP_S, Split, split_by_subject, split_by_time

PAPER_FOLDS = 10
MIN_FOLDS = 3
TEST_SHARE = 0.15
MIN_TEST_S = 4.1  # Local CCA needs 3 s, and coupling 4.


@dataclass(frozen=True)
class Grid:
    """The paper's search, by default."""

    features: Sequence[str] = ("mfcc13", "logfb26", "logfb52", "logfb78")
    layers: Sequence[int] = (1, 2, 3, 5, 7)
    units: Sequence[int] = (8, 16, 32, 64, 128, 256, 512)
    lstm_units: Sequence[int] = tuple(range(3, 28, 3))
    epochs: int = 100

    @classmethod
    def parse(cls, epochs: int, features: str, **numbers: str) -> "Grid":
        """From lists with commas; an empty one stays as in the paper."""
        lists: dict[str, tuple] = {"features": _items(features.lower())}
        for name, text in numbers.items():
            if not all(item.isdecimal() for item in _items(text)):
                raise CospeechError(
                    f"--{name.replace('_', '-')} takes whole numbers such as 8,16, not {text!r}"
                )
            lists[name] = tuple(map(int, _items(text)))
        return cls(epochs=epochs, **{name: items for name, items in lists.items() if items})

    @property
    def compared_features(self) -> str:
        """The set on which the MLP meets the LSTM."""
        return "logfb26" if "logfb26" in self.features else self.features[0]


@dataclass(frozen=True)
class Fold:
    """Subject-independent: no subject is in two of training, validation and test."""

    split: Split
    test_subjects: Sequence[str]


@dataclass(frozen=True)
class Personal:
    """Subject-dependent: one subject's own data, and the part of it that is kept for the test."""

    split: Split
    test: Sequence[Excerpt]


def make_folds(corpus: Path, takes: Sequence[Take], count: int, seed: int) -> list[Fold]:
    """Each group of subjects tests one fold and validates another. A `count` of 0 chooses up to 10."""
    subjects = sorted({take.subject for take in takes})
    count = count or max(MIN_FOLDS, min(PAPER_FOLDS, len(subjects)))
    if count < MIN_FOLDS:
        raise CospeechError(f"--folds is {count}; training, validation and test need at least {MIN_FOLDS}")
    if len(subjects) < count:
        raise CospeechError(f"{corpus}: {count} folds need {count} subjects, and it has {len(subjects)}")
    groups = [
        sorted(g.tolist())
        for g in np.array_split(np.random.default_rng(abs(seed)).permutation(subjects), count)
    ]
    return [
        Fold(split_by_subject([take for take in takes if take.subject not in tested], validating), tested)
        for tested, validating in zip(groups, [*groups[1:], groups[0]], strict=True)
    ]


def make_personal(takes: Sequence[Take]) -> Personal:
    """For one subject's takes: test on those that the corpus marks, or else on the end of each."""
    test = [Excerpt(take) for take in takes if take.split == "test"]
    if 0 < len(test) < len(takes):
        return Personal(split_by_time([Excerpt(take) for take in takes if take.split != "test"]), test)
    rest, test = [], []
    for whole in map(Excerpt, takes):
        kept_s = whole.duration_s() - max(MIN_TEST_S, TEST_SHARE * whole.duration_s()) - GAP_S
        start, end = whole.cut(kept_s, GAP_S)
        rest.append(start if kept_s >= 1 else whole)
        test += [end] if kept_s >= 1 else []
    if not test:
        needed_s = MIN_TEST_S + GAP_S + 1
        raise CospeechError(f"{takes[0].audio_path.parent}: the study needs a take of {needed_s:g} s or more")
    return Personal(split_by_time(rest), test)


def _items(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))
