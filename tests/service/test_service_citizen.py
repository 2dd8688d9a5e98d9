"""What the service pauses, and when it stops by itself."""

import time

import numpy as np
import pytest

from cospeech.joints import JOINTS, REST_RAD
from cospeech_host.virtual_pepper import wait_until

FIGHTERS = ("BackgroundMovement", "ListeningMovement", "SpeakingMovement")


def is_paused(rig):
    state = rig.abilities()
    return state["awareness_paused"] and not any(state["abilities"][name] for name in FIGHTERS)


def assert_lets_go_at_once(rig, reason_code):
    """It sends nothing more, not even the way back to rest."""
    rig.wait_for(state="stopped", reason_code=reason_code)
    last = rig.pepper.command_trace(rig.since_s).of("LShoulderPitch")[-1]
    assert REST_RAD[JOINTS.index("LShoulderPitch")] - last > 0.1


def test_it_pauses_only_what_fights_for_the_joints_and_again_after_life_changes(rig):
    rig.service.start()
    assert is_paused(rig) and rig.abilities()["abilities"]["AutonomousBlinking"]
    for state in ("interactive", "solitary"):
        rig.pepper.set_life_state(state)
        wait_until(lambda: is_paused(rig), what="the abilities to be paused again")
    changes = [
        call for call in rig.calls("ALMotion") if "Protection" in call.method or "Stiffnesses" in call.method
    ]
    assert all(call.method.startswith("get") for call in changes)


def test_what_the_owner_had_switched_off_stays_off(rig):
    listening, awareness = rig.pepper.service("ALListeningMovement"), rig.pepper.service("ALBasicAwareness")
    listening.setEnabled(False)
    awareness.pauseAwareness()
    before = rig.abilities()
    rig.service.start()
    rig.service.stop()
    rig.wait_for(state="stopped")
    assert rig.abilities() == before
    listening.setEnabled(True)
    awareness.resumeAwareness()


def test_disabling_life_meanwhile_is_not_undone(rig):
    rig.service.start()
    rig.pepper.set_life_state("disabled")
    rig.wait_for(state="stopped", reason_code="resting")
    assert [name for name, is_on in rig.abilities()["abilities"].items() if is_on] == ["SpeakingMovement"]
    rig.pepper.set_life_state("solitary")


def test_the_head_can_be_left_to_face_tracking_and_taken_back(rig):
    rig.pepper.place_person([1.0, -1.0, 1.5])
    rig.gesture({"leave_head": True})
    assert not rig.abilities()["awareness_paused"]
    assert all(command.names == list(JOINTS[2:]) for command in rig.pepper.commands(rig.since_s))
    wait_until(lambda: rig.pepper.angles()["HeadYaw"] < -0.5, what="the head to find the person")
    rig.service.setSetting("leave_head", False)
    wait_until(lambda: rig.pepper.angles()["HeadYaw"] > 0.1, what="the head to gesture")
    rig.pepper.remove_person()


@pytest.mark.parametrize("source", ["listen", "play"])
def test_a_touch_on_the_head_freezes_the_gestures_before_they_ease_out(rig, source):
    if source == "listen":
        rig.gesture()
    else:
        future = rig.service.play(rig.wav(60), _async=True)
        rig.wait_for_lift()
    rig.pepper.touch("left_hand")
    assert rig.service.status()["state"] == "running"
    touched_at_s = rig.pepper.touch("head_front" if source == "play" else "head")
    rig.wait_for(state="stopped", reason_code="head_touched")
    angles = rig.pepper.command_trace(touched_at_s).of(JOINTS)
    is_held = (np.abs(np.diff(angles, axis=0)).max(axis=1) < 1e-6) & (
        np.abs(angles - REST_RAD).max(axis=1) > 0.1
    )[1:]
    assert is_held.sum() >= 20 and angles[-1] == pytest.approx(REST_RAD, abs=2e-3)
    if source == "play":
        assert future.value(30_000) is False


def test_it_stops_at_rest_and_never_wakes_the_robot(rig):
    rig.gesture()
    motion = rig.pepper.service("ALMotion")
    motion.rest()
    assert_lets_go_at_once(rig, "resting")
    with pytest.raises(RuntimeError, match="^Pepper is resting"):
        rig.service.start()
    assert rig.calls("ALMotion.wakeUp") == []
    motion.wakeUp()


