"""Gaze-driven head motion: interaction corpora, the study of Nguyen et al., and the robot's gaze model."""

from pathlib import Path

from invoke import Context, task

_CORPUS = "The interaction corpus, a .npz file"
_REPORT = "The report; its figures go beside it as JSON"
_GAZE = "The stream of gaze regions"
_FOLDS = "Folds of the cross-validation (default: leave one interaction out)"


@task(
    auto_shortflags=False,
    iterable=["stream", "labels", "presence"],
    help={
        "source": "An .eaf, .TextGrid or .csv file, a folder of them, or AMI's annotations",
        "corpus": _CORPUS,
        "stream": "NAME=TIER makes a stream of a tier; may be repeated (default: every tier)",
        "labels": "NAME=A,B,C refuses any other label in a stream; may be repeated",
        "presence": "A stream whose text is ignored, such as a transcript; may be repeated",
        "degrees": "The head angles are in degrees, not radians",
        "credits": "Who made the data, and its licence",
    },
)
def gaze_ingest(
    context: Context,
    source: str,
    corpus: str,
    stream: list[str],
    labels: list[str],
    presence: list[str],
    degrees: bool = False,
    credits: str = "",
) -> None:
    """Turn annotations and head angles into an interaction corpus."""
    from cospeech_training.gaze.ingest import Choices, ingest

    ingest(Path(source), Path(corpus), Choices.parse(stream, labels, presence, degrees), credits)


@task(
    auto_shortflags=False,
    help={
        "corpus": _CORPUS,
        "minutes": "The length of all takes together",
        "takes": "How many takes",
        "seed": "The same seed gives the same corpus",
    },
)
def gaze_simulate(
    context: Context, corpus: str, minutes: float = 30.0, takes: int = 10, seed: int = 0
) -> None:
    """Simulate the "put that there" task as an interaction corpus."""
    from cospeech_training.gaze.corpus import write_corpus
    from cospeech_training.gaze.simulate import simulate

    write_corpus(Path(corpus), simulated := simulate(minutes, takes, seed))
    print(f"Wrote {corpus}: {simulated.summary()}")


@task(
    auto_shortflags=False,
    help={
        "corpus": _CORPUS,
        "out": _REPORT + ", and the same command resumes from the runs kept there",
        "inputs": "The streams that the models observe, with commas",
        "gaze": _GAZE,
        "speech": "The input to shift by 10 frames; '' leaves that variant out",
        "events": "The streams for the coordination histograms, with commas (default: the inputs)",
        "epochs": "Epochs for each model",
        "seeds": "How many times each model is trained",
        "folds": _FOLDS,
        "jobs": "How many processes to use (default: one a core)",
    },
)
def gaze_study(
    context: Context,
    corpus: str,
    out: str = "out/gaze-study.html",
    inputs: str = "speech,manipulator",
    gaze: str = "gaze",
    speech: str = "speech",
    events: str = "",
    epochs: int = 16,
    seeds: int = 1,
    folds: int = 0,
    jobs: int = 0,
) -> None:
    """Compare the five head-motion models of Nguyen et al., and write a report."""
    from cospeech_training.gaze.folds import Design
    from cospeech_training.gaze.study import run_study

    run_study(Path(corpus), Path(out), Design.parse(inputs, gaze, speech, events, epochs, seeds, folds), jobs)


@task(
    auto_shortflags=False,
    help={"corpus": _CORPUS, "out": _REPORT, "epochs": "Epochs of training", "seed": "Seed of the training"},
)
def gaze_head(
    context: Context, corpus: str, out: str = "out/gaze-head.html", epochs: int = 30, seed: int = 0
) -> None:
    """Score the head stage on each stream of a corpus, split by time, and write a report."""
    from cospeech_training.gaze.head_stage import score_head_stage

    score_head_stage(Path(corpus), Path(out), epochs, seed)


@task(
    auto_shortflags=False,
    help={
        "corpus": _CORPUS,
        "out": "The model folder to write",
        "report": _REPORT,
        "speech": "The stream that stands for the speech gate",
        "gaze": _GAZE,
        "partner": "The gaze label that means the partner's face",
        "inputs": "Streams whose labels an app will supply, with commas",
        "epochs": "Epochs of training",
        "folds": _FOLDS,
        "seed": "Seed of the training",
    },
)
def gaze_train(
    context: Context,
    corpus: str,
    out: str,
    report: str = "out/gaze-model.html",
    speech: str = "speech",
    gaze: str = "gaze",
    partner: str = "partner",
    inputs: str = "",
    epochs: int = 5,
    folds: int = 0,
    seed: int = 0,
) -> None:
    """Train a gaze model for the robot, and score it on held-out interactions."""
    from cospeech_training.gaze.robot_network import Roles
    from cospeech_training.gaze.train import train_gaze

    roles = Roles.parse(speech, gaze, partner, inputs)
    train_gaze(Path(corpus), Path(out), Path(report), roles, epochs, folds, seed)
