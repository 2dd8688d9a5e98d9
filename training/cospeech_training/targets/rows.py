"""Measures each row of the target table. The model hears every sound live, starting from rest."""

import itertools
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from cospeech.safety import SafetyStage
from cospeech_host.audio_file import SAMPLE_RATE_HZ
from cospeech_host.bench.result import Result
from cospeech_host.paths import robot_python
from cospeech_host.synth import synthesise
from cospeech_training.evaluation import scores
from cospeech_training.evaluation.comparison import MOTION_COLUMNS, Comparison
from cospeech_training.evaluation.controls import OSCILLATOR
from cospeech_training.parallel import run_all
from cospeech_training.targets import endurance, sounds

RANGES = {
    "spread_cm": (4, 10),
    "reach_cm": (10, 25),
    "holds": (0.1, 0.4),
    "tremor_per_s": (None, 12),
    "hellinger": (None, 0.12),
    "frechet": (None, 0.12),
    "coupling": (0.12, 0.5),
}
HARD_TO_HEAR_RANGES = {"spread_cm": RANGES["spread_cm"], "coupling": (0.08, None)}
GROUP_RANGES = {name: RANGES[name] for name in ("spread_cm", "coupling")}
GROUP_S = 240
QUIETER_DB = 26
OVER_FAN_DB = 10
FAN_LEVELS_DBFS = (-53, -43, -33)
NOISE_SAMPLES = 40 * SAMPLE_RATE_HZ
AFTER_SPEECH_SAMPLES = 10 * SAMPLE_RATE_HZ


def like_people(comparison: Comparison, model: str, rivals: Sequence[str]) -> Iterator[Result]:
    found = {label: {k: e.value for k, e in row.items()} for label, row in comparison.motion_rows.items()}
    yield from _within("Real speakers", found[model], RANGES)
    for name, rival in itertools.product(("hellinger", "frechet"), (*rivals, OSCILLATOR)):
        what = f"Real speakers: {_title(name)}, as a share of that of {rival}"
        yield Result(what, found[model][name] / found[rival][name], "", at_most=0.5)


def quieter(model: Path, speech: Sequence[np.ndarray]) -> Iterator[Result]:
    heard = [sounds.scaled(clip, -QUIETER_DB) for clip in speech]
    yield from _within(f"{QUIETER_DB} dB quieter", _scores(model, heard, speech), HARD_TO_HEAR_RANGES)


def over_fan(model: Path, speech: Sequence[np.ndarray], fan: np.ndarray) -> Iterator[Result]:
    noises = (sounds.looped(fan, len(clip)) for clip in speech)
    heard = [
        sounds.mix(clip, sounds.at_level(noise, sounds.level_dbfs(clip) - OVER_FAN_DB))
        for clip, noise in zip(speech, noises, strict=True)
    ]
    found = _scores(model, heard, speech)
    yield from _within(f"{OVER_FAN_DB} dB over the fan", found, HARD_TO_HEAR_RANGES)


def silence(model: Path, speech: Sequence[np.ndarray]) -> Iterator[Result]:
    nothing = np.zeros(NOISE_SAMPLES, np.int16)
    yield Result("Silence: mean wrist speed, cm/s", _fastest(model, [nothing]), "", at_most=1)
    seconds = _slowest_to_rest(model, speech, nothing)
    yield Result("Silence: longest time from the last word to rest, s", seconds, "", at_most=5)


def fan_alone(model: Path, speech: Sequence[np.ndarray], fan: np.ndarray) -> Iterator[Result]:
    for dbfs in FAN_LEVELS_DBFS:
        noise = sounds.looped(sounds.at_level(fan, dbfs), NOISE_SAMPLES)
        yield Result(f"Fan at {dbfs} dBFS: mean wrist speed, cm/s", _fastest(model, [noise]), "", at_most=1)
    speech = [sounds.at_level(clip, dbfs + OVER_FAN_DB) for clip in speech]
    seconds = _slowest_to_rest(model, speech, noise)
    yield Result(f"Fan at {dbfs} dBFS: longest time from the last word to rest, s", seconds, "", at_most=5)


def motor_noise(model: Path, noises: Sequence[np.ndarray]) -> Iterator[Result]:
    for what, parts in {"all recordings in turn": [np.concatenate(noises)], "worst alone": noises}.items():
        speed = _fastest(model, [sounds.looped(noise, NOISE_SAMPLES) for noise in parts])
        yield Result(f"Motor noise, {what}: mean wrist speed, cm/s", speed, "", at_most=3)


