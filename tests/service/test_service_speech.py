"""`say` and `play`."""

import os
import time

import numpy as np
import pytest
import soundfile
import soxr

from cospeech.joints import JOINTS
from cospeech_host.synth import synthesise
from cospeech_host.virtual_pepper import wait_until

WAIT_MS = 30_000


@pytest.fixture(autouse=True)
def voice(need):
    need.program("espeak-ng")


def test_say_speaks_sentence_by_sentence_without_the_animation_tags(rig):
    rig.pepper.set_call_fault("ALTextToSpeech.sayToFile", delay_s=0.2)
    text = "^start(animations/Stand/Gestures/Hey_1) \\rspd=130\\Good morning to you! ^wait(x) Café?"
    future = rig.service.say(text, {"bodyLanguageMode": "contextual"}, _async=True)
    rig.wait_for_lift()
    assert rig.service.status().items() >= {"state": "running", "source": "say", "queued": 1}.items()
    assert future.value(WAIT_MS) is True
    assert len(rig.sounds("finished")) == 2
    first, second = rig.calls("ALTextToSpeech.sayToFile")
    assert [first.args[0], second.args[0]] == ["\\rspd=130\\Good morning to you!", "\\rspd=130\\Café?"]
    assert rig.calls("ALAudioPlayer.play")[0].time_s < rig.calls("ALAudioPlayer.loadFile")[1].time_s
    assert rig.wait_for(state="stopped")["reason_code"] == "finished"
    assert rig.pepper.service("ALAudioPlayer").getLoadedFilesIds() == []


def test_say_can_be_asked_for_no_gestures_or_for_nothing(rig):
    assert rig.service.say("Hi", [["bodyLanguageMode", "disabled"]]) is True
    assert rig.service.say(" ^run(animations/Wave) ") is True
    assert len(rig.sounds("finished")) == 1 and rig.pepper.commands(rig.since_s) == []


def test_play_follows_the_sound_card_and_matches_synth(rig):
    """The sound starts late, on a clock 3% fast: over these seconds, as bad as 0.02% over ten minutes."""
    samples, rate = rig.speech[: 4 * 16000], 1.03
    path = rig.scratch / "entrée $(d'honneur).wav"
    one_dead_channel = soxr.resample(samples / 32768, 16000, 44100)[:, None] * [1, 0]
    soundfile.write(path, one_dead_channel, 44100, subtype="PCM_24")
    rig.pepper.set_player_faults(start_delay_s=0.3, rate=rate)
    assert rig.service.play(str(path)) is True

    expected = synthesise(rig.data_folder / "models/left", samples)[:, JOINTS.index("LElbowRoll")]
    trace = rig.pepper.command_trace(rig.since_s)
    audio_times_s = (trace.times_s - rig.sounds()[0].time_s) * rate
    late = (audio_times_s > 2) & (audio_times_s < 3.8)
    lags_s = np.arange(-0.3, 0.3, 0.005)
    rows = [
        np.interp(audio_times_s[late] - lag_s, np.arange(len(expected)) / 50, expected) for lag_s in lags_s
    ]
    errors = np.median(np.abs(np.array(rows) - trace.of("LElbowRoll")[late]), axis=1)
    assert abs(lags_s[errors.argmin()]) <= 0.04
    assert errors.min() < 0.25 * expected[100:190].std()


def test_calls_are_played_in_order_and_one_can_be_cancelled_alone(rig):
    paths = [rig.wav(0.3, f"{number}.wav") for number in range(4)]
    rig.pepper.set_player_faults(start_delay_s=0.2)
    futures = [rig.service.play(path, _async=True) for path in paths]
    wait_until(lambda: rig.service.status()["queued"] >= 3)
    futures[3].cancel()
    assert [future.value(WAIT_MS) for future in futures] == [True, True, True, False]
    assert [sound.what for sound in rig.sounds()] == paths[:3]


