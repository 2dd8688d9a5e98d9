"""Sound files and the robot's voice, as mono floats on the int16 scale."""

import io
import re
import shutil
import subprocess
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_host.virtual_pepper.hardware.room import RATE_HZ

_VOICE_TAG = re.compile(r"\\(\w+)=([^\\]*)\\|\\rst\\", re.IGNORECASE)
_WORDS_PER_MINUTE = 165
_BORROWED_CHARACTERS_PER_S = 15
_BORROWED_SPEECH_STARTS_S = 2.3


def read_sound(source: str | BinaryIO, rate_hz: int = RATE_HZ) -> np.ndarray:
    channels, source_rate_hz = soundfile.read(source, dtype="float32", always_2d=True)
    return soxr.resample(channels.mean(axis=1), source_rate_hz, rate_hz) * np.float32(32767)


def speak(text: str, voice: str, speed_percent: float, rate_hz: int) -> np.ndarray:
    r"""Synthesise text. Of the voice tags, `\pau=ms\` and `\rspd=percent\` work and the rest are skipped."""
    pieces = [np.zeros(rate_hz // 20, np.float32)]
    parts = [*_VOICE_TAG.split(text), None, None]
    for words, tag, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if words and words.strip():
            pieces.append(_words(words, voice, speed_percent / 100, rate_hz))
        if tag and value and tag.lower() == "pau":
            pieces.append(np.zeros(int(value) * rate_hz // 1000, np.float32))
        elif tag and value and tag.lower() == "rspd":
            speed_percent = float(value)
    return np.concatenate(pieces)


def _words(words: str, voice: str, speed: float, rate_hz: int) -> np.ndarray:
    if espeak := shutil.which("espeak-ng"):
        command = [espeak, "--stdin", "--stdout", "-v", voice, "-s", str(round(_WORDS_PER_MINUTE * speed))]
        wav = subprocess.run(command, input=words.encode(), capture_output=True, check=True).stdout
        return read_sound(io.BytesIO(wav), rate_hz)
    borrowed = read_sound(str(SAMPLE_SPEECH), rate_hz)[int(_BORROWED_SPEECH_STARTS_S * rate_hz) :]
    return np.resize(borrowed, int(len(words) / _BORROWED_CHARACTERS_PER_S / speed * rate_hz))
