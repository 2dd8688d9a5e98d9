"""`study`: runs the experiment and writes it up in the paper's order, beside the paper's figures."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.synth import synthesise
from cospeech_training.evaluation.clips import load_clip
from cospeech_training.evaluation.comparison import PAPER_COLUMNS, Comparison, Rows
from cospeech_training.evaluation.controls import MEAN_POSE, OWN_MEAN_POSE
from cospeech_training.evaluation.paper import MEASURES
from cospeech_training.evaluation.scores import RATE_HZ
from cospeech_training.evaluation.showcase import show_clip
from cospeech_training.excerpts import Excerpt
from cospeech_training.parallel import workers
from cospeech_training.report import Column, Report
from cospeech_training.study.design import Grid
from cospeech_training.study.experiment import (
    LSTM_SD,
    LSTM_SEARCH,
    LSTM_SI,
    MLP_SD,
    MLP_SI,
    MODELS,
    Experiment,
)
from cospeech_training.study.latency import PAPER_INFERENCES, report_latency
from cospeech_training.study.personality import read_big_five, read_ratings, report_personality

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAPER_SUBJECTS = 19
PAPER_TABLE_II = {
    "mfcc13": "5 × 8: 13.66, 0.9766",
    "logfb26": "7 × 8: 13.52, 0.9765",
    "logfb52": "5 × 16: 13.44, 0.9756",
    "logfb78": "7 × 16: 13.73, 0.9751",
}
PAPER_TABLE_III = {
    MLP_SI: "13.71, 0.9757, 1.333",
    LSTM_SI: "13.70, 0.9817*, 1.330",
    MLP_SD: "9.17†, 0.9760, 1.019",
    LSTM_SD: "10.23†, 0.9818*, 1.016",
}
# The paper's signs: a pair, the sign for the better one, and the p-value that earns it.
CONTRASTS = (
    (MLP_SI, LSTM_SI, "*", 0.001),
    (MLP_SD, LSTM_SD, "*", 0.001),
    (MLP_SI, MLP_SD, "†", 0.05),
    (LSTM_SI, LSTM_SD, "†", 0.05),
)


def run_study(
    corpus: Path,
    out: Path,
    grid: Grid,
    folds: int = 0,
    big_five: Path | None = None,
    ratings: Path | None = None,
    seed: int = 0,
    jobs: int = 0,
    cluster: str = "",
    inferences: int = PAPER_INFERENCES,
) -> None:
    """Write report.html and report.json into `out`, and every trained model under its runs/."""
    corpus, out = corpus.resolve(), out.resolve()
    report = Report("Audio-driven upper-body motion: the study of Ondras et al.", out / "report.html")
    if ratings and not big_five:
        raise CospeechError("--ratings serves the personality analysis, so it needs --big-five too")
    experiment = Experiment(corpus, out / "runs", grid, folds, seed)
    traits = read_big_five(big_five, experiment.subjects) if big_five else {}
    rated = read_ratings(ratings, experiment.subjects, MODELS) if ratings else {}
    out.mkdir(parents=True, exist_ok=True)
    with workers(jobs, cluster, shared=[corpus, out]):
        features, models = experiment.compare_features(), experiment.compare_models()
    _report_design(report, experiment)
    _report_search(report, experiment, features)
    _report_models(report, experiment, models)
    first = experiment.four_models[experiment.subjects[0]]
    report_latency(report, {m: first[m] for m in (MLP_SI, LSTM_SI)}, experiment.takes[0].audio(), inferences)
    if traits:
        measures = {f"{m}, {c.title}": models.subject_values(m, c.key) for m in MODELS for c in PAPER_COLUMNS}
        report_personality(report, traits, measures | {f"{m}, rating": found for m, found in rated.items()})
    _report_preview(report, experiment)
    experiment.store.publish(experiment.four_models)
    report.write()
    print(
        *(report.tables[key] for key in ("features", "paper", "motion", "latency")),
        report.written(),
        sep="\n\n",
    )


def marked(comparison: Comparison) -> Rows:
    """The paper's measures, with its signs on the significantly better model of each pair."""
    rows = {label: dict(row) for label, row in comparison.paper_rows.items()}
    for (one, other, sign, threshold), measure in product(CONTRASTS, MEASURES):
        if comparison.difference(one, other, measure).p < threshold:
            lower, higher = sorted((one, other), key=lambda label: rows[label][measure].value)
            row = rows[higher if measure == "local_cca" else lower]
            row[measure] = replace(row[measure], mark=row[measure].mark + sign)
    return rows


