from __future__ import division

import os

import numpy as np
import pytest

from cospeech import Pipeline
from cospeech.errors import CospeechError
from cospeech.halting import Halting
from cospeech.hearing import ROW_SHAPES, Hearing, hear
from cospeech.joints import JOINTS, REST_RAD, clip_to_limits
from cospeech.kinematics import arm_points
from cospeech.live import LiveMotion, Playout
from cospeech.model import load_model
from cospeech.offline import OfflineMotion
from cospeech.pipeline import CausalMotion
from cospeech.style import PRESETS, Style

DEFAULT = os.path.join(os.path.dirname(__file__), "..", "..", "app", "models", "default")
RATE_HZ = 16000


def hum(seconds, level=3000.0, pitch_hz=140):
    """Syllables of a gliding buzz, four a second, with a short pause every third second."""
    time_s = np.arange(int(seconds * RATE_HZ)) / RATE_HZ
    phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + 0.12 * np.sin(2.3 * time_s))) / RATE_HZ
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 14))
    envelope = np.maximum(np.sin(8 * np.pi * time_s) + 0.5, 0) * (0.7 + 0.3 * np.sin(5 * time_s))
    return level * buzz * envelope * (time_s % 3 < 2.5)


def recording(*parts):
    sound = np.concatenate(parts)
    return np.round(sound + np.random.RandomState(0).normal(0, 3, len(sound))).astype(np.int16)


def quiet(seconds):
    return np.zeros(int(seconds * RATE_HZ))


TALK = recording(quiet(0.5), hum(6), quiet(5), hum(2))


def cut(samples, seed):
    sizes = np.random.RandomState(seed).choice([0, 1, 159, 640, 1365, 2730, 30000], 400)
    return np.split(samples, [at for at in np.cumsum(sizes) if at < len(samples)])


def wrist_speeds_cm_s(poses):
    return np.sqrt((np.diff(arm_points(poses)[1], axis=0) ** 2).sum(axis=2)) * 5000


