import math
import socket

import pytest

from cospeech.errors import CospeechError
from cospeech_host.virtual_pepper import wait_until


def test_every_life_change_undoes_an_apps_settings(pepper):
    life, motion = pepper.service("ALAutonomousLife"), pepper.service("ALMotion")
    life.setAutonomousAbilityEnabled("BackgroundMovement", False)
    assert not life.getAutonomousAbilityEnabled("All") and not motion.getBreathEnabled("Arms")
    pepper.service("ALBasicAwareness").pauseAwareness()
    pepper.service("ALTabletService").showWebview("http://localhost/")
    motion.setCollisionProtectionEnabled("Arms", False)

    life.setState("interactive")
    state = pepper.state()
    assert all(state["abilities"].values()) and not state["awareness_paused"] and not state["tablet_url"]
    assert motion.getCollisionProtectionEnabled("LArm")
    with pytest.raises(RuntimeError, match="interactive"):
        life.setState("solitary")

    pepper.push()
    wait_until(lambda: life.getState() == "solitary")
    life.setState("disabled")
    assert [name for name, enabled in pepper.state()["abilities"].items() if enabled] == ["SpeakingMovement"]
    states = [event.value for event in pepper.events("AutonomousLife/State")]
    assert states == ["solitary", "interactive", "safeguard", "solitary", "disabled"]


def test_awareness_takes_the_head_until_it_is_paused(pepper):
    memory, motion = pepper.service("ALMemory"), pepper.service("ALMotion")

    def head_reaches(yaw_rad):
        motion.setAngles("HeadYaw", -0.5, 0.5)
        return abs(pepper.angles()["HeadYaw"] - yaw_rad) < 0.05

    pepper.place_person((1.5, 0, 1.6), number=7)
    pepper.place_person((1.5, 1.5, 1.6), number=7, walk_s=0.3)
    wait_until(lambda: abs(pepper.angles()["HeadYaw"] - math.pi / 4) < 0.05)
    for _ in range(20):
        head_reaches(0)
    wait_until(lambda: memory.getData("PeoplePerception/VisiblePeopleList") == [7])
    assert pepper.angles()["HeadYaw"] > 0.5
    wait_until(lambda: memory.getData("PeoplePerception/Person/7/PositionInRobotFrame") == [1.5, 1.5, 1.6])

    pepper.service("ALBasicAwareness").pauseAwareness()
    wait_until(lambda: head_reaches(-0.5))
    wait_until(lambda: memory.getData("PeoplePerception/VisiblePeopleList") == [])


def test_events_reach_subscribers_and_arguments_are_checked(pepper):
    memory, heard = pepper.service("ALMemory"), []
    subscriber = memory.subscriber("MiddleTactilTouched")
    link = subscriber.signal.connect(heard.append)
    pepper.touch()
    wait_until(lambda: sorted(heard) == [0.0, 1.0])
    subscriber.signal.disconnect(link)
    with pytest.raises(RuntimeError, match="not found"):
        memory.getData("No/Such/Key")
    with pytest.raises(RuntimeError, match="must be a str"):
        memory.getData(1)
    assert not hasattr(memory, "tick")


def test_services_can_be_late_slow_raising_and_gone(make_pepper):
    pepper = make_pepper(absent=["ALMotion"])
    assert not pepper.has_service("ALMotion")
    pepper.restore_service("ALMotion")
    motion = pepper.service("ALMotion")

    pepper.set_call_fault("ALMotion.getAngles", error="bus error")
    with pytest.raises(RuntimeError, match=r"^ALMotion::getAngles: bus error$"):
        motion.getAngles("Head", True)
    pepper.set_call_fault("ALMotion", delay_s=0.2)
    motion.setAngles("HeadYaw", 0.1, 0.1)
    assert pepper.commands()[0].time_s - pepper.calls("ALMotion.setAngles")[0].time_s >= 0.2

    pepper.remove_service("ALMotion")
    with pytest.raises(RuntimeError):
        motion.robotIsWakeUp()
    pepper.clear_faults()
    assert len(pepper.service("ALMotion").getAngles("Body", True)) == 17


def test_a_restart_drops_sessions_and_settings_but_keeps_the_record(pepper):
    pepper.service("ALBackgroundMovement").setEnabled(False)
    old_session = pepper.session
    pepper.restart_naoqi()
    assert not old_session.isConnected()
    assert pepper.service("ALBackgroundMovement").isEnabled()
    assert [call.method for call in pepper.calls("ALBackgroundMovement")] == ["setEnabled", "isEnabled"]


def test_a_port_in_use_is_reported(make_pepper):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CospeechError, match="did not start"):
        make_pepper(port=taken.getsockname()[1])
