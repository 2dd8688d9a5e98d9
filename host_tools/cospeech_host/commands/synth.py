"""Audio to motion."""

from invoke import Context, task


@task(
    auto_shortflags=False,
    help={
        "audio": "Any ordinary audio file",
        "out": "The motion CSV to write",
        "model": "A shipped model's name, or a model folder",
        "seed": "The same seed gives the same motion",
        "live": "Use only past audio, in microphone buffers, with the robot's delay",
        "style": "calm, natural or lively",
        "gaze": "Also look at a listener straight ahead, and glance away",
        "gaze_model": "A gaze model's folder, in place of the shipped one; implies --gaze",
    },
)
def synth(
    context: Context,
    audio: str,
    out: str,
    model: str = "default",
    seed: int = 0,
    live: bool = False,
    style: str = "natural",
    gaze: bool = False,
    gaze_model: str = "",
) -> None:
    """Turn an audio file into Pepper's motion."""
    from cospeech_host.synth import synthesise_file

    synthesise_file(audio, out, model, seed, live, style, gaze_model or ("gaze" if gaze else ""))