def test_stop_silences_our_sound_alone_and_empties_a_full_queue(rig):
    path = rig.wav(60)
    other_app = rig.pepper.service("ALAudioPlayer").playFile(rig.wav(60, "music.wav"), _async=True)
    futures = [rig.service.play(path, _async=True) for _ in range(32)]
    rig.wait_for(queued=32)
    with pytest.raises(RuntimeError, match="32 say and play calls are already waiting"):
        rig.service.say("One too many")
    rig.wait_for_lift()
    rig.service.stop()
    assert [future.value(WAIT_MS) for future in futures] == [False] * 32
    assert [sound.what for sound in rig.sounds("stopped")] == [path] and not other_app.isFinished()
    rig.pepper.service("ALAudioPlayer").stopAll()
    other_app.wait(WAIT_MS)


def test_play_takes_over_from_listening_which_then_resumes(rig):
    rig.gesture()
    future = rig.service.play(rig.wav(60), {"model": "right"}, _async=True)
    rig.wait_for_lift("R")
    assert rig.service.status().items() >= {"source": "play", "started": True, "model": "right"}.items()
    rig.service.stopSpeaking()
    assert future.value(WAIT_MS) is False
    rig.wait_for(source="listen", model="left")
    rig.wait_for_lift("L")


def test_it_ignores_its_own_echo_after_speech_without_gestures_too(rig):
    rig.gesture()
    rig.service.play(rig.wav(60), {"bodyLanguageMode": "disabled"}, _async=True)
    wait_until(lambda: rig.abilities() == rig.found, what="it to let go of the robot")
    silenced_at_s = time.monotonic()
    rig.service.stopSpeaking()
    wait_until(lambda: rig.service.status()["level_dbfs"] > -100, what="it to listen again")
    assert time.monotonic() - silenced_at_s >= 0.5


def test_a_model_swapped_during_play_takes_over(rig):
    rig.service.play(rig.wav(60), _async=True)
    rig.wait_for_lift("L")
    rig.service.setSetting("model", "right")
    rig.wait_for_lift("R")
    assert len(rig.sounds()) == 1


def test_a_resting_robot_still_speaks_and_says_why_it_is_still(rig):
    motion = rig.pepper.service("ALMotion")
    motion.rest()
    rig.service.play(rig.wav(60), _async=True)
    rig.wait_for(state="running", reason_code="resting")
    wait_until(rig.sounds)
    assert rig.pepper.commands(rig.since_s) == []
    motion.wakeUp()


@pytest.mark.parametrize(
    "method", ["ALTextToSpeech.sayToFile", "ALAudioPlayer.loadFile", "ALAudioPlayer.play"]
)
def test_a_failing_voice_or_player_fails_the_call_and_nothing_more(rig, method):
    rig.pepper.set_call_fault(method, error="No space left on device")
    with pytest.raises(RuntimeError, match=f"^{method} failed: .*No space left"):
        rig.service.say("Hello")
    assert "No space left" in rig.service.status()["reason"]
    assert rig.pepper.service("ALAudioPlayer").getLoadedFilesIds() == []


def test_stop_does_not_wait_for_a_slow_voice(rig):
    rig.pepper.set_call_fault("ALTextToSpeech.sayToFile", delay_s=1.5)
    future = rig.service.say("Hello", _async=True)
    asked_at_s = wait_until(lambda: rig.calls("ALTextToSpeech.sayToFile"))[0].time_s
    rig.service.stop()
    assert future.value(WAIT_MS) is False
    wait_until(lambda: time.monotonic() > asked_at_s + 1.7)
    assert rig.sounds() == []


def test_what_cannot_be_played_is_refused_in_one_sentence(rig):
    os.mkfifo(rig.scratch / "pipe.wav")
    (rig.scratch / "secret.wav").write_text("password")
    soundfile.write(rig.scratch / "song.ogg", rig.speech[:1600], 16000)
    for path, complaint in [
        ("speech.wav", "must be absolute"),
        ("/nowhere/é.wav", "/nowhere/é.wav cannot be read on the robot: No such file"),
        (str(rig.scratch), "is not a file"),
        (str(rig.scratch / "pipe.wav"), "is not a file"),
        (str(rig.scratch / "secret.wav"), "only to WAV files"),
        (str(rig.scratch / "song.ogg"), "only to WAV files"),
        ("/a\0b", "must be text"),
        ("/" + "a" * 2000, "limit of 1024 characters"),
    ]:
        with pytest.raises(RuntimeError, match=complaint) as refusal:
            rig.service.play(path)
        assert "\n" not in str(refusal.value) and "password" not in str(refusal.value)
    assert rig.calls("ALAudioPlayer") == []
