"""`invoke preview`: from files on disk to a page, clip or contact sheet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cospeech.errors import CospeechError
from cospeech_host.audio_file import AUDIO_SUFFIXES, read_audio
from cospeech_host.motion_file import Motion, read_motion
from cospeech_host.paths import SAMPLE_SPEECH, find_model
from cospeech_host.preview import write_clip, write_page, write_sheet
from cospeech_training.corpus import Take

_WRITERS: dict[str, Callable[..., None]] = {
    ".html": write_page,
    ".mp4": write_clip,
    ".gif": write_clip,
    ".png": write_sheet,
}


def preview_files(
    out: Path,
    motion_paths: Sequence[Path],
    model_names: Sequence[str],
    audio_path: Path | None,
    labels: Sequence[str] = (),
    live: bool = False,
    seed: int = 0,
    **options: Any,
) -> None:
    """Show motion files, then what each model makes of the audio. `options` go to the writer."""
    writer = _WRITERS.get(out.suffix.lower())
    if writer is None:
        raise CospeechError(f"{out}: the output's name must end in one of {', '.join(_WRITERS)}")
    if writer is write_page and options.pop("height", None):
        raise CospeechError("--height is for clips and contact sheets; a page fills its window")
    options = {name: value for name, value in options.items() if value is not None}
    models = [find_model(name) for name in model_names or ([] if motion_paths else ["default"])]
    labels = _labels([*motion_paths, *models], labels)
    motions = [read_motion(path) for path in motion_paths]
    audio_path = audio_path or (_audio_beside(motion_paths[0]) if motion_paths else SAMPLE_SPEECH)
    if models and not audio_path:
        raise CospeechError("--model needs speech to gesture to: give --audio")
    if audio_path and out.exists() and audio_path.exists() and out.samefile(audio_path):
        raise CospeechError(f"{out}: the preview would overwrite its own input")

    audio = read_audio(audio_path) if audio_path else None
    for model in models:
        from cospeech_host.synth import synthesise

        assert audio is not None
        motions.append(Motion.from_poses(synthesise(model, audio, live=live, seed=seed)))
    people = {
        f"{label} (person)": person
        for label, path in zip(labels, motion_paths, strict=False)
        if (person := Take(path.parent.name, path.stem, None, path, path).person())
    }
    writer(out, dict(zip(labels, motions, strict=True)), audio, people, **options)


def _audio_beside(motion_path: Path) -> Path | None:
    return next((path for path in map(motion_path.with_suffix, AUDIO_SUFFIXES) if path.is_file()), None)


def _labels(paths: Sequence[Path], given: Sequence[str]) -> list[str]:
    """The given labels, then file names; those that clash are numbered."""
    if len(given) > len(paths):
        raise CospeechError(f"{len(given)} labels for {len(paths)} motions and models")
    names = [*given, *(path.name if path.is_dir() else path.stem for path in paths[len(given) :])]
    if len(set(names)) == len(names):
        return names
    return [f"{number}: {name}" for number, name in enumerate(names, 1)]
