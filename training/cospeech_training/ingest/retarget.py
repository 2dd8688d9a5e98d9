"""A person's motion as Pepper's: resampled, solved, smoothed at 4 Hz, limited, and masked where unknown."""

import numpy as np

from cospeech import joints, kinematics
from cospeech.joints import JOINTS, LEFT_ARM, REST_RAD, RIGHT_ARM
from cospeech_host.motion_file import Motion
from cospeech_host.person import Person
from cospeech_training.ingest.arms import solve_arms, wrist_yaws
from cospeech_training.ingest.body import Body, SourceError, pose_times
from cospeech_training.ingest.feasible import make_feasible
from cospeech_training.ingest.posture import Posture, measure_posture
from cospeech_training.ingest.vectors import bridged, smoothed, unit

_AS_LEFT = np.array([[1, 1, 1], [1, -1, 1]])
_DOWN = np.array([0.0, 0.0, -1.0])
_FIST_CURL_RAD = np.radians(150)
_LATEST_START_S = 0.1
_HEAD = [joints.HEAD_YAW, joints.HEAD_PITCH]
_HIP_ROLL = JOINTS.index("HipRoll")
_HAND = JOINTS.index("LHand")


def retarget(body: Body) -> tuple[Motion, Person]:
    """Both at 50 Hz. The motion has the paper's 11 joints, and whichever others the source gives."""
    posture = measure_posture(body)
    seen = np.isfinite(posture.forearms[..., 0])
    if not seen.any():
        raise SourceError("no arm is tracked for more than a moment")
    poses = np.full((len(seen), len(JOINTS)), np.nan)
    left, right = _arms(posture, seen).swapaxes(0, 1)
    poses[:, LEFT_ARM] = right
    poses = joints.mirror(poses)
    poses[:, LEFT_ARM] = left
    poses[:, _HEAD] = REST_RAD[_HEAD] + posture.head_rad
    poses[:, _HIP_ROLL] = posture.lean_rad
    return _finished(poses), _person(posture)


def condition(motion: Motion) -> Motion:
    """Angles that are Pepper's already, given the same resampling, smoothing and limits."""
    times_s = pose_times(motion.times_s)
    poses = motion.at(times_s)
    poses[times_s < motion.times_s[0] - _LATEST_START_S] = np.nan
    if np.isnan(poses).all():
        raise SourceError("every angle is empty or NaN")
    return _finished(poses)


def _finished(poses: np.ndarray) -> Motion:
    known = np.isfinite(poses)
    arms_known = np.column_stack([known[:, arm].any(axis=1) for arm in (LEFT_ARM, RIGHT_ARM)])
    poses = np.where(known, make_feasible(smoothed(bridged(poses, REST_RAD)), arms_known), np.nan)
    names = [name for at, name in enumerate(JOINTS) if name in joints.PAPER_JOINTS or known[:, at].any()]
    return Motion(tuple(names), np.arange(len(poses)) / joints.POSE_RATE_HZ, poses[:, joints.columns(names)])


def _arms(posture: Posture, seen: np.ndarray) -> np.ndarray:
    """(frames, 2, 6): each arm's joints, as a left arm's."""
    upper_arms = unit(bridged(posture.upper_arms * _AS_LEFT, _DOWN) + 1e-9)
    forearms = unit(bridged(posture.forearms * _AS_LEFT, _DOWN) + 1e-9)
    angles = solve_arms(upper_arms, forearms)
    yaws = wrist_yaws(angles, forearms, posture.thumb_sides * _AS_LEFT)
    closed = (posture.finger_curls_rad / _FIST_CURL_RAD).clip(0, 1)
    hands = joints.MAX_RAD[_HAND] - closed * (joints.MAX_RAD - joints.MIN_RAD)[_HAND]
    return np.where(seen[..., None], np.dstack([angles, yaws, hands]), np.nan)


def _person(posture: Posture) -> Person:
    frames = len(posture.forearms)
    shoulders = np.broadcast_to(kinematics.SHOULDERS_M, (frames, 2, 3))
    elbows = shoulders + kinematics.UPPER_ARM_M * posture.upper_arms
    wrists = elbows + kinematics.FOREARM_M * posture.forearms
    neck = shoulders.mean(axis=1)
    head = neck + (0.0, 0.0, 0.16)
    yaw, pitch = posture.head_rad.T
    nose = head + 0.1 * np.column_stack(
        [np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), -np.sin(pitch)]
    )
    nose[np.isnan(yaw)] = np.nan
    centre = np.stack([neck + (0.0, 0.0, -0.3), neck, head, nose], axis=1)
    arms = np.stack([shoulders, elbows, wrists], axis=2).reshape(frames, 6, 3)
    return Person(smoothed(np.concatenate([centre, arms], axis=1)))
