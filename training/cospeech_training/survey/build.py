"""Writes a survey: `site/` to publish, and beside it the key to keep."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing_folder
from cospeech_host.preview import Scene, viewer_html
from cospeech_host.preview.page import script_json
from cospeech_training.survey.design import Stimulus, design
from cospeech_training.survey.key import Key, Trial, write_key
from cospeech_training.survey.materials import name_entrants, read_clips

MAX_MODELS = 8
_WEB = Path(__file__).parent / "web"


def build_survey(
    out: Path,
    models: Sequence[str],
    speech: Mapping[str, Path],
    labels: Sequence[str] = (),
    trials_each: int = 24,
    contact: str = "",
    seed: int = 0,
) -> Key:
    """`speech` maps "natural" or "synthetic" to a folder of recordings."""
    entrants = name_entrants(models, labels)
    if len(entrants) > MAX_MODELS:
        raise CospeechError(f"a survey compares at most {MAX_MODELS} models")
    if not speech:
        raise CospeechError("give a folder of recordings with --natural, --synthetic or both")
    if trials_each < 1 or seed < 0:
        raise CospeechError("--trials must be at least 1, and --seed at least 0")
    if out.is_dir() and any(out.iterdir()):
        raise CospeechError(f"{out} is not empty, and answers need their survey's key; choose a new --out")
    clips = [clip for kind, folder in speech.items() for clip in read_clips(folder, kind)]
    stimuli = {f"t{at}": stimulus for at, stimulus in enumerate(design(clips, entrants, seed), 1)}
    trials = {name: stimulus.trial for name, stimulus in stimuli.items()}
    key = Key(_fingerprint(stimuli), [entrant.label for entrant in entrants], trials)
    with replacing_folder(out) as folder:
        write_key(folder, key)
        (folder / "answers").mkdir()
        _write_trials(folder / "site" / "trials", stimuli)
        _write_page(folder / "site" / "index.html", key, trials_each, contact)
    return key


def _fingerprint(stimuli: Mapping[str, Stimulus]) -> str:
    """Answers carry it, so that they cannot be read against another survey's key."""
    digest = hashlib.sha256()
    for stimulus in stimuli.values():
        digest.update(repr(stimulus.trial).encode() + stimulus.a.tobytes() + stimulus.b.tobytes())
    return "s" + digest.hexdigest()[:10]


def _write_trials(folder: Path, stimuli: Mapping[str, Stimulus]) -> None:
    """As scripts, which a page may load even when it is opened from disk."""
    folder.mkdir(parents=True)
    for name, stimulus in tqdm(stimuli.items(), desc="Writing", unit="trial", disable=None):
        packed = Scene({"a": stimulus.a, "b": stimulus.b}, {}, stimulus.samples).pack()
        (folder / f"{name}.js").write_text(f"showScene({script_json(packed)});\n", encoding="utf-8")


def _write_page(path: Path, key: Key, trials_each: int, contact: str) -> None:
    trials = [{"name": name, **_public(trial, key.models)} for name, trial in key.trials.items()]
    plan = {"survey": key.survey, "trials": trials, "trialsEach": trials_each, "contact": contact}
    page = Template((_WEB / "index.html").read_text("utf-8")).substitute(
        viewer=viewer_html(),
        style=(_WEB / "survey.css").read_text("utf-8"),
        plan=script_json(plan),
        script="\n".join((_WEB / name).read_text("utf-8") for name in ("order.js", "survey.js")),
    )
    path.write_text(page, encoding="utf-8")


def _public(trial: Trial, models: Sequence[str]) -> dict[str, Any]:
    """What the page needs to run a trial, and to give every condition its share."""
    if trial.kind == "sound":
        return {"check": "sound"}
    if trial.kind == "attention":
        return {"check": "attention", "expected": trial.expected}
    shown = [trial.model] if trial.kind == "mismatch" else [trial.a, trial.b]
    return {"speech": trial.speech, "condition": sum(1 << models.index(label) for label in shown)}
