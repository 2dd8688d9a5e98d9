"""The real service, under the robot's Python, on the virtual Pepper."""

import math
import time

import numpy as np
import pytest

from cospeech.joints import REST_RAD
from cospeech_host.paths import PROJECT_ROOT
from cospeech_host.virtual_pepper import wait_until

BOXES = PROJECT_ROOT / "behavior/boxes/behavior.xar"


def subscribers(rig):
    return [each[0] for each in rig.pepper.service("ALPeoplePerception").getSubscribersInfo()]


def wait_for_yaw(rig, yaw_rad):
    wait_until(
        lambda: abs(rig.commanded("HeadYaw") - yaw_rad) < 0.07, what=f"the head to turn to {yaw_rad:.2f}"
    )


def test_the_head_finds_a_walker_holds_still_and_is_handed_back(rig):
    rig.pepper.place_person([2, -1, 1.6])
    wait_until(lambda: rig.pepper.joint_trace(time.monotonic() - 0.3).of(["HeadYaw"]).min(initial=0) < -0.43)
    rig.service.start({"gaze": True})
    wait_until(lambda: rig.service.getGaze()["sees_partner"])
    assert rig.abilities()["awareness_paused"] and subscribers(rig) == ["CoSpeech"]
    rig.wait_for_commands(25)
    assert rig.pepper.command_trace(rig.since_s).of(["HeadYaw"]).max() < -0.3  # It never let go of them.
    rig.pepper.place_person([2, 2, 1.6], walk_s=6)
    wait_for_yaw(rig, math.atan2(2, 2.038))

    def is_still():
        head = rig.pepper.command_trace(time.monotonic() - 1.5).of(["HeadYaw", "HeadPitch"])
        return len(head) > 20 and np.ptp(head, axis=0).max() < 1e-6

    wait_until(is_still, what="the head to hold still")
    assert rig.commanded("HeadPitch") + REST_RAD[1] == pytest.approx(-math.atan2(0.45, 2.85), abs=0.06)
    rig.pepper.remove_person()
    wait_for_yaw(rig, 0)
    rig.service.stop()
    rig.wait_for(state="stopped")
    assert subscribers(rig) == [] and rig.abilities() == rig.found


def test_a_box_turns_the_head_to_the_topic_while_pepper_speaks(rig):
    rig.service.setSetting("gaze", True)
    place = {"Region": "Café", "Ahead (m)": 1.0, "Left (m)": -1.5}
    assert rig.pepper.run_box(BOXES, "Look At", place).wait() == [("onStopped", None)]
    speech = rig.service.play(rig.wav(30), _async=True)
    wait_until(lambda: rig.commanded("HeadYaw") < -0.7)
    assert rig.service.getGaze()["labels"] == {"topic": "café"}
    ((output, reason),) = rig.pepper.run_box(BOXES, "Look At", input_name="label", value="moon").wait()
    assert output == "onError" and "unknown region 'moon'; the regions are café" in reason
    rig.service.removeGazeRegion("café")
    rig.service.setSetting("gaze", False)
    wait_until(
        lambda: (
            rig.service.getGaze() == {"looking_at": "", "sees_partner": False, "regions": [], "labels": {}}
        )
    )
    wait_for_yaw(rig, 0.2)  # The test model's own.
    assert subscribers(rig) == [] and not speech.isFinished()


def test_leave_head_wins_over_gaze(rig):
    rig.gesture({"gaze": True, "leave_head": True})
    assert subscribers(rig) == [] and not rig.abilities()["awareness_paused"]


def test_a_damaged_gaze_model_costs_only_the_gaze(rig):
    own = rig.data_folder / "models/gaze"
    own.mkdir()
    (own / "model.json").write_text('{"kind": "gaze", "format_version": 1}')
    with pytest.raises(RuntimeError, match="cannot use the gaze model"):
        rig.service.setSetting("gaze", True)
    rig.gesture({"gaze": True})
    assert "The gaze is off" in rig.service.status()["warnings"][0]
    assert "gaze" not in rig.service.listModels()
    (own / "model.json").unlink()


def test_a_restarted_service_ends_the_subscription_of_a_killed_one(make_rig):
    rig = make_rig()
    rig.pepper.service("ALPeoplePerception").subscribe("CoSpeech")
    rig.launch()
    assert subscribers(rig) == []
