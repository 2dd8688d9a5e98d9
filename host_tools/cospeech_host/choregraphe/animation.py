"""A motion as keyframed curves that are safe to play: from rest, through the motion, and back to rest."""

from dataclasses import dataclass

import numpy as np

from cospeech.clearance import clearance_m
from cospeech.errors import CospeechError
from cospeech.joints import JOINTS, MAX_RAD, MIN_RAD, REST_RAD, clip_to_limits
from cospeech.safety import MAX_ACCELERATION_RAD_S2, MAX_SPEED_RAD_S, SafetyStage
from cospeech_host.choregraphe.keyframes import FPS, Corridor, Curve, fit_curve
from cospeech_host.motion_file import Motion

MAX_ERROR_RAD = np.radians(1.0)
MAX_MINUTES = 30
# The robot travels to the first key from wherever it is. This is slow enough from the far end of any joint.
FIRST_FRAME = 2 * FPS
_EASING_FRAMES = 2 * FPS
_STILL_FRAMES = 5
_FIT_RAD = np.radians(0.8)  # The rest is for rows that fall between samples.
_AT_REST_RAD = np.radians(0.01)
_MAX_STEP, _MAX_CHANGE = MAX_SPEED_RAD_S / FPS, MAX_ACCELERATION_RAD_S2 / FPS**2
_CAPS = 1.01 * _MAX_STEP, 1.01 * _MAX_CHANGE  # A CSV rounds its angles.
_INSIDE_LIMITS_RAD = 1e-5  # The files round their angles too.


@dataclass(frozen=True)
class Animation:
    curves: dict[str, Curve]  # Their position 0 is at FIRST_FRAME.
    lead_in_frames: int  # From there to the motion's time 0.

    @property
    def start_frame(self) -> int:
        return FIRST_FRAME + self.lead_in_frames

    @property
    def last_frame(self) -> int:
        return FIRST_FRAME + int(self.curves[JOINTS[0]].positions[-1])

    def errors_rad(self, motion: Motion) -> np.ndarray:
        """(rows, joints) of the motion; 0 where it is unknown."""
        positions = self.lead_in_frames + motion.times_s * FPS
        played = np.column_stack([self.curves[name].at(positions) for name in motion.joints])
        return np.nan_to_num(np.abs(played - motion.angles))


def _off_limits(poses: np.ndarray) -> np.ndarray:
    """Which poses pass a limit or come too near the body, by more than rounding explains."""
    return (clearance_m(poses) < -1e-3) | (np.abs(clip_to_limits(poses) - poses).max(axis=1) > 1e-3)


def _is_safe(path: np.ndarray) -> bool:
    too_fast = np.abs(np.diff(path, axis=0)) > _CAPS[0]
    too_sudden = np.abs(np.diff(path, 2, axis=0)) > _CAPS[1]
    return not (too_fast.any() or too_sudden.any() or _off_limits(path).any())


def _way_to_rest(poses: np.ndarray) -> np.ndarray:
    """What follows `poses`: braking, an easy return, and standing still."""
    step = np.clip(poses[-1] - poses[-min(2, len(poses))], -_MAX_STEP, _MAX_STEP)
    speeds = np.abs(step) - np.arange(1, (_MAX_STEP / _MAX_CHANGE).max() + 2)[:, None] * _MAX_CHANGE
    braking = poses[-1] + np.cumsum(np.sign(step) * np.maximum(speeds, 0), axis=0)
    share = np.minimum(np.arange(2 * _EASING_FRAMES) / _EASING_FRAMES, 1)[:, None]
    easing = braking[-1] + (REST_RAD - braking[-1]) * share**2 * (3 - 2 * share)
    way = np.concatenate([braking, SafetyStage(braking[-1]).limit(easing)])
    moving = np.flatnonzero(np.abs(way - way[-1]).max(axis=1) > _AT_REST_RAD)
    return way[: moving.max(initial=0) + _STILL_FRAMES]


def _with_leads(poses: np.ndarray) -> tuple[np.ndarray, int]:
    lead_in = _way_to_rest(poses[::-1])[::-1]
    return np.concatenate([lead_in, poses, _way_to_rest(poses)]), len(lead_in)


def _safe_path(poses: np.ndarray) -> tuple[np.ndarray, int]:
    """A safe motion skips the safety stage, which would trail one that rounding has put a hair over a cap."""
    path, lead_in_frames = _with_leads(poses)
    if not _is_safe(path):
        path, added = _with_leads(SafetyStage().limit(path))
        lead_in_frames += added
    return path, lead_in_frames


def _fit(path: np.ndarray, slack_rad: np.ndarray) -> dict[str, Curve]:
    bounds = zip(MIN_RAD + _INSIDE_LIMITS_RAD, MAX_RAD - _INSIDE_LIMITS_RAD, *_CAPS, strict=True)
    return {
        name: fit_curve(Corridor(samples, slack_rad, *limits))
        for name, samples, limits in zip(JOINTS, np.ascontiguousarray(path.T), bounds, strict=True)
    }


def _fit_clear_of_the_body(path: np.ndarray) -> dict[str, Curve]:
    """Joints are fitted one by one. Wherever they are unsafe together, they follow the path more closely."""
    slack_rad = np.full(len(path), _FIT_RAD)
    for _ in range(5):
        curves = _fit(path, slack_rad)
        played = np.column_stack([curve.at(np.arange(len(path))) for curve in curves.values()])
        unsafe = _off_limits(played)
        if not unsafe.any():
            return curves
        slack_rad[np.convolve(unsafe, np.ones(2 * _STILL_FRAMES), "same") > 0] /= 8
    raise CospeechError(f"no safe keys were found near frame {FIRST_FRAME + unsafe.argmax()} of the timeline")


def animate(motion: Motion, tame: bool = False) -> Animation:
    """Within 1 degree of `motion`, or with `tame`, of what the safety stage makes of it."""
    if motion.times_s[-1] > MAX_MINUTES * 60:
        raise CospeechError(f"the motion is longer than {MAX_MINUTES} minutes; export parts that start at 0")
    path, lead_in_frames = _safe_path(motion.poses())
    animation = Animation(_fit_clear_of_the_body(path), lead_in_frames)
    too_far = np.argwhere(animation.errors_rad(motion) > MAX_ERROR_RAD)
    if len(too_far) and not tame:
        row, column = too_far[0]
        raise CospeechError(
            f"{motion.joints[column]} at {motion.times_s[row]:.2f} s cannot be played safely within "
            "1 degree: it is out of range, too fast or too near the body. "
            "--tame exports the nearest safe motion"
        )
    return animation
