"""Gesturing along with the microphones, and with audio that misbehaves."""

import sys
import time

import numpy as np
import pytest

from cospeech.joints import JOINTS, REST_RAD, TOP_SPEED_RAD_S
from cospeech_host.virtual_pepper import wait_until
from service_fixtures import LIFT_RAD


def test_the_shipped_model_rests_under_the_fan_and_gestures_to_speech(rig):
    rig.service.start({"model": "default"})
    assert (
        rig.service.status().items() >= {"state": "running", "source": "listen", "model": "default"}.items()
    )
    rig.wait_for_commands(50)
    assert rig.service.status()["reason_code"] == "silence"
    assert np.ptp(rig.pepper.command_trace(time.monotonic() - 0.2).of(JOINTS), axis=0).max() < 0.01

    rig.talk()
    status = rig.wait_for(speaking=True, reason="")
    assert -50 < status["level_dbfs"] < 0
    assert status["diagnostics"]["buffer_samples"] == 1365
    arms = [name for name in JOINTS if "Shoulder" in name or "Elbow" in name]
    wait_until(lambda: max(abs(rig.commanded(name)) for name in arms) > 0.3, what="a gesture")

    rig.service.stop()
    assert rig.service.status()["state"] == "stopping"
    assert rig.wait_for(state="stopped")["reason_code"] == "requested"
    commands = rig.pepper.commands(rig.since_s)
    assert all(command.names == list(JOINTS) for command in commands)
    assert commands[-1].angles == pytest.approx(REST_RAD, abs=2e-3)
    assert np.median(np.diff([command.time_s for command in commands])) == pytest.approx(0.02, abs=0.004)


def test_it_blends_in_from_the_measured_pose_at_a_speed_matched_to_each_step(rig):
    motion = rig.pepper.service("ALMotion")
    motion.angleInterpolationWithSpeed(["RShoulderRoll"], [-0.7], 1.0)
    since_s = time.monotonic()
    rig.service.start()
    wait_until(lambda: rig.pepper.commands(since_s) and abs(rig.commanded("RShoulderRoll")) < 0.01)
    trace = rig.pepper.command_trace(since_s)
    roll = trace.of("RShoulderRoll")
    assert roll[0] < -0.55 and np.abs(np.diff(roll)).max() < 1.1 * 0.02
    needed = (np.abs(np.diff(trace.of(JOINTS), axis=0)) / 0.02 / TOP_SPEED_RAD_S).max(axis=1)
    given = np.array([command.fractions[0] for command in rig.pepper.commands(since_s)])[1 : len(needed) + 1]
    assert (given >= needed).all() and (given <= np.maximum(1.2 * needed, 0.051)).all()


def test_size_and_model_change_in_mid_gesture(rig):
    rig.gesture()
    rig.service.setSetting("size", 1.4)
    rig.wait_for_lift("L", 1.2 * LIFT_RAD)
    rig.service.setSetting("model", "right")
    rig.wait_for_lift("R")
    wait_until(lambda: abs(rig.commanded("LShoulderPitch")) < 0.05)
    assert rig.service.status()["model"] == "right"


def test_choosing_another_microphone_subscribes_afresh(rig):
    rig.service.start()
    rig.service.setSetting("microphone", "rear")
    wait_until(lambda: len(rig.calls("ALAudioDevice.subscribe")) == 2)
    assert [call.args[1:3] for call in rig.calls("ALAudioDevice.setClientPreferences")] == [
        [16000, 3],
        [16000, 4],
    ]


def test_audio_that_stops_is_reported_and_the_gestures_come_back_with_it(rig):
    rig.gesture()
    rig.pepper.set_audio_faults(stopped=True)
    assert "ALAudioDevice" in rig.wait_for(state="running", reason_code="no_audio", speaking=False)["reason"]
    wait_until(lambda: abs(rig.commanded("LShoulderPitch")) < 0.01, what="the arm to come down")
    wait_until(lambda: len(rig.calls("ALAudioDevice.subscribe")) > 1, what="a fresh subscription")
    rig.pepper.clear_faults()
    rig.wait_for_lift()


def test_it_gestures_through_bursts_repeats_odd_sizes_and_clipping(rig):
    rig.gesture()
    for faults in ({"burst": 8}, {"repeat": 3}, {"sizes": [1, 2730, 159, 4096, 7]}, {"gain": 100.0}):
        rig.pepper.set_audio_faults(**faults)
        rig.wait_for_commands(40)
        rig.wait_for(state="running", reason_code="")
    assert rig.service.status()["diagnostics"]["repeated_buffers"] > 0


def test_after_falling_behind_it_drops_old_audio(rig):
    rig.gesture()
    dropped_s = rig.service.status()["diagnostics"]["dropped_audio_s"]
    sink = rig.pepper.service("CoSpeechMicrophone")
    backlog = rig.speech[: 5 * 16000]
    sink.processRemote(1, len(backlog), [0, 0], bytearray(backlog.tobytes()))
    assert rig.service.status()["diagnostics"]["dropped_audio_s"] - dropped_s >= 3


def test_a_microphone_that_gives_only_zeros_is_reported(rig):
    rig.pepper.set_audio_faults(gain=0.0, speed=4.0)
    rig.service.start()
    assert rig.wait_for(state="running", reason_code="muted")["level_dbfs"] == -100
    rig.pepper.clear_faults()
    rig.wait_for(reason_code="silence")


def test_nonsense_sent_to_the_audio_callback_does_no_harm(rig):
    rig.service.start()
    sink = rig.pepper.service("CoSpeechMicrophone")
    for channels, buffer in [
        (0, "abcd"),
        (1, "odd"),
        (4, "x"),
        (4, "abcdefghi"),
        (1, ""),
        ("1", 5),
        ([], None),
    ]:
        sink.processRemote(channels, -1, "now", buffer)
    rig.talk()
    rig.wait_for_lift()


def test_microphone_audio_is_written_nowhere(rig):
    def files():
        paths = [path for path in rig.scratch.rglob("*") if path.is_file() and "log" not in path.parts]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = files()
    rig.gesture()
    assert files() == before


def test_under_python_3_the_samples_arrive_intact(make_rig):
    rig = make_rig(buffer_ms=170, noise_rms=0.0)
    rig.launch(python=sys.executable)
    rig.service.start()
    tone = (3277 * np.sqrt(2) * np.sin(np.arange(16000) * 2 * np.pi * 443 / 16000)).astype(np.int16)
    rig.pepper.play_audio(tone, loop=True)
    wait_until(lambda: abs(rig.service.status()["level_dbfs"] + 20) < 0.2, what="a level of -20 dBFS")
    assert rig.service.status()["diagnostics"]["buffer_samples"] == 2730
    assert rig.service.say("Déjà vu.") is True
