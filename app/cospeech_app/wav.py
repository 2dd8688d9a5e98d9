"""Reads any stretch of a WAV file as 16 kHz mono. `wave` knows neither float nor extensible files."""

from __future__ import absolute_import, division

import os
import stat
import struct

import numpy as np

from cospeech.errors import CospeechError
from cospeech.features import SAMPLE_RATE_HZ
from cospeech_app.resample import resample
from cospeech_app.text import describe

LONGEST_S = 2 * 3600
_RATES_HZ = (4000, 192000)
_MOST_CHANNELS = 8
_MOST_CHUNKS = 64
_PCM, _FLOAT, _A_LAW, _MU_LAW, _EXTENSIBLE = 1, 3, 6, 7, 0xFFFE
_UNKNOWN_SIZES = (0, 0xFFFFFFFF)  # Left by programs that stream.


def _mu_law_table():
    # type: () -> np.ndarray
    code = np.arange(256) ^ 0xFF
    size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132
    return np.where(code & 128, -size, size)


def _a_law_table():
    # type: () -> np.ndarray
    code = np.arange(256) ^ 0x55
    step, segment = (code & 15) << 4, (code >> 4) & 7
    size = np.where(segment == 0, step + 8, (step + 264) << np.maximum(segment - 1, 0))
    return np.where(code & 128, size, -size)


_BYTE_TABLES = {_PCM: (np.arange(256) - 128) * 256, _MU_LAW: _mu_law_table(), _A_LAW: _a_law_table()}
_WIDTHS = {_PCM: (1, 2, 3, 4), _FLOAT: (4, 8), _MU_LAW: (1,), _A_LAW: (1,)}


class WavFile(object):
    """`length` counts 16 kHz samples. Errors never quote the file: any caller may name any path."""

    def __init__(self, path):
        # type: (str) -> None
        try:
            facts = os.stat(path)
            # Reading a pipe, or one of the kernel's sizeless files, could wait for ever.
            if not (stat.S_ISREG(facts.st_mode) and facts.st_size):
                raise CospeechError("%s is not a file, or is empty" % path)
            self._stream = open(path, "rb")  # noqa: SIM115
        except EnvironmentError as error:
            raise CospeechError("%s cannot be read on the robot: %s" % (path, describe(error)))
        try:
            self._read_header()
        except (CospeechError, struct.error, EnvironmentError) as error:
            self.close()
            cause = error if isinstance(error, CospeechError) else "its header is damaged"
            raise CospeechError("%s cannot be played: %s" % (path, cause))

    def close(self):
        # type: () -> None
        self._stream.close()

    def read(self, start, count):
        # type: (int, int) -> np.ndarray
        """`count` int16 samples from `start`, with silence beyond the ends."""
        samples = resample(self._read_frames, self._rate_hz, start, count)
        return np.clip(np.rint(samples), -32768, 32767).astype(np.int16)

    def _read_header(self):
        # type: () -> None
        head = self._stream.read(12)
        if head[:4] != b"RIFF" or head[8:] != b"WAVE":
            raise CospeechError("the robot can gesture only to WAV files, so convert it first")
        self._read_format(self._stream.read(min(self._seek_chunk(b"fmt "), 40)))
        stated_bytes = self._seek_chunk(b"data")
        self._data_offset = self._stream.tell()
        data_bytes = os.fstat(self._stream.fileno()).st_size - self._data_offset
        if stated_bytes not in _UNKNOWN_SIZES:
            data_bytes = min(data_bytes, stated_bytes)
        self._frames = data_bytes // (self._channels * self._width)
        self.duration_s = self._frames / self._rate_hz
        if self.duration_s > LONGEST_S:
            raise CospeechError("it is longer than the limit of %d minutes" % (LONGEST_S // 60))
        self.length = int(self._frames * SAMPLE_RATE_HZ // self._rate_hz)

    def _seek_chunk(self, wanted):
        # type: (bytes) -> int
        self._stream.seek(12)
        for _ in range(_MOST_CHUNKS):
            name, size = struct.unpack("<4sI", self._stream.read(8))
            if name == wanted:
                return size
            self._stream.seek(size + size % 2, os.SEEK_CUR)
        raise CospeechError("its header is damaged")

    def _read_format(self, chunk):
        # type: (bytes) -> None
        self._coding, self._channels, self._rate_hz, _, _, bits = struct.unpack("<HHIIHH", chunk[:16])
        if self._coding == _EXTENSIBLE:
            (self._coding,) = struct.unpack("<H", chunk[24:26])
        self._width = (bits + 7) // 8
        if self._width not in _WIDTHS.get(self._coding, ()):
            raise CospeechError("it is compressed; save it as PCM")
        if not 1 <= self._channels <= _MOST_CHANNELS:
            raise CospeechError("it must have 1 to %d channels" % _MOST_CHANNELS)
        if not _RATES_HZ[0] <= self._rate_hz <= _RATES_HZ[1]:
            raise CospeechError("its sample rate must be %d to %d Hz" % _RATES_HZ)

    def _read_frames(self, start, count):
        # type: (int, int) -> np.ndarray
        mono = np.zeros(count)
        first, frame_bytes = max(start, 0), self._channels * self._width
        self._stream.seek(self._data_offset + first * frame_bytes)
        data = self._stream.read(max(min(start + count, self._frames) - first, 0) * frame_bytes)
        found = len(data) // frame_bytes
        if found:
            frames = self._decode(data[: found * frame_bytes]).reshape(found, self._channels)
            for channel in frames.T:
                mono[first - start : first - start + found] += channel
        return mono / self._channels

    def _decode(self, data):
        # type: (bytes) -> np.ndarray
        """Samples on the 16-bit scale."""
        if self._width == 1:
            return _BYTE_TABLES[self._coding][np.frombuffer(data, np.uint8)]
        if self._coding == _FLOAT:
            with np.errstate(invalid="ignore"):
                samples = np.frombuffer(data, "<f%d" % self._width)
                return np.where(np.isfinite(samples), np.clip(samples, -1, 1), 0) * 32768
        top_two_bytes = np.frombuffer(data, np.uint8).reshape(-1, self._width)[:, -2:]
        return np.ascontiguousarray(top_two_bytes).view("<i2")
