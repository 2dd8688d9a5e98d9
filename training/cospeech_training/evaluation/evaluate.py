"""`evaluate`: models and controls on a corpus, as a report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from cospeech.errors import CospeechError
from cospeech.model import load_model
from cospeech_host.paths import find_model
from cospeech_host.synth import synthesise
from cospeech_training.corpus import Take
from cospeech_training.evaluation import controls
from cospeech_training.evaluation.clips import Clip, Measured, average_pose, choose_takes, load_clip
from cospeech_training.evaluation.comparison import MOTION_COLUMNS, PAPER_COLUMNS, Comparison
from cospeech_training.evaluation.showcase import show_clip
from cospeech_training.parallel import run_all, workers
from cospeech_training.report import Report

MAX_PREVIEWS = 2


def evaluate(
    corpus: Path,
    models: Sequence[str],
    out: Path,
    subjects: Sequence[str] = (),
    split: str = "",
    live: bool = False,
    seed: int = 0,
    jobs: int = 0,
) -> None:
    """Score the models (names or folders) on what the robot would really do, and write the report."""
    report = Report("Evaluation", out)
    folders = label_models(models or ["default"])
    takes = choose_takes(corpus, subjects, split)
    with workers(jobs):
        comparison = compare(takes, folders, live, [seed])
    report.data("settings", {"takes": [f"{t.subject}/{t.name}" for t in takes], "live": live, "seed": seed})
    cards = {label: load_model(folder).card for label, folder in folders.items()}
    report.data("models", cards)
    report.text(
        f"{len(takes)} takes by {len(comparison.subjects)} subjects from {corpus.resolve().name}. Each "
        "model's motion is what the robot would be sent: quantised, filtered and limited, "
        + ("from past audio only, as when it listens." if live else "with the audio known ahead.")
    )
    cautions = list(_cautions(cards, corpus, takes))
    for caution in cautions:
        report.text(caution)
    comparison.report_motion(report, list(folders))
    report_subjects(report, comparison, list(folders))
    report.heading("The measures of Ondras et al.")
    report.table("paper", comparison.paper_caption, PAPER_COLUMNS, comparison.paper_rows)
    comparison.report_joints(report, [*folders, controls.MEAN_POSE])
    comparison.report_tests(report, combinations([*folders, controls.MEAN_POSE], 2))
    report.heading("Watch the motion")
    for take in list({take.subject: take for take in takes}.values())[:MAX_PREVIEWS]:
        clip = load_clip(take)
        poses = {
            label: synthesise(folder, clip.audio, live, clip.seed(seed)) for label, folder in folders.items()
        }
        show_clip(report, clip, poses)
    report.write()
    print(report.tables["motion"], report.tables["paper"], *cautions, report.written(), sep="\n\n")


def label_models(names: Sequence[str]) -> dict[str, Path]:
    """Each model's folder under its shortest distinct label. A bad model is refused here."""
    folders = [find_model(name).resolve() for name in names]
    if len(set(folders)) < len(folders):
        raise CospeechError(f"the same model is named twice in {', '.join(names)}")
    for folder in folders:
        load_model(folder)
    taken = [*controls.LABELS, *(folder.name for folder in folders)]
    return {folder.name if taken.count(folder.name) == 1 else str(folder): folder for folder in folders}


def compare(
    takes: Sequence[Take], models: Mapping[str, Path], live: bool, seeds: Sequence[int]
) -> Comparison:
    """Every model and control on every take, once for each seed."""
    mean_pose = average_pose(run_all("Reading", _mean_pose, [(take,) for take in takes]))
    calls = [(take, models, mean_pose, live, seed) for take in takes for seed in seeds]
    return Comparison(run_all("Scoring", _measure_take, calls))


def measure_models(
    clip: Clip, models: Mapping[str, Path], live: bool, seed: int, from_frame: int = 0
) -> dict[str, Measured]:
    """Each model on the clip's audio, then on mismatched audio: all is heard, but scored `from_frame`."""
    scored = clip.part(from_frame)
    other_audio = controls.other_audio(clip.audio)
    trials = [(label, folder, clip.audio) for label, folder in models.items()]
    trials += [(controls.mismatched(label), folder, other_audio) for label, folder in models.items()]
    return {
        label: scored.measure(synthesise(folder, audio, live, seed)[from_frame:])
        for label, folder, audio in trials
    }


def report_subjects(report: Report, comparison: Comparison, models: Sequence[str]) -> None:
    by_label = {label: comparison.subject_scores(label) for label in (*models, controls.PEOPLE)}
    rows = {f"{name}: {label}": by_label[label][name] for name in comparison.subjects for label in by_label}
    caption = "Each subject alone. Here Hellinger and Fréchet are distances to that subject's own motion."
    report.table("subjects", caption, MOTION_COLUMNS, rows)


def _cautions(cards: Mapping[str, Any], corpus: Path, takes: Sequence[Take]) -> Iterator[str]:
    """Training never uses a take that is marked as test, but may have used any other."""
    unprotected = {take.subject for take in takes if take.split != "test"}
    for label, card in cards.items():
        training = card.get("training", {})
        seen = sorted(unprotected & {*training.get("subjects", ())})
        if seen and training.get("data") == corpus.resolve().name:
            yield f"{label} was trained on {', '.join(seen)} of this corpus, so these scores flatter it."


def _mean_pose(take: Take) -> np.ndarray:
    return load_clip(take).mean_pose()


def _measure_take(
    take: Take, models: Mapping[str, Path], mean_pose: np.ndarray, live: bool, seed: int
) -> dict[str, Measured]:
    clip = load_clip(take)
    seed = clip.seed(seed)
    return measure_models(clip, models, live, seed) | controls.measure_controls(clip, mean_pose, seed)
