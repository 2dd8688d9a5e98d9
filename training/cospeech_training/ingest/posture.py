"""A Body seen from its own torso, at 50 Hz. Up and forward come from the body, never from the file's axes."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, maximum_filter1d

from cospeech.joints import POSE_RATE_HZ
from cospeech_host.motion_file import interpolate
from cospeech_training.ingest.body import Body, SourceError, pose_times
from cospeech_training.ingest.vectors import (
    angle_between,
    bridged,
    dot,
    is_known,
    length,
    square_to,
    typical,
    unit,
)

_JUMP_RAD_S = 25.0  # No arm turns this fast in talk: the tracker has slipped.
_JUMP_MARGIN_S = 0.1
_BONE_LENGTH_FACTOR = 1.8
_SHORTEST_RUN_FRAMES = 11
_LONGEST_FRAME_S = 0.25
_LEAST_PELVIS_SHARE = 0.25  # Hips glimpsed at the picture's edge would tilt the whole take.


@dataclass(frozen=True, eq=False)
class Posture:
    """Unit vectors in the torso's frame: x forward, y left, z up. NaN where unknown."""

    upper_arms: np.ndarray  # (frames, 2, 3)
    forearms: np.ndarray
    thumb_sides: np.ndarray
    finger_curls_rad: np.ndarray  # (frames, 2)
    head_rad: np.ndarray  # (frames, 2): yaw to the left and pitch down, from the take's usual pose
    lean_rad: np.ndarray  # (frames,): to the left, from the take's usual stance


def measure_posture(body: Body) -> Posture:
    times_s = body.times_s
    left = _tracked_bone(times_s, body.shoulders[:, 0] - body.shoulders[:, 1])
    spine = _tracked_bone(times_s, body.shoulders.mean(axis=1) - body.pelvis)
    if is_known(spine).mean() < _LEAST_PELVIS_SHARE:
        spine = np.nan * spine
    up = square_to(bridged(spine) if is_known(spine).any() else _up_without_pelvis(body, left), left)
    to_torso = np.stack([np.cross(left, up), left, up], axis=1)

    def in_torso(pairs: np.ndarray) -> np.ndarray:
        return dot(to_torso[:, None], pairs[:, :, None])

    def bones(pairs: np.ndarray) -> np.ndarray:
        seen = in_torso(pairs)
        return np.stack([_tracked_bone(times_s, seen[:, side]) for side in (0, 1)], axis=1)

    upper_arms, forearms = bones(body.elbows - body.shoulders), bones(body.wrists - body.elbows)
    upper_arms, forearms = upper_arms + 0 * forearms, forearms + 0 * upper_arms  # lost together
    _check_arms(forearms)
    return Posture(
        upper_arms=unit(_at_50_hz(times_s, upper_arms)),
        forearms=unit(_at_50_hz(times_s, forearms)),
        thumb_sides=unit(_at_50_hz(times_s, bones(body.thumb_sides))),
        finger_curls_rad=_at_50_hz(times_s, body.finger_curls_rad),
        head_rad=_at_50_hz(times_s, _head_rad(body, to_torso)),
        lean_rad=_at_50_hz(times_s, _lean_rad(spine, left)),
    )


def _tracked_bone(times_s: np.ndarray, bone: np.ndarray) -> np.ndarray:
    """The bone's direction, or NaN where its length or a jump shows that tracking failed."""
    lengths = length(bone)
    usual = typical(np.where(lengths > 0, lengths, np.nan))
    plausible = (lengths > usual / _BONE_LENGTH_FACTOR) & (lengths < usual * _BONE_LENGTH_FACTOR)
    direction = np.where(plausible[:, None], unit(bone), np.nan)
    steps_s = np.diff(times_s)
    # At high frame rates, mere jitter would count as a jump.
    jumps = angle_between(direction[1:], direction[:-1]) > _JUMP_RAD_S * np.maximum(steps_s, 1 / POSE_RATE_HZ)
    if jumps.any():
        margin = int(np.ceil(_JUMP_MARGIN_S / np.median(steps_s)))
        direction[maximum_filter1d(np.append(False, jumps), 2 * margin + 1)] = np.nan
    return direction


def _up_without_pelvis(body: Body, left: np.ndarray) -> np.ndarray:
    """One direction for the take: the head is above the shoulders, and the elbows mostly hang below."""
    if body.rough_up is not None:
        return body.rough_up
    by_arms = unit(typical(square_to(unit(body.shoulders - body.elbows).mean(axis=1), left)))
    rise = body.head - body.shoulders.mean(axis=1)
    width = typical(length(body.shoulders[:, 0] - body.shoulders[:, 1]))
    if not typical(length(rise)) > 0.1 * width:  # Many trackers put the neck midway between the shoulders.
        return by_arms
    by_head = unit(typical(square_to(rise, left)))
    return by_head + by_arms if by_head @ by_arms > 0.7 else by_head


def _check_arms(forearms: np.ndarray) -> None:
    if np.isnan(forearms).all():
        raise SourceError("no frame shows both shoulders and a whole arm (NaN, or out of view)")
    if (typical(forearms)[:, 0] < -0.4).all():
        raise SourceError("the forearms point backwards: its axes are left-handed, or its sides are swapped")


def _head_rad(body: Body, to_torso: np.ndarray) -> np.ndarray:
    """Rigs disagree on the skull's axes, so the take's usual pose counts as looking ahead."""
    axes = to_torso @ body.head_axes
    if is_known(axes).any():
        face = _tracked_bone(body.times_s, axes @ unit(typical(axes)[0]))
        yaw_rad, pitch_rad = np.arctan2(face[:, 1], face[:, 0]), -np.arcsin(face[:, 2].clip(-1, 1))
        return np.column_stack([yaw_rad, pitch_rad])
    tilt = _tracked_bone(body.times_s, dot(to_torso, body.head_tilt[:, None]))
    pitch_rad = np.arctan2(tilt[:, 0], tilt[:, 2])
    return np.column_stack([np.nan * pitch_rad, pitch_rad - typical(pitch_rad)])


def _lean_rad(spine: np.ndarray, left: np.ndarray) -> np.ndarray:
    level_left = square_to(left, unit(typical(spine)))
    return np.arcsin(dot(spine, level_left).clip(-1, 1))


def _at_50_hz(times_s: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Resampled, without what lies between far-apart frames, or in glimpses too short to trust."""
    steps_s = np.diff(times_s)
    wanted_s = pose_times(times_s)
    resampled = interpolate(times_s, rows, wanted_s)
    spans_s = np.concatenate([times_s[:1], steps_s, [0]])[np.searchsorted(times_s, wanted_s, side="right")]
    resampled[spans_s > _LONGEST_FRAME_S] = np.nan
    known = np.isfinite(resampled)
    if known.any() and not known.all():
        run = np.ones((_SHORTEST_RUN_FRAMES,) + (1,) * (rows.ndim - 1), bool)
        resampled[~binary_opening(known, run)] = np.nan
    return resampled
