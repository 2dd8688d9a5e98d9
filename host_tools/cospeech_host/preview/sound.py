"""Sound for pages and clips."""

from __future__ import annotations

import io
from typing import Any

import numpy as np

from cospeech_host.audio_file import SAMPLE_RATE_HZ

_BLOCK_SAMPLES = 10 * SAMPLE_RATE_HZ


def loudness(samples: np.ndarray, rate_hz: int) -> np.ndarray:
    """The square root of each frame's RMS, from 0 to 1 at the loudest frame."""
    hop = SAMPLE_RATE_HZ // rate_hz
    frames = np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop)
    level = np.einsum("ij,ij->i", frames, frames, dtype=float) ** 0.25
    return level / max(level.max(), 1.0)


def mux_samples(container: Any, stream: Any, samples: np.ndarray, start: int, end: int) -> None:
    """Encode samples[start:end] into an audio stream of an open PyAV container."""
    import av

    for at in range(start, min(end, len(samples)), _BLOCK_SAMPLES):
        block = np.ascontiguousarray(samples[None, at : min(at + _BLOCK_SAMPLES, end)], dtype=np.int16)
        frame = av.AudioFrame.from_ndarray(block, format="s16", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE_HZ, at
        container.mux(stream.encode(frame))


def encode_mp3(samples: np.ndarray) -> bytes:
    """MP3, which every browser plays; at a constant bit rate, seeking is exact."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        options = {"b": "48000", "compression_level": "7"}
        stream = container.add_stream("libmp3lame", SAMPLE_RATE_HZ, options, layout="mono")
        mux_samples(container, stream, samples, 0, len(samples))
        container.mux(stream.encode())
    return file.getvalue()
