import time
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cospeech_host.virtual_pepper import wait_until
from cospeech_host.virtual_pepper.hardware import joint_table
from cospeech_host.virtual_pepper.hardware.body import Body
from cospeech_host.virtual_pepper.hardware.curves import sample_curve
from cospeech_host.virtual_pepper.hardware.frames import position_6d
from cospeech_host.virtual_pepper.journal import Journal


def reaches(pepper, joint, angle):
    wait_until(lambda: abs(pepper.angles()[joint] - angle) < 2e-3, what=f"{joint} to reach {angle}")


def test_the_joint_table_agrees_with_the_makers_urdf(shared_data):
    urdf = ElementTree.parse(shared_data / "open" / "pepper.urdf")
    for column, name in enumerate(joint_table.NAMES):
        limit = urdf.find(f"joint[@name='{name}']/limit").attrib
        upper = 0.4451 if name == "HeadPitch" else float(limit["upper"])  # cut in NAOqi 2.5.8
        assert joint_table.MIN_RAD[column] == pytest.approx(float(limit["lower"]), abs=1e-3)
        assert joint_table.MAX_RAD[column] == pytest.approx(upper, abs=1e-3)
        assert joint_table.TOP_SPEED_RAD_S[column] == pytest.approx(float(limit["velocity"]))


@pytest.mark.parametrize("fraction", [0.1, 0.5, 1.0])
def test_a_joint_keeps_to_its_share_of_top_speed_and_arrives_at_rest(fraction):
    body = Body(Journal())
    body.aim([0], 2.0, fraction)
    path = np.array([(body.step(), body.commanded[0])[1] for _ in range(200)])
    assert np.diff(path).max() / 0.02 == pytest.approx(7.33998 * fraction)
    assert path.max() == pytest.approx(2.0, abs=0.01)
    assert path[-1] == pytest.approx(2.0)


def test_a_curve_follows_its_handles():
    straight = sample_curve(
        0.0, [1.0, 2.0], [[0.0, [3, -0.3, 0], [3, 0.3, 0.3]], [1.0, [3, -0.3, -0.3], [3, 0, 0]]]
    )
    assert np.interp([0.5, 1.25, 1.8], *straight.T) == pytest.approx([0, 0.25, 0.8])


def test_commands_move_the_joints_and_are_recorded(pepper):
    motion = pepper.service("ALMotion")
    before_s = time.monotonic()
    motion.setAngles(["HeadYaw", "HeadPitch"], [0.5, 0.2], 0.5)
    reaches(pepper, "HeadYaw", 0.5)
    (command,) = pepper.commands()
    assert command[1:] == (["HeadYaw", "HeadPitch"], [0.5, 0.2], [0.5, 0.5])
    assert before_s < command.time_s < time.monotonic()
    assert pepper.command_trace().of("HeadPitch").tolist() == [0.2]
    assert pepper.joint_trace(before_s).of("HeadYaw")[-1] == pytest.approx(
        motion.getAngles("Head", True)[0], abs=3e-3
    )
    assert pepper.violations() == []

    motion.setAngles("Head", [np.radians(119).item(), 0.44], 1.0)
    reaches(pepper, "HeadPitch", np.radians(13.5))
    assert pepper.violations() == ["HeadPitch = 0.4400 is out of range"]

    pepper.clear_records()
    for names, angles, fraction in [
        ("Tail", 0.0, 0.5),
        (["HeadYaw", "HeadPitch"], [0.1], 0.5),
        ("HeadYaw", float("nan"), 0.5),
        ("HeadYaw", "0.1", 0.5),
        ("HeadYaw", 0.1, 0.0),
        ("HeadYaw", 0.1, 1.5),
    ]:
        with pytest.raises(RuntimeError, match="ALMotion::setAngles"):
            motion.setAngles(names, angles, fraction)
    assert (len(pepper.violations()), pepper.commands()) == (6, [])


def test_nothing_moves_without_stiffness(make_pepper):
    pepper = make_pepper(life_state="disabled")
    motion = pepper.service("ALMotion")
    assert not motion.robotIsWakeUp()
    motion.setStiffnesses(["LArm", "Leg"], 1.0)
    limp = pepper.angles()
    motion.setAngles(["HeadYaw", "HipRoll", "LWristYaw"], [1.0, 0.3, 1.0], 0.5)
    reaches(pepper, "LWristYaw", 1.0)
    assert [pepper.angles()[joint] for joint in ("HeadYaw", "HipRoll")] == [limp["HeadYaw"], limp["HipRoll"]]
    assert motion.wakeUp()
    reaches(pepper, "LWristYaw", -0.031)


def test_only_blocking_calls_own_joints(pepper):
    motion = pepper.service("ALMotion")
    long_move = motion.angleInterpolation("HeadYaw", [0.5, 1.0], [100.0, 200.0], True, _async=True)
    wait_until(lambda: not motion.areResourcesAvailable(["Head"]))
    waiting = motion.angleInterpolationWithSpeed("HeadYaw", -0.3, 1.0, _async=True)
    motion.angleInterpolationBezier(["LHand"], [[0.2]], [[0.9]])
    assert not waiting.isFinished()
    motion.killTasksUsingResources(["HeadYaw"])
    long_move.value(), waiting.value()
    reaches(pepper, "HeadYaw", -0.3)


def test_obstacles_and_heat_hold_the_arms_back(pepper):
    motion, memory = pepper.service("ALMotion"), pepper.service("ALMemory")
    with pytest.raises(RuntimeError, match="owner"):
        motion.setExternalCollisionProtectionEnabled("All", False)
    pepper.set_obstacles("LArm")
    motion.setAngles(["LShoulderPitch", "RShoulderPitch"], 0.0, 0.5)
    reaches(pepper, "RShoulderPitch", 0.0)
    assert pepper.angles()["LShoulderPitch"] > 1.0
    assert wait_until(lambda: pepper.events("ALMotion/Safety/ChainVelocityClipped"))[0].value[0][0] == "LArm"

    pepper.heat("RElbowRoll", 2)
    assert memory.getData("Device/SubDeviceList/RElbowRoll/Temperature/Sensor/Status") == 2
    assert memory.getData("TemperatureStatusChanged") == [2, ["RElbowRoll"]]
    assert motion.getStiffnesses(["RHand", "LHand"]) == [0, 1]
    pepper.heat("KneePitch", 2)
    assert not motion.wakeUp() and not motion.robotIsWakeUp()


def test_the_head_is_where_the_urdf_puts_it(need, shared_data):
    urdf = need.module("yourdfpy").URDF.load(shared_data / "open" / "pepper.urdf", load_meshes=False)
    angles = {"KneePitch": 0.2, "HipPitch": -0.5, "HipRoll": 0.3, "HeadYaw": 0.7, "HeadPitch": -0.2}
    urdf.update_cfg(angles)
    from_knee = urdf.get_transform("Head", "Tibia")
    x, y, z, *turns = position_6d("Head", angles, in_torso=False)
    assert [x, y, z - 0.334] == pytest.approx(from_knee[:3, 3], abs=1e-3)
    assert Rotation.from_euler("xyz", turns).as_matrix() == pytest.approx(from_knee[:3, :3], abs=1e-3)
