"""How fast a corpus is composed, and how near its motion comes to people's on their own speech."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cospeech_host.audio_file import AUDIO_SUFFIXES, SAMPLE_RATE_HZ, read_audio
from cospeech_host.bench.result import Result
from cospeech_host.paths import RECORDINGS, SAMPLE_SPEECH

_TUNED_ON = ("scott", "oliver", "chemistry")


def measure(quick: bool) -> Iterator[Result]:
    yield _speed(copies=10 if quick else 100)
    data = RECORDINGS
    if data.is_dir():
        yield from _likeness(data, seeds=1 if quick else 8)
    else:
        print("  Likeness to people: skipped, because COSPEECH_DATA names no recordings")


def _speed(copies: int) -> Result:
    from cospeech_training.compose.build import compose_corpus

    with tempfile.TemporaryDirectory() as scratch:
        speech = Path(scratch, "speech")
        speech.mkdir()
        for index in range(copies):
            shutil.copy(SAMPLE_SPEECH, speech / f"{index}{SAMPLE_SPEECH.suffix}")
        began = time.process_time()
        length_s = compose_corpus(speech, Path(scratch, "corpus"))
        spent_s = time.process_time() - began
    return Result("compose: CPU time for an hour of corpus", spent_s * 3600 / length_s, "s", at_most=30)


def _likeness(data: Path, seeds: int) -> Iterator[Result]:
    from cospeech_training.compose.clips import repertoire_from
    from cospeech_training.compose.motion import compose_motion
    from cospeech_training.compose.prosody import find_phrases
    from cospeech_training.evaluation.scores import RATE_HZ, Tally, pool, scores, tally, wrist_paths
    from cospeech_training.ingest.take import retarget_file

    repertoire = repertoire_from(data / "open" / "motion")
    groups: dict[str, list[tuple[Tally, Tally]]] = {"tuned on": [], "held out": [], "all": []}
    recordings = sorted(path for path in data.glob("research/paired/*/*") if path.suffix in AUDIO_SUFFIXES)
    for index, path in enumerate(recordings):
        audio, (_, person) = read_audio(path), retarget_file(path.with_suffix(".npz"))
        assert person is not None
        phrases, frames = find_phrases(audio), len(audio) * RATE_HZ // SAMPLE_RATE_HZ
        rngs = [np.random.default_rng([seed, index]) for seed in range(1000, 1000 + seeds)]
        composed = [
            tally(wrist_paths(compose_motion(phrases, frames, repertoire, rng)), audio) for rng in rngs
        ]
        for group in ("all", "tuned on" if any(name in path.stem for name in _TUNED_ON) else "held out"):
            groups[group].append((pool(composed), tally(person.wrist_paths_m(), audio)))
    for group, pairs in groups.items():
        ours, people = (pool(tallies) for tallies in zip(*pairs, strict=True))
        theirs = scores(people)
        for name, value in scores(ours, people).items():
            beside = f" (people: {theirs[name]:.3g})" if name in theirs else ""
            yield Result(f"composed motion, {group}: {name}{beside}", value, "")
