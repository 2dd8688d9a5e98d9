"""Motions that need no model. They show what each score gives away for nothing."""

import numpy as np
from scipy.signal import lfilter

from cospeech.joints import JOINTS, clip_to_limits
from cospeech.safety import SafetyStage
from cospeech_training.evaluation.clips import Clip, Measured
from cospeech_training.evaluation.scores import RATE_HZ, loudness

MEAN_POSE = "Mean pose"
OWN_MEAN_POSE = "Own mean pose"
OSCILLATOR = "Loudness oscillator"
BACKWARDS = "People, played backwards"
RETARGETED = "People, on Pepper"
PEOPLE = "People"
LABELS = (MEAN_POSE, OSCILLATOR, BACKWARDS, RETARGETED, PEOPLE)

# The head's rates and sizes are those of Reachy Mini's speech wobbler. The arms reuse its rates.
_SINES = {  # joint: (Hz, degrees)
    "HeadPitch": (2.2, 4.5),
    "HeadYaw": (0.6, 7.5),
    "HipRoll": (0.6, 1.5),
    "ShoulderPitch": (0.6, 14.0),
    "ShoulderRoll": (1.3, 4.0),
    "ElbowYaw": (1.3, 12.0),
    "ElbowRoll": (2.2, 5.0),
}
_ENVELOPE_S = 0.15


def mismatched(model: str) -> str:
    return f"{model}, mismatched audio"


def oscillator(audio: np.ndarray, centre: np.ndarray, seed: int = 0) -> np.ndarray:
    """Sine waves about the pose `centre`, as large as the speech is loud, through the safety stage."""
    level = loudness(audio)
    keep = np.exp(-1 / (_ENVELOPE_S * RATE_HZ))
    envelope = lfilter([1 - keep], [1, -keep], level / max(np.percentile(level, 90), 1e-9)).clip(0, 1.5)
    rates_hz, sizes_deg = np.array([_SINES.get(name.lstrip("LR"), (0, 0)) for name in JOINTS]).T
    cycles = np.outer(np.arange(len(level)) / RATE_HZ, rates_hz)
    waves = np.sin(2 * np.pi * (cycles + np.random.default_rng(seed).random(len(JOINTS))))
    return _as_robot(centre + np.radians(sizes_deg) * envelope[:, None] * waves)


def measure_controls(
    clip: Clip, mean_pose: np.ndarray, seed: int = 0, own_mean_pose: np.ndarray | None = None
) -> dict[str, Measured]:
    real = _as_robot(clip.playable())
    held = {MEAN_POSE: mean_pose, OWN_MEAN_POSE: own_mean_pose}
    motions = {
        **{label: np.tile(pose, (len(real), 1)) for label, pose in held.items() if pose is not None},
        OSCILLATOR: oscillator(clip.audio, mean_pose, seed),
        BACKWARDS: real[::-1],
        RETARGETED: real,
    }
    return {label: clip.measure(poses) for label, poses in motions.items()} | {PEOPLE: clip.measure_person()}


def other_audio(audio: np.ndarray) -> np.ndarray:
    """The same voice at the same level, saying something else: the clip with its halves swapped."""
    return np.roll(audio, len(audio) // 2)


def _as_robot(targets: np.ndarray) -> np.ndarray:
    return SafetyStage(start_pose=clip_to_limits(targets[0])).limit(targets)