def test_nothing_takes_the_joints_back_while_the_robot_sinks_to_rest(rig):
    rig.service.play(rig.wav(60), _async=True)
    rig.wait_for_lift()
    rig.pepper.service("ALMemory").raiseEvent("ALMotion/Stiffness/restStarted", True)
    rig.wait_for(reason_code="resting")
    rig.service.stopSpeaking()
    rig.wait_for(state="stopped")
    sinking_at_s, motion = time.monotonic(), rig.pepper.service("ALMotion")
    assert motion.robotIsWakeUp() and rig.service.play(rig.wav(0.3, "next.wav")) is True
    assert rig.pepper.commands(sinking_at_s) == []
    motion.rest()
    motion.wakeUp()
    rig.service.start()


def test_it_refuses_to_start_with_limp_arms(rig):
    motion = rig.pepper.service("ALMotion")
    motion.setStiffnesses(list(JOINTS[2:14]), 0.0)
    with pytest.raises(RuntimeError, match="motors off"):
        rig.service.start()
    motion.setStiffnesses(list(JOINTS[2:14]), 1.0)


def test_it_stops_in_safeguard(rig):
    rig.gesture()
    rig.pepper.set_life_state("safeguard")
    assert_lets_go_at_once(rig, "safeguard")
    assert not rig.abilities()["abilities"]["BackgroundMovement"], "it must not set the robot breathing"
    with pytest.raises(RuntimeError, match="safeguard"):
        rig.service.start()
    rig.pepper.set_life_state("solitary")


def test_a_hot_joint_is_named_and_lowered_and_blocks_a_start_until_it_cools(rig):
    rig.gesture()
    rig.pepper.heat("LShoulderPitch", 1)
    assert "LShoulderPitch" in rig.wait_for(state="stopped", reason_code="hot_joints")["reason"]
    assert rig.pepper.commands(rig.since_s)[-1].angles == pytest.approx(REST_RAD, abs=2e-3)
    with pytest.raises(RuntimeError, match="Too hot: LShoulderPitch"):
        rig.service.start()
    rig.pepper.heat("LShoulderPitch", 0)
    rig.service.start()


def test_arms_slowed_by_collision_protection_are_reported(rig):
    rig.pepper.set_obstacles("LArm")
    rig.service.start()
    rig.talk()
    assert "collision protection" in rig.wait_for(state="running", reason_code="obstacle")["reason"]
    rig.pepper.set_obstacles()
    rig.wait_for(state="running", reason_code="")


def test_changes_are_published_as_signals_and_events(rig):
    states, settings = [], []
    state_link = rig.service.stateChanged.connect(lambda status: states.append(status["state"]))
    settings_link = rig.service.settingsChanged.connect(settings.append)
    rig.gesture()
    rig.service.setSetting("style", "calm")
    rig.service.stop()
    wait_until(lambda: "stopped" in states and settings)
    rig.service.stateChanged.disconnect(state_link)
    rig.service.settingsChanged.disconnect(settings_link)

    def raised(name):
        return [event.value for event in rig.pepper.events(f"CoSpeech/{name}", rig.since_s)]

    assert list(dict.fromkeys(states)) == ["running", "stopping", "stopped"]
    assert settings[0]["style"] == "calm"
    wait_until(lambda: raised("State")[-3:] == ["running", "stopping", "stopped"], what="the state's events")
    assert raised("Source")[-2:] == ["listen", ""] and True in raised("Speaking")
    assert raised("ReasonCode")[-1] == "requested"


def test_the_page_comes_back_with_a_tablet_that_vanished(rig):
    assert rig.service.hideTablet() is False and rig.calls("ALTabletService") == []
    assert rig.service.showTablet() is True
    url = rig.pepper.state()["tablet_url"]
    assert url == f"http://198.18.0.1/apps/{rig.service.status()['package']}/"

    rig.service.start()
    rig.pepper.remove_service("ALTabletService")
    assert rig.service.showTablet() is False and rig.service.status()["state"] == "running"
    returned_at_s = time.monotonic()
    rig.pepper.restore_service("ALTabletService")
    assert wait_until(lambda: rig.pepper.calls("ALTabletService.showWebview", returned_at_s))[0].args == [url]
    assert rig.service.hideTablet() is True and rig.pepper.state()["tablet_url"] == ""


def test_it_stops_when_pushed(rig):
    """Last, because a push keeps it from starting for a moment."""
    rig.gesture()
    rig.pepper.service("ALMemory").raiseEvent("ALMotion/RobotPushed", True)
    assert_lets_go_at_once(rig, "pushed")
