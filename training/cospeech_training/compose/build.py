"""`cospeech compose`: from a folder of speech to a paired corpus."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cospeech.errors import CospeechError
from cospeech.joints import POSE_RATE_HZ, REST_RAD
from cospeech_host.atomic import replacing_folder
from cospeech_host.audio_file import AUDIO_SUFFIXES, SAMPLE_RATE_HZ, read_audio
from cospeech_host.motion_file import Motion
from cospeech_training.compose import room
from cospeech_training.compose.clips import repertoire_from
from cospeech_training.compose.motion import compose_motion
from cospeech_training.compose.script import TAKE_S, join_into_takes, utterances
from cospeech_training.compose.shapes import BUILT_IN, Repertoire
from cospeech_training.corpus import read_info, update_info, write_take

COMPOSED_CREDIT = "Motion composed by `cospeech compose` for this speech, not recorded from its speakers"
MOST_VARIATIONS = 100
HELD_OUT_EVERY = 12  # one recording in so many is for validation, and one for testing
TAKES_PER_NOISE_TAKE = 10
_SUBJECT_PREFIX = "composed-"
_SAMPLES_PER_POSE = SAMPLE_RATE_HZ // POSE_RATE_HZ


def compose_corpus(
    speech: Path,
    corpus: Path,
    motion: Path | None = None,
    seed: int = 0,
    variations: int = 1,
    credits: Sequence[str] = (),
    licence: str = "",
) -> float:
    """Write the corpus, all or nothing, and return its length in seconds."""
    if not 1 <= variations <= MOST_VARIATIONS:
        raise CospeechError(f"--variations must be from 1 to {MOST_VARIATIONS}, not {variations}")
    if seed < 0:
        raise CospeechError(f"--seed must be 0 or more, not {seed}")
    _check_replaceable(corpus, [speech, motion] if motion else [speech])
    recordings = _recordings(speech)
    repertoire = repertoire_from(motion) if motion else BUILT_IN
    splits, length_s = {}, 0.0
    progress = tqdm(total=variations * len(recordings), unit="clip", desc="Composing", disable=None)
    with progress, replacing_folder(corpus) as folder:
        for number, (split, paths) in enumerate(_split(recordings, seed).items()):
            for variation in range(variations):
                rng = np.random.default_rng([seed, number, variation])
                for name, samples, poses in _takes(_read_shuffled(paths, rng, progress), repertoire, rng):
                    subject, name = _SUBJECT_PREFIX + split, f"{name}-v{variation}"
                    write_take(folder, subject, name, samples, Motion.from_poses(poses))
                    splits[f"{subject}/{name}"] = split
                    length_s += len(samples) / SAMPLE_RATE_HZ
        if "train" not in splits.values():
            raise CospeechError(f"{speech}: found too little speech in these recordings to train on")
        update_info(folder, [COMPOSED_CREDIT, *credits], licence, splits)
    return length_s


def _check_replaceable(corpus: Path, sources: list[Path]) -> None:
    for source in sources:
        outer, inner = sorted([corpus.resolve(), source.resolve()])
        if inner.is_relative_to(outer):
            raise CospeechError(f"{corpus} overlaps {source}; keep the corpus apart from its sources")
    if not corpus.is_dir():
        return
    info = read_info(corpus)
    takes = [take for take in info.splits if take.startswith(_SUBJECT_PREFIX)]
    ours = {"corpus.json", *(take + suffix for take in takes for suffix in (".wav", ".csv"))}
    for path in corpus.rglob("*"):
        if path.is_file() and (
            COMPOSED_CREDIT not in info.credits or path.relative_to(corpus).as_posix() not in ours
        ):
            raise CospeechError(
                f"{corpus} holds {path.name}, which compose did not write; choose a new folder"
            )


def _recordings(speech: Path) -> list[Path]:
    if not speech.is_dir():
        raise CospeechError(f"{speech}: no such folder of speech")
    paths = sorted(path for path in speech.rglob("[!.]*") if path.suffix.lower() in AUDIO_SUFFIXES)
    if not paths:
        raise CospeechError(f"{speech}: no recordings; expected {', '.join(AUDIO_SUFFIXES)} files")
    return paths


def _split(recordings: list[Path], seed: int) -> dict[str, list[Path]]:
    """Every variation of a recording lands in the same split."""
    shuffled = [recordings[index] for index in np.random.default_rng(seed).permutation(len(recordings))]
    held = len(shuffled) // HELD_OUT_EVERY
    return {"train": shuffled[2 * held :], "val": shuffled[:held], "test": shuffled[held : 2 * held]}


def _read_shuffled(paths: list[Path], rng: np.random.Generator, progress: tqdm) -> Iterator[np.ndarray]:
    for index in rng.permutation(len(paths)):
        yield read_audio(paths[index])
        progress.update()


def _takes(
    recordings: Iterator[np.ndarray], repertoire: Repertoire, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each take's name, samples and poses."""
    pieces = (piece for recording in recordings for piece in utterances(recording, rng))
    for index, take in enumerate(join_into_takes(pieces, rng)):
        frames = len(take.samples) // _SAMPLES_PER_POSE
        heard = room.in_a_room(take.samples[: frames * _SAMPLES_PER_POSE], rng)
        yield f"speech-{index:04}", heard, compose_motion(take.phrases, frames, repertoire, rng)
        if index % TAKES_PER_NOISE_TAKE == 0:
            frames = int(TAKE_S[0] * POSE_RATE_HZ)
            noise = room.noise_alone(frames * _SAMPLES_PER_POSE, rng)
            yield f"noise-{index:04}", noise, np.tile(REST_RAD, (frames, 1))
