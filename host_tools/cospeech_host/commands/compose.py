"""Training data for those who have no recorded motion."""

from pathlib import Path

from invoke import Context, task


@task(
    iterable=["credit"],
    help={
        "speech": "A folder of clean speech recordings, searched at any depth",
        "corpus": "The folder to write: new, empty, or an earlier composed corpus, which is replaced",
        "motion": "A folder of motion clips in the positions format, to take stroke shapes from",
        "seed": "The same seed gives the same corpus (default: 0)",
        "variations": "How often each recording is used, with other gestures, tempo and room (default: 3)",
        "credit": "Who made the speech or the clips, for corpus.json and model cards; may be repeated",
        "licence": "The licence of the speech and the clips",
    },
)
def compose(
    context: Context,
    speech: str,
    corpus: str,
    credit: list[str],
    motion: str = "",
    seed: int = 0,
    variations: int = 3,
    licence: str = "",
) -> None:
    """Make a paired corpus from speech alone, by composing gestures for it."""
    from cospeech_training.compose.build import compose_corpus

    clips = Path(motion) if motion else None
    length_s = compose_corpus(Path(speech), Path(corpus), clips, seed, variations, credit, licence)
    print(f"Composed {length_s / 60:.1f} minutes in {corpus}")


@task(
    help={
        "data": "The open recordings, with speech/ and motion/ inside (see docs/default-model.md)",
        "out": "The model folder to write",
    }
)
def rebuild_default(context: Context, data: str, out: str = "app/models/default") -> None:
    """Compose the open corpus and train the shipped model on it."""
    from cospeech_training import default_model

    print(default_model.rebuild_default(Path(data), Path(out)))
