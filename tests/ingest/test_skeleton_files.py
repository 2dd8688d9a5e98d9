"""The BVH, SMPL-X and positions readers."""

import io
import zipfile

import made_people as made
import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech.joints import clip_to_limits
from cospeech_training.ingest.bvh import read_bvh
from cospeech_training.ingest.joint_names import find_rig
from cospeech_training.ingest.take import Options, retarget_file


def saved(tmp_path, text):
    (tmp_path / "a.bvh").write_bytes(text.encode())
    return tmp_path / "a.bvh"


@pytest.mark.parametrize("order", ["ZXY", "XYZ", "ZYX", "YZX"])
def test_bvh_joints_are_where_scipy_puts_them(tmp_path, order):
    text, points = made.bvh(order=order)
    body = read_bvh(saved(tmp_path, text), {})
    for found, joints in [(body.shoulders, [5, 9]), (body.elbows, [6, 10]), (body.wrists, [7, 11])]:
        np.testing.assert_allclose(found, points[:, joints], atol=1e-3)


def test_real_bvh_joints_are_where_pymotion_puts_them(shared_data, need):
    need.module("pymotion")
    from pymotion.io.bvh import BVH
    from pymotion.ops.skeleton import fk

    path = shared_data / "research/bvh/zeggs_067_Speech_2.bvh"
    reference = BVH()
    reference.load(str(path))
    rotations, shifts, parents, offsets, *_ = reference.get_data()
    points = fk(rotations, shifts[:, 0], offsets, parents)[0]
    wrists = [list(reference.data["names"]).index(name) for name in ("LeftHand", "RightHand")]
    np.testing.assert_allclose(read_bvh(path, {}).wrists, points[:, wrists], atol=1e-2)


def test_bvh_layout_does_not_matter(tmp_path):
    text, _ = made.bvh()
    expected = read_bvh(saved(tmp_path, text), {}).wrists
    for other in (
        text.replace("\n{", " {").lower(),
        "\ufeffTake 1\n" + text.replace("\n", " \r\n\r\n").replace(".", ","),
    ):
        np.testing.assert_array_equal(read_bvh(saved(tmp_path, other), {}).wrists, expected)


@pytest.mark.parametrize(
    ("stated", "rate_hz"), [("0.0333", 30), ("0.033367", 29.97), ("0.008333", 120), ("0.0125", 80)]
)
def test_a_rounded_frame_time_does_not_drift(tmp_path, stated, rate_hz):
    times_s = read_bvh(saved(tmp_path, made.bvh(4, frame_time=stated)[0]), {}).times_s
    assert 1 / times_s[1] == pytest.approx(rate_hz, rel=2e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short: it promises 60 frames"),
        (lambda text: text[:-40], r"line \d+: cut short or damaged"),
        (lambda text: text[:300], "no MOTION section"),
        (lambda text: text[:-1] + " 1.5\n", "40 values for 39 channels"),
        (lambda text: text.replace("Yrotation", "Wrotation", 1), "line 5: cannot read"),
        (lambda text: text.replace("0.033333", "0"), "Frame Time is 0"),
        (lambda text: text.replace("Arm", "Wing"), "--joint LeftElbow=NAME"),
    ],
)
def test_bad_bvh_is_refused_by_name(tmp_path, damage, message):
    with pytest.raises(CospeechError, match=f"a.bvh: .*{message}"):
        retarget_file(saved(tmp_path, damage(made.bvh()[0])))


@pytest.mark.parametrize(
    "arm",
    [
        "mixamorig:{Side}Shoulder mixamorig:{Side}Arm mixamorig:{Side}ForeArm mixamorig:{Side}Hand",
        "b_{s}_shoulder b_{s}_arm b_{s}_forearm b_{s}_wrist",
        "{Side}Collar {Side}Shoulder {Side}Elbow {Side}Wrist",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}",
        "shoulder.{S} DEF-upper_arm.{S} DEF-forearm.{S} DEF-hand.{S}",
        "{s}Collar {s}Shldr {s}ForeArm {s}Hand",
        "{s}clavicle {s}humerus {s}radius {s}wrist",
        "Bip01_{S}_Clavicle Bip01_{S}_UpperArm Bip01_{S}_Forearm Bip01_{S}_Hand",
        "Ann_{Side}Shoulder Ann_{Side}UpperArm Ann_{Side}LowerArm Ann_{Side}Hand",
        "Clavicle{Side} Shoulder{Side} Elbow{Side} Wrist{Side}",
    ],
)
def test_common_rigs_are_recognised(arm):
    names = [
        name
        for side in ("Left", "Right")
        for name in arm.format(Side=side, S=side[0], s=side[0].lower()).split()
    ]
    joints = find_rig(names, {}).joints
    assert [joints[role] for role in made.PLAIN[3:]] == [1, 2, 3, 5, 6, 7]


