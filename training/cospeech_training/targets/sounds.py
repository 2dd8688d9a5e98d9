"""The test sounds: speech by group, speech made harder to hear, and noise."""

import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cospeech.errors import CospeechError
from cospeech_host.audio_file import AUDIO_SUFFIXES, SAMPLE_RATE_HZ, read_audio
from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_host.tables import name_key, read_table
from cospeech_training.evaluation.scores import SAMPLES_PER_FRAME, loudness

_VOICES = {"m": "male", "male": "male", "f": "female", "female": "female"}
_ESPEAK_VOICES = ("en-us", "en-gb+f3")
_ESPEAK_TEXT = (
    "Good morning, and thank you for coming. Shall we begin? On your left is the oldest room in the house. "
    "It was a kitchen, then a school, and for one cold winter, a stable! Please mind the step. "
    "If you have a question, just stop me. Now, who can guess what this enormous key was for?"
)


def audio_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and every audio file under the folders."""
    found = []
    for path in paths:
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in AUDIO_SUFFIXES)
        if not files and not path.is_file():
            raise CospeechError(f"{path}: not an audio file, or a folder that holds some")
        found += files or [path]
    return found


def speech_groups(folder: Path) -> dict[str, list[Path]]:
    """The clips of each language and sex that the folder's index.csv names (columns file, lang, sex)."""
    if not (folder / "index.csv").exists():
        return {}
    table = read_table(folder / "index.csv", ["file", "lang", "sex"])
    groups = defaultdict(list)
    for row, (name, language, sex) in enumerate(zip(*map(table.texts, ["file", "lang", "sex"]), strict=True)):
        if not (folder / name).is_file():
            raise table.error(row, f"no file {name!r} in {folder}")
        if name_key(language):
            groups[f"Language {name_key(language)}"].append(folder / name)
        if name_key(sex) in _VOICES:
            groups[f"Voice {_VOICES[name_key(sex)]}"].append(folder / name)
    return dict(sorted(groups.items()))


def synthetic_groups(files: Sequence[Path]) -> dict[str, list[np.ndarray]]:
    """Text-to-speech clips: the shipped sample, espeak-ng's if it is installed, and any `files`."""
    groups = {"TTS, Piper": [read_audio(SAMPLE_SPEECH)]}
    if shutil.which("espeak-ng"):
        groups["TTS, espeak-ng"] = [_espeak(voice) for voice in _ESPEAK_VOICES]
    return groups | ({"TTS, given files": [read_audio(file) for file in files]} if files else {})


def read_up_to(files: Sequence[Path], seconds: float) -> list[np.ndarray]:
    """Clips in a fixed shuffled order, until they last `seconds` or run out."""
    clips, samples = [], 0
    for at in np.random.default_rng(0).permutation(len(files)):
        clips.append(read_audio(files[at]))
        samples += len(clips[-1])
        if samples >= seconds * SAMPLE_RATE_HZ:
            break
    return clips


def level_dbfs(audio: np.ndarray) -> float:
    return float(20 * np.log10(max(np.std(audio), 1e-9) / 32768))


def scaled(audio: np.ndarray, gain_db: float) -> np.ndarray:
    return mix(audio * 10 ** (gain_db / 20))


def at_level(audio: np.ndarray, dbfs: float) -> np.ndarray:
    return scaled(audio, dbfs - level_dbfs(audio))


def mix(*sounds: np.ndarray) -> np.ndarray:
    return np.rint(np.sum(sounds, axis=0, dtype=float)).clip(-32768, 32767).astype(np.int16)


def looped(noise: np.ndarray, samples: int) -> np.ndarray:
    """Played forwards and backwards in turn, so that the joins add no click."""
    return np.pad(noise, (0, max(0, samples - len(noise))), mode="reflect")[:samples]


def up_to_last_word(speech: np.ndarray) -> np.ndarray:
    """Without the tail that is 20 dB or more under the loud parts."""
    rms = loudness(speech) ** 2
    return speech[: (np.flatnonzero(rms >= 0.1 * np.percentile(rms, 95))[-1] + 1) * SAMPLES_PER_FRAME]


def _espeak(voice: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "speech.wav"
        subprocess.run(["espeak-ng", "-v", voice, "-w", str(path), _ESPEAK_TEXT], check=True)
        return read_audio(path)
