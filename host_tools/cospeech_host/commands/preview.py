"""Watching motion."""

from pathlib import Path

from invoke import Context, task


@task(
    iterable=["motion", "model", "label"],
    auto_shortflags=False,
    help={
        "motion": "A motion CSV; repeat it to compare several. A corpus take brings its sound and person",
        "model": "A model to run on the audio; may be repeated (default: `default`, if there is no --motion)",
        "audio": "The speech (default: the file named like the first motion, or the shipped sample)",
        "out": "An .html page, an .mp4 or .gif clip, or a .png contact sheet (default: out/preview.html)",
        "label": "A caption; repeat it for each motion, then each model (default: their names)",
        "start": "Begin this many seconds in",
        "seconds": "Show at most this many seconds",
        "view": "The camera: angled, front, side or whole",
        "height": "Pixels from top to bottom of a frame (default: 480 for .mp4, 320 for .gif, 220 for .png)",
        "live": "Run the models on past audio only, as the robot does when it listens",
        "seed": "The models' random seed",
    },
)
def preview(
    context: Context,
    motion: list[str],
    model: list[str],
    label: list[str],
    audio: str = "",
    out: str = "out/preview.html",
    start: float = 0.0,
    seconds: float = 0.0,
    view: str = "angled",
    height: int = 0,
    live: bool = False,
    seed: int = 0,
) -> None:
    """Show a 3D Pepper moving in time with the sound, as a web page, a clip or a contact sheet."""
    from cospeech_host.preview.files import preview_files

    options = {"start_s": start, "seconds": seconds or None, "view": view, "height": height or None}
    paths = [Path(name) for name in motion]
    preview_files(Path(out), paths, model, Path(audio) if audio else None, label, live, seed, **options)
    print(f"Wrote {out}")
