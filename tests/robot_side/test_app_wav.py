"""The robot's WAV reader and resampler, against tones whose every sample is known."""

from __future__ import division

import struct

import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_app.wav import WavFile


def tone(rate_hz, seconds=0.5, pitch_hz=997.0):
    return 0.5 * np.sin(2 * np.pi * pitch_hz * np.arange(int(seconds * rate_hz)) / rate_hz)


def pcm(samples, bits):
    if bits == 8:
        return bytearray(np.rint(samples * 128 + 128).astype(int).tolist())
    words = np.rint(samples * 2.0**31).astype("<i4").view(np.uint8).reshape(-1, 4)
    return bytearray(words[:, 4 - bits // 8 :].ravel().tolist())


def wav_bytes(data, rate_hz=16000, bits=16, channels=1, coding=1, extensible=False, stated_size=None):
    frame_bytes = channels * bits // 8
    tag = 0xFFFE if extensible else coding
    form = struct.pack("<HHIIHH", tag, channels, rate_hz, rate_hz * frame_bytes, frame_bytes, bits)
    if extensible:
        form += struct.pack("<HHIH14x", 22, bits, 0, coding)
    size = len(data) if stated_size is None else stated_size
    chunks = b"LIST\3\0\0\0odd\0" + b"fmt " + struct.pack("<I", len(form)) + form
    return b"RIFF\0\0\0\0WAVE" + chunks + b"data" + struct.pack("<I", size) + bytes(data)


@pytest.fixture
def opened(tmp_path):
    files = []

    def write_and_open(content):
        (tmp_path / "sound.wav").write_bytes(content)
        files.append(WavFile(str(tmp_path / "sound.wav")))
        return files[-1]

    yield write_and_open
    for each in files:
        each.close()


def error_in_steps(wav):
    return np.abs(wav.read(0, wav.length) - 32768 * tone(16000)[: wav.length])[100:-100].max()


@pytest.mark.parametrize("rate_hz", [8000, 11025, 16000, 22050, 44100, 44101, 48000, 96000])
def test_any_rate_gives_the_same_tone_with_no_delay(opened, rate_hz):
    wav = opened(wav_bytes(pcm(tone(rate_hz), 16), rate_hz))
    assert abs(wav.length - 8000) <= 1 and error_in_steps(wav) < (50 if rate_hz == 44101 else 3)


@pytest.mark.parametrize("bits, most_steps", [(8, 129), (24, 2), (32, 2)])
def test_any_width_reads_alike(opened, bits, most_steps):
    assert (
        error_in_steps(opened(wav_bytes(pcm(tone(16000), bits), bits=bits, extensible=bits == 24)))
        < most_steps
    )


@pytest.mark.parametrize("code, bits", [("f", 32), ("d", 64)])
def test_floats_are_clipped_and_nan_is_silence(opened, code, bits):
    data = struct.pack("<5" + code, 0.25, -7.0, 1e30, float("nan"), float("inf"))
    assert opened(wav_bytes(data, bits=bits, coding=3)).read(0, 5).tolist() == [8192, -32768, 32767, 0, 0]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("coding, decoder", [(6, "alaw2lin"), (7, "ulaw2lin")])
def test_telephone_codings_match_the_standard_library(opened, coding, decoder):
    audioop, codes = pytest.importorskip("audioop"), bytes(bytearray(range(256)))
    expected = np.frombuffer(getattr(audioop, decoder)(codes, 2), "<i2")
    assert (opened(wav_bytes(codes, bits=8, coding=coding)).read(0, 256) == expected).all()


def test_channels_are_averaged(opened):
    stereo = np.column_stack((1.5 * tone(16000), 0.5 * tone(16000))).ravel()
    assert error_in_steps(opened(wav_bytes(pcm(stereo, 16), channels=2))) < 2


def test_sound_above_8_khz_does_not_fold_into_speech(opened):
    wav = opened(wav_bytes(pcm(tone(48000, pitch_hz=11000.0), 16), 48000))
    assert np.abs(wav.read(100, 7000)).max() < 16384 / 300


def test_any_stretch_equals_the_same_part_of_the_whole(opened):
    wav = opened(wav_bytes(pcm(tone(22050), 16), 22050))
    whole = wav.read(0, 8200)
    assert np.abs(whole[8100:]).max() <= 1
    for start, count in [(0, 1), (1, 333), (4097, 0), (7990, 200)]:
        assert (np.abs(wav.read(start, count) - whole[start : start + count]) <= 1).all()


def test_the_end_of_a_two_hour_file_is_in_its_place(tmp_path):
    """Positions there overflow the robot's 32-bit integers. The file is sparse."""
    path, seconds = str(tmp_path / "long.wav"), 7199
    with open(path, "wb") as stream:
        stream.write(wav_bytes(b"", 44100, stated_size=0xFFFFFFFF))
        stream.seek(2 * 44100 * seconds, 1)
        stream.write(pcm(tone(44100), 16))
    wav = WavFile(path)
    assert np.abs(wav.read(16000 * seconds, 8000) - 32768 * tone(16000))[100:-100].max() < 20
    wav.close()
    with open(path, "ab") as stream:
        stream.truncate(2 * 44100 * 7300)
    with pytest.raises(CospeechError, match="limit of 120 minutes"):
        WavFile(path)


def test_a_file_cut_short_plays_what_there_is(opened):
    assert opened(wav_bytes(pcm(tone(16000), 16))[:-8001]).length == 3999


def test_damaged_headers_are_refused_or_read_but_never_crash(opened):
    good, random = wav_bytes(pcm(tone(8000, 0.05), 16), 8000, extensible=True), np.random.RandomState(0)
    damaged = [good[:size] for size in range(80)]
    for _ in range(300):
        content = bytearray(good)
        for place in random.randint(0, 80, 2):
            content[place] = int(random.randint(256))
        damaged.append(bytes(content))
    refusals = 0
    for content in damaged:
        try:
            wav = opened(content)
        except CospeechError:
            refusals += 1
        else:
            assert len(wav.read(0, 500)) == 500
            wav.close()
    assert 80 < refusals < len(damaged)
