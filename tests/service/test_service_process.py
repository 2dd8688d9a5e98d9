"""The process: booting, being ended or killed, and a wall clock that jumps."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cospeech.joints import REST_RAD
from cospeech_host.robot.package import write_package
from cospeech_host.virtual_pepper import wait_until

JUMPING_CLOCK = """
import itertools, time
real_time, jumps = time.time, itertools.cycle([-3600, 86400, 0, 7200, -86400])
time.time = lambda: real_time() + next(jumps)
"""


def test_sigterm_eases_out_and_puts_everything_back(make_rig):
    rig = make_rig()
    rig.launch()
    rig.service.start()
    future = rig.service.play(rig.wav(60), _async=True)
    rig.wait_for_lift()
    assert rig.program.terminate() == 0
    assert future.value(30_000) is False
    assert rig.pepper.commands()[-1].angles == pytest.approx(REST_RAD, abs=2e-3)
    assert rig.pepper.events("CoSpeech/State")[-1].value == "stopped"


def test_after_kill_9_the_next_start_clears_up(need, make_rig):
    need.program("espeak-ng")
    rig = make_rig()
    rig.launch()
    rig.service.start()
    rig.service.say("This sentence goes on, " * 12, _async=True)
    rig.wait_for_lift()
    rig.program.kill()
    state = rig.pepper.state()
    assert rig.abilities() != rig.found and state["loudspeaker_playing"] and state["audio_subscribers"]

    wait_until(lambda: not rig.pepper.has_service("CoSpeech"))
    rig.launch()
    state = rig.pepper.state()
    assert rig.abilities() == rig.found and not state["audio_subscribers"]
    assert wait_until(lambda: rig.sounds("stopped")) and not list(rig.scratch.glob("cospeech-say-*"))
    rig.gesture()


def test_it_waits_for_services_that_appear_late(make_rig):
    late = ["ALMemory", "ALMotion", "ALAudioDevice", "ALAutonomousLife", "ALBasicAwareness"]
    rig = make_rig(absent=late)
    rig.launch(wait=False)
    wait_until(lambda: "Waiting for ALMemory" in rig.program.log())
    rig.pepper.restore_service("ALMemory")
    rig.service = rig.pepper.service("CoSpeech")
    with pytest.raises(RuntimeError, match="ALMotion is not running"):
        rig.service.start()
    rig.pepper.restore_service("ALMotion")
    rig.service.start()
    assert "ALAudioDevice is not running" in rig.wait_for(reason_code="no_audio")["reason"]
    rig.pepper.clear_faults()
    rig.talk()
    rig.wait_for_lift()
    wait_until(lambda: rig.abilities()["awareness_paused"])


def test_it_waits_for_a_naoqi_that_is_not_yet_listening(make_rig):
    rig = make_rig()
    with ThreadPoolExecutor() as background:
        restart = background.submit(rig.pepper.restart_naoqi, 1.5)
        wait_until(lambda: not rig.pepper.session.isConnected() or restart.done())
        rig.launch(wait=False)
        restart.result()
    rig.service = rig.pepper.service("CoSpeech")
    rig.gesture()


def test_when_naoqi_restarts_it_exits_and_the_installed_package_takes_over(make_rig):
    rig = make_rig()
    rig.launch()
    rig.gesture()
    rig.pepper.install(write_package(rig.scratch))
    second_log = rig.pepper.service_log_folder / "cospeech.cospeech"
    wait_until(lambda: second_log.exists() and "already running" in second_log.read_text())
    assert rig.abilities() != rig.found, "a second copy must leave the first one's pauses alone"

    rig.pepper.restart_naoqi()
    assert rig.program.process.wait(30) == 0 and "NAOqi has gone" in rig.program.log()
    rig.service = rig.pepper.service("CoSpeech")
    assert (
        rig.service.status().items() >= {"state": "stopped", "package": "cospeech", "model": "left"}.items()
    )
    rig.gesture()
    rig.service.stop()
    rig.wait_for(state="stopped")


def test_a_jumping_wall_clock_changes_nothing(make_rig):
    rig = make_rig()
    (rig.scratch / "sitecustomize.py").write_text(JUMPING_CLOCK)
    rig.launch(env={"PYTHONPATH": str(rig.scratch)})
    rig.gesture()
    for offset_s in (-3600.0, 86400.0):
        rig.pepper.set_audio_faults(clock_offset_s=offset_s)
        rig.wait_for_commands(15)
    assert rig.service.status()["reason_code"] == ""
    assert rig.service.play(rig.wav(0.5)) is True
