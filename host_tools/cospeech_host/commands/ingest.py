"""Recordings of people as Pepper's motion."""

from invoke import Context, task

_READING_HELP = {
    "joint": "ROLE=NAME, such as LeftElbow=Bone.012, for a skeleton with unusual names; may be repeated",
    "hands": "Track wrists and fingers in video too, which is slower",
}


@task(
    iterable=["joint"],
    auto_shortflags=False,
    help={
        "source": "A video, BVH, .npz or motion CSV, or a folder of them such as a BEAT2 or GENEA download",
        "corpus": "The corpus folder to make or add to",
        "subject": "Who is speaking (default: the published speaker, or else the folder's name)",
        "preview": "A folder for pages that show each take's person beside Pepper",
        "max_mismatch": "Seconds by which a motion and its audio may differ in length (default: 1)",
        "force": "Make takes again, and replace those of the same name",
        "jobs": "Takes to work on at once (default: one per core for a large source)",
        **_READING_HELP,
    },
)
def ingest(
    context: Context,
    source: str,
    corpus: str,
    subject: str = "",
    preview: str = "",
    joint: list[str] | None = None,
    hands: bool = False,
    max_mismatch: float = 1.0,
    force: bool = False,
    jobs: int = 0,
) -> None:
    """Add recordings of people talking to a training corpus."""
    from cospeech_training.ingest import run
    from cospeech_training.ingest.joint_names import parse_roles

    options = run.Options(parse_roles(joint or []), hands, max_mismatch, force)
    outcome = run.ingest(source, corpus, subject, options, jobs)
    if preview:
        run.write_previews(corpus, outcome.added + outcome.kept, preview)


@task(
    iterable=["joint"],
    auto_shortflags=False,
    help={
        "source": "A video, BVH, .npz or motion CSV; it needs no audio",
        "out": "The motion CSV to write",
        "preview": "A web page to write that shows the person beside Pepper",
        **_READING_HELP,
    },
)
def retarget(
    context: Context,
    source: str,
    out: str,
    preview: str = "",
    joint: list[str] | None = None,
    hands: bool = False,
) -> None:
    """Turn one recording of a person into a motion CSV for Pepper."""
    from cospeech_training.ingest import run
    from cospeech_training.ingest.joint_names import parse_roles

    run.retarget_to_file(source, out, run.Options(parse_roles(joint or []), hands), preview)
