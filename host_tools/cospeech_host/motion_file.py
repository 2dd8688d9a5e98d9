"""The motion CSV: `time` in seconds, then one column of radians per NAOqi joint."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cospeech.joints import JOINTS, POSE_RATE_HZ, REST_RAD, complete
from cospeech_host.atomic import replacing
from cospeech_host.audio_file import MAX_HOURS
from cospeech_host.tables import Table, TableError, name_key, read_table

_ROWS_PER_WRITE = 4096
_SAME_TIME_S = 1e-6
_UNDRIVEN_JOINTS = ("hippitch", "kneepitch")


@dataclass(frozen=True, eq=False)
class Motion:
    """Joint angles over time. `angles` is (rows, joints) in radians, NaN where unknown."""

    joints: Sequence[str]
    times_s: np.ndarray
    angles: np.ndarray

    @classmethod
    def from_poses(cls, poses: np.ndarray) -> Motion:
        """From (frames, 15) at 50 Hz, starting at time 0."""
        poses = np.asarray(poses, dtype=float).reshape(-1, len(JOINTS))
        return cls(tuple(JOINTS), np.arange(len(poses)) / POSE_RATE_HZ, poses)

    def at(self, times_s: np.ndarray, joints: Sequence[str] = JOINTS) -> np.ndarray:
        """(times, joints), interpolated; NaN beside an unknown row and for an absent joint."""
        angles = np.full((len(times_s), len(joints)), np.nan)
        present = [at for at, name in enumerate(joints) if name in self.joints]
        own = [list(self.joints).index(joints[at]) for at in present]
        angles[:, present] = interpolate(self.times_s, self.angles[:, own], times_s)
        return angles

    def poses(self) -> np.ndarray:
        """(frames, 15) at 50 Hz from time 0, to play: gaps are bridged, absent joints rest."""
        frames = int((self.times_s[-1] + _SAME_TIME_S) * POSE_RATE_HZ) + 1
        times_s = np.arange(frames) / POSE_RATE_HZ
        angles = np.empty((frames, len(self.joints)))
        for column, name in enumerate(self.joints):
            known = np.isfinite(self.angles[:, column])
            if known.any():
                angles[:, column] = np.interp(times_s, self.times_s[known], self.angles[known, column])
            else:
                angles[:, column] = REST_RAD[JOINTS.index(name)]
        return complete(angles, self.joints)


def interpolate(times_s: np.ndarray, rows: np.ndarray, wanted_s: np.ndarray) -> np.ndarray:
    """Rows of any shape at other times: linear, held at the ends, NaN beside a NaN."""
    position = np.interp(wanted_s, times_s, np.arange(len(times_s)))
    before = np.floor(position + _SAME_TIME_S).astype(int)
    after = np.ceil(position - _SAME_TIME_S).astype(int)
    share = (position - before).reshape(-1, *[1] * (rows.ndim - 1))
    return rows[before] + share * (rows[after] - rows[before])


def read_motion(path: str | Path) -> Motion:
    """Read a motion CSV. Columns that name no joint, such as notes, are passed over."""
    table = read_table(path, ["time"])
    joints = _joint_columns(table)
    values = table.numbers(["time", *joints])
    if not len(values):
        raise TableError(f"{path}: no rows under the header")
    times_s, angles = values[:, 0], values[:, 1:]
    _check_times(table, times_s)
    if (too_large := np.abs(angles) > np.pi + 0.01).any():
        row, column = np.argwhere(too_large)[0]
        raise table.error(
            row, f"{joints[column]} is {angles[row, column]:g}; angles are radians, not degrees"
        )
    return Motion(joints, times_s, angles)


def write_motion(path: str | Path, motion: Motion) -> None:
    """Write a motion CSV, all or nothing. Unknown angles become empty cells."""
    row_format = "%.4f" + ",%.6f" * len(motion.joints) + "\n"
    with replacing(Path(path)) as temporary, open(temporary, "w", newline="") as file:
        file.write(",".join(["time", *motion.joints]) + "\n")
        for start in range(0, len(motion.times_s), _ROWS_PER_WRITE):
            part = slice(start, start + _ROWS_PER_WRITE)
            rows = np.column_stack([motion.times_s[part], motion.angles[part]])
            file.write((row_format * len(rows) % tuple(rows.ravel().tolist())).replace("nan", ""))


def _joint_columns(table: Table) -> tuple[str, ...]:
    """The joints in the header. A near miss is an error, or that joint would stand still."""
    joints = tuple(name for name in JOINTS if name in table)
    absent = {name_key(name): name for name in JOINTS if name not in joints}
    understood = {*map(name_key, joints), *_UNDRIVEN_JOINTS}
    for cell in table.header:
        near = difflib.get_close_matches(name_key(cell), absent, n=1, cutoff=0.75)
        if near and name_key(cell) not in understood:
            raise TableError(f"{table.path}: no joint is named {cell!r}; is it {absent[near[0]]}?")
    if not joints:
        raise TableError(f"{table.path}: no joint columns; expected some of {', '.join(JOINTS)}")
    return joints


def _check_times(table: Table, times_s: np.ndarray) -> None:
    if (empty := np.isnan(times_s)).any():
        raise table.error(int(empty.argmax()), "its time is empty; every row under the header needs one")
    in_range = (times_s >= 0) & (times_s <= MAX_HOURS * 3600)
    if not in_range.all():
        raise table.error(int(in_range.argmin()), f"time must be in seconds, from 0 to {MAX_HOURS * 3600}")
    if not (rises := np.diff(times_s) > 0).all():
        row = int(rises.argmin()) + 1
        raise table.error(row, f"time {times_s[row]:g} is not later than the row before")
