import subprocess

import numpy as np
import pytest

from cospeech.errors import CospeechError
from cospeech_training.corpus import open_corpus
from cospeech_training.ingest.run import ingest
from cospeech_training.ingest.take import Options, retarget_file
from cospeech_training.ingest.video import upright_pictures


@pytest.fixture
def film(tmp_path, need):
    """Runs ffmpeg with the given words, and returns the file that it wrote."""

    def run(name, *words):
        arguments = [part for word in words for part in (word.split() if isinstance(word, str) else [word])]
        subprocess.run([need.program("ffmpeg"), "-v", "error", *arguments, tmp_path / name], check=True)
        return tmp_path / name

    return run


@pytest.fixture
def speaker(shared_data, need):
    need.module("mediapipe")
    return shared_data / "research/video/pouw_sample.mp4"


PATTERN, TONE = "-f lavfi -i testsrc=size=160x90:rate=60:duration=1", "-f lavfi -i sine=duration=1"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_pictures_are_turned_as_ffmpeg_shows_them(film, degrees):
    tagged = film("tagged.mp4", "-i", film("a.mp4", PATTERN), f"-c copy -metadata:s:v rotate={degrees}")
    shown = film("shown.mkv", "-i", tagged, "-c:v ffv1")
    ours, theirs, untagged = (
        list(upright_pictures(path))[0][1] for path in (tagged, shown, tagged.with_name("a.mp4"))
    )
    assert np.abs(ours.astype(int) - theirs).mean() < 2
    assert not np.array_equal(ours, untagged)


def test_times_follow_the_time_stamps_and_the_sounds_start(film):
    uneven = "-vf select=lt(n\\,30)+not(mod(n\\,6)) -vsync vfr -c:a pcm_s16le"
    times_s = [
        time_s for time_s, _ in upright_pictures(film("a.mkv", PATTERN, "-itsoffset 0.1", TONE, uneven))
    ]
    np.testing.assert_allclose(times_s, [*np.arange(12) / 30, 0.4, 0.5, 0.6, 0.7, 0.8], atol=0.002)


def test_no_sound_and_no_person_are_named(film, tmp_path, need):
    with pytest.raises(CospeechError, match="mute.mp4: no sound track"):
        ingest(film("mute.mp4", PATTERN), tmp_path / "corpus")
    need.module("mediapipe")
    with pytest.raises(CospeechError, match="empty.mp4: no person in view"):
        ingest(film("empty.mp4", PATTERN, TONE), tmp_path / "corpus")


def test_a_phone_video_gives_the_same_motion_and_masks_what_it_hides(film, speaker, tmp_path):
    plain = film("plain.mp4", "-t 3 -i", speaker, "-vf scale=640:-2 -preset ultrafast")
    filters = "select=lt(t\\,1)+not(mod(n\\,2)),drawbox=t=fill:enable=gt(t\\,2.5),transpose=1"
    sideways = film("sideways.mp4", "-i", plain, f"-vf {filters} -vsync vfr -preset ultrafast")
    ingest(film("phone.mov", "-i", sideways, "-c copy -metadata:s:v rotate=90"), tmp_path / "corpus")
    (take,) = open_corpus(tmp_path / "corpus")
    times_s, arms = np.arange(5, 115) / 50, ["LShoulderPitch", "RShoulderPitch", "HeadYaw"]
    difference = take.motion().at(times_s, arms) - retarget_file(plain)[0].at(times_s, arms)
    assert np.abs(difference).mean() < np.radians(4)
    assert np.isnan(take.motion().at(np.array([2.7, 2.9]), arms)).all()
    assert np.isnan(take.motion().at(times_s, ["HipRoll"])).all()  # the hips are below the picture


def test_hands_are_tracked_when_asked(film, speaker):
    palms_up = film("a.mp4", "-ss 5 -t 0.8 -i", speaker, "-vf scale=960:-2 -preset ultrafast")
    motion = retarget_file(palms_up, Options(hands=True))[0]
    left, right = np.nanmedian(motion.at(motion.times_s, ["LWristYaw", "RWristYaw"]), axis=0)
    assert left < -0.5 and right > 0.5
