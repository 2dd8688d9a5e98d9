"""The preview page in headless Chromium."""

import numpy as np
import pytest

from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, REST_RAD
from cospeech.kinematics import arm_points
from cospeech_host.motion_file import Motion
from cospeech_host.person import PERSON_JOINTS, Person
from cospeech_host.preview import Scene, player_html, viewer_html, write_page

PLAYER = "document.querySelector('.cospeech-player').player"
PANELS = f"{PLAYER}.stage.panels"
HEAD_YAW = JOINTS.index("HeadYaw")


def turning(seconds):
    """The head turns by 0.1 rad a second, so a pose tells its time."""
    poses = np.tile(REST_RAD, (round(seconds * 50), 1))
    poses[:, HEAD_YAW] = 0.1 * np.arange(len(poses)) / 50
    return Motion.from_poses(poses)


def click_at(seconds, length_s):
    samples = np.zeros(round(length_s * 16000), np.int16)
    samples[round(seconds * 16000) :][:8] = 25000
    return samples


@pytest.fixture
def show(page, tmp_path):
    def show(*args, **options):
        write_page(tmp_path / "page.html", *args, **options)
        page.set_viewport_size({"width": 700, "height": 650})
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return show


def stage_pixels(page):
    return page.locator(".stage").evaluate("canvas => canvas.toDataURL()")


def test_the_drawn_robot_has_the_cores_kinematics_and_the_urdfs_head_hip_and_fingers(show, need, shared_data):
    poses = np.random.default_rng(0).uniform(MIN_RAD, MAX_RAD, (12, len(JOINTS)))
    drawn = show({"random": Motion.from_poses(poses)}).evaluate(
        f"""(frames, robot = new CoSpeechViewer.Pepper()) => Array.from({{length: frames}}, (_, frame) => {{
            const arms = [robot.arms.L, robot.arms.R];
            robot.pose({PLAYER}.recording.panelsAt(frame / 50)[0].angles);
            const at = (part, ...offset) =>
                robot.torso.worldToLocal(part.localToWorld(new THREE.Vector3(...offset))).toArray();
            return {{
                arms: [["elbow"], ["wrist"], ["wrist", 0.0695, 0, -0.0303]].map(
                    ([name, ...offset]) => arms.map((arm) => at(arm[name], ...offset))),
                hands: arms.map(({{wrist}}) => {{
                    const corners = wrist.children[0].geometry.attributes.position;
                    const corner = (_, i) => new THREE.Vector3().fromBufferAttribute(corners, i);
                    return Array.from({{length: corners.count}}, corner).map((point) => at(wrist, ...point));
                }}),
                base_footprint: at(robot.root),
                CameraTop_frame: at(robot.head, 0.08601, 0, 0.16284),
            }};
        }})""",
        len(poses),
    )
    expected = np.stack(arm_points(poses), axis=1)
    np.testing.assert_allclose([frame.pop("arms") for frame in drawn], expected, atol=2e-4)

    urdf = need.module("yourdfpy").URDF.load(shared_data / "open/pepper.urdf", load_meshes=False)
    for pose, frame in zip(poses, drawn, strict=True):
        urdf.update_cfg(dict(zip(JOINTS, pose, strict=True)))
        for side, surface in zip("LR", frame.pop("hands"), strict=True):
            for finger in range(1, 5):
                tip = (urdf.get_transform(f"{side}Finger{finger}3_link", "torso") @ [0.018, 0, 0, 1])[:3]
                assert np.linalg.norm(surface - tip, axis=1).min() < 0.01  # a finger is 17 mm thick
        for link, point in frame.items():
            np.testing.assert_allclose(point, urdf.get_transform(link, "torso")[:3, 3], atol=2e-4)


def test_it_stands_alone_scrubs_and_orbits(page, show):
    requests = []
    page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
    show({"long": turning(8), "short": turning(2)}, click_at(1, 8))
    before, curves = stage_pixels(page), page.locator(".curves").bounding_box()
    page.locator(".scrub").fill("5")
    assert [panel["angles"]["HeadYaw"] for panel in page.evaluate(PANELS)] == pytest.approx([0.5, 0.198])
    assert page.inner_text(".clock") == "0:05.00 / 0:08.00"
    page.keyboard.press("Shift+ArrowLeft")
    assert page.evaluate(PANELS)[0]["angles"]["HeadYaw"] == pytest.approx(0.4)
    scrubbed = stage_pixels(page)
    page.drag_and_drop(".stage", ".stage", target_position={"x": 200, "y": 150})
    assert len({before, scrubbed, stage_pixels(page)}) == 3
    page.select_option(".joints", "All joints")
    assert page.locator(".curves").bounding_box()["height"] > 2 * curves["height"]
    assert set(requests) <= {"file", "blob"} and requests.count("file") == 1


def test_the_motion_follows_the_sounds_clock_and_the_sound_is_not_shifted(show):
    page = show({"robot": turning(9)}, click_at(3.5, 9), start_s=2)
    click_s = page.evaluate(
        f"""async () => {{
            const bytes = await (await fetch({PLAYER}.recording.soundUrl)).arrayBuffer();
            const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes);
            return sound.getChannelData(0).findIndex((sample) => sample > 0.3) / 16000;
        }}"""
    )
    assert click_s == pytest.approx(1.5, abs=0.002)
    page.evaluate(f"{PLAYER}.sound.playbackRate = 0.1")  # a wall clock would now run far ahead
    page.click(".play")
    sound_s, yaw = page.wait_for_function(
        f"{PLAYER}.seconds > 0.12 && [{PLAYER}.sound.currentTime, {PANELS}[0].angles.HeadYaw]"
    ).json_value()
    assert yaw / 0.1 - 2 == pytest.approx(sound_s, abs=0.06)


@pytest.mark.parametrize("audio", [None, click_at(0, 0.2)], ids=["no sound", "shorter sound"])
def test_it_plays_to_the_end_of_the_motion(show, audio):
    page = show({"robot": turning(0.7)}, audio)
    page.click(".play")
    page.wait_for_function(f"!{PLAYER}.playing")
    assert page.inner_text(".clock") == "0:00.70 / 0:00.70"


def test_a_person_stands_beside_the_robot_with_gaps_kept_and_the_label_as_text(show):
    label = '</script></title><img src=x onerror="window.ran = true"><!--'
    points = np.random.default_rng(1).uniform(-0.3, 0.3, (50, len(PERSON_JOINTS), 3))
    points[:, PERSON_JOINTS.index("Head")] = np.nan
    page = show({"robot": turning(1)}, people={label: Person(points)})
    page.locator(".scrub").fill("0.4")
    person, robot = page.evaluate(PANELS)
    np.testing.assert_allclose([person["points"][name] for name in PERSON_JOINTS], points[20], atol=1e-4)
    assert "angles" in robot
    assert person["label"] == label and page.title().startswith(label) and page.locator("img").count() == 0


def test_more_players_than_a_browser_has_webgl_contexts(page):
    players = "".join(player_html(Scene.of({"": turning(1)}), curves=False) for _ in range(18))
    page.set_content(f'{viewer_html()}<div style="width: 120px; --stage-height: 100px">{players}</div>')
    page.wait_for_function(
        """[...document.querySelectorAll(".stage")].filter((canvas) => canvas.width == 120 &&
            canvas.getContext("2d").getImageData(60, 90, 1, 1).data[0] > 150).length == 18"""
    )
