"""Clips, contact sheets and the command's choices, read back with FFmpeg."""

import json
import re

import av
import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, REST_RAD
from cospeech_host.audio_file import read_audio
from cospeech_host.motion_file import Motion
from cospeech_host.person import PERSON_JOINTS, Person
from cospeech_host.preview.browser import find_browser
from cospeech_host.preview.files import preview_files
from cospeech_training.corpus import write_take

BACKDROP = (0x33, 0x44, 0x5A)


@pytest.fixture
def take(tmp_path):
    """One second, in which an arm jumps out and a tone starts, both at 0.6 s."""
    poses = np.tile(REST_RAD, (50, 1))
    poses[30:, JOINTS.index("LShoulderRoll")] = 1.4
    samples = (9000 * np.sin(np.arange(16000) / 5) * (np.arange(16000) >= 9600)).astype(np.int16)
    return write_take(tmp_path / "corpus", "speaker", "talk", samples, Motion.from_poses(poses))


@pytest.fixture
def frames_of(need, take):
    if not find_browser():
        need.missing("needs Chromium or Chrome")

    def frames_of(out, **options):
        preview_files(out, [take.motion_path], [], None, height=120, view="front", **options)
        with av.open(str(out)) as container:
            return {round(f.time or 0, 3): f.to_ndarray(format="rgb24") for f in container.decode(video=0)}

    return frames_of


def arm_is_out(picture):
    return (picture[30:70, -22:, 0] > 150).sum() > 20


@pytest.mark.parametrize("name", ["clip.mp4", "clip.GIF"])
def test_a_clip_shows_the_motion_when_the_sound_comes(frames_of, tmp_path, name):
    frames = frames_of(tmp_path / name, start_s=0.2)
    assert list(frames) == pytest.approx(np.arange(20) / 25)
    assert [arm_is_out(picture) for picture in frames.values()] == [False] * 10 + [True] * 10
    np.testing.assert_allclose(frames[0.76][-3, 3], BACKDROP, atol=5)
    if name.endswith("mp4"):
        assert np.argmax(read_audio(tmp_path / name) > 4000) / 16000 == pytest.approx(0.4, abs=0.005)


def test_a_sheet_holds_the_frames_in_reading_order(frames_of, tmp_path):
    (sheet,) = frames_of(tmp_path / "sheet.png").values()
    cells = [sheet[126 * row :][:120, 108 * column :][:, :108] for row in range(6) for column in range(8)]
    assert [arm_is_out(cell) for cell in cells] == [at / 48 >= 0.6 for at in range(48)]


def scene_in(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text("utf-8"))[1])["scene"]


def test_a_take_brings_its_sound_and_person_and_equal_names_are_told_apart(take, tmp_path):
    person = Person(np.zeros((50, len(PERSON_JOINTS), 3)))
    other = write_take(tmp_path / "corpus", "other", "talk", take.audio(), take.motion(), person)
    preview_files(tmp_path / "page.html", [take.motion_path, other.motion_path], [], None)
    scene = scene_in(tmp_path / "page.html")
    assert [track["label"] for track in scene["tracks"]] == ["2: talk (person)", "1: talk", "2: talk"]
    assert scene["mp3"]


def test_models_run_on_the_audio(one_armed_models, tmp_path):
    models = [str(one_armed_models / name) for name in ("left", "right")]
    preview_files(tmp_path / "page.html", [], models, None, ["first"], seconds=3)
    first, second = scene_in(tmp_path / "page.html")["tracks"]
    assert (first["label"], second["label"]) == ("first", "right") and first["series"] != second["series"]


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("out.avi", {}, "must end in one of"),
        ("out.html", {"start_s": 5}, "start must be from 0 to 1 s"),
        ("out.html", {"seconds": float("nan")}, "length must be above 0"),
        ("out.html", {"labels": ["a", "b"]}, "2 labels for 1"),
        ("out.mp4", {"view": "top"}, "choose from angled"),
        ("out.mp4", {"height": 99999}, "from 96 to 1080"),
        ("out.mp4", {}, "cannot start a browser"),
    ],
)
def test_a_refusal_leaves_the_old_output(take, tmp_path, monkeypatch, name, options, message):
    monkeypatch.setenv("COSPEECH_BROWSER", str(tmp_path / "no-browser"))
    (tmp_path / name).write_text("old")
    with pytest.raises(CospeechError, match=message):
        preview_files(tmp_path / name, [take.motion_path], [], None, **options)
    assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {name, "corpus"}
