"""A corpus to a model."""

from invoke import Context, task


@task(
    iterable=["subject", "validate_on", "option"],
    auto_shortflags=False,
    help={
        "corpus": "The corpus folder, as ingest makes it",
        "out": "The model folder to write; only an earlier model is ever replaced",
        "recipe": "lifelike (default), paper-mlp or paper-lstm",
        "subject": "Learn this person's style (default: everybody's); may be repeated",
        "validate_on": "Hold this subject out to stop training by; may be repeated",
        "fine_tune": "Start from this model, a shipped name or a folder, with its recipe and architecture",
        "features": "For the paper's recipes: mfcc13, logfb26 (default), logfb52 or logfb78",
        "epochs": "For the paper's recipes: the most passes over the data (default: 100)",
        "option": "NAME=VALUE for the recipe, such as units=16; may be repeated",
        "seed": "The same seed gives the same model",
    },
)
def train(
    context: Context,
    corpus: str,
    out: str,
    recipe: str = "",
    subject: list[str] | None = None,
    validate_on: list[str] | None = None,
    fine_tune: str = "",
    features: str = "",
    epochs: str = "",
    option: list[str] | None = None,
    seed: int = 0,
) -> None:
    """Train a gesture model. After an interruption, the same command goes on where it stopped."""
    from cospeech_training import train as training

    options = {name: value for name, value in (("features", features), ("epochs", epochs)) if value}
    options.update(text.partition("=")[::2] for text in option or [])
    card = training.train(corpus, out, recipe, options, subject or [], validate_on or [], fine_tune, seed)
    print(training.describe(out, card))
