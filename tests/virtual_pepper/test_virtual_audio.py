import time

import numpy as np
import pytest
import soundfile

from cospeech_host.virtual_pepper import wait_until
from cospeech_host.virtual_pepper.hardware import sounds


@pytest.fixture
def listen(need):
    qi = need.module("qi")
    sessions = []

    class Sink:
        def __init__(self, received):
            self.received = received

        @qi.bind(qi.Void, [qi.Int32, qi.Int32, qi.List(qi.Int32), qi.Buffer])
        def processRemote(self, channels, count, stamp, pcm):
            self.received.append((channels, count, stamp, np.frombuffer(bytes(pcm), "<i2")))

    def subscribe(pepper, *preferences):
        received = []
        session = qi.Session()
        sessions.append(session)
        session.connect(pepper.url)
        session.listen("tcp://127.0.0.1:0")
        session.registerService("Sink", Sink(received))
        if preferences:
            session.service("ALAudioDevice").setClientPreferences("Sink", *preferences)
        session.service("ALAudioDevice").subscribe("Sink")
        return received

    yield subscribe
    for session in sessions:
        session.close()


def next_buffers(received, count):
    """Buffers captured from now on. Those on their way are skipped by their stamps."""
    now_s = time.time()

    def later():
        return [buffer for buffer in list(received) if buffer[2][0] + buffer[2][1] / 1e6 > now_s + 0.01]

    wait_until(lambda: len(later()) >= count)
    return later()[:count]


@pytest.mark.parametrize(("buffer_ms", "count"), [(85, 1365), (170, 2730)])
def test_real_samples_arrive_intact(make_pepper, listen, sample_speech, buffer_ms, count):
    pepper = make_pepper(buffer_ms=buffer_ms, noise_rms=0)
    received = listen(pepper, 16000, 3, 0)
    spoken = sample_speech[10000:16000]
    pepper.play_audio(spoken, wait=True)
    next_buffers(received, 1)
    pepper.service("ALAudioDevice").unsubscribe("Sink")
    assert {buffer[:2] for buffer in received} == {(1, count)}
    assert spoken.tobytes() in np.concatenate([buffer[3] for buffer in received]).tobytes()
    assert [buffer.samples for buffer in pepper.buffers()] == [count] * len(received)


def test_without_preferences_audio_is_four_channels_at_48_khz_with_the_fan_in_it(pepper, listen):
    device = pepper.service("ALAudioDevice")
    with pytest.raises(RuntimeError, match="Can't find service"):
        device.subscribe("Nobody")
    with pytest.raises(RuntimeError, match="16000 Hz with one"):
        device.setClientPreferences("Sink", 16000, 0, 0)
    channels, count, _, samples = next_buffers(listen(pepper), 1)[0]
    device.unsubscribe("Sink")
    assert (channels, count, len(samples)) == (4, 4096, 4 * 4096)
    assert 150 < samples.std() < 320


def test_audio_faults(pepper, listen):
    received = listen(pepper, 16000, 3, 0)
    pepper.set_audio_faults(sizes=[1, 700], gain=0)
    buffers = next_buffers(received, 5)[1:]
    assert {buffer[1] for buffer in buffers} == {1, 700}
    assert not any(buffer[3].any() for buffer in buffers)

    pepper.set_audio_faults(repeat=2, gain=1000)
    first, second = next_buffers(received, 2)
    assert first[2] == second[2] and first[3].max() == 32767

    pepper.set_audio_faults(burst=5)
    since_s = time.monotonic()
    wait_until(lambda: (np.diff([buffer.time_s for buffer in pepper.buffers(since_s)]) > 4 * 0.085).any())

    pepper.set_audio_faults(stopped=True)
    stopped_s = time.time()
    pepper.play_audio(np.ones(4000, np.int16), wait=True)
    pepper.service("ALAudioDevice").unsubscribe("Sink")
    assert received[-1][2][0] + received[-1][2][1] / 1e6 < stopped_s + 0.01


def test_speech_files_have_their_languages_rate_and_play(pepper, tmp_path):
    speech, player = pepper.service("ALTextToSpeech"), pepper.service("ALAudioPlayer")
    path = str(tmp_path / "said.wav")
    for language, text, rate_hz in [
        ("Japanese", "こんにちは", 16000),
        ("English", r"Hello \pau=60000\ there", 22050),
    ]:
        speech.setLanguage(language)
        speech.sayToFile(text, path)
        samples, found_hz = soundfile.read(path)
        assert found_hz == rate_hz and np.abs(samples).max() > 0.1

    track = player.loadFile(path)
    assert 60 < player.getFileLength(track) < 63
    playing = player.play(track, _async=True)
    wait_until(lambda: player.getCurrentPosition(track) > 0.1)
    assert not playing.isFinished()
    player.pause(track)
    playing.value()
    assert [(sound.state, sound.what) for sound in pepper.sounds()] == [("started", path), ("stopped", path)]
    with pytest.raises(RuntimeError, match="absolute"):
        player.loadFile("said.wav")

    speech.say("Hi")
    assert [event.value[1] for event in pepper.events("ALTextToSpeech/Status")] == [
        "enqueued",
        "started",
        "done",
    ]


def test_without_espeak_the_voice_is_borrowed_from_the_sample(monkeypatch):
    monkeypatch.setenv("PATH", "")
    voice = sounds.speak("Thirty characters are spoken..", "en-us", 100, 22050)
    assert len(voice) / 22050 == pytest.approx(2, abs=0.1)
    assert voice.std() > 1000


def test_parec_gives_the_virtual_loudspeakers_and_not_the_room(pepper, cospeech, sample_speech):
    pepper.play_audio(sample_speech, loop=True)
    cospeech.start({"source": "loudspeaker"})
    speech = pepper.service("ALTextToSpeech")
    speech.say("Another app is talking. " * 20, _async=True)
    wait_until(lambda: cospeech.status()["speaking"])
    speech.stopAll()
    wait_until(
        lambda: (status := cospeech.status())["level_dbfs"] < -90 and status["reason_code"] != "no_audio"
    )
