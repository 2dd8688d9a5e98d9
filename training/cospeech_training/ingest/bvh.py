"""Reads BVH: any joint names, channel order, axes, unit and frame rate."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cospeech_host.tables import read_text
from cospeech_training.ingest.body import MAX_JOINTS, Body, SourceError, frame_times
from cospeech_training.ingest.joint_names import find_rig
from cospeech_training.ingest.skeleton import body_from_tree, with_ancestors

MAX_HEADER_CHARACTERS = 1 << 20

_CHANNELS = {axis + kind for axis in "xyz" for kind in ("position", "rotation")}
_COMMON_RATES_HZ = (24, 25, 30, 50, 60, 90, 100, 120, 240)
_MOTION_HEADER = re.compile(
    r"^[ \t]*MOTION\s+Frames[ \t]*:\s*(\d{1,9})\s+Frame[ \t]*Time[ \t]*:[ \t]*(\S+)[ \t]*$", re.I | re.M
)


@dataclass
class _Joint:
    name: str
    parent: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    columns: list[tuple[str, int]] = field(default_factory=list)  # (channel, its column in a frame)


def read_bvh(path: Path, given_roles: Mapping[str, str]) -> Body:
    text = read_text(path)
    header = _MOTION_HEADER.search(text, 0, MAX_HEADER_CHARACTERS)
    if not header:
        raise SourceError("cut short, or not BVH: no MOTION section with Frames and Frame Time")
    joints = _parse_hierarchy(text[: header.start()])
    rig = find_rig([joint.name for joint in joints], given_roles)
    parents = [joint.parent for joint in joints]
    width = sum(len(joint.columns) for joint in joints)
    # Turning text into numbers is most of the work, so legs and the like are left as text.
    used = {column for at in with_ancestors(rig.used(), parents) for _, column in joints[at].columns}
    lines = text[header.end() :].split("\n")
    first_line = text.count("\n", 0, header.end()) + 1
    frames = _frame_lines(lines, int(header[1]))
    times_s = frame_times(len(frames), _rate_hz(header[2]))
    values = _parse_frames(frames, sorted(used | {width - 1}), width)
    if values is None:
        raise _first_bad_line(lines, first_line, width)
    offsets = np.array([joint.offset for joint in joints])
    return body_from_tree(times_s, rig, parents, offsets, lambda at: _local(joints[at], values, len(frames)))


def _parse_hierarchy(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []
    width = 0
    for number, keyword, rest in _statements(text):
        if keyword in ("root", "joint", "end"):
            if len(joints) == MAX_JOINTS:
                raise SourceError(f"more than the limit of {MAX_JOINTS} joints")
            if keyword == "root" and joints:
                raise SourceError(f"line {number}: a second skeleton; export one person to a file")
            parent = open_joints[-1] if open_joints else -1
            tip = keyword == "end" and parent >= 0
            joints.append(_Joint(f"{joints[parent].name}_tip" if tip else " ".join(rest), parent))
        elif keyword == "{" and joints and len(joints) - 1 not in open_joints:
            open_joints.append(len(joints) - 1)
        elif keyword == "}" and open_joints:
            open_joints.pop()
        elif keyword == "offset" and open_joints and len(rest) == 3:
            joints[open_joints[-1]].offset = tuple(_number(word, f"line {number}") for word in rest)
        elif keyword == "channels" and open_joints and _are_channels(rest):
            joints[open_joints[-1]].columns += [
                (name.lower(), width + at) for at, name in enumerate(rest[1:])
            ]
            width += len(rest) - 1
        elif joints:  # Whatever stands above the first joint is a title.
            raise SourceError(f"line {number}: cannot read {' '.join([keyword, *rest])[:120]!r} here")
    if open_joints or not width:
        raise SourceError("its HIERARCHY is incomplete")
    return joints


def _statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(text.split("\n"), start=1):
        for statement in re.split(r"([{}])", line):
            if (words := statement.split()) and not line.lstrip().startswith("#"):
                yield number, words[0].lower(), words[1:]


def _are_channels(words: list[str]) -> bool:
    return words[:1] == [str(len(words) - 1)] and all(word.lower() in _CHANNELS for word in words[1:])


def _number(word: str, place: str) -> float:
    try:
        if abs(value := float(word.replace(",", "."))) < 1e9:
            return value
    except ValueError:
        pass
    raise SourceError(f"{place}: {word[:40]!r} is not a number")


def _rate_hz(frame_time: str) -> float:
    """Files round their frame time: taking 0.0333 s at its word would lose 0.6 s in ten minutes."""
    period_s = _number(frame_time, "Frame Time")
    if period_s <= 0:
        raise SourceError(f"its Frame Time is {frame_time}")
    last_digit_s = 10.0 ** -len(f"{period_s:.9f}".rstrip("0").partition(".")[2])
    nearest_hz = min(_COMMON_RATES_HZ, key=lambda rate_hz: abs(1 / rate_hz - period_s))
    return (
        nearest_hz if abs(1 / nearest_hz - period_s) < min(last_digit_s, 0.025 * period_s) else 1 / period_s
    )


def _frame_lines(lines: list[str], promised: int) -> list[str]:
    frames = [line.replace(",", ".") for line in lines if _is_frame(line)]
    if len(frames) < promised:
        raise SourceError(f"cut short: it promises {promised} frames and holds {len(frames)}")
    return frames


def _is_frame(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _parse_frames(frames: list[str], columns: list[int], width: int) -> dict[int, np.ndarray] | None:
    if len(frames[0].split()) != width:
        return None
    try:
        values = np.loadtxt(frames, usecols=[*columns, -1], comments=None, ndmin=2).T.copy()
    except ValueError:
        return None
    # The last value of a line is the last channel's, unless the line is too long.
    if not np.array_equal(values[-1], values[-2], equal_nan=True):
        return None
    values[~(np.abs(values) < 1e9)] = np.nan
    return dict(zip(columns, values, strict=False))


def _first_bad_line(lines: list[str], first_line: int, width: int) -> SourceError:
    for number, line in enumerate(lines, start=first_line):
        if _is_frame(line):
            if len(words := line.split()) != width:
                return SourceError(
                    f"line {number}: cut short or damaged: {len(words)} values for {width} channels"
                )
            for word in words:
                if word.lower() != "nan":
                    _number(word, f"line {number}")
    return SourceError("its frames are not plain numbers")


def _local(joint: _Joint, values: Mapping[int, np.ndarray], frames: int) -> tuple[np.ndarray, np.ndarray]:
    shift = np.tile(joint.offset, (frames, 1))
    # Position channels replace the offset, unless the exporter left them all at zero.
    placed = any(values[column].any() for channel, column in joint.columns if channel.endswith("position"))
    basis = [np.broadcast_to(axis[:, None], (3, frames)) for axis in np.eye(3)]
    for channel, column in joint.columns:
        axis = "xyz".index(channel[0])
        if channel.endswith("rotation"):
            angle_rad = np.radians(values[column])
            cos, sin = np.cos(angle_rad), np.sin(angle_rad)
            one, other = basis[(axis + 1) % 3], basis[(axis + 2) % 3]
            basis[(axis + 1) % 3], basis[(axis + 2) % 3] = cos * one + sin * other, cos * other - sin * one
        elif placed:
            shift[:, axis] = values[column]
    return shift, np.ascontiguousarray(np.transpose(basis))
