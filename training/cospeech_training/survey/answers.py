"""Reads the files that participants send back, and drops those who failed a check."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import CospeechError
from cospeech_host.tables import read_table
from cospeech_training.survey.key import RATINGS, Key

_TEXT_COLUMNS = ("survey", "participant", "trial", "left")
_RATING_COLUMNS = ("left_rating", "right_rating")
_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Answer:
    """The ratings of a trial's `a` and `b`, whichever side each stood on."""

    a: int
    b: int


Answers = dict[str, dict[str, Answer]]  # by participant, then by trial


def read_answers(places: Sequence[Path], key: Key) -> Answers:
    """From files, or folders of them. An answer that was sent twice counts once."""
    answers: Answers = defaultdict(dict)
    for path in _files(places):
        table = read_table(path, _TEXT_COLUMNS + _RATING_COLUMNS)
        texts = [[cell.casefold() for cell in table.texts(name)] for name in _TEXT_COLUMNS]
        rows = zip(*texts, table.numbers(_RATING_COLUMNS).tolist(), strict=True)
        for row, (survey, participant, trial, left, ratings) in enumerate(rows):
            if survey != key.survey:
                raise table.error(row, f"an answer to survey {survey[:20]!r}; this key is for {key.survey}")
            if not participant or trial not in key.trials or left not in ("a", "b"):
                raise table.error(row, "expected a participant, a trial of this survey, and a or b in left")
            if not all(rating in RATINGS for rating in ratings):
                raise table.error(row, "both ratings must be whole numbers from 1 to 5")
            a, b = map(int, ratings if left == "a" else ratings[::-1])
            answer = Answer(a, b)
            if answers[participant].setdefault(trial, answer) != answer:
                raise table.error(row, f"{participant} has already answered {trial} differently")
    if not answers:
        raise CospeechError(f"no answers in {', '.join(map(str, places))}")
    return dict(sorted(answers.items()))


def exclusions(answers: Answers, key: Key) -> dict[str, str]:
    """Why each unreliable participant is left out."""
    checks = {name: trial for name, trial in key.trials.items() if trial.expected}
    reasons = {}
    for participant, given in answers.items():
        failed = {
            trial.kind
            for name, trial in checks.items()
            if name in given and not given[name].a == given[name].b == trial.expected
        }
        if failed:
            reasons[participant] = f"failed a check ({', '.join(sorted(failed))})"
        elif not checks.keys() <= given.keys():
            reasons[participant] = "did not answer every check"
    return reasons


def _files(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        if place.is_dir():
            found = (path for path in sorted(place.rglob("*")) if not path.name.startswith("."))
            yield from (path for path in found if path.suffix.lower() in _SUFFIXES)
        else:
            yield place
