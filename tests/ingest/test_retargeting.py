import made_people as made
import numpy as np
import pytest
from made_people import in_side_view, wave
from scipy.spatial.transform import Rotation

from cospeech import kinematics
from cospeech.clearance import clearance_m
from cospeech.joints import JOINTS, PAPER_JOINTS, mirror
from cospeech.safety import SafetyStage
from cospeech_training.ingest.fidelity import measure_fidelity
from cospeech_training.ingest.take import retarget_file

HEADLESS = made.PLAIN[1:2] + made.PLAIN[3:]


@pytest.fixture
def retarget(tmp_path):
    def run(points, names=made.PLAIN):
        chosen = [made.PLAIN.index(name) for name in names]
        return retarget_file(made.save_positions(tmp_path / "a.npz", points[:, chosen], names))

    return run


def column(motion, joint):
    return motion.at(motion.times_s, [joint])[:, 0]


def wrists_m(motion):
    return kinematics.arm_points(motion.poses())[1] - kinematics.SHOULDERS_M


@pytest.mark.parametrize("names", [made.PLAIN, HEADLESS])
def test_the_files_axes_unit_and_origin_do_not_matter(retarget, names):
    expected = retarget(made.talker(), names)[0].angles
    for turn in Rotation.random(3, random_state=0).as_matrix():
        moved = 1000 * made.talker() @ turn + (50, -7, 3)
        np.testing.assert_allclose(retarget(moved, names)[0].angles, expected, atol=1e-4)


def test_a_mirrored_person_gives_a_mirrored_robot(retarget):
    mirrored = made.talker()[:, [0, 1, 2, 6, 7, 8, 3, 4, 5]] * (1, -1, 1)
    np.testing.assert_allclose(
        retarget(mirrored)[0].poses(), mirror(retarget(made.talker())[0].poses()), atol=1e-6
    )


def test_a_pose_within_reach_is_copied(retarget):
    upper_arm, forearm = in_side_view(30 + 15 * wave(6, 0.5), 0.4), in_side_view(65 + 15 * wave(6, 0.5), 0.3)
    motion, person = retarget(made.positions(upper_arm, forearm))
    expected_m = kinematics.UPPER_ARM_M * upper_arm + kinematics.FOREARM_M * forearm
    assert len(motion.times_s) == 300
    assert np.abs(wrists_m(motion)[::5, 0] - expected_m[::3]).max() < 0.005
    assert np.abs(person.wrist_paths_m()[::5, 0] - expected_m[::3]).max() < 0.003


def test_beats_made_wholly_past_the_elbows_limit_stay_alive(retarget):
    motion, person = retarget(made.positions(in_side_view(0.0), in_side_view(110 + 20 * wave(6, 1))))
    height_m, own_height_m = wrists_m(motion)[:, 0, 2], person.wrist_paths_m()[:, 0, 2]
    assert np.corrcoef(height_m, own_height_m)[0, 1] > 0.95
    assert 0.8 < height_m.std() / own_height_m.std() < 1.25
    assert np.ptp(column(motion, "LElbowRoll")) > np.radians(15)


def test_a_straight_elbow_does_not_flip(retarget):
    noise = np.random.default_rng(0).normal(0, 0.02, (180, 3))
    motion = retarget(made.positions(in_side_view(20.0), in_side_view(22 + 12 * wave(6, 0.5)) + noise))[0]
    assert np.ptp(column(motion, "LElbowYaw")) < np.radians(25)


def test_an_arm_held_out_to_the_side_does_not_spin(retarget):
    circling = np.column_stack([0.05 * wave(6, 0.5), np.ones(180), 0.05 * np.roll(wave(6, 0.5), 15)])
    motion = retarget(made.positions(circling, circling))[0]
    assert np.ptp(column(motion, "LShoulderPitch")) < np.radians(45)
    assert wrists_m(motion)[:, 0, 1].min() > 0.3


def test_clasped_hands_are_parted_and_stay_still(retarget):
    poses = retarget(made.positions(in_side_view(10 + 0 * wave(6, 1), 0), in_side_view(100.0, -0.9)))[
        0
    ].poses()
    assert clearance_m(poses).min() > 0
    assert np.ptp(poses, axis=0).max() < 1e-3


def test_frantic_motion_is_eased_until_the_safety_stage_accepts_it(retarget):
    sweep = wave(6, 2) * np.hanning(180)
    poses = retarget(made.positions(in_side_view(40 + 45 * sweep), in_side_view(90 + 55 * sweep)))[0].poses()
    assert np.abs(SafetyStage(poses[0]).limit(poses) - poses)[50:].max() < np.radians(0.5)
    assert np.ptp(poses[:, JOINTS.index("LShoulderPitch")]) > 0.3


def test_missing_joints_are_masked(retarget):
    motion = retarget(made.talker(), HEADLESS)[0]
    assert motion.joints == PAPER_JOINTS
    unknown = [name for name in motion.joints if np.isnan(column(motion, name)).any()]
    assert unknown == ["HeadYaw", "HeadPitch", "HipRoll"]
    assert np.isnan(motion.at(motion.times_s, unknown)).all()


@pytest.mark.parametrize("lost_as", [np.nan, np.inf, 0.0])
def test_lost_tracking_masks_that_arm_for_that_time(retarget, lost_as):
    points = made.talker()
    points[60:90, made.PLAIN.index("LeftWrist")] = lost_as
    motion, person = retarget(points)
    lost = np.isnan(column(motion, "LShoulderPitch"))
    assert lost[100:149].all() and lost.sum() < 55
    assert np.array_equal(lost, np.isnan(person.wrist_paths_m()[:, 0, 0]))
    assert np.isfinite(column(motion, "RShoulderPitch")).all()


def test_a_tracker_jump_is_masked(retarget):
    points = made.talker()
    points[90, 5] = points[90, 4] + (0, 0.26, 0)
    lost = np.isnan(column(retarget(points)[0], "LElbowRoll"))
    assert lost[150] and lost.sum() < 25


def test_fidelity_sees_a_motion_that_does_not_follow(retarget):
    motion, person = retarget(made.talker())
    assert measure_fidelity(motion, person).correlation > 0.95
    assert measure_fidelity(retarget(np.roll(made.talker(), 15, axis=0))[0], person).correlation < 0


@pytest.mark.parametrize(
    "pattern", ["paired/beat2/*.npz", "paired/show/*.npz", "paired/gruber/*.npz", "bvh/b*", "bvh/z*"]
)
def test_real_people_are_followed_safely_at_a_like_size(shared_data, pattern):
    takes = [retarget_file(path) for path in sorted((shared_data / "research").glob(pattern))]
    first, *others = (measure_fidelity(*take) for take in takes)
    fidelity = sum(others, first)
    assert fidelity.correlation >= 0.8
    assert 0.8 < fidelity.size < 1.25
    for motion, _ in takes:
        poses = motion.poses()
        altered = np.abs(SafetyStage(poses[0]).limit(poses) - poses).max(axis=1) > np.radians(1)
        # The stage starts from standstill, and a masked stretch is played as a straight line with corners.
        gaps = np.isnan(motion.angles[:, np.isfinite(motion.angles).any(axis=0)]).any(axis=1)
        gaps[0] = True
        assert altered[np.convolve(gaps, np.ones(100))[: len(poses)] == 0].mean() < 0.02
