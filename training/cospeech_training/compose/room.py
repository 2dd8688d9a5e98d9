"""What a robot's microphone makes of clean speech: any level, echo, its own fan and its motors."""

import numpy as np
from scipy import fft, signal

from cospeech_training.compose.prosody import SAMPLE_RATE_HZ

SPEECH_DBFS = (-50.0, -16.0)
SPEECH_OVER_FAN_DB = (7.0, 32.0)
LOUDEST_NOISE_DBFS = -30.0
REVERBERATION_S = (0.15, 0.7)
DIRECT_OVER_ECHO_DB = (0.0, 14.0)
ECHO_SHARE, FAN_SHARE, MOTOR_SHARE = 0.6, 0.7, 0.35
NOISE_LOOP = 2**17  # 8 s, far longer than a model remembers a waveform


def in_a_room(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """int16 samples from float speech whose phrases have unit RMS."""
    level_dbfs = rng.uniform(*SPEECH_DBFS)
    if rng.random() < ECHO_SHARE:
        speech = signal.oaconvolve(speech, _echo(rng))[: len(speech)]
    heard = _gain(level_dbfs) * speech
    if rng.random() < FAN_SHARE:
        fan_dbfs = min(level_dbfs - rng.uniform(*SPEECH_OVER_FAN_DB), LOUDEST_NOISE_DBFS)
        heard += _gain(fan_dbfs) * fan(len(speech), rng)
    if rng.random() < MOTOR_SHARE:
        heard += _gain(level_dbfs - rng.uniform(12, 28)) * motors(len(speech), rng)
    return _to_int16(heard)


def noise_alone(length: int, rng: np.random.Generator) -> np.ndarray:
    """int16 samples of a fan, most often with motors over it."""
    motor_dbfs = rng.uniform(-50, LOUDEST_NOISE_DBFS + 6)
    if rng.random() < 0.35:
        return _to_int16(_gain(rng.uniform(-55, LOUDEST_NOISE_DBFS)) * fan(length, rng))
    fan_dbfs = motor_dbfs - rng.uniform(4, 25)
    return _to_int16(_gain(motor_dbfs) * motors(length, rng) + _gain(fan_dbfs) * fan(length, rng))


def fan(length: int, rng: np.random.Generator) -> np.ndarray:
    """Rushing air and blade tones near unit RMS, with a few clicks and perhaps a change of speed."""
    noise = _steady_fan(length, rng)
    if rng.random() < 0.4:
        other = _steady_fan(length, rng)
        since_change = np.arange(length, dtype=np.float32) - rng.uniform(0, length)
        faded = np.clip(since_change / (rng.uniform(0.3, 2) * SAMPLE_RATE_HZ), 0, 1)
        noise = np.sqrt(1 - faded) * noise + _gain(rng.uniform(-5, 3)) * np.sqrt(faded) * other
    for start in rng.integers(0, length, rng.poisson(0.12 * length / SAMPLE_RATE_HZ)):
        click = noise[start : start + 800]
        decay = np.exp(-np.arange(len(click)) / rng.uniform(20, 160))
        click += rng.uniform(2, 10) * decay * rng.standard_normal(len(click))
    return noise


def motors(length: int, rng: np.random.Generator) -> np.ndarray:
    """Bursts of gear whine, up to unit RMS, whose pitch and level rise and fall with a joint's speed."""
    whine = _hum(
        rng, tone_hz=rng.uniform(250, 1500), tilt_db=rng.uniform(-5, 2), tones_db=rng.uniform(15, 45)
    )
    places = np.arange(NOISE_LOOP, dtype=float)
    noise = np.zeros(length, np.float32)
    mean_gap_s = rng.uniform(0.2, 2.5)
    start = int(rng.exponential(mean_gap_s) * SAMPLE_RATE_HZ)
    while start < length:
        speed = np.sin(np.linspace(0, np.pi, int(rng.uniform(0.25, 1.8) * SAMPLE_RATE_HZ), dtype=np.float32))
        speed = np.minimum(rng.uniform(1, 3) * speed, 1)[: length - start]
        playhead = rng.integers(NOISE_LOOP // 2) + np.cumsum(rng.uniform(0.6, 1) * (0.6 + 0.4 * speed))
        noise[start : start + len(speed)] = rng.uniform(0.4, 1) * speed * np.interp(playhead, places, whine)
        start += len(speed) + int(rng.exponential(mean_gap_s) * SAMPLE_RATE_HZ)
    return noise


def _steady_fan(length: int, rng: np.random.Generator) -> np.ndarray:
    return np.resize(
        _hum(rng, tone_hz=rng.uniform(90, 700), tilt_db=rng.uniform(-7, -1), tones_db=24), length
    )


def _hum(rng: np.random.Generator, tone_hz: float, tilt_db: float, tones_db: float) -> np.ndarray:
    """A seamless loop at unit RMS: noise tilted by so many dB an octave, with resonances and harmonics."""
    hz = fft.rfftfreq(NOISE_LOOP, 1 / SAMPLE_RATE_HZ)
    octaves = np.log2(np.maximum(hz, 60) / 60)
    shape_db = tilt_db * octaves + np.interp(octaves, np.linspace(0, 7.1, 16), rng.normal(0, 3.5, 16))
    harmonic = np.rint(hz / tone_hz).astype(int)
    tone_db = np.r_[0, rng.uniform(0, tones_db, harmonic[-1]) * 0.9 ** np.arange(harmonic[-1])]
    shape_db += tone_db[harmonic] / (1 + ((hz - harmonic * tone_hz) / 6) ** 2)
    spectrum = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    loop = fft.irfft(spectrum * (10 ** (shape_db / 20) * (hz > 30)).astype(np.float32))
    return loop / loop.std()


def _echo(rng: np.random.Generator) -> np.ndarray:
    """An impulse response of unit energy: the direct sound, then a duller tail that dies away."""
    length = int(rng.uniform(*REVERBERATION_S) * SAMPLE_RATE_HZ)
    tail = signal.lfilter([1], [1, -rng.uniform(0, 0.6)], rng.standard_normal(length))
    tail *= 10 ** (-3 * np.arange(length) / length)
    tail[: rng.integers(40, 200)] = 0
    response = tail / np.linalg.norm(tail)
    response[0] = _gain(rng.uniform(*DIRECT_OVER_ECHO_DB))
    return (response / np.linalg.norm(response)).astype(np.float32)


def _gain(decibels: float) -> float:
    return 10 ** (decibels / 20)


def _to_int16(samples: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)
