"""Scoring models, and the paper's study."""

from pathlib import Path

from invoke import Context, task

_JOBS = "How many processes to use (default: one a core)"
_OUT = "The report; its figures go beside it as JSON"


@task(
    iterable=["model", "subject"],
    help={
        "corpus": "The corpus to score on",
        "model": "A model's name or folder; may be repeated (default: default)",
        "out": _OUT,
        "subject": "Score on this subject only; may be repeated",
        "split": "train, val, test or all (default: test if the corpus marks any, or else all)",
        "live": "Use past audio only, as when the robot listens",
        "seed": "Seed of the sampled motion",
        "jobs": _JOBS,
    },
)
def evaluate(
    context: Context,
    corpus: str,
    model: list[str],
    subject: list[str],
    out: str = "evaluation.html",
    split: str = "",
    live: bool = False,
    seed: int = 0,
    jobs: int = 0,
) -> None:
    """Score models beside controls and real people, and write a report."""
    from cospeech_training.evaluation.evaluate import evaluate

    evaluate(Path(corpus), model, Path(out), subject, split, live, seed, jobs)


@task(
    iterable=["rival", "subject", "motors", "tts", "only"],
    help={
        "model": "The model's name or folder",
        "rival": "A model whose distances to people it must halve; may be repeated",
        "corpus": "Real speakers with their motion",
        "subject": "Use this subject only; may be repeated",
        "speech": "A folder of speech; an index.csv with file, lang and sex gives the groups of voices",
        "fan": "A recording of the robot's fan",
        "motors": "A recording of motor noise, or a folder of them; may be repeated",
        "tts": "Text-to-speech audio of your own, a file or a folder; may be repeated",
        "only": "people, quiet, noisy, silence, fan, motors, long, voices, tts or cpu; may be repeated",
        "minutes": "Length of the long speech",
        "seeds": "How many times each take is heard",
        "out": _OUT,
        "jobs": _JOBS,
    },
)
def targets(
    context: Context,
    rival: list[str],
    subject: list[str],
    motors: list[str],
    tts: list[str],
    only: list[str],
    model: str = "default",
    corpus: str = "",
    speech: str = "",
    fan: str = "",
    minutes: float = 30.0,
    seeds: int = 3,
    out: str = "targets.html",
    jobs: int = 0,
) -> None:
    """Check a model, live, against every target for gesturing like a person."""
    from cospeech_training.targets.check import Inputs, check_targets

    inputs = Inputs(
        corpus=Path(corpus) if corpus else None,
        subjects=subject,
        speech=Path(speech) if speech else None,
        fan=Path(fan) if fan else None,
        motors=list(map(Path, motors)),
        tts=list(map(Path, tts)),
        minutes=minutes,
        seeds=seeds,
    )
    check_targets(model, rival, inputs, only, Path(out), jobs)