def long_speech(model: Path, files: Sequence[Path], minutes: float) -> Iterator[Result]:
    audio = np.concatenate(sounds.read_up_to(files, 60 * minutes))[: round(60 * minutes * SAMPLE_RATE_HZ)]
    safety = SafetyStage()
    paths = scores.wrist_paths(synthesise(model, audio, live=True, safety=safety))
    spreads = [scores.scores(scores.tally(part))["spread_cm"] for part in np.array_split(paths, 6)]
    least, most = RANGES["spread_cm"]
    yield Result("Long speech: minutes", len(audio) / SAMPLE_RATE_HZ / 60, "", at_least=30)
    yield Result(
        "Long speech: drift of the mean wrist position, cm", endurance.drift_cm(paths), "", at_most=3
    )
    yield Result("Long speech: least spread of any sixth, cm", min(spreads), "", at_least=least)
    yield Result("Long speech: greatest spread of any sixth, cm", max(spreads), "", at_most=most)
    yield Result("Long speech: longest freeze, s", endurance.longest_freeze_s(paths, audio), "", at_most=6)
    yield Result("Long speech: closest repeat of 10 s", endurance.closest_repeat(paths), "", at_most=0.9)
    altered = 100 * safety.altered_frames / safety.frames
    yield Result("Long speech: frames that the safety stage alters, %", altered, "", at_most=2)


def group(model: Path, name: str, clips: Sequence[np.ndarray]) -> Iterator[Result]:
    """A small group is heard again with other seeds, until there are GROUP_S of motion to score."""
    seconds = sum(map(len, clips)) / SAMPLE_RATE_HZ
    speech = list(clips) * max(1, round(GROUP_S / seconds))
    yield from _within(f"{name} ({seconds:.0f} s of speech)", _scores(model, speech, speech), GROUP_RANGES)


def cpu(model: Path) -> Iterator[Result]:
    from cospeech_host.bench.suites.live import cpu_figures  # Its baseline is a development dependency.

    for name, python in {"this Python": sys.executable, "the robot-like Python 2.7": robot_python()}.items():
        if python:
            used = cpu_figures(model, python)
            what = f"CPU under {name}: times less than the paper's loop"
            yield Result(what, used["paper"] / used["pipeline"], "", at_least=20)


def _within(
    what: str, found: scores.Scores, ranges: Mapping[str, tuple[float | None, float | None]]
) -> Iterator[Result]:
    for name, (least, most) in ranges.items():
        yield Result(f"{what}: {_title(name)}", found[name], "", at_most=most, at_least=least)


def _title(name: str) -> str:
    return next(column.title for column in MOTION_COLUMNS if column.key == name)


def _scores(model: Path, heard: Sequence[np.ndarray], clean: Sequence[np.ndarray]) -> scores.Scores:
    """Coupling is to the clean speech, so that following the noise earns nothing."""
    return scores.scores(scores.pool(list(map(scores.tally, _paths(model, heard), clean))))


def _fastest(model: Path, heard: Sequence[np.ndarray]) -> float:
    return max(float(scores.speeds_cm_s(paths).mean()) for paths in _paths(model, heard))


def _slowest_to_rest(model: Path, speech: Sequence[np.ndarray], noise: np.ndarray) -> float:
    """Rest is where silence leaves the wrists."""
    speech = [sounds.up_to_last_word(clip) for clip in speech]
    padded = [np.pad(clip, (0, AFTER_SPEECH_SAMPLES)) for clip in speech]
    heard = [sounds.mix(clip, sounds.looped(noise, len(clip))) for clip in padded]
    silent, *paths = _paths(model, [np.zeros(AFTER_SPEECH_SAMPLES, np.int16), *heard])
    return max(
        endurance.seconds_to_rest(path, len(clip) // scores.SAMPLES_PER_FRAME, silent[-1])
        for path, clip in zip(paths, speech, strict=True)
    )


def _paths(model: Path, heard: Sequence[np.ndarray]) -> list[np.ndarray]:
    calls = [(model, audio, True, seed) for seed, audio in enumerate(heard)]
    return [scores.wrist_paths(poses) for poses in run_all("Listening", synthesise, calls)]
