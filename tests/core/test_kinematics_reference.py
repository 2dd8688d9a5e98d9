import numpy as np
import pytest
import yourdfpy

from cospeech.clearance import LEVERS_M, clearance_m, gaps_m
from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, REST_RAD, TOP_SPEED_RAD_S, mirror
from cospeech.kinematics import arm_points

POSES = np.random.default_rng(0).uniform(MIN_RAD, MAX_RAD, (3000, len(JOINTS)))


@pytest.fixture(scope="module")
def urdf(shared_data):
    return yourdfpy.URDF.load(shared_data / "open" / "pepper.urdf", load_meshes=False)


def test_arms_match_the_urdf(urdf):
    for pose, elbows, wrists, hands in zip(POSES[:20], *arm_points(POSES[:20]), strict=True):
        urdf.update_cfg(dict(zip(JOINTS, pose, strict=True)))
        for side, letter in enumerate("LR"):
            wrist = urdf.get_transform(f"{letter.lower()}_wrist", "torso")
            elbow = urdf.get_transform(f"{letter}Elbow", "torso")
            np.testing.assert_allclose(elbows[side], elbow[:3, 3], atol=1e-6)
            np.testing.assert_allclose(wrists[side], wrist[:3, 3], atol=1e-6)
            np.testing.assert_allclose(hands[side], (wrist @ [0.0695, 0, -0.0303, 1])[:3], atol=1e-6)


def test_limits_lie_within_the_urdfs(urdf):
    for name, low, high, speed in zip(JOINTS, MIN_RAD, MAX_RAD, TOP_SPEED_RAD_S, strict=True):
        limit = urdf.joint_map[name].limit
        assert limit.lower - 1e-3 <= low < high <= limit.upper + 1e-3
        assert speed == pytest.approx(limit.velocity)


def test_a_hand_at_any_of_the_urdfs_landmarks_is_too_near(urdf):
    landmarks = ["Tablet_frame", "ChestButton_frame", "CameraTop_frame", "CameraBottom_frame", "Hip"]
    touching = 0
    for pose in POSES[np.argsort(clearance_m(POSES))[:600:2]]:
        urdf.update_cfg(dict(zip(JOINTS, pose, strict=True)))
        finger = urdf.get_transform("LFinger21_link", "torso")[:3, 3]
        if (
            min(np.linalg.norm(urdf.get_transform(name, "torso")[:3, 3] - finger) for name in landmarks)
            < 0.05
        ):
            touching += 1
            assert min(gaps_m(pose)) < 0
    assert touching >= 2


def test_rest_is_clear_and_the_body_is_symmetric():
    assert min(gaps_m(REST_RAD)) > 0.01
    np.testing.assert_allclose(clearance_m(mirror(POSES)), clearance_m(POSES), atol=1e-12)


def test_levers_bound_how_fast_gaps_change():
    random = np.random.default_rng(1)
    for pose in POSES:
        step = random.normal(0, 0.02, len(JOINTS)) * (random.random(len(JOINTS)) < 0.2)
        assert np.abs(np.subtract(gaps_m(pose + step), gaps_m(pose))).max() <= np.abs(step) @ LEVERS_M + 1e-12
