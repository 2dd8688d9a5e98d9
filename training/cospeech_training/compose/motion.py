"""The whole body's motion for a take."""

import numpy as np

from cospeech_training.compose.body import add_head_and_hip
from cospeech_training.compose.gestures import Speaker
from cospeech_training.compose.posture import both_arms
from cospeech_training.compose.prosody import Phrase
from cospeech_training.compose.rhythm import PATIENCE_S, spells
from cospeech_training.compose.shapes import Repertoire


def compose_motion(
    phrases: list[Phrase], frames: int, repertoire: Repertoire, rng: np.random.Generator
) -> np.ndarray:
    """50 Hz poses that gesture along with the phrases, and are exactly at rest away from them."""
    all_spells = list(spells(phrases, rng.uniform(*PATIENCE_S)))
    speaker = Speaker(repertoire, rng)
    for spell in all_spells:
        speaker.perform(spell)
    poses = both_arms(*(arm.angles(frames) for arm in speaker.arms))
    add_head_and_hip(poses, all_spells, speaker.sides, rng)
    return poses
