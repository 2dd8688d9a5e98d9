"""Exported curves, read back from their XML and evaluated here as plain two-dimensional Beziers."""

from xml.etree import ElementTree

import numpy as np
import pytest

from cospeech.clearance import clearance_m
from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, REST_RAD, TOP_SPEED_RAD_S, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, SafetyStage
from cospeech_host.choregraphe.export import export
from cospeech_host.motion_file import Motion, read_motion, write_motion
from cospeech_host.paths import find_model
from cospeech_host.synth import synthesise

ONE_DEGREE = np.radians(1)


def bezier(first, second):
    """Points (frame, value) along the span between two Key elements."""

    def corners(key, side):
        (handle,) = [tangent for tangent in key if tangent.get("side") == side]
        at = np.array([int(key.get("frame")), float(key.get("value"))])
        return at, at + [float(handle.get("abscissaParam")), float(handle.get("ordinateParam"))]

    (start, leaving), (end, arriving) = corners(first, "right"), corners(second, "left")
    assert start[0] <= leaving[0] <= end[0] and start[0] <= arriving[0] <= end[0] and start[0] < end[0]
    u = np.linspace(0, 1, 8 * int(end[0] - start[0]) + 1)[:, None]
    return (1 - u) ** 3 * start + 3 * u * (1 - u) ** 2 * leaving + 3 * u**2 * (1 - u) * arriving + u**3 * end


class Exported:
    def __init__(self, path):
        root = ElementTree.parse(path).getroot()
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        fps = int(root.find(".//*[@fps]").get("fps"))
        marker = root.find(".//*[@name='motion starts']")
        self.start_s = (
            int(root.find(".//Label").get("frame") if marker is None else marker.get("index")) / fps
        )
        self.keys, self.curves = len(root.findall(".//Key")), {}
        for curve in root.iter("ActuatorCurve"):
            unit = {"degree": ONE_DEGREE, "0": ONE_DEGREE, "dimensionless": 1, "1": 1}[curve.get("unit")]
            points = np.concatenate([bezier(*pair) for pair in zip(curve[:-1], curve[1:], strict=True)])
            self.curves[curve.get("actuator")] = (points * [1 / fps, unit]).T

    def at(self, times_s, joints=JOINTS):
        return np.column_stack([np.interp(times_s, *self.curves[name]) for name in joints])

    def error_rad(self, motion):
        return np.nanmax(np.abs(self.at(self.start_s + motion.times_s, motion.joints) - motion.angles))

    def assert_safe(self):
        first_s, last_s = self.curves["HeadYaw"][0, [0, -1]]
        poses = self.at(np.arange(first_s - 0.1, last_s + 0.1, 0.02))
        finely = self.at(np.arange(first_s, last_s, 0.005))
        farthest_rad = np.maximum(REST_RAD - MIN_RAD, MAX_RAD - REST_RAD)
        assert (1.5 * farthest_rad / first_s < TOP_SPEED_RAD_S / 2).all()
        assert np.abs(poses[0] - REST_RAD).max() < 1e-3 and np.abs(poses[-1] - REST_RAD).max() < 1e-3
        assert (finely >= MIN_RAD).all() and (finely <= MAX_RAD).all()
        assert np.abs(clip_to_limits(poses) - poses).max() < 0.1 * ONE_DEGREE
        assert (
            np.abs(finely[4:] - finely[:-4]) / 0.02 < TOP_SPEED_RAD_S / 2
        ).all()  # ALMotion's 50 Hz, any phase
        assert (np.abs(np.diff(poses, 2, axis=0)) / 0.02**2 < 1.05 * MAX_ACCELERATION_RAD_S2).all()
        assert clearance_m(poses).min() > -0.002


def exported(tmp_path, motion, name="out.qianim", tame=False):
    write_motion(tmp_path / "motion.csv", motion)
    export(tmp_path / "motion.csv", tmp_path / name, tame)
    return Exported(tmp_path / name)


def wave(times_s):
    return Motion(
        ["HeadYaw", "RHand"], times_s, np.column_stack([0.6 * np.cos(2 * times_s + 1), 0.5 + 0 * times_s])
    )