def test_unknown_joints_can_be_named(tmp_path):
    plain = retarget_file(made.save_positions(tmp_path / "a.npz", made.talker()))[0]
    names = [f"Bone.{at}" for at in range(9)]
    path = made.save_positions(tmp_path / "b.npz", made.talker(), names)
    named = retarget_file(path, Options(dict(zip(made.PLAIN, names, strict=True))))[0]
    np.testing.assert_array_equal(named.angles, plain.angles)


def smplx_angles(tmp_path, turns):
    """Degrees at the end of a take that eases from hanging arms into `turns`, joint -> axis-angle."""
    poses = np.zeros((150, 55, 3))
    poses[:, [16, 17], 2] = -1.2, 1.2
    share = np.clip((np.arange(150) - 100) / 25, 0, 1)[:, None]
    for joint, turn in turns.items():
        poses[:, joint] += share * turn
    np.savez(tmp_path / "a.npz", poses=poses.reshape(150, 165), mocap_frame_rate=30)
    motion = retarget_file(tmp_path / "a.npz")[0]
    return dict(zip(motion.joints, np.degrees(motion.angles[-1] - motion.angles[0]), strict=True))


@pytest.mark.parametrize(
    ("turns", "joint", "degrees"),
    [
        ({15: (0, 0.5, 0)}, "HeadYaw", 28.6),  # SMPL-X has y up, x to the left and z forward
        ({15: (0.3, 0, 0)}, "HeadPitch", 17.2),
        ({0: (0, 0, -0.2)}, "HipRoll", 11.5),
        ({18: (0, -0.9, 0)}, "LElbowRoll", -43),
        ({20: (-0.8, 0, 0)}, "LWristYaw", -45.8),  # both palms turning up
        ({21: (-0.8, 0, 0)}, "RWristYaw", 45.8),
        (
            dict.fromkeys(range(25, 37), (0, 0, -1.0)),
            "LHand",
            -41,
        ),  # curled by 115 degrees: 0.72 of its range
    ],
)
def test_smplx_joints_turn_the_right_way(tmp_path, turns, joint, degrees):
    assert smplx_angles(tmp_path, turns)[joint] == pytest.approx(degrees, rel=0.15)


def test_fingers_that_were_not_captured_are_left_out(tmp_path):
    assert "LHand" not in smplx_angles(tmp_path, {18: (0, -0.9, 0)})


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": 1}, "neither SMPL-X"),
        ({"poses": np.zeros((60, 165))}, "no frame rate"),
        ({"poses": np.zeros((60, 100)), "fps": 30}, "100 values a frame"),
        ({"poses": np.zeros((60, 165)), "fps": np.nan}, "frame rate, nan"),
        ({"poses": np.full((60, 165), np.nan), "fps": 30}, "NaN"),
        ({"poses": np.array([print], object), "fps": 30}, "plain arrays"),
        ({"pos": np.zeros((60, 8, 3)), "joints": made.PLAIN, "fps": 30}, "expected .frames, 9 joints"),
        ({"pos": made.talker() * (1, -1, 1), "joints": made.PLAIN, "fps": 30}, "left-handed"),
        ({"pos": made.talker()[:1], "joints": made.PLAIN, "fps": 30}, "lasts 0.03 s"),
    ],
)
def test_bad_npz_is_refused_by_name(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(CospeechError, match=f"a.npz: .*{message}"):
        retarget_file(tmp_path / "a.npz")


def test_a_huge_claim_is_refused_before_allocating(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 165)}
    )
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("poses.npy", header.getvalue())
    with pytest.raises(CospeechError, match="limit"):
        retarget_file(tmp_path / "a.npz")


def damaged_copies(data, count, seed=0):
    random = np.random.default_rng(seed)
    inserts = [b"", b"\n", b"}", b"{", b"nan", b"9" * 400, b"1e308", b"-", b'"', b",", b"\0", b"\xff", b" 0 "]
    for _ in range(count):
        start = int(len(data) * random.random() ** 3)  # most often in the header
        insert = inserts[random.integers(len(inserts))] if random.random() < 0.7 else random.bytes(1)
        yield data[:start] + insert + data[start + random.choice([0, 1, len(insert), 40]) :]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("suffix", ["bvh", "npz", "csv"])
def test_damaged_files_give_a_refusal_or_a_legal_motion(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    rows = "".join(f"{row / 10},0.{row},-0.5\n" for row in range(10))
    data = {
        "bvh": made.bvh(0.6)[0].encode(),
        "npz": made.save_positions(tmp_path / "a.npz", made.talker(0.6)).read_bytes(),
        "csv": f"time,HeadYaw,LElbowRoll\n{rows}".encode(),
    }[suffix]
    refused = 0
    for copy in damaged_copies(data, 150):
        path.write_bytes(copy)
        try:
            poses = retarget_file(path)[0].poses()
        except CospeechError as error:
            assert path.name in str(error)
            refused += 1
        else:
            np.testing.assert_allclose(clip_to_limits(poses), poses, atol=1e-9, equal_nan=False)
    assert refused > 30
