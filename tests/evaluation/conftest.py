import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from cospeech.joints import JOINTS, REST_RAD, columns
from cospeech_host.audio_file import read_audio
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_training.corpus import write_take
from cospeech_training.evaluation.scores import loudness


@pytest.fixture(scope="session")
def generated_corpus(tmp_path_factory):
    """Subjects s0 to s5. Each holds the arms at their own height and lifts them with the speech.

    The odd ones also turn their heads at random, which no model can predict.
    """
    folder, speech = tmp_path_factory.mktemp("corpus"), read_audio(SAMPLE_SPEECH)
    for number in range(6):
        audio = speech[8000 + 3200 * number :][: 11 * 16000]
        level = gaussian_filter1d(loudness(audio), 3)
        poses = np.tile(REST_RAD, (len(level), 1))
        lift = 0.2 * number + 0.3 * level / level.max()
        poses[:, columns(["LShoulderPitch", "RShoulderPitch"])] -= lift[:, None]
        poses[:, columns(["LShoulderRoll", "RShoulderRoll"])] = [0.3 + 0.1 * number, -0.3 - 0.1 * number]
        poses[:, JOINTS.index("HeadYaw")] = number % 2 * 0.6 * np.sin(np.arange(len(level)) / 12 + number)
        write_take(folder, f"s{number}", "talk", audio, Motion.from_poses(poses))
    return folder
