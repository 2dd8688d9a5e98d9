"""Motions that need no model. They show what each score gives away for nothing."""

import numpy as np
from scipy.signal import lfilter

from cospeech.joints import JOINTS, clip_to_limits
from cospeech.safety import SafetyStage
from cospeech_training.evaluation.clips import Clip, Measured
from cospeech_training.evaluation.scores import RATE_HZ, loudness

MEAN_POSE = "Mean pose"
OSCILLATOR = "Loudness oscillator"
OTHER_MOMENT = "People, from another moment"
RETARGETED = "People, on Pepper"
PEOPLE = "People"
LABELS = (MEAN_POSE, OSCILLATOR, OTHER_MOMENT, RETARGETED, PEOPLE)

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


def control_poses(clip: Clip, mean_pose: np.ndarray, seed: int = 0) -> dict[str, np.ndarray]:
    real = _as_robot(clip.playable())
    return {
        MEAN_POSE: np.tile(clip_to_limits(mean_pose), (len(real), 1)),
        OSCILLATOR: oscillator(clip.audio, mean_pose, seed),
        OTHER_MOMENT: _from_another_moment(real),
        RETARGETED: real,
    }


def measure_controls(clip: Clip, mean_pose: np.ndarray, seed: int = 0) -> dict[str, Measured]:
    measured = {label: clip.measure(poses) for label, poses in control_poses(clip, mean_pose, seed).items()}
    return measured | {PEOPLE: clip.measure_person()}


def other_audio(audio: np.ndarray) -> np.ndarray:
    """The same voice at the same level, saying something else: the clip with its halves swapped."""
    return np.roll(audio, len(audio) // 2)


def _from_another_moment(poses: np.ndarray) -> np.ndarray:
    """The second half, then the same backwards: no frame is near its own time for long, and none jumps."""
    return np.pad(poses[len(poses) // 2 :], ((0, len(poses) // 2), (0, 0)), mode="symmetric")


def _as_robot(targets: np.ndarray) -> np.ndarray:
    return SafetyStage(start_pose=clip_to_limits(targets[0])).limit(targets)
