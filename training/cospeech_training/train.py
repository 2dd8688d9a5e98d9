"""Corpus in, checked model folder out."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from cospeech import __version__
from cospeech.errors import CospeechError
from cospeech.hearing import ROW_SHAPES
from cospeech_host.paths import find_model
from cospeech_training.corpus import CorpusInfo, open_corpus, read_info
from cospeech_training.excerpts import FRAMES_PER_S, Excerpt, file_stamp
from cospeech_training.export import check_replaceable, degrees_per_unit, export_network, write_model
from cospeech_training.recipes import DEFAULT_RECIPE, load_recipe, make_options
from cospeech_training.recipes.job import Job, Parent, Trained
from cospeech_training.splits import split_corpus

PAPER_KALMAN = {"q": 0.5, "r": 0.01}


def train(
    corpus_dir: str | Path,
    out_dir: str | Path,
    recipe: str = "",
    options: Mapping[str, Any] | None = None,
    subjects: Sequence[str] = (),
    validate_on: Sequence[str] = (),
    fine_tune: str | Path = "",
    seed: int = 0,
    progress: bool = True,
    description: str = "",
) -> dict[str, Any]:
    """Trains, quantises, checks and writes a model, and returns its card.

    The same call after an interruption goes on from the last checkpoint.
    """
    out_dir = Path(out_dir).resolve()
    check_replaceable(out_dir)
    parent = Parent.read(find_model(fine_tune)) if fine_tune else None
    recipe = recipe or (str(parent.card.get("recipe")) if parent else DEFAULT_RECIPE)
    chosen = choose_options(recipe, options or {}, parent)
    job = Job([], [], chosen, seed, parent, progress=progress, for_robot=True)
    split = split_corpus(open_corpus(corpus_dir), subjects, validate_on, seed)
    job = replace(job, training=split.training, validation=split.validation)
    resume_dir = out_dir.with_name(f".{out_dir.name}.resume")
    checkpoints = resume_dir / fingerprint(recipe, job)
    if progress and checkpoints.exists():
        print("Going on from where this run was interrupted.")
    trained = load_recipe(recipe).fit(replace(job, checkpoints=checkpoints))
    if description:
        trained = replace(trained, card={**trained.card, "description": description})
    origin = {"data": Path(corpus_dir).resolve().name, "validated_on": split.method}
    card = save_model(out_dir, recipe, job, trained, read_info(corpus_dir), origin)
    shutil.rmtree(resume_dir, ignore_errors=True)
    return card


def choose_options(recipe: str, given: Mapping[str, Any], parent: Parent | None = None) -> Any:
    """The recipe's options. A fine-tuned model takes its architecture from its parent."""
    if parent is None:
        return make_options(recipe, given)
    if parent.card.get("recipe") != recipe:
        raise CospeechError(
            f"{parent.folder} was made by {parent.card.get('recipe')}, so {recipe} cannot tune it"
        )
    inherited = parent.card.get("options", {})
    inherited = {name: inherited[name] for name in load_recipe(recipe).ARCHITECTURE if name in inherited}
    options = make_options(recipe, {**inherited, **given})
    for name, value in inherited.items():
        if getattr(options, name) != value:
            raise CospeechError(f"{parent.folder} has {name} {value}, and fine-tuning cannot change that")
    return options


def save_model(
    out_dir: Path,
    recipe: str,
    job: Job,
    trained: Trained,
    info: CorpusInfo | None = None,
    origin: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Quantises and checks what a recipe returned, writes the folder, and returns the card."""
    step_frames = ROW_SHAPES[trained.card["features"]][1]
    data, checks = export_network(
        trained.graph,
        trained.calibration,
        {"pose": degrees_per_unit(trained.card["joints"])},
        FRAMES_PER_S / step_frames,
        trained.bits,
        stepwise=trained.samples_motion,
    )
    card = {
        "kind": "gesture",
        "recipe": recipe,
        "step_frames": step_frames,
        "lookahead_frames": 0,
        "kalman": PAPER_KALMAN,
        "scores": {},
        **trained.card,
        "options": asdict(job.options),
        "training": {
            **(origin or {}),
            **_history(job, info or CorpusInfo()),
            **trained.card.get("training", {}),
        },
        "checks": checks,
    }
    write_model(out_dir, data, card, trained.weights)
    return card


def _history(job: Job, info: CorpusInfo) -> dict[str, Any]:
    """Whose data the model holds. A fine-tuned model holds its parent's too, with its terms."""
    earlier = job.parent.card.get("training", {}) if job.parent else {}
    licences = dict.fromkeys(filter(None, [info.licence, earlier.get("licence")]))
    history = {
        "credits": list(dict.fromkeys([*info.credits, *earlier.get("credits", [])])),
        "licence": "; ".join(licences),
        "subjects": _subjects(job.training),
        "validation_subjects": _subjects(job.validation),
        "minutes": round(sum(excerpt.duration_s() for excerpt in job.training) / 60, 2),
        "seed": job.seed,
        "cospeech_version": __version__,
    }
    if job.parent:
        history["fine_tuned_from"] = {"model": job.parent.folder.resolve().name, "data": earlier.get("data")}
    return history


def _subjects(excerpts: Sequence[Excerpt]) -> list[str]:
    return sorted({excerpt.take.subject for excerpt in excerpts})


def fingerprint(recipe: str, job: Job) -> str:
    """Differs whenever the result would, so that a checkpoint never resumes another run."""
    parts = [
        [(str(e), e.start_s, e.stop_s, file_stamp(e.take)) for e in p] for p in (job.training, job.validation)
    ]
    digest = hashlib.sha256(repr((__version__, recipe, job.options, job.seed, parts)).encode())
    for array in job.parent.weights.values() if job.parent else ():
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def describe(out_dir: str | Path, card: Mapping[str, Any]) -> str:
    """A few lines on a model just trained."""
    training, checks = card["training"], card["checks"]
    exact = checks["steps_equal_to_tflite_runtime"]
    agreement = (
        "equal to tflite-runtime" if exact else "NOT compared with tflite-runtime, which is not installed"
    )
    source = f"{training['minutes']:g} min of {_few(training['subjects'])}"
    lines = [
        f"Wrote {out_dir}: {card['recipe']}, from {source}.",
        f"Validated on {training['validated_on']} ({_few(training['validation_subjects'])}).",
        *(f"  {name}: {value:.4g}" for name, value in card["scores"].items() if isinstance(value, float)),
        f"Quantised to int{checks['activation_bits']} activations: {checks['error_deg_rms']:.2f} degrees RMS "
        f"from float, {agreement}.",
    ]
    return "\n".join(lines)


def _few(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 6 else f"{len(names)} subjects"
