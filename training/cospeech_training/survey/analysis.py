"""From answers to a report. One person's ratings are not independent, so each person counts once."""

from __future__ import annotations

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing
from cospeech_training.evaluation.statistics import difference, mean_estimate
from cospeech_training.report import Column, Estimate, Report
from cospeech_training.report.table import Cell
from cospeech_training.study.personality import holm
from cospeech_training.survey.answers import Answers, exclusions, read_answers
from cospeech_training.survey.key import MATCHED, SPEECH_KINDS, Key, Trial, read_key

Condition = tuple[str, str]  # model, speech
Means = dict[Condition, dict[str, float]]  # then by participant
Rows = dict[str, dict[str, Cell]]

_RATERS = Column("raters", "Raters", "d")
_TEST = [Column("test", "Test"), Column("p", "p", ".2g"), Column("holm_p", "p, Holm-corrected", ".2g")]


def analyse_survey(folder: Path, answer_places: Sequence[Path]) -> Report:
    """Write report.html, report.json and ratings.csv into the survey's folder."""
    key = read_key(folder)
    report = Report("Survey: how appropriate are the movements for the speech?", folder / "report.html")
    returned = read_answers(answer_places, key)
    left_out = exclusions(returned, key)
    answers = {name: given for name, given in returned.items() if name not in left_out}
    if not answers:
        raise CospeechError(f"all {len(returned)} participants failed or missed a check; nothing to analyse")
    report.text(
        f"{len(returned)} people answered; {len(answers)} passed every check and are counted. Every figure "
        "is taken over participants' own means, with a 95% bootstrap interval under it."
    )
    report.data("participants", {"returned": len(returned), "counted": len(answers), "left_out": left_out})
    ratings = list(_model_ratings(answers, key))
    if ratings:
        _report_models(report, _means(key, ((model, t.speech, who, n) for who, t, model, n in ratings)))
    _report_mismatch(report, answers, key)
    if left_out:
        report.heading("Left out")
        rows: Rows = {name: {"reason": reason} for name, reason in left_out.items()}
        report.table("left_out", "Participants who are not counted.", [Column("reason", "Reason")], rows)
    report.write()
    _write_ratings(folder / "ratings.csv", ratings)
    return report


def _rated(answers: Answers, key: Key, kind: str) -> Iterator[tuple[str, Trial, int, int]]:
    for participant, given in answers.items():
        for name, answer in sorted(given.items()):
            if key.trials[name].kind == kind:
                yield participant, key.trials[name], answer.a, answer.b


def _model_ratings(answers: Answers, key: Key) -> Iterator[tuple[str, Trial, str, int]]:
    for participant, trial, a, b in _rated(answers, key, "models"):
        yield participant, trial, trial.a, a
        yield participant, trial, trial.b, b


def _means(key: Key, values: Iterable[tuple[str, str, str, float]]) -> Means:
    """From (model, speech, participant, value), in the order that the models were given."""
    pooled: dict[Condition, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for model, speech, participant, value in values:
        pooled[model, speech][participant].append(value)
    conditions = [(model, speech) for speech in SPEECH_KINDS for model in key.models]
    return {c: {who: fmean(given) for who, given in pooled[c].items()} for c in conditions if c in pooled}


def _name(condition: Condition) -> str:
    return ", ".join(condition)


def _estimate(by_participant: Mapping[str, float]) -> Estimate:
    return mean_estimate(list(by_participant.values()))


def _compared(one: Mapping[str, float], other: Mapping[str, float]) -> dict[str, Cell]:
    first, second = list(one.values()), list(other.values())
    return {"first": _estimate(one), "second": _estimate(other), **vars(difference(first, second))}


def _with_holm(rows: Rows) -> Rows:
    corrected = holm(np.array([row["p"] for row in rows.values()], float).tolist())
    return {label: {**row, "holm_p": p} for (label, row), p in zip(rows.items(), corrected, strict=True)}


def _report_models(report: Report, means: Means) -> None:
    estimates = {condition: _estimate(values) for condition, values in means.items()}
    report.heading("Appropriateness")
    _plot(report, estimates)
    rows: Rows = {_name(c): {"raters": len(means[c]), "rating": estimates[c]} for c in means}
    caption = "Mean rating, from 1 (very inappropriate) to 5 (very appropriate)."
    report.table("ratings", caption, [_RATERS, Column("rating", "Rating")], rows)
    rows = {
        f"{_name(one)} vs {_name(other)}": _compared(means[one], means[other])
        for one, other in itertools.combinations(means, 2)
        if one[0] == other[0] or one[1] == other[1]
    }
    caption = "Welch's t-test where both groups pass Anderson-Darling, and Kolmogorov-Smirnov otherwise."
    columns = [Column("first", "First"), Column("second", "Second"), *_TEST]
    report.table("differences", caption, columns, _with_holm(rows))


def _plot(report: Report, estimates: Mapping[Condition, Estimate]) -> None:
    with report.plot("Mean rating of each model, with its 95% interval.") as figure:
        axes = figure.subplots()
        for at, ((_, speech), rating) in enumerate(estimates.items()):
            axes.bar(at, rating.value - 1, 0.6, bottom=1, color=f"C{SPEECH_KINDS.index(speech)}")
            axes.vlines(at, rating.low, rating.high, color="black")
        axes.set_xticks(range(len(estimates)), ["\n".join(condition) for condition in estimates])
        axes.set(ylim=(1, 5), yticks=range(1, 6), ylabel="Appropriateness")


def _report_mismatch(report: Report, answers: Answers, key: Key) -> None:
    judged = [
        ((trial.model, trial.speech, participant), (a, b) if trial.a == MATCHED else (b, a))
        for participant, trial, a, b in _rated(answers, key, "mismatch")
    ]
    matched = _means(key, ((*who, own) for who, (own, _) in judged))
    mismatched = _means(key, ((*who, other) for who, (_, other) in judged))
    preferred = _means(key, ((*who, (np.sign(own - other) + 1) / 2) for who, (own, other) in judged))
    rows: Rows = {
        _name(c): {
            "raters": len(shares),
            "preferred": _estimate(shares),
            **_compared(matched[c], mismatched[c]),
        }
        for c, shares in preferred.items()
    }
    report.heading("Matched against mismatched")
    columns = [
        Column("first", "Matched"),
        Column("second", "Mismatched"),
        Column("preferred", "Preferred", ".0%"),
    ]
    caption = (
        "One model's motion for the speech that was heard, beside its motion for other speech. Preferred "
        "is how often the matched motion was rated higher, ties counting half: 50% means no visible link."
    )
    report.table("mismatch", caption, [_RATERS, *columns, *_TEST], _with_holm(rows))


def _write_ratings(path: Path, ratings: Iterable[tuple[str, Trial, str, int]]) -> None:
    """Natural speech by speaker, as `invoke study --ratings` takes it."""
    with replacing(path) as temporary, open(temporary, "w", newline="", encoding="utf-8") as file:
        rows = [
            (t.subject, model, rating)
            for _, t, model, rating in ratings
            if t.speech == "natural" and t.subject
        ]
        csv.writer(file).writerows([("subject", "model", "rating"), *rows])
