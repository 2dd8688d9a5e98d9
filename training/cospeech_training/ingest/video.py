"""Tracks one person through a video with MediaPipe."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from cospeech_host.audio_file import open_media
from cospeech_training.ingest.body import MAX_TAKE_HOURS, SIDES, Body, SourceError, check_duration, unknown
from cospeech_training.ingest.joint_names import Rig
from cospeech_training.ingest.skeleton import body_from_points, hand_shape
from cospeech_training.ingest.vectors import typical, unit

_SHORTEST_STEP_S = 0.028  # About 30 frames a second are plenty for motion that is cut off at 4 Hz.
_LONGEST_SIDE_PX = 1280  # The networks see 256 pixels, so a larger picture only costs time.
_LEAST_VISIBILITY = 0.5
_STDERR_FD = 2
_POSE_LANDMARKS, _HAND_LANDMARKS = 25, 21  # The pose's remaining ones are legs.
_POSE = {"Nose": 0} | {
    side + part: left_landmark + twin
    for part, left_landmark in {"Ear": 7, "Shoulder": 11, "Elbow": 13, "Wrist": 15, "Hip": 23}.items()
    for twin, side in enumerate(SIDES)
}
_FINGERS = {"Index": slice(5, 8), "Middle": slice(9, 12), "Little": slice(17, 20)}


def read_video(path: Path, hands: bool = False) -> Body:
    """Times count from the start of the sound track. `hands` adds the slower finger tracker."""
    times_s, poses, fingers = [], [], []
    with _without_native_logs(), open_tracker(hands) as tracker, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="google.protobuf")
        for time_s, picture in upright_pictures(path):
            found = tracker.process(picture)
            times_s.append(time_s)
            poses.append(_pose(found))
            if hands:
                seen = (found.left_hand_landmarks, found.right_hand_landmarks)
                fingers.append([_hand(landmarks, picture.shape) for landmarks in seen])
    check_duration(times_s[-1] if times_s else 0)
    body = _body(np.array(times_s), np.array(poses))
    return _with_hands(body, np.array(fingers)) if hands else body


@contextmanager
def _without_native_logs() -> Iterator[None]:
    """MediaPipe's C++ logs harmless warnings, and has no setting to stop it. Python's stderr still shows."""
    sys.stderr.flush()
    with ExitStack() as stack:
        kept = stack.enter_context(open(os.dup(_STDERR_FD), "w", buffering=1, errors="backslashreplace"))
        stack.callback(os.dup2, kept.fileno(), _STDERR_FD)
        os.dup2(stack.enter_context(open(os.devnull, "w")).fileno(), _STDERR_FD)
        if sys.stderr is sys.__stderr__:
            stack.enter_context(redirect_stderr(kept))
        yield


def open_tracker(hands: bool) -> Any:
    try:
        from mediapipe.python.solutions import holistic, pose
    except ImportError as error:
        raise SourceError(
            f"video needs MediaPipe ({error}); in the checkout, under Python 3.10 to 3.12, "
            "run pip install '.[video]'"
        ) from None
    # Its own smoothing lags behind the speech; ours, later, does not.
    return (holistic.Holistic if hands else pose.Pose)(model_complexity=1, smooth_landmarks=False)


def upright_pictures(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """RGB frames as a player would show them, each with its own time stamp."""
    from av.video.reformatter import VideoReformatter

    with open_media(path) as container:
        if not container.streams.video:
            raise SourceError("no picture, only sound")
        track = container.streams.video[0]
        track.thread_type = "AUTO"
        clock = (container.streams.audio or [track])[0]
        start_s = float((clock.start_time or 0) * (clock.time_base or 0))
        if (container.duration or 0) / 1e6 > MAX_TAKE_HOURS * 3600:
            check_duration((container.duration or 0) / 1e6)
        converter = VideoReformatter()
        due_s = 0.0
        frames = container.decode(track)
        for frame in tqdm(frames, path.name, track.frames or None, leave=False, unit="frame", disable=None):
            if frame.time is None or frame.time - start_s < due_s:
                continue
            due_s = frame.time - start_s + _SHORTEST_STEP_S
            size = np.array([frame.width * float(track.sample_aspect_ratio or 1), frame.height])
            width, height = np.ceil(size * min(1, _LONGEST_SIDE_PX / size.max())).astype(int).tolist()
            picture = converter.reformat(frame, width, height, "rgb24").to_ndarray()
            yield frame.time - start_s, np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))


def _pose(found: Any) -> np.ndarray:
    """(landmarks, 4): metres in the camera's axes, then 1 if the camera really saw the point."""
    if not found.pose_world_landmarks:
        return unknown(_POSE_LANDMARKS, 4)
    pairs = zip(
        found.pose_world_landmarks.landmark[:_POSE_LANDMARKS], found.pose_landmarks.landmark, strict=False
    )
    return np.array(
        [
            (
                world.x,
                world.y,
                world.z,
                flat.visibility > _LEAST_VISIBILITY and 0 < flat.x < 1 and 0 < flat.y < 1,
            )
            for world, flat in pairs
        ]
    )


def _hand(landmarks: Any, picture_shape: Sequence[int]) -> np.ndarray:
    if not landmarks:
        return unknown(_HAND_LANDMARKS, 3)
    height, width = picture_shape[:2]
    return np.array([(point.x * width, point.y * height, point.z * width) for point in landmarks.landmark])


def _body(times_s: np.ndarray, poses: np.ndarray) -> Body:
    if np.isnan(poses).all():
        raise SourceError("no person in view")
    guessed = poses[..., :3]
    seen = np.where(poses[..., 3:] == 1, guessed, np.nan)
    body = body_from_points(times_s, Rig(_POSE, {}), dict(enumerate(seen.swapaxes(0, 1))), {})
    # MediaPipe's origin is between the hips even when they are out of view: no lean, but it shows the way up.
    shoulders = guessed[:, [_POSE[side + "Shoulder"] for side in SIDES]].mean(axis=1)
    return replace(body, rough_up=unit(typical(shoulders)))


def _with_hands(body: Body, hands: np.ndarray) -> Body:
    """`hands` is (frames, 2, landmarks, 3)."""
    shapes = [
        hand_shape(hand[0], {finger: list(hand[part]) for finger, part in _FINGERS.items()})
        for hand in hands.transpose(1, 2, 0, 3)
    ]
    thumb_sides, curls_rad = (np.stack(pair, axis=1) for pair in zip(*shapes, strict=True))
    return replace(body, thumb_sides=thumb_sides, finger_curls_rad=curls_rad)
