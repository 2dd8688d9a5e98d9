"""The study of Nguyen et al. on an interaction corpus, as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cospeech_training.evaluation.statistics import known_mean, mean_estimate
from cospeech_training.gaze import analysis
from cospeech_training.gaze.corpus import ANGLES, RATE_HZ, Corpus, Take, read_corpus
from cospeech_training.gaze.folds import (
    SHIFT_FRAMES,
    Design,
    Outcome,
    Variant,
    cross_validate,
    held_out_groups,
)
from cospeech_training.gaze.models import BASELINE, CASCADED, CONTROL, FIVE_MODELS
from cospeech_training.parallel import workers
from cospeech_training.report import Column, Report

_MAIN_MODELS = (BASELINE, CONTROL, CASCADED)
_COLOURS = {model: f"C{index}" for index, model in enumerate(FIVE_MODELS)}
_CHRONOGRAM_FRAMES = 20 * RATE_HZ
RMSE_COLUMNS = [Column(f"rmse_{angle}", f"{angle.capitalize()} RMSE, rad", ".4f") for angle in ANGLES]
PEARSON_COLUMNS = [Column(f"r_{angle}", f"{angle.capitalize()} r", ".3f") for angle in ANGLES]
_ANGLE_COLUMNS = [Column(angle, angle.capitalize(), ".3f") for angle in ANGLES]


@dataclass(frozen=True)
class Results:
    corpus: Corpus
    design: Design
    folds: Sequence[Sequence[Take]]
    outcomes: Mapping[Variant, Sequence[Outcome]]

    def errors(self, model: str) -> np.ndarray:
        """(seeds, folds, epochs, angles)."""
        return np.array([self.fold_errors(Variant(model, seed)) for seed in range(self.design.seeds)])

    def fold_errors(self, variant: Variant) -> np.ndarray:
        return np.array([outcome.rmse_by_epoch for outcome in self.outcomes[variant]])

    def by_take(self, variant: Variant) -> list[tuple[Take, np.ndarray]]:
        """Every take, with the head angles predicted while it was held out."""
        return [
            pair
            for fold, outcome in zip(self.folds, self.outcomes[variant], strict=True)
            for pair in zip(fold, np.split(outcome.head_rad, np.cumsum(list(map(len, fold)))), strict=False)
        ]


def open_report(title: str, corpus: Corpus, out: Path) -> Report:
    report = Report(title, out)
    report.text(corpus.description + (f" Credit: {corpus.credits}." if corpus.credits else ""))
    report.text(corpus.summary())
    return report


def close_report(report: Report, *printed: str) -> None:
    report.write()
    print(*(report.tables[key] for key in printed), report.written(), sep="\n\n")


def accuracy_row(errors: np.ndarray, correlations: np.ndarray) -> dict[str, Any]:
    """From two (units, angles) arrays."""
    columns = zip([*RMSE_COLUMNS, *PEARSON_COLUMNS], [*errors.T, *correlations.T], strict=True)
    return {column.key: mean_estimate(values) for column, values in columns}


def run_study(corpus_path: Path, out: Path, design: Design, jobs: int = 0) -> None:
    corpus = read_corpus(corpus_path)
    design.check(corpus)
    report = open_report("Head motion from gaze: five LSTM models", corpus, out)
    report.data("design", asdict(design))
    _add_cca(report, corpus)
    held_out = held_out_groups(corpus, design.folds)
    folds = [[take for take in corpus.takes if take.group in groups] for groups in held_out]
    with workers(jobs):
        outcomes = cross_validate(corpus, design, folds, out.with_name(f"{out.stem}-runs"))
    results = Results(corpus, design, folds, outcomes)
    for add_section in (_add_accuracy, _add_ordering, _add_epochs, _add_chronogram, _add_coordination):
        add_section(report, results)
    if design.speech:
        _add_shifted(report, results)
    close_report(report, "accuracy", "ordering")


def _add_cca(report: Report, corpus: Corpus) -> None:
    features = {
        name: [(take, corpus.one_hot(take, [name])) for take in corpus.takes]
        for name, labels in corpus.streams.items()
        if labels
    }
    features["F0"] = [(take, take.f0_hz[:, None]) for take in corpus.takes if take.f0_hz is not None]
    rows = {
        name: {
            angle: mean_estimate([analysis.canonical_correlation(x, take.head[:, at]) for take, x in pairs])
            for at, angle in enumerate(ANGLES)
        }
        for name, pairs in features.items()
    }
    report.heading("What goes with the head")
    caption = "Canonical correlation with each angle, as a mean over takes. F0 counts voiced frames only."
    report.table("cca", caption, _ANGLE_COLUMNS, rows)


def _add_accuracy(report: Report, results: Results) -> None:
    design, rows = results.design, {}
    true_rad = [np.concatenate([take.head for take in fold]) for fold in results.folds]
    for model in FIVE_MODELS:
        correlations = [
            list(
                map(
                    analysis.pearson,
                    [each.head_rad for each in results.outcomes[Variant(model, seed)]],
                    true_rad,
                )
            )
            for seed in range(design.seeds)
        ]
        rows[model] = accuracy_row(
            results.errors(model)[:, :, -1].mean(axis=0), np.mean(correlations, axis=0)
        )
    report.heading("Held-out accuracy")
    caption = (
        f"From {', '.join(design.inputs)}, after {design.epochs} epochs; the control also gets the true "
        f"{design.gaze}. Means of {len(results.folds)} folds and {design.seeds} seeds, "
        "with 95% intervals over folds."
    )
    report.table("accuracy", caption, [*RMSE_COLUMNS, *PEARSON_COLUMNS], rows)


def _add_ordering(report: Report, results: Results) -> None:
    pitch = {model: results.errors(model)[:, :, -1, 0] for model in FIVE_MODELS}
    rows: dict[str, dict[str, Any]] = {}
    for model in [name for name in FIVE_MODELS if name != CASCADED]:
        excess = 1000 * (pitch[model] - pitch[CASCADED])
        by_seed = {f"seed_{seed}": known_mean(folds) for seed, folds in enumerate(excess)}
        rows[model] = {"all": mean_estimate(excess.mean(axis=0)), **by_seed}
    seeds = range(results.design.seeds)
    in_order = sum(rows[CONTROL][f"seed_{seed}"] < 0 < rows[BASELINE][f"seed_{seed}"] for seed in seeds)
    report.heading("The paper's ordering")
    report.text(
        "In the paper, the control has the least pitch error, then the cascade, then the baseline. "
        f"Here that order holds for {in_order} of {len(seeds)} seeds."
    )
    report.data("seeds_in_the_papers_order", in_order)
    columns = [Column("all", "All seeds", "+.2f"), *(Column(f"seed_{n}", f"Seed {n}", "+.2f") for n in seeds)]
    report.table("ordering", "Pitch RMSE less the cascade's, in mrad, paired by fold.", columns, rows)


def _mean_curve(errors: np.ndarray) -> list[float]:
    """Pitch RMSE by epoch, from (..., epochs, angles)."""
    return [known_mean(epoch.ravel()) for epoch in np.moveaxis(errors[..., 0], -1, 0)]


def _add_epochs(report: Report, results: Results) -> None:
    curves = {model: _mean_curve(results.errors(model)) for model in FIVE_MODELS}
    report.heading("Error by epoch")
    report.data("pitch_rmse_by_epoch", curves)
    caption = "Held-out pitch RMSE. Left of the line, the cascade's stages learn apart; then together."
    with report.plot(caption) as figure:
        axes = figure.subplots()
        for model, curve in curves.items():
            axes.plot(range(1, len(curve) + 1), curve, label=model, color=_COLOURS[model])
        axes.axvline(results.design.epochs // 2 + 0.5, color="0.7", linewidth=0.8)
        axes.set(xlabel="Epoch", ylabel="RMSE, rad")
        figure.legend(loc="outside right upper")
    rows = {
        model: {"epoch": int(np.argmin(curve)) + 1, "rmse": min(curve)} for model, curve in curves.items()
    }
    columns = [Column("epoch", "Best epoch", "d"), Column("rmse", "Pitch RMSE, rad", ".4f")]
    report.table("best_epoch", "As the paper picks it: on the held-out data, which flatters.", columns, rows)


def _add_chronogram(report: Report, results: Results) -> None:
    take, design = results.folds[0][0], results.design
    shown = slice(min(len(take), _CHRONOGRAM_FRAMES))
    times_s = np.arange(shown.stop) / RATE_HZ
    report.heading("Chronograms")
    with report.plot(f"The start of {take.name}, held out.", (9, 5.5 + len(design.inputs))) as figure:
        *angle_axes, gaze_axes = (axes := figure.subplots(4 + len(design.inputs), sharex=True))[:4]
        for at, own in enumerate(angle_axes):
            own.plot(times_s, take.head[shown, at], "k", label="True")
            for model in _MAIN_MODELS:
                head_rad = results.outcomes[Variant(model, 0)][0].head_rad
                own.plot(times_s, head_rad[shown, at], color=_COLOURS[model], linewidth=1, label=model)
            own.set_ylabel(f"{ANGLES[at]}, rad")
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
        for own, stream in zip(axes[3:], [design.gaze, *design.inputs], strict=True):
            labels = results.corpus.labels(stream)
            own.step(times_s, take.streams[stream].coded(labels)[shown], "k", where="post")
            own.set(ylabel=stream, yticks=range(-1, len(labels)), yticklabels=["none", *labels])
        regions = results.outcomes[Variant(CASCADED, 0)][0].regions
        gaze_axes.step(times_s, regions[shown] + 0.15, color=_COLOURS[CASCADED], linewidth=1, where="post")
        axes[-1].set_xlabel("Time, s")


def _histograms(pairs: Sequence[tuple[Take, np.ndarray]], streams: Sequence[str]) -> np.ndarray:
    """(angles, bins), pooled over takes. Peaks count only where the true angle is known."""
    counts = []
    for take, head_rad in pairs:
        events = analysis.label_changes([take.streams[name] for name in streams])
        angles = np.where(np.isnan(take.head), np.nan, head_rad).T
        counts.append(
            [analysis.coordination_counts(analysis.velocity_peaks(each), events) for each in angles]
        )
    return np.sum(counts, axis=0)


def _add_coordination(report: Report, results: Results) -> None:
    streams, seeds = results.design.events, range(results.design.seeds)
    true = _histograms([(take, take.head) for take in results.corpus.takes], streams)
    counts = {
        model: _histograms(
            [pair for seed in seeds for pair in results.by_take(Variant(model, seed))], streams
        )
        for model in FIVE_MODELS
    }
    report.heading("Coordination")
    edges_s = analysis.DELAY_EDGES_FRAMES / RATE_HZ
    report.data("coordination", {"edges_s": edges_s, "True": true, **counts})
    caption = f"Delay of each velocity peak from the nearest change in {', '.join(streams)}."
    with report.plot(caption) as figure:
        for at, axes in enumerate(figure.subplots(1, 3, sharey=True)):
            axes.stairs(true[at] / max(true[at].sum(), 1), edges_s, fill=True, color="0.8", label="True")
            for model in _MAIN_MODELS:
                shares = counts[model][at] / max(counts[model][at].sum(), 1)
                axes.stairs(shares, edges_s, color=_COLOURS[model], label=model)
            axes.set(title=ANGLES[at], xlabel="Delay, s", ylabel="" if at else "Share of peaks")
        axes.legend()
    rows = {
        model: dict(zip(ANGLES, map(analysis.chi_squared, true, own), strict=True))
        for model, own in counts.items()
    }
    report.table("chi_squared", "Chi-squared distance from the true histogram.", _ANGLE_COLUMNS, rows)


def _add_shifted(report: Report, results: Results) -> None:
    rows = {}
    for model in FIVE_MODELS:
        plain, shifted = (results.fold_errors(Variant(model, 0, early))[:, -1, 0] for early in (False, True))
        values = {"plain": plain, "shifted": shifted, "change": shifted - plain}
        rows[model] = {key: mean_estimate(folds) for key, folds in values.items()}
    report.heading(f"Speech shifted by {SHIFT_FRAMES} frames")
    columns = [Column("plain", "As spoken", ".4f"), Column("shifted", "Shifted", ".4f")]
    caption = f"Pitch RMSE in rad, seed 0, with speech known {SHIFT_FRAMES / RATE_HZ} s early."
    report.table("shifted", caption, [*columns, Column("change", "Change", "+.4f")], rows)
    with report.plot("The baseline's held-out pitch RMSE by epoch, seed 0.") as figure:
        axes = figure.subplots()
        for label, early in (("As spoken", False), ("Shifted", True)):
            curve = _mean_curve(results.fold_errors(Variant(BASELINE, 0, early)))
            axes.plot(range(1, len(curve) + 1), curve, label=label)
        axes.set(xlabel="Epoch", ylabel="RMSE, rad")
        axes.legend()
