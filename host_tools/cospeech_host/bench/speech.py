"""Speech of any length for benchmarks: the shipped sample, at a different pitch and level each time round."""

import numpy as np
import soxr

from cospeech.features import SAMPLE_RATE_HZ
from cospeech_host.audio_file import read_audio
from cospeech_host.paths import SAMPLE_SPEECH


def varied_speech(duration_s: float) -> np.ndarray:
    sample, random = read_audio(SAMPLE_SPEECH), np.random.default_rng(0)
    speech, filled = np.zeros(round(duration_s * SAMPLE_RATE_HZ), np.int16), 0
    while filled < len(speech):
        turn = soxr.resample(sample, 1000, random.integers(850, 1300), "LQ")[: len(speech) - filled]
        speech[filled : filled + len(turn)] = turn * random.uniform(0.1, 0.9) + random.normal(
            0, 20, len(turn)
        )
        filled += len(turn)
    return speech