@pytest.mark.parametrize("seed", range(3))
def test_how_audio_is_cut_never_changes_the_poses(seed):
    pipeline = Pipeline(DEFAULT, seed)
    poses = np.concatenate([pipeline.feed(part) for part in cut(TALK, seed)])
    assert poses.shape == (len(TALK) // 640 * 2, len(JOINTS)) and pipeline.joints == JOINTS
    assert np.array_equal(poses, Pipeline(DEFAULT, seed).feed(TALK))


@pytest.mark.parametrize("name", sorted(ROW_SHAPES))
def test_how_audio_is_cut_never_changes_the_features(name):
    hearing = Hearing(name)
    rows = np.concatenate([hearing.feed(part)[0] for part in cut(TALK, 0)])
    assert np.array_equal(rows, hear(TALK, name)[0][: len(rows)])


@pytest.mark.parametrize("name", sorted(ROW_SHAPES))
def test_a_quiet_voice_gives_the_features_of_a_loud_one(name):
    loud = recording(quiet(0.5), hum(4)) * 1.0
    np.testing.assert_allclose(hear(loud / 20, name)[0], hear(loud, name)[0], atol=0.05)


@pytest.mark.parametrize("pitch_hz", [90, 140, 220, 330])
def test_the_pitch_is_found(pitch_hz):
    hearing, found_hz = Hearing("prosody"), []
    for step in recording(quiet(0.4), hum(2.4, pitch_hz=pitch_hz)).reshape(-1, 640):
        hearing.feed(step)
        found_hz += [2**hearing.voice.pitch_octaves] * hearing.voice.voiced
    assert len(found_hz) > 20 and abs(np.median(found_hz) / pitch_hz - 1) < 0.08


def test_it_gestures_during_talk_and_rests_within_five_seconds():
    poses = Pipeline(DEFAULT).feed(TALK)
    assert wrist_speeds_cm_s(poses[50:325]).mean() > 5
    assert np.abs(poses[:25] - REST_RAD).max() < 1e-9
    assert np.abs(poses[550:575] - REST_RAD).max() < 1e-3


@pytest.mark.parametrize("kind", ["hiss", "clicks", "steady tone", "offset", "full scale"])
def test_other_sounds_leave_it_at_rest(kind):
    index, random = np.arange(6 * RATE_HZ), np.random.RandomState(1)
    sound = {
        "hiss": random.normal(0, 2000, len(index)) * (index // 8000 % 2),
        "clicks": 20000.0 * (index % 5000 < 3),
        "steady tone": 5000 * np.sin(index * 0.09),
        "offset": 9000.0 + 0 * index,
        "full scale": random.choice([-32000.0, 32000.0], len(index)),
    }[kind]
    assert np.abs(Pipeline(DEFAULT).feed(recording(sound)) - REST_RAD).max() < 1e-9


def test_speech_from_the_very_first_sample_is_heard():
    speaking = hear(recording(hum(0.8)), "prosody")[1]
    assert speaking[10:].all()


def test_a_loud_bright_voice_is_heard():
    bright = np.diff(hum(4, level=9000.0), 2)
    assert hear(recording(quiet(1), 8 * bright), "prosody")[1][25:].mean() > 0.7


@pytest.mark.parametrize("gap_s, halts", [(0.04, False), (0.4, True)])
def test_a_stroke_waits_out_a_pause_but_not_a_consonant(gap_s, halts):
    vowel = 3000 * sum(np.sin(np.arange(6400) * 0.055 * harmonic) / harmonic for harmonic in range(1, 14))
    heard = hear(recording(quiet(1), vowel, quiet(gap_s), vowel, vowel), "prosody")[0]
    poses = np.tile(REST_RAD, (len(heard), 1))
    poses[39:, 0] = 1  # A turn of the head, 160 ms after the first vowel ends.
    poses = Halting().apply(poses, heard)
    assert poses[43, 0] < 0.35 if halts else poses[43, 0] > 0.9
    assert poses[-1, 0] > 0.8


def test_the_largest_size_is_not_clipped_at_the_joint_limits():
    motion = CausalMotion(load_model(DEFAULT), 0)
    motion.style = Style(size=1.5)
    targets = motion.targets(recording(quiet(0.5), hum(40)))
    assert (clip_to_limits(targets) != targets).any(axis=1).mean() < 0.02


def test_seeds_give_different_motion():
    assert np.abs(Pipeline(DEFAULT, 1).feed(TALK) - Pipeline(DEFAULT, 2).feed(TALK)).max() > 0.2


def test_presets_go_from_calm_to_lively():
    talk, speeds = recording(quiet(0.5), hum(40)), []
    for name in ("calm", "natural", "lively"):
        pipeline = Pipeline(DEFAULT)
        pipeline.style = PRESETS[name]
        speeds.append(wrist_speeds_cm_s(pipeline.feed(talk)).mean())
    assert speeds[0] * 1.2 < speeds[1] < speeds[2] / 1.1


def test_size_changes_gradually_while_moving():
    changed, plain = Pipeline(DEFAULT), Pipeline(DEFAULT)
    changed.targets(TALK[:48000]), plain.targets(TALK[:48000])
    changed.style = Style(size=0.5)
    small, full = [pipeline.targets(TALK[48000:96000]) - REST_RAD for pipeline in (changed, plain)]
    assert np.abs(small[0] - full[0]).max() < 0.03
    np.testing.assert_allclose(small[75:], full[75:] / 2, atol=1e-3)


@pytest.mark.parametrize("samples", [np.zeros(100), np.zeros((100, 2), np.int16), b"\0\0"])
def test_samples_of_the_wrong_kind_are_refused(samples):
    with pytest.raises(CospeechError):
        Pipeline(DEFAULT).feed(samples)


@pytest.mark.parametrize("length", [0, 1, 320, 321, 16000, len(TALK)])
def test_offline_motion_is_as_long_as_its_audio_however_it_is_cut(length):
    whole, streamed = OfflineMotion(load_model(DEFAULT)), OfflineMotion(load_model(DEFAULT))
    targets = np.concatenate([whole.feed(TALK[:length]), whole.finish()])
    assert len(targets) == -(-length // 320)
    parts = [streamed.feed(part) for part in cut(TALK[:length], 0)] + [streamed.finish()]
    np.testing.assert_allclose(np.concatenate(parts), targets, atol=1e-9)


def test_offline_motion_starts_before_the_first_word_and_live_motion_after():
    talk = recording(quiet(2), hum(2))
    offline = OfflineMotion(load_model(DEFAULT))
    known = np.concatenate([offline.feed(talk), offline.finish()])
    known_start, live_start = [
        np.argmax(np.abs(p - REST_RAD).max(axis=1) > 1e-3) for p in (known, Pipeline(DEFAULT).feed(talk))
    ]
    assert 75 < known_start < 100 < live_start < 125


def play(arrivals, ticks):
    """A sine through the jitter buffer. `arrivals` maps a tick to the sizes of buffers just before it."""
    playout, heard, played = Playout(), 0, []
    for tick in range(ticks):
        for count in arrivals.get(tick, []):
            frames = np.arange(heard // 640 * 2, (heard + count) // 640 * 2)
            playout.push(REST_RAD + sine(frames)[:, None], count)
            heard += count
        played.append(playout.pop()[0])
    return np.array(played)


def sine(frames):
    return 0.3 * (1 - np.cos(np.maximum(frames, 0) * 0.08))


@pytest.mark.parametrize("size", [160, 1365, 2730])
def test_playout_is_steady_and_one_buffer_late(size):
    arrivals = {}
    for end in range(size, 400 * 320, size):
        arrivals.setdefault(-(-end // 320), []).append(size)
    played = play(arrivals, 400)
    errors = [np.abs(played - sine(np.arange(400) - delay)).max() for delay in range(15)]
    assert min(errors) < 0.01 and abs(np.argmin(errors) - size / 320) <= 2


def test_playout_skips_a_backlog_without_a_jump():
    arrivals = {tick: [1280] for tick in range(4, 300, 4) if not 100 < tick < 160}
    arrivals[160] = [1280] * 15
    played = play(arrivals, 300)
    assert np.abs(np.diff(played)).max() < 0.08
    assert min(np.abs(played - sine(np.arange(300) - delay))[220:].max() for delay in range(4, 15)) < 0.01


def test_live_motion_reports_level_and_speech():
    motion = LiveMotion(load_model(DEFAULT))
    motion.hear(TALK[:8000])
    assert not motion.speaking and abs(motion.level_dbfs - 20 * np.log10(3 / 32768)) < 0.5
    motion.hear(TALK[8000:24000])
    assert motion.speaking and motion.level_dbfs > -35
