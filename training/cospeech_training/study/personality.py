"""Section VI of the paper: do the measures differ between subjects who are low and high in a trait?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cospeech_host.tables import Table, TableError, name_key, read_table
from cospeech_training.evaluation.statistics import difference, known_mean
from cospeech_training.report import Column, Report
from cospeech_training.report.table import Cell

TRAITS = {
    "Extroversion": ("Extraversion", "E"),
    "Agreeableness": ("A",),
    "Conscientiousness": ("C",),
    "Neuroticism": ("N",),
    "Openness": ("Openness to experience", "O"),
}
SIGNIFICANT_P = 0.05

_COLUMNS = (
    Column("low_subjects", "Low: subjects", "d"),
    Column("low_mean", "Mean", ".4g"),
    Column("high_subjects", "High: subjects", "d"),
    Column("high_mean", "Mean", ".4g"),
    Column("test", "Test"),
    Column("p", "p", ".2g"),
    Column("holm_p", "p, Holm-corrected", ".2g"),
)

BySubject = Mapping[str, float]


def read_big_five(path: Path, subjects: Sequence[str]) -> dict[str, BySubject]:
    """Each trait's scores for `subjects`, on any scale. An empty cell leaves that one out."""
    table = read_table(path, ["subject"])
    values = table.numbers([_trait_column(table, trait) for trait in TRAITS])
    rows: dict[str, int] = {}
    for row, subject in enumerate(_subjects_of(table, subjects)):
        if subject in rows:
            raise table.error(row, f"a second row for {subject}")
        if subject:
            rows[subject] = row
    if missing := [subject for subject in subjects if subject not in rows]:
        raise TableError(
            f"{path}: no row for {', '.join(missing)}; a subject with no scores needs empty cells"
        )
    return {
        trait: {name: float(column[rows[name]]) for name in subjects if np.isfinite(column[rows[name]])}
        for trait, column in zip(TRAITS, values.T, strict=True)
    }


def read_ratings(path: Path, subjects: Sequence[str], models: Sequence[str]) -> dict[str, BySubject]:
    """Each model's mean rating for each subject, from rows of subject, model and rating."""
    table = read_table(path, ["subject", "model", "rating"])
    by_key = {name_key(model): model for model in models}
    found: dict[str, dict[str, list[float]]] = {model: defaultdict(list) for model in models}
    cells = zip(
        _subjects_of(table, subjects), table.texts("model"), table.numbers(["rating"])[:, 0], strict=True
    )
    for row, (subject, model, rating) in enumerate(cells):
        if not subject:
            raise table.error(row, f"the corpus has no subject {table.texts('subject')[row]!r}")
        if name_key(model) not in by_key:
            raise table.error(row, f"the model {model!r} is none of {', '.join(models)}")
        found[by_key[name_key(model)]][subject].append(rating)
    return {model: {name: known_mean(given) for name, given in found[model].items()} for model in models}


def compare_groups(
    traits: Mapping[str, BySubject], measures: Mapping[str, BySubject]
) -> dict[str, dict[str, Cell]]:
    """A row for each trait and measure. High is above the mean of the trait over the subjects."""
    rows: dict[str, dict[str, Cell]] = {}
    p_values = []
    for trait, trait_scores in traits.items():
        mean = known_mean(list(trait_scores.values()))
        is_high = {name: score > mean + 1e-9 for name, score in trait_scores.items()}  # Despite rounding.
        for measure, values in measures.items():
            known = {name: value for name, value in values.items() if np.isfinite(value)}
            low, high = (
                [v for name, v in known.items() if is_high.get(name) == side] for side in (False, True)
            )
            found = difference(low, high)
            p_values.append(found.p)
            rows[f"{trait}: {measure}"] = {
                **{"low_subjects": len(low), "low_mean": known_mean(low)},
                **{"high_subjects": len(high), "high_mean": known_mean(high)},
                **vars(found),
            }
    return {label: row | {"holm_p": p} for (label, row), p in zip(rows.items(), holm(p_values), strict=True)}


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making all these tests at once. NaN is not a test."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted.tolist()


def report_personality(
    report: Report, traits: Mapping[str, BySubject], measures: Mapping[str, BySubject]
) -> None:
    rows = compare_groups(traits, measures)
    p_values = np.array([row["p"] for row in rows.values()], float)
    tests = int(np.isfinite(p_values).sum())
    report.heading("Personality")
    report.text(
        f"{(p_values < SIGNIFICANT_P).sum()} of {tests} comparisons have p < {SIGNIFICANT_P}; chance "
        f"would give up to about {SIGNIFICANT_P * tests:.1f}. Each needs three subjects a side."
    )
    report.table("personality", "Subjects at or below the mean of a trait, and above it.", _COLUMNS, rows)


def _trait_column(table: Table, trait: str) -> str:
    names = [name for name in (trait, *TRAITS[trait]) if name in table]
    if not names:
        raise TableError(
            f"{table.path}: no column named {trait}; the header has {', '.join(table.header)[:200]}"
        )
    return names[0]


def _subjects_of(table: Table, subjects: Sequence[str]) -> list[str]:
    """Each row's subject as the corpus spells it, or "". Spreadsheets change letter case and drop zeros."""

    def loose(name: str) -> str:
        return name.casefold().lstrip("0")

    keys = list(map(loose, subjects))
    unique = {key: name for key, name in zip(keys, subjects, strict=True) if keys.count(key) == 1}
    return [
        cell if cell in subjects else unique.get(loose(cell), "") if cell else ""
        for cell in table.texts("subject")
    ]
