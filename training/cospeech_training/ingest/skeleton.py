"""From a skeleton's joints, as positions or as a tree of rotations, to a Body."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cospeech_training.ingest.body import SIDES, Body, unknown
from cospeech_training.ingest.joint_names import Rig
from cospeech_training.ingest.vectors import angle_between, dot, is_known, length, square_to, typical, unit

_FROZEN_RAD = 2e-3  # A joint that moves less than this was never tracked.

ByJoint = Mapping[int, np.ndarray]


def with_ancestors(joints: Iterable[int], parents: Sequence[int]) -> list[int]:
    """`joints` and all that carry them, parents first."""
    needed = set()
    for joint in joints:
        while joint >= 0 and joint not in needed:
            needed.add(joint)
            joint = parents[joint]
    return sorted(needed)


def body_from_tree(
    times_s: np.ndarray,
    rig: Rig,
    parents: Sequence[int],
    offsets: np.ndarray,
    local: Callable[[int], tuple[np.ndarray, np.ndarray]],
) -> Body:
    """`local(joint)` gives its shift (frames, 3) and rotation (frames, 3, 3) within its parent."""
    points: dict[int, np.ndarray] = {}
    axes: dict[int, np.ndarray] = {}
    rest: dict[int, np.ndarray] = {}
    for joint in with_ancestors(rig.used(), parents):
        shift, rotation = local(joint)
        if (parent := parents[joint]) < 0:
            points[joint], axes[joint], rest[joint] = shift, rotation, offsets[joint]
        else:
            points[joint] = points[parent] + dot(axes[parent], shift[:, None])
            axes[joint] = axes[parent] @ rotation
            rest[joint] = rest[parent] + offsets[joint]
    body = body_from_points(times_s, rig, points, axes)
    if np.isnan(body.thumb_sides).all():
        thumb_sides = [_thumb_side_by_rest_pose(rig, side, rest, axes, len(times_s)) for side in SIDES]
        return replace(body, thumb_sides=np.stack(thumb_sides, axis=1))
    return body


def body_from_points(times_s: np.ndarray, rig: Rig, points: ByJoint, axes: ByJoint) -> Body:
    """`points` are (frames, 3) and `axes`, which may be empty, (frames, 3, 3), both in the world."""

    def point(role: str) -> np.ndarray:
        return points[rig.joints[role]] if role in rig.joints else unknown(len(times_s), 3)

    def pair(part: str) -> np.ndarray:
        return np.stack([point(side + part) for side in SIDES], axis=1)

    def fingers(side: str) -> dict[str, list[np.ndarray]]:
        own = {name.removeprefix(side): chain for name, chain in rig.fingers.items() if name.startswith(side)}
        return {name: [points[joint] for joint in chain] for name, chain in own.items()}

    head_axes = axes.get(rig.joints.get("Head", -1))
    hands = [hand_shape(point(side + "Wrist"), fingers(side)) for side in SIDES]
    return Body(
        times_s=times_s,
        pelvis=_first_seen(point("Pelvis"), pair("Hip").mean(axis=1), point("Root")),
        shoulders=pair("Shoulder"),
        elbows=pair("Elbow"),
        wrists=pair("Wrist"),
        head=_first_seen(point("Head"), point("Neck")),
        head_tilt=point("Head") - point("Neck"),
        head_axes=_face_axes(pair("Ear"), point("Nose")) if head_axes is None else head_axes,
        thumb_sides=np.stack([thumb_side for thumb_side, _ in hands], axis=1),
        finger_curls_rad=np.stack([curl_rad for _, curl_rad in hands], axis=1),
    )


def _face_axes(ears: np.ndarray, nose: np.ndarray) -> np.ndarray:
    left = unit(ears[:, 0] - ears[:, 1])
    forward = square_to(nose - ears.mean(axis=1), left)
    return np.stack([forward, left, np.cross(forward, left)], axis=-1)


def _first_seen(*candidates: np.ndarray) -> np.ndarray:
    return next((points for points in candidates if is_known(points).any()), candidates[0])


def hand_shape(wrist: np.ndarray, fingers: Mapping[str, list[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The direction from the little finger's knuckle to the index finger's, and the fingers' curl."""
    fingers = {name: _from_knuckle(wrist, chain) for name, chain in fingers.items()}
    thumb_side = unknown(*wrist.shape)
    if "Index" in fingers and "Little" in fingers:
        thumb_side = fingers["Index"][0] - fingers["Little"][0]
    curls_rad = [
        angle_between(chain[0] - wrist, chain[2] - chain[1]) for chain in fingers.values() if len(chain) > 2
    ]
    if curls_rad and _moves(curl_rad := np.mean(curls_rad, axis=0)):
        return thumb_side, curl_rad
    return thumb_side, unknown(len(wrist))


def _from_knuckle(wrist: np.ndarray, chain: list[np.ndarray]) -> list[np.ndarray]:
    """Some rigs start a finger inside the palm; the knuckle ends the longest bone."""
    if len(chain) > 3 and typical(length(chain[1] - chain[0])) > typical(length(chain[0] - wrist)):
        return chain[1:]
    return chain


def _thumb_side_by_rest_pose(rig: Rig, side: str, rest: ByJoint, axes: ByJoint, frames: int) -> np.ndarray:
    """A rig without fingers that rests in a T or an A has its thumbs pointing forward there."""
    roles = ("Pelvis", "LeftShoulder", "RightShoulder", side + "Elbow", side + "Wrist")
    if all(role in rig.joints for role in roles):
        pelvis, left, right, elbow, wrist = (rig.joints[role] for role in roles)
        up = unit((rest[left] + rest[right]) / 2 - rest[pelvis])
        forward = np.cross(unit(rest[left] - rest[right]), up)
        rests_like_a_person = length(forward) > 0.95 and abs(unit(rest[wrist] - rest[elbow]) @ forward) < 0.5
        if rests_like_a_person and _moves(axes[elbow].swapaxes(1, 2) @ axes[wrist]):
            return axes[wrist] @ forward
    return unknown(frames, 3)


def _moves(rows: np.ndarray) -> bool:
    known = rows[is_known(rows)]
    return len(known) > 0 and bool(known.std(axis=0).max() > _FROZEN_RAD)
