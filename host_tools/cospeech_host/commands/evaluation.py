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
    out: str = "out/evaluation.html",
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
    out: str = "out/targets.html",
    jobs: int = 0,
) -> None:
    """Check a model, live, against every target for gesturing like a person."""
    from cospeech_training.targets.check import Inputs, check_targets

    inputs = Inputs(
        corpus=_optional(corpus),
        subjects=subject,
        speech=_optional(speech),
        fan=_optional(fan),
        motors=list(map(Path, motors)),
        tts=list(map(Path, tts)),
        minutes=minutes,
        seeds=seeds,
    )
    check_targets(model, rival, inputs, only, Path(out), jobs)


@task(
    help={
        "corpus": "A corpus of three or more subjects",
        "out": "The folder for the report and the trained models; the same command resumes from it",
        "big_five": "A CSV of each subject's five personality traits, for the personality analysis",
        "ratings": "The ratings.csv of an analysed survey, to add to the personality analysis",
        "folds": "Folds of the cross-validation (default: 10, or one a subject if there are fewer)",
        "features": "Feature sets to search (default: mfcc13,logfb26,logfb52,logfb78)",
        "layers": "Hidden layers of the MLP to search (default: 1,2,3,5,7)",
        "units": "Units a layer of the MLP to search (default: 8,16,32,64,128,256,512)",
        "lstm_units": "Units of the LSTM to search (default: 3,6,9,12,15,18,21,24,27)",
        "epochs": "Most epochs of any run; an LSTM-SD gets five times as many",
        "seed": "Seed of the folds and the training",
        "jobs": _JOBS,
        "cluster": "The address of a Dask scheduler, whose workers share this disk, to run the jobs on",
    },
)
def study(
    context: Context,
    corpus: str,
    out: str = "out/study",
    big_five: str = "",
    ratings: str = "",
    folds: int = 0,
    features: str = "",
    layers: str = "",
    units: str = "",
    lstm_units: str = "",
    epochs: int = 100,
    seed: int = 0,
    jobs: int = 0,
    cluster: str = "",
) -> None:
    """Rerun the whole study of Ondras et al. on a corpus, and write a report."""
    from cospeech_training.study.design import Grid
    from cospeech_training.study.study import run_study

    grid = Grid.parse(epochs, features, layers=layers, units=units, lstm_units=lstm_units)
    tables = _optional(big_five), _optional(ratings)
    run_study(Path(corpus), Path(out), grid, folds, *tables, seed, jobs, cluster)


def _optional(path: str) -> Path | None:
    return Path(path) if path else None
