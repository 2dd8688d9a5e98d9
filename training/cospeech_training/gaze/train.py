"""An interaction corpus to a gaze model for the robot, scored on held-out interactions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError, ModelError
from cospeech.gaze.head import AHEAD
from cospeech.gaze.model import AWAY, PARTNER, TOPIC, GazeModel, load_gaze_model
from cospeech.tflite import Runner, read_network
from cospeech_training.export import ExportError, Graph, check_replaceable, export_network, write_model
from cospeech_training.gaze import gaze_scores
from cospeech_training.gaze.corpus import Corpus, read_corpus
from cospeech_training.gaze.folds import MOST_EPOCHS, check_count, held_out_groups
from cospeech_training.gaze.models import Run
from cospeech_training.gaze.robot_network import STEPS_PER_S, Roles, fit_network, network_graph
from cospeech_training.gaze.study import close_report, open_report
from cospeech_training.report import Column, Report

_CALIBRATION_RUNS, _CALIBRATION_STEPS = 4, 600
_MOST_LOGIT_ERROR = 0.05  # RMS: about 5% of any odds.


def train_gaze(
    corpus_path: Path, out: Path, report_path: Path, roles: Roles, epochs: int, folds: int = 0, seed: int = 0
) -> None:
    check_count("epochs", epochs, 1, MOST_EPOCHS)
    check_count("seed", seed, 0, 2**31 - 1)
    _check_destination(out, report_path)
    corpus = read_corpus(corpus_path)
    regions, held_out = roles.regions(corpus), held_out_groups(corpus, folds)
    report = open_report("The robot's gaze model", corpus, report_path)
    runs = [roles.run_of(corpus, take) for take in corpus.takes]
    steps = [len(run["gaze"]) for run in runs]
    tallies = []
    for groups in tqdm([*held_out, []], "Training", unit="model", disable=None):  # The last learns from all.
        training = [run for take, run in zip(corpus.takes, runs, strict=True) if take.group not in groups]
        tested = [run for take, run in zip(corpus.takes, runs, strict=True) if take.group in groups]
        params = fit_network(training, epochs, sum(steps), seed)
        if tested:
            tallies.append(gaze_scores.tally(params, training, tested, max(steps)))
    data, checks = _export(network_graph(params, runs[0]["inputs"].shape[1]), runs)
    card: dict[str, Any] = {
        "kind": "gaze",
        "description": "Where to look and when to look elsewhere: a 40-unit LSTM at five steps a second.",
        "regions": regions,
        "labels": [[stream, label] for stream in roles.inputs for label in corpus.labels(stream)],
        "directions": _directions(corpus, roles, regions),
        **{name: params[name].astype(float).round(3).tolist() for name in ("routes", "dwell")},
        "training": {"data": corpus.description, "credits": corpus.credits, "epochs": epochs, "seed": seed},
        "checks": checks,
    }
    card["scores"] = _add_scores(report, tallies)
    _add_fixations(report, GazeModel(card, read_network(data)), runs)
    write_model(out, data, card)
    close_report(report, "held_out", "fixations")
    print(f"Wrote the model to {out}")


def _check_destination(out: Path, report_path: Path) -> None:
    check_replaceable(out)
    if report_path.resolve().is_relative_to(out.resolve()):
        raise CospeechError(f"the report cannot go inside the model's folder, {out}")
    if (out / "model.tflite").exists():
        try:
            load_gaze_model(out)
        except ModelError:
            raise CospeechError(f"{out} holds another kind of model; choose another folder") from None


def _export(graph: Graph, runs: Sequence[Run]) -> tuple[bytes, dict[str, Any]]:
    busiest = sorted(runs, key=lambda run: -run["inputs"][:_CALIBRATION_STEPS].sum())[:_CALIBRATION_RUNS]
    calibration = [{"inputs": run["inputs"][:_CALIBRATION_STEPS]} for run in busiest]
    data, checks = export_network(graph, calibration, {}, STEPS_PER_S)
    network = read_network(data)
    errors = [Runner(network).run(run)["logits"] - graph.evaluate(run)["logits"] for run in calibration]
    error = float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))
    if not error <= _MOST_LOGIT_ERROR:
        raise ExportError(
            f"quantising moves the logits by {error:.3f} RMS, and the limit is {_MOST_LOGIT_ERROR}"
        )
    del checks["error_deg_rms"]  # No output is an angle.
    return data, {**checks, "logit_error_rms": round(error, 4)}


def _directions(corpus: Corpus, roles: Roles, regions: Sequence[str]) -> dict[str, list[float]]:
    """HeadYaw and HeadPitch for each region, by how far people's heads turned to it from the partner."""
    takes = [take for take in corpus.takes if take.head_rad is not None]
    if not takes:
        return {}
    angles = np.ma.masked_invalid(np.concatenate([take.head[:, [2, 0]] for take in takes]))
    gaze = np.concatenate([corpus.one_hot(take, [roles.gaze]) for take in takes]).T > 0
    means = {
        region: angles[looks].mean(axis=0) for region, looks in zip(regions, gaze, strict=True) if looks.any()
    }
    return {
        region: ((mean - means.get(PARTNER, 0)).filled(0) + AHEAD).round(3).tolist()
        for region, mean in means.items()
        if region not in (PARTNER, AWAY, TOPIC)
    }


def _add_scores(report: Report, tallies: Sequence[dict[str, np.ndarray]]) -> dict[str, float]:
    rows = gaze_scores.held_out_rows(tallies)
    columns = [
        Column("log_loss", "Log loss, nats", ".4f"),
        Column("gain", "Gain on the prior", ".4f"),
        Column("folds_won", "Folds won"),
        Column("balanced_accuracy", "Balanced accuracy", ".3f"),
    ]
    report.heading("Held-out interactions")
    caption = (
        "The first three rows use only what the robot has live. The last two also know the true gaze "
        "so far, so compare them only with each other. Intervals are 95%, over folds."
    )
    report.table("held_out", caption, columns, rows)
    stage, prior = rows[gaze_scores.STAGE], rows[gaze_scores.PRIOR]
    return {
        "held_out_log_loss": round(stage["log_loss"].value, 4),
        "prior_log_loss": round(prior["log_loss"].value, 4),
        "held_out_balanced_accuracy": round(stage["balanced_accuracy"].value, 4),
    }


def _add_fixations(report: Report, model: GazeModel, runs: Sequence[Run]) -> None:
    columns = [Column(f"p{rank}_s", f"{rank}th percentile, s", ".1f") for rank in gaze_scores.PERCENTILES]
    report.heading("Length of fixations")
    caption = "The exported model, left to run on the corpus's inputs. It was trained on them."
    rows = gaze_scores.fixation_rows(model, runs)
    report.table("fixations", caption, [*columns, Column("mean_s", "Mean, s", ".1f")], rows)
