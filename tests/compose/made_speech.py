"""Sung syllables whose times, loudness, pitch and length are known."""

import numpy as np

RATE_HZ = 16000
STEP_S = 0.25


def syllable(gain=1.0, pitch_hz=130.0, length_s=0.16):
    times_s = np.arange(int(length_s * RATE_HZ)) / RATE_HZ
    harmonics_hz = np.arange(pitch_hz, 3000, pitch_hz)[:, None]
    vowel = (np.sin(2 * np.pi * harmonics_hz * times_s) / (1 + ((harmonics_hz - 700) / 500) ** 2)).sum(axis=0)
    return gain * vowel / vowel.std() * np.hanning(len(times_s))


def sing(syllables, length_s):
    """int16 samples with each syllable centred on its time, over faint hiss."""
    samples = np.random.default_rng(0).normal(0, 0.003, int(length_s * RATE_HZ))
    for time_s, sound in syllables.items():
        start = int(time_s * RATE_HZ) - len(sound) // 2
        samples[start : start + len(sound)] += sound
    return (3000 * samples).astype(np.int16)


def phrase(start_s, count, stressed_every=4):
    return {
        start_s + index * STEP_S: syllable(2, 165, 0.2) if index % stressed_every == 2 else syllable()
        for index in range(count)
    }
