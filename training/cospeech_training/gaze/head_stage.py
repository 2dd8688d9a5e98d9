"""The head stage alone: head angles from one stream, learned from each take's start and tested on its end."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech_training.gaze import analysis
from cospeech_training.gaze.corpus import ANGLES, RATE_HZ, Corpus, read_corpus
from cospeech_training.gaze.folds import MOST_EPOCHS, check_count
from cospeech_training.gaze.models import HEAD_STAGE, HeadScale, Run, Schedule, predict, train_by_epoch
from cospeech_training.gaze.study import (
    PEARSON_COLUMNS,
    RMSE_COLUMNS,
    accuracy_row,
    close_report,
    open_report,
)
from cospeech_training.report import Report

TRAINING_SHARE = 0.7
_LEAST_FRAMES = 10 * RATE_HZ
_CHRONOGRAM_FRAMES = 30 * RATE_HZ


def score_head_stage(corpus_path: Path, out: Path, epochs: int, seed: int = 0) -> None:
    check_count("epochs", epochs, 1, MOST_EPOCHS)
    check_count("seed", seed, 0, 2**31 - 1)
    corpus = read_corpus(corpus_path)
    if min(map(len, corpus.takes)) < _LEAST_FRAMES:
        raise CospeechError(f"to be split by time, every take must last {_LEAST_FRAMES // RATE_HZ} s or more")
    report = open_report("Head angles from gaze", corpus, out)
    streams, predictions = [name for name, labels in corpus.streams.items() if labels], {}
    for stream in tqdm(streams, "Training", unit="stream", disable=None):
        training, tested = _split(corpus, stream)
        predictions["Mean pose"] = _by_label(training, tested, uses_labels=False)
        predictions[f"Mean pose for each label of {stream}"] = _by_label(training, tested, uses_labels=True)
        predictions[f"Head stage on {stream}"] = _by_network(training, tested, epochs, seed)
    true = [take.head[round(TRAINING_SHARE * len(take)) :] for take in corpus.takes]
    rows = {
        name: accuracy_row(
            *(np.array(list(map(score, own, true))) for score in (analysis.rmse, analysis.pearson))
        )
        for name, own in predictions.items()
    }
    caption = (
        f"Learned from the first {TRAINING_SHARE:.0%} of each take and tested on the rest; means over takes."
    )
    report.table("accuracy", caption, [*RMSE_COLUMNS, *PEARSON_COLUMNS], rows)
    _add_chronogram(
        report, true[0], {name: own[0] for name, own in predictions.items() if HEAD_STAGE in name}
    )
    close_report(report, "accuracy")


def _split(corpus: Corpus, stream: str) -> tuple[list[Run], list[Run]]:
    """The only other input says whose take it is, since people hold their heads differently."""
    training: list[Run] = []
    tested: list[Run] = []
    for take, whose in zip(corpus.takes, np.eye(len(corpus.takes), dtype=np.float32), strict=True):
        run = {
            "inputs": np.tile(whose, (len(take), 1)),
            "gaze": corpus.one_hot(take, [stream]),
            "head": take.head,
        }
        split = round(TRAINING_SHARE * len(take))
        training.append({name: rows[:split] for name, rows in run.items()})
        tested.append({name: rows[split:] for name, rows in run.items()})
    return training, tested


def _by_label(training: Sequence[Run], tested: Sequence[Run], uses_labels: bool) -> list[np.ndarray]:
    """Each person's own mean angles: for each label, or for the whole take."""
    predicted = []
    for taught, run in zip(training, tested, strict=True):
        head = np.ma.masked_invalid(taught["head"])
        offsets, seen = head.anom(axis=0).filled(0), taught["gaze"].T @ np.isfinite(taught["head"])
        by_label = taught["gaze"].T @ offsets / np.maximum(seen, 1)
        predicted.append(head.mean(axis=0).filled(np.nan) + uses_labels * run["gaze"] @ by_label)
    return predicted


def _by_network(training: Sequence[Run], tested: Sequence[Run], epochs: int, seed: int) -> list[np.ndarray]:
    scale, schedule = (
        HeadScale.of(training),
        Schedule(epochs, sum(len(run["head"]) for run in training), seed),
    )
    *_, params = train_by_epoch(HEAD_STAGE, list(map(scale.standardised, training)), schedule)
    return predict(HEAD_STAGE, params, tested, scale, max(len(run["head"]) for run in tested))[0]


def _add_chronogram(report: Report, true_rad: np.ndarray, predicted_rad: Mapping[str, np.ndarray]) -> None:
    with report.plot("The first take, from where its test part begins.", (9, 5)) as figure:
        for at, axes in enumerate(figure.subplots(len(ANGLES), sharex=True)):
            for name, rows in {"True": true_rad, **predicted_rad}.items():
                angle_rad = rows[:_CHRONOGRAM_FRAMES, at]
                colour = "k" if rows is true_rad else None
                axes.plot(
                    np.arange(len(angle_rad)) / RATE_HZ, angle_rad, color=colour, linewidth=1, label=name
                )
            axes.set_ylabel(f"{ANGLES[at]}, rad")
        axes.set_xlabel("Time, s")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
