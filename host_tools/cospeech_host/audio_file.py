"""Any ordinary audio or video file as 16 kHz mono int16, a block at a time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile
import soxr

from cospeech.errors import CospeechError
from cospeech_host.atomic import replacing

if TYPE_CHECKING:
    from av.container import InputContainer

SAMPLE_RATE_HZ = 16000
MAX_HOURS = 12
MIN_RATE_HZ, MAX_RATE_HZ = 4000, 384000
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".aiff", ".aif")

_FULL_SCALE = 32768.0
_BLOCK_VALUES = 1 << 20
_DEAD_POWER_RATIO = 1e-4  # 40 dB under the loudest channel

_Blocks = Iterator[tuple[np.ndarray, int]]  # float32 (frames, channels), and its rate in Hz


class AudioError(CospeechError):
    """A file holds no sound that can be read."""


def read_audio(path: str | Path) -> np.ndarray:
    """The whole file as 16 kHz mono int16."""
    return np.concatenate(list(stream_audio(path)))


def stream_audio(path: str | Path) -> Iterator[np.ndarray]:
    """The file as consecutive blocks of 16 kHz mono int16, in constant memory."""
    path = Path(path)
    total = 0
    for block in _resample(path, _decode(path)):
        total += len(block)
        _check_duration(path, total / SAMPLE_RATE_HZ)
        if len(block):
            block *= _FULL_SCALE
            yield np.rint(block, out=block).clip(-32768, 32767, out=block).astype(np.int16)
    if not total:
        raise AudioError(f"{path}: the sound track is empty")


def write_audio(path: str | Path, samples: np.ndarray) -> None:
    """Write 16 kHz mono int16 as a wav file, all or nothing."""
    with replacing(path) as temporary, open(temporary, "wb") as file:
        soundfile.write(file, samples, SAMPLE_RATE_HZ, subtype="PCM_16", format="WAV")


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a file with FFmpeg's readers; their errors, then or later, name the file."""
    import av

    try:
        # An absolute name is never taken for a URL, and a playlist may not fetch one.
        with av.open(
            str(path.resolve()), options={"protocol_whitelist": "file"}, metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise AudioError(f"{path}: damaged, or not audio or video ({error.strerror})") from None


def _decode(path: Path) -> _Blocks:
    if not path.is_file():
        raise AudioError(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}")
    # libsndfile loads far sooner than FFmpeg, but cuts short an MP3 that states no length.
    if path.suffix.lower() not in (".wav", ".flac", ".ogg"):
        return _decode_with_ffmpeg(path)
    try:
        return _decode_with_libsndfile(path, soundfile.SoundFile(path))
    except (soundfile.LibsndfileError, UnicodeError):
        return _decode_with_ffmpeg(path)


def _decode_with_libsndfile(path: Path, file: soundfile.SoundFile) -> _Blocks:
    with file:
        frames = _BLOCK_VALUES // file.channels
        if file.format in ("WAV", "WAVEX", "RF64"):  # others may not know their length
            _check_duration(path, file.frames / max(file.samplerate, MIN_RATE_HZ))
        try:
            while len(block := file.read(frames, dtype="float32", always_2d=True)):
                yield block, file.samplerate
        except soundfile.LibsndfileError as error:
            raise AudioError(f"{path}: damaged or cut short ({error.error_string})") from None


def _decode_with_ffmpeg(path: Path) -> _Blocks:
    import av

    with open_media(path) as container:
        tracks = [track for track in container.streams.audio if track.codec_context]
        if not tracks:
            raise AudioError(f"{path}: no sound track")
        to_floats = av.AudioResampler(format="flt", frame_size=_BLOCK_VALUES // max(tracks[0].channels, 1))
        try:
            for frame in _then_none(container.decode(tracks[0])):
                for block in to_floats.resample(frame):
                    yield block.to_ndarray().reshape(block.samples, -1), block.sample_rate
        except av.FFmpegError:
            raise
        except ValueError:
            raise AudioError(f"{path}: the sound's rate or channels change part-way") from None


def _then_none(frames: Iterator) -> Iterator:
    yield from frames
    yield None  # asks FFmpeg for what it still holds


def _resample(path: Path, blocks: _Blocks) -> Iterator[np.ndarray]:
    mixer = _Mixer()
    resampler = None
    for block, rate_hz in blocks:
        if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            raise AudioError(
                f"{path}: its sample rate, {rate_hz} Hz, is outside {MIN_RATE_HZ} to {MAX_RATE_HZ}"
            )
        if resampler is None and rate_hz != SAMPLE_RATE_HZ:
            resampler = soxr.ResampleStream(rate_hz, SAMPLE_RATE_HZ, 1, dtype="float32")
        mono = mixer.mix(block)
        yield resampler.resample_chunk(mono) if resampler else mono
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _check_duration(path: Path, duration_s: float) -> None:
    if duration_s > MAX_HOURS * 3600:
        raise AudioError(f"{path}: longer than the limit of {MAX_HOURS} hours; split it")


class _Mixer:
    """Averages the channels that carry sound, judging each by all that it has heard so far."""

    def __init__(self) -> None:
        self._covariance: np.ndarray | float = 0.0
        self._full_scale = 1.0

    def mix(self, block: np.ndarray) -> np.ndarray:
        """Float (frames, channels) to finite mono within -1 to 1."""
        if self._full_scale != 1.0 or not -1.0 <= block.min() <= block.max() <= 1.0:
            block = np.where(np.isfinite(block), block, np.float32(0))
            if np.mean(np.abs(block) > 4.0) > 0.1:  # floats saved on the int16 scale
                self._full_scale = _FULL_SCALE
            block = (block / np.float32(self._full_scale)).clip(-1.0, 1.0)
        return block[:, 0] if block.shape[1] == 1 else block @ self._weights(block)

    def _weights(self, block: np.ndarray) -> np.ndarray:
        sample = block[::31].astype(np.float64)
        sample -= sample.mean(axis=0)
        self._covariance = covariance = self._covariance + sample.T @ sample
        power = np.diag(covariance)
        loudest = power.argmax()
        live = power >= _DEAD_POWER_RATIO * power[loudest]
        # A channel wired the wrong way round would cancel its twin.
        inverted = covariance[loudest] < -0.8 * np.sqrt(power * power[loudest])
        return (np.where(inverted, -1.0, 1.0) * live / live.sum()).astype(np.float32)
