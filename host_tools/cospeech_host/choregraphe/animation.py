"""A motion as keyframed curves that are safe to play: from rest, through the motion, and back to rest."""

from dataclasses import dataclass

import numpy as np

from cospeech.clearance import clearance_m
from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, POSE_RATE_HZ, REST_RAD, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S, SafetyStage
from cospeech_host.choregraphe.keyframes import FPS, SAMPLES_PER_FRAME, Corridor, Curve, fit_curve
from cospeech_host.motion_file import Motion

MAX_ERROR_RAD = np.radians(1.0)
MAX_MINUTES = 30
# The robot travels to the first key from wherever it is. This is slow enough from the far end of any joint.
FIRST_FRAME = 2 * FPS
_EASING_SAMPLES = 2 * POSE_RATE_HZ
_FIT_RAD = np.radians(0.8)  # The rest is for the safety stage, and for rows that fall between samples.
_INSIDE_LIMITS_RAD = np.radians(0.05)
_AT_REST_RAD = np.radians(0.01)


@dataclass(frozen=True)
class Animation:
    curves: dict[str, Curve]  # Their sample 0 is at FIRST_FRAME.
    start_sample: int  # The motion's time 0.

    @property
    def start_frame(self) -> int:
        return FIRST_FRAME + self.start_sample // SAMPLES_PER_FRAME

    @property
    def last_frame(self) -> int:
        return FIRST_FRAME + int(self.curves[JOINTS[0]].positions[-1]) // SAMPLES_PER_FRAME

    def errors_rad(self, motion: Motion) -> np.ndarray:
        """(rows, joints) of the motion; 0 where it is unknown."""
        positions = self.start_sample + motion.times_s * POSE_RATE_HZ
        played = np.column_stack([self.curves[name].at(positions) for name in motion.joints])
        return np.nan_to_num(np.abs(played - motion.angles))


def _eased(start: np.ndarray, end: np.ndarray, arriving_step: np.ndarray) -> np.ndarray:
    """From standing still at `start` to just before `end`, reaching it with that step a sample."""
    share = (np.arange(_EASING_SAMPLES) / _EASING_SAMPLES)[:, None]
    frames_left = (1 - share) * _EASING_SAMPLES
    run_up = arriving_step * frames_left * np.exp(-frames_left / 8)
    return start + (end - start) * share**2 * (3 - 2 * share) - run_up


def _lead_in(poses: np.ndarray) -> np.ndarray:
    """The way from rest into `poses`; none if they start there."""
    step = poses[min(1, len(poses) - 1)] - poses[0]
    if max(np.abs(poses[0] - REST_RAD).max(), np.abs(step).max()) < _AT_REST_RAD:
        return np.tile(REST_RAD, (SAMPLES_PER_FRAME, 1))
    return _eased(REST_RAD, poses[0], step)


def _safe_path(poses: np.ndarray) -> tuple[np.ndarray, int]:
    lead_in, stage = _lead_in(poses), SafetyStage()
    path = stage.limit(np.concatenate([lead_in, poses, _lead_in(poses[::-1])[::-1]]))
    # The stage may still be catching up, or sliding a hand around the tablet.
    settling = stage.limit(np.tile(REST_RAD, (_EASING_SAMPLES, 1)))
    moving = np.count_nonzero(np.abs(settling - settling[-1]).max(axis=1) > _AT_REST_RAD)
    length = (len(path) + moving) // SAMPLES_PER_FRAME * SAMPLES_PER_FRAME + SAMPLES_PER_FRAME + 1
    path = np.concatenate([path, settling, settling[-SAMPLES_PER_FRAME * 2 :]])[:length]
    return np.clip(path, MIN_RAD + 2 * _INSIDE_LIMITS_RAD, MAX_RAD - 2 * _INSIDE_LIMITS_RAD), len(lead_in)


def _fit(path: np.ndarray, slack_rad: np.ndarray) -> dict[str, Curve]:
    curves = {}
    for column, name in enumerate(JOINTS):
        samples = path[:, column]
        corridor = Corridor(
            low=np.maximum(samples - slack_rad, MIN_RAD[column] + _INSIDE_LIMITS_RAD),
            high=np.minimum(samples + slack_rad, MAX_RAD[column] - _INSIDE_LIMITS_RAD),
            max_step=MAX_SPEED_RAD_S[column] / POSE_RATE_HZ,
            max_change=MAX_ACCELERATION_RAD_S2[column] / POSE_RATE_HZ**2,
        )
        curves[name] = fit_curve(samples, corridor)
    return curves


def _fit_clear_of_the_body(path: np.ndarray) -> dict[str, Curve]:
    """Joints are fitted one by one. Wherever they are unsafe together, they follow the path more closely."""
    slack_rad = np.full(len(path), _FIT_RAD)
    for _ in range(5):
        curves = _fit(path, slack_rad)
        played = np.column_stack([curve.at(np.arange(len(path))) for curve in curves.values()])
        unsafe = (clearance_m(played) < -1e-3) | (np.abs(clip_to_limits(played) - played).max(axis=1) > 1e-3)
        if not unsafe.any():
            break
        slack_rad[np.convolve(unsafe, np.ones(POSE_RATE_HZ // 2), "same") > 0] /= 8
    return curves


def animate(motion: Motion, tame: bool = False) -> Animation:
    """Within 1 degree of `motion`, or with `tame`, of what the safety stage makes of it."""
    if motion.times_s[-1] > MAX_MINUTES * 60:
        raise CospeechError(f"the motion is longer than {MAX_MINUTES} minutes; export it in parts")
    path, start_sample = _safe_path(motion.poses())
    animation = Animation(_fit_clear_of_the_body(path), start_sample)
    too_far = np.argwhere(animation.errors_rad(motion) > MAX_ERROR_RAD)
    if len(too_far) and not tame:
        row, column = too_far[0]
        raise CospeechError(
            f"{motion.joints[column]} at {motion.times_s[row]:.2f} s cannot be played safely within "
            "1 degree: it is out of range, too fast or too near the body. "
            "--tame exports the nearest safe motion"
        )
    return animation
