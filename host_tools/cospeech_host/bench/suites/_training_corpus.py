"""A corpus for timing training: the speech sample, with motion that follows its loudness."""

from pathlib import Path

import numpy as np

from cospeech.features import SAMPLE_RATE_HZ
from cospeech.joints import JOINTS, POSE_RATE_HZ, from_unit
from cospeech_host.audio_file import read_audio
from cospeech_host.motion_file import Motion
from cospeech_host.paths import SAMPLE_SPEECH
from cospeech_training.corpus import Take, write_take


def write_sample_take(corpus: Path, subject: str, seconds: int) -> Take:
    from scipy.ndimage import gaussian_filter1d
    from scipy.special import expit

    rng = np.random.default_rng(0)
    samples = np.resize(read_audio(SAMPLE_SPEECH), seconds * SAMPLE_RATE_HZ)
    loudness = gaussian_filter1d(samples.reshape(seconds * POSE_RATE_HZ, -1).std(axis=1), 8)
    wander = gaussian_filter1d(rng.normal(0, 3, (len(loudness), len(JOINTS))), 15, axis=0)
    drive = np.outer(loudness / loudness.mean() - 1, rng.normal(0, 0.5, len(JOINTS)))
    return write_take(
        corpus, subject, "take", samples, Motion.from_poses(from_unit(expit(wander + drive), JOINTS))
    )
