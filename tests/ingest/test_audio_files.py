import subprocess

import numpy as np
import pytest
import soundfile

from cospeech_host import audio_file
from cospeech_host.audio_file import AudioError, read_audio, stream_audio, write_audio


def tone(rate_hz, seconds=1.0):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(round(rate_hz * seconds)) / rate_hz)


def assert_is_tone(samples, tolerance=0.02, seconds=1.0):
    expected = tone(16000, seconds)
    assert samples.dtype == np.int16
    assert 0 <= len(samples) - len(expected) < 1100  # a lossy codec pads its last frame
    assert np.abs(samples[: len(expected)] / 32768 - expected)[400:-400].max() < tolerance


@pytest.mark.parametrize(
    ("rate_hz", "container", "subtype", "channels"),
    [
        (8000, "WAV", "ULAW", 1), (8000, "WAV", "ALAW", 1), (11025, "WAV", "PCM_U8", 1),
        (22050, "WAV", "PCM_16", 2), (44100, "FLAC", "PCM_24", 2), (48000, "WAVEX", "PCM_24", 6),
        (96000, "WAV", "PCM_32", 2), (48000, "WAV", "FLOAT", 4), (32000, "RF64", "DOUBLE", 1),
        (44100, "OGG", "VORBIS", 2), (44100, "AIFF", "PCM_16", 2),
    ],
)  # fmt: skip
def test_every_rate_and_width_gives_the_same_sound(tmp_path, rate_hz, container, subtype, channels):
    path = tmp_path / f"a.{container.lower()}"
    soundfile.write(path, np.tile(tone(rate_hz)[:, None], channels), rate_hz, subtype, format=container)
    assert_is_tone(read_audio(path))


@pytest.mark.parametrize("name", ["phone.m4a", "a.mp3", "a.opus", "misnamed.wav"])
def test_compressed_sound_starts_on_time(tmp_path, need, name):
    soundfile.write(tmp_path / "in.wav", np.column_stack([tone(48000)] * 2), 48000)
    container = ["-f", "mp4"] if name.endswith("wav") else []
    command = [need.program("ffmpeg"), "-v", "error", "-i", tmp_path / "in.wav", *container, tmp_path / name]
    subprocess.run(command, check=True)
    assert_is_tone(read_audio(tmp_path / name), tolerance=0.08)


@pytest.mark.parametrize("name", ["é ü $(x) 'q';&.wav", "http:x %d.aiff", "-rf.WAV"])
def test_odd_names_are_only_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    samples = np.array([-32768, 32767, 0, 1, -1] * 100, np.int16)
    write_audio(name, samples)
    assert np.array_equal(read_audio(name), samples)


@pytest.mark.parametrize("other", [np.zeros(16000), np.full(16000, 0.3), -tone(16000)])
def test_a_dead_or_inverted_channel_costs_no_level(tmp_path, other):
    soundfile.write(tmp_path / "a.wav", np.column_stack([tone(16000), other]), 16000, "FLOAT")
    assert_is_tone(read_audio(tmp_path / "a.wav"), tolerance=0.001)


def test_non_finite_samples_spoil_only_themselves(tmp_path):
    sound = tone(48000)
    sound[[30, 60, 90, 120]] = np.nan, np.inf, -np.inf, 1e30
    soundfile.write(tmp_path / "a.wav", sound, 48000, "FLOAT")
    assert_is_tone(read_audio(tmp_path / "a.wav"))


def test_floats_on_the_int16_scale_are_not_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", 32768 * tone(16000), 16000, "FLOAT")
    assert_is_tone(read_audio(tmp_path / "a.wav"))


def test_blocks_join_without_a_seam(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(44100, 50), 44100)
    blocks = list(stream_audio(tmp_path / "a.wav"))
    assert len(blocks) > 2
    assert_is_tone(np.concatenate(blocks), tolerance=0.001, seconds=50)


def test_refusals_name_the_file_and_the_cause(tmp_path, monkeypatch):
    (tmp_path / "text.wav").write_text("not sound")
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 16000)
    soundfile.write(tmp_path / "slow.wav", np.zeros(9), 2)
    soundfile.write(tmp_path / "long.flac", tone(8000, 4), 8000)
    monkeypatch.setattr(audio_file, "MAX_HOURS", 0.001)
    causes = {"text.wav": "not audio", "empty.wav": "empty", "slow.wav": "2 Hz", "long.flac": "limit"}
    for name, cause in (causes | {"absent.wav": "no such file"}).items():
        with pytest.raises(AudioError, match=f"{name}: .*{cause}"):
            read_audio(tmp_path / name)
