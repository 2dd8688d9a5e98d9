"""The rating study."""

from pathlib import Path

from invoke import Context, Exit, task


@task(
    iterable=["model", "label", "answers"],
    auto_shortflags=False,
    help={
        "model": "A model to rate; repeat it. {subject} in its path stands for each speaker's own model",
        "label": "A name for the report; one for each --model (default: the folders' names)",
        "natural": "A folder of recorded speech, with a subfolder for each speaker, or a corpus",
        "synthetic": "A folder of text-to-speech recordings",
        "trials": "The most clips that one participant rates, besides three checks",
        "contact": "Where participants should send their answers, as the last page will say",
        "seed": "The seed for the models and for the blinding",
        "answers": "Analyse these returned answers, a file or folder, in place of building; may be repeated",
        "out": "The survey's folder (default: out/survey)",
    },
)
def survey(
    context: Context,
    model: list[str],
    label: list[str],
    answers: list[str],
    natural: str = "",
    synthetic: str = "",
    trials: int = 24,
    contact: str = "",
    seed: int = 0,
    out: str = "out/survey",
) -> None:
    """Build a side-by-side rating study as a static page, or analyse the answers that came back."""
    speech = {kind: Path(name) for kind, name in [("natural", natural), ("synthetic", synthetic)] if name}
    if answers and (model or label or speech):
        raise Exit("error: --answers analyses a survey that is already built; give it only --out")
    if answers:
        from cospeech_training.survey.analysis import analyse_survey

        report = analyse_survey(Path(out), [Path(name) for name in answers])
        print(*report.tables.values(), report.written(), sep="\n\n")
    else:
        from cospeech_training.survey.build import build_survey

        key = build_survey(Path(out), model, speech, label, trials, contact, seed)
        print(f"Wrote {len(key.trials)} trials. Publish {Path(out, 'site')}, and keep key.json private.")
        print(
            f"Then put the files that come back in {Path(out, 'answers')}, and name that folder in --answers."
        )