def _report_design(report: Report, experiment: Experiment) -> None:
    minutes = sum(Excerpt(take).duration_s() for take in experiment.takes) / 60
    test_s = sum(
        excerpt.duration_s() for personal in experiment.personal.values() for excerpt in personal.test
    )
    report.text(
        f"{len(experiment.subjects)} subjects, {len(experiment.takes)} takes and {minutes:.1f} minutes from "
        f"{experiment.store.corpus_name}, in {len(experiment.folds)} folds; Table III is tested on "
        f"{test_s:.0f} s. The paper had {PAPER_SUBJECTS} subjects with about two minutes each. Every figure "
        "is for what the robot would be sent: quantised, filtered and limited."
    )
    folds = [
        {"validation": sorted({e.take.subject for e in fold.split.validation}), "test": fold.test_subjects}
        for fold in experiment.folds
    ]
    report.data(
        "design", {"grid": experiment.grid, "seed": experiment.seed, "folds": folds, "test_s": test_s}
    )
    by_subject = experiment.four_models.items()
    report.data("models", {s: {m: f"runs/{path.name}" for m, path in own.items()} for s, own in by_subject})


def _report_search(report: Report, experiment: Experiment, comparison: Comparison) -> None:
    report.heading("Architecture and features (Table II)")
    rows: dict[str, dict] = {label: dict(row) for label, row in comparison.paper_rows.items()}
    for name in experiment.grid.features:
        options = experiment.best[name].options
        rows[name] |= {"layers": options["layers"], "units": options["units"], "paper": PAPER_TABLE_II[name]}
    report.table(
        "features",
        "The MLP-SI with the least validation loss for each feature set, among those that the robot can run, "
        "cross-validated on whole takes. Means over subjects, with 95% intervals.",
        (
            Column("layers", "Layers", "d"),
            Column("units", "Units", "d"),
            *PAPER_COLUMNS[:2],
            Column("paper", "The paper's"),
        ),
        rows,
    )
    tried = {
        name: [
            {**run.options, "validation_mse": loss}
            for run, loss in zip(runs, experiment.losses[name], strict=True)
        ]
        for name, runs in experiment.candidates.items()
    }
    report.data("search", tried)
    lstm_units = experiment.best[LSTM_SEARCH].options["units"]
    report.data("lstm_units", lstm_units)
    caption = (
        f"Validation loss of every candidate, on the first fold. The LSTM chosen has {lstm_units} units."
    )
    with report.plot(caption, size_in=(10, 2.8)) as figure:
        _plot_search(figure, experiment)


def _plot_search(figure: "Figure", experiment: Experiment) -> None:
    grid = experiment.grid
    *panels, last = figure.subplots(1, len(experiment.losses), sharey=True)
    for axes, name in zip(panels, grid.features, strict=True):
        losses = np.reshape(experiment.losses[name], (len(grid.layers), len(grid.units)))
        for layers, row in zip(grid.layers, losses, strict=True):
            axes.plot(list(map(str, grid.units)), row, ".-", label=str(layers))
        axes.set(title=f"MLP, {name}", xlabel="Units")
    last.plot(list(map(str, grid.lstm_units)), experiment.losses[LSTM_SEARCH], ".-k")
    last.set(title=f"LSTM, {grid.compared_features}", xlabel="Units")
    for axes in (*panels, last):
        axes.tick_params("x", labelrotation=90)
    panels[0].set_ylabel("Mean squared error")
    figure.legend(*panels[0].get_legend_handles_labels(), title="Layers", loc="outside right upper")


def _report_models(report: Report, experiment: Experiment, comparison: Comparison) -> None:
    report.heading("MLP or LSTM, subject-independent or subject-dependent (Table III)")
    report.text(
        f"All use {experiment.grid.compared_features}. * marks the better of MLP and LSTM (p < 0.001), "
        "and † the better of SI and SD (p < 0.05). The paper gives no unit for ΔJ, so compare only its order."
    )
    rows = {label: {**row, "paper": PAPER_TABLE_III.get(label)} for label, row in marked(comparison).items()}
    pairs = [contrast[:2] for contrast in CONTRASTS]
    pairs += [(MLP_SI, MEAN_POSE), (LSTM_SI, MEAN_POSE), (MLP_SD, OWN_MEAN_POSE), (LSTM_SD, OWN_MEAN_POSE)]
    report.table("paper", comparison.paper_caption, (*PAPER_COLUMNS, Column("paper", "The paper's")), rows)
    comparison.report_joints(report, (*MODELS, MEAN_POSE, OWN_MEAN_POSE))
    comparison.report_tests(report, pairs)
    comparison.report_motion(report, MODELS)


def _report_preview(report: Report, experiment: Experiment) -> None:
    excerpts = [excerpt for personal in experiment.personal.values() for excerpt in personal.test]
    longest = max(excerpts, key=Excerpt.duration_s)
    clip, start = load_clip(longest.take), round(longest.start_s * RATE_HZ)
    models = experiment.four_models[clip.subject]
    report.heading("Watch the motion")
    show_clip(
        report, clip.part(start), {m: synthesise(folder, clip.audio)[start:] for m, folder in models.items()}
    )