@pytest.mark.parametrize("name", ["talk.qianim", "talk.xar"])
def test_gestures_to_real_speech_become_few_keys_within_a_degree(tmp_path, sample_speech, name):
    motion = Motion.from_poses(synthesise(find_model("default"), sample_speech))
    result = exported(tmp_path, motion, name)
    assert np.ptp(motion.angles, axis=0).max() > 20 * ONE_DEGREE
    assert result.error_rad(motion) < ONE_DEGREE
    assert result.keys < motion.angles.size / 10
    result.assert_safe()


@pytest.mark.parametrize("seed", range(6))
def test_anything_that_the_safety_stage_passes_is_within_a_degree(tmp_path, seed):
    targets = np.random.default_rng(seed).uniform(MIN_RAD - 0.3, MAX_RAD + 0.3, (8, len(JOINTS)))
    motion = Motion.from_poses(SafetyStage().limit(np.repeat([REST_RAD, *targets], 30, axis=0)))
    result = exported(tmp_path, motion)
    assert result.error_rad(motion) < ONE_DEGREE
    result.assert_safe()


@pytest.mark.parametrize("times_s", [np.arange(0, 3, 0.01), np.arange(0, 3, 1 / 30), np.array([0.0])])
def test_a_motion_that_starts_and_ends_away_from_rest_is_eased_into(tmp_path, times_s):
    result = exported(tmp_path, wave(times_s))
    assert result.error_rad(wave(times_s)) < ONE_DEGREE
    result.assert_safe()


@pytest.mark.parametrize(
    ("rows", "culprit"),
    [
        ("time,HeadYaw\n0,0\n1,0\n1.02,1.5\n2,1.5", "HeadYaw at 1.02 s"),
        ("time,HeadPitch\n0,0\n1,0.7\n2,0", "HeadPitch at 1.00 s"),
        ("time,LShoulderPitch,LElbowYaw,LElbowRoll\n0,1.5,-1.2,-0.5\n2,0.6,0,-1.5", "at 2.00 s"),
    ],
)
def test_an_unsafe_motion_is_refused_unless_it_may_be_tamed(tmp_path, rows, culprit):
    source, out = tmp_path / "motion.csv", tmp_path / "out.xar"
    source.write_text(rows)
    out.write_text("earlier work")
    with pytest.raises(CospeechError, match=culprit):
        export(source, out)
    assert out.read_text() == "earlier work"
    summary = export(source, out, tame=True)
    Exported(out).assert_safe()
    error_deg = np.degrees(Exported(out).error_rad(read_motion(source)))
    assert float(summary.partition("at most ")[2].split()[0]) == pytest.approx(error_deg, abs=0.02)


def test_limits_of_length_format_and_folder(tmp_path):
    source = tmp_path / "motion.csv"
    source.write_text("time,HeadYaw\n0,0\n1801,0.1")
    with pytest.raises(CospeechError, match="longer than 30 minutes"):
        export(source, tmp_path / "out.xar")
    with pytest.raises(CospeechError, match=".qianim or .xar"):
        export(source, source)
    source.write_text("time,HeadYaw\n0,0\n1,0.1")
    with pytest.raises(CospeechError, match="holds other files"):
        export(source, tmp_path)
    assert list(tmp_path.iterdir()) == [source]


def test_an_exported_project_is_packed_by_qipkg_and_plays_on_the_robot(tmp_path, qipkg, pepper):
    times_s = np.arange(0, 1.001, 0.02)
    turn_rad = 0.5 * np.sin(np.pi * times_s) ** 4
    write_motion(tmp_path / "motion.csv", Motion(["HeadYaw"], times_s, turn_rad[:, None]))
    project = tmp_path / "No & <déjà>"
    for _ in range(2):
        export(tmp_path / "motion.csv", project)
    qipkg("make-package", project / "motion.pml", "-o", tmp_path / "motion.pkg")
    assert "satisfies" in qipkg("validate-package", tmp_path / "motion.pkg")
    pepper.install(tmp_path / "motion.pkg")
    behaviours = pepper.service("ALBehaviorManager")
    behaviours.runBehavior(*behaviours.getInstalledBehaviors())
    assert pepper.joint_trace().of("HeadYaw").max() == pytest.approx(0.5, abs=2 * ONE_DEGREE)
    assert not pepper.failures() and not pepper.violations()
