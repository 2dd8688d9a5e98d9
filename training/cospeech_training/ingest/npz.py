"""Reads `.npz` motion: SMPL-X poses, or the positions format."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from cospeech_training.arrays import read_arrays
from cospeech_training.ingest.body import MAX_JOINTS, Body, SourceError, frame_times
from cospeech_training.ingest.joint_names import find_rig
from cospeech_training.ingest.skeleton import body_from_points
from cospeech_training.ingest.smplx import body_from_smplx

_RATE_KEYS = ("fps", "mocap_frame_rate", "mocap_framerate")
_KEYS = ("poses", "joints", "pos", "quat_xyzw", *_RATE_KEYS)


def read_npz(path: Path, given_roles: Mapping[str, str]) -> Body:
    arrays = read_arrays(path, _KEYS)
    if "poses" in arrays:
        poses = _numbers(arrays, "poses")
        return body_from_smplx(frame_times(len(np.atleast_1d(poses)), _rate_hz(arrays)), poses)
    if "pos" in arrays and "joints" in arrays:
        return _body_from_positions(arrays, given_roles)
    raise SourceError("holds neither SMPL-X `poses` nor `joints`, `pos` and `fps`")


def _numbers(arrays: Mapping[str, np.ndarray], key: str) -> np.ndarray:
    if arrays[key].dtype.kind not in "fiu":
        raise SourceError(f"`{key}` holds {arrays[key].dtype}, not numbers")
    return np.where(np.abs(arrays[key]) < 1e9, arrays[key], np.nan).astype(float)


def _names(array: np.ndarray) -> list[str]:
    if array.dtype.kind not in "SU" or array.size > MAX_JOINTS:
        raise SourceError(f"`joints` must be at most {MAX_JOINTS} names")
    # Decoded here, because numpy hands over whatever code points the file holds, legal or not.
    encoding = "utf-8" if array.dtype.kind == "S" else "utf-32-le"
    rows = array.astype(array.dtype.newbyteorder("<")).reshape(-1, 1)
    return [row.tobytes().decode(encoding, "replace").rstrip("\0") for row in rows]


def _rate_hz(arrays: Mapping[str, np.ndarray]) -> float:
    for key in _RATE_KEYS:
        if key in arrays and arrays[key].size == 1:
            return _numbers(arrays, key).item()
    raise SourceError(f"states no frame rate; expected one number in {' or '.join(_RATE_KEYS)}")


def _body_from_positions(arrays: Mapping[str, np.ndarray], given_roles: Mapping[str, str]) -> Body:
    names, positions = _names(arrays["joints"]), _numbers(arrays, "pos")
    if positions.shape[1:] != (len(names), 3):
        raise SourceError(f"`pos` is shaped {positions.shape}; expected (frames, {len(names)} joints, 3)")
    times_s = frame_times(len(positions), _rate_hz(arrays))
    rig = find_rig(names, given_roles)
    axes = {}
    if "quat_xyzw" in arrays and "Head" in rig.joints:
        quaternions = _numbers(arrays, "quat_xyzw")
        if quaternions.shape != (*positions.shape[:2], 4):
            raise SourceError(f"`quat_xyzw` is shaped {quaternions.shape}; expected (frames, joints, 4)")
        axes[rig.joints["Head"]] = _rotations(quaternions[:, rig.joints["Head"]])
    return body_from_points(times_s, rig, {joint: positions[:, joint] for joint in rig.used()}, axes)


def _rotations(quaternions: np.ndarray) -> np.ndarray:
    known = np.linalg.norm(quaternions, axis=1, keepdims=True) > 1e-6
    matrices = Rotation.from_quat(np.where(known, quaternions, 1.0)).as_matrix()
    return np.where(known[:, None], matrices, np.nan)
