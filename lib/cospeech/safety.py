"""The one stage that every command passes.

A step is taken only if it keeps the speed and acceleration caps, and if braking from it would stay within the
joint limits and clear of the body. Braking is therefore always left as a safe choice, whatever comes next.
"""

from __future__ import absolute_import, division

import numpy as np

from cospeech.clearance import LEVERS_M, gaps_m
from cospeech.errors import CospeechError
from cospeech.joints import FREE_MAX_RAD, FREE_MIN_RAD, POSE_RATE_HZ, REST_RAD, clip_to_limits

MYPY = False
if MYPY:
    from typing import Iterator, Optional, Tuple

MAX_SPEED_RAD_S = np.array([2.5, 2.5] + [3.5, 3.0, 3.5, 3.5, 6.0, 4.0] * 2 + [0.6])
MAX_ACCELERATION_RAD_S2 = np.array([25.0, 25.0] + [40.0, 35.0, 45.0, 45.0, 70.0, 50.0] * 2 + [5.0])

# Everything below is per frame. The caps stand a hair inside, so that rounding never crosses them.
_MAX_STEP = MAX_SPEED_RAD_S / POSE_RATE_HZ * (1 - 1e-6)
_MAX_CHANGE = MAX_ACCELERATION_RAD_S2 / POSE_RATE_HZ**2 * (1 - 1e-6)
_BRAKING_FRAMES = np.arange(1, int(np.max(_MAX_STEP / _MAX_CHANGE)) + 1)[:, None]
_BATCH_FRAMES = 16
_SLIDING_GAP_M = 0.005
_SLIDING_RATE = 0.2


def _batch_tables(count):
    # type: (int) -> Tuple[np.ndarray, ...]
    """Constants for checking `count` frames in a few calls. The bounds leave room for rounding."""
    frames, still = np.eye(count + 2), 0 * REST_RAD
    differences = np.vstack((frames[2:], np.diff(frames, axis=0)[1:], np.diff(frames, 2, axis=0)))
    centres = np.repeat([(FREE_MAX_RAD + FREE_MIN_RAD) / 2, still, still], count, axis=0)
    bounds = np.repeat([(FREE_MAX_RAD - FREE_MIN_RAD) / 2, _MAX_STEP, _MAX_CHANGE], count, axis=0) - 1e-9
    return differences, centres, bounds, np.tile(0.5 / _MAX_CHANGE, (count, 1))


_BATCH_TABLES = {count: _batch_tables(count) for count in range(1, _BATCH_FRAMES + 1)}


class SafetyStage(object):
    """Turns any stream of 50 Hz targets into safe commands, and leaves safe ones exactly as they are."""

    def __init__(self, start_pose=REST_RAD):
        # type: (np.ndarray) -> None
        if not np.isfinite(start_pose).all():
            raise CospeechError("the starting pose is not finite")
        self._last_two = clip_to_limits(np.array([start_pose, start_pose], dtype=np.float64))
        self._known_gap_m = 0.0  # A lower bound on the last pose's clearance.
        self._lag = None  # type: Optional[np.ndarray]
        self.frames = 0
        self.altered_frames = 0

    def limit(self, targets):
        # type: (np.ndarray) -> np.ndarray
        """Commands for (frames, 15) targets, or for one (15,) target. A non-finite angle means "stay"."""
        commands = np.array(targets, dtype=np.float64)
        rows = commands if commands.ndim == 2 else commands[None]
        for start in range(0, len(rows), _BATCH_FRAMES):
            batch = rows[start : start + _BATCH_FRAMES]
            if not self._pass_if_plainly_safe(batch):
                for row in batch:
                    if len(batch) == 1 or not self._pass_if_plainly_safe(row[None]):
                        row[:] = self._command_for(row)
        self.frames += len(rows)
        return commands

    def _pass_if_plainly_safe(self, batch):
        # type: (np.ndarray) -> bool
        """A cheap test that implies `_command_for` would change nothing, so batching alters no result."""
        if self._lag is not None:
            return False
        count = len(batch)
        differences, centres, bounds, braking_scale = _BATCH_TABLES[count]
        path = np.concatenate((self._last_two, batch))
        sizes = np.abs(differences.dot(path) - centres)  # Offsets in the box, then speeds, then changes.
        if np.count_nonzero(sizes <= bounds) < sizes.size:
            return False
        speeds = sizes[count : 2 * count]
        braking = speeds * speeds * braking_scale
        if np.count_nonzero(sizes[:count] + braking > bounds[:count]):
            return False
        gap_m, braking_m = self._known_gap_m, braking.dot(LEVERS_M).tolist()
        for index, travel_m in enumerate(speeds.dot(LEVERS_M).tolist()):
            gap_m -= travel_m
            if gap_m <= braking_m[index]:
                gap_m = min(gaps_m(batch[index].tolist()))
                if gap_m <= braking_m[index]:
                    return False
        self._known_gap_m, self._last_two = gap_m, path[-2:]
        return True

    def _command_for(self, target):
        # type: (np.ndarray) -> np.ndarray
        pose = self._last_two[1]
        step = pose - self._last_two[0]
        gaps = np.array(gaps_m(pose.tolist()))
        # Someone may have left a hand against the body: from there, it may move but come no nearer.
        least_gaps = np.minimum(gaps, 0.0).tolist()
        goal = clip_to_limits(np.where(np.isfinite(target), target, pose))
        for command in _candidates(pose, step, goal, gaps, self._lag):
            if _can_brake(command, command - pose, least_gaps):
                break
        else:
            command = clip_to_limits(pose + step - np.clip(step, -_MAX_CHANGE, _MAX_CHANGE))
        self.altered_frames += bool((command != target).any())
        self._lag = goal - command if (np.abs(goal - command) > _MAX_CHANGE).any() else None
        self._known_gap_m, self._last_two = 0.0, np.array([pose, command])
        return command


def _candidates(pose, step, goal, gaps, lag):
    # type: (np.ndarray, np.ndarray, np.ndarray, np.ndarray, Optional[np.ndarray]) -> Iterator[np.ndarray]
    """Next poses within the caps, best first: the goal, a chase after it, a slide around the body.

    `lag` is how far the last command fell short of its goal, if it did.
    """
    wanted = goal - pose
    if lag is not None:  # Keep pace with the goal and close the lag; leaping onto it would overshoot.
        wanted = wanted - lag + _approach(lag)
    elif (np.abs(wanted) <= _MAX_STEP).all() and (np.abs(wanted - step) <= _MAX_CHANGE).all():
        yield goal
    yield pose + step + np.clip(np.clip(wanted, -_MAX_STEP, _MAX_STEP) - step, -_MAX_CHANGE, _MAX_CHANGE)
    change = _slide(pose, np.clip(_approach(goal - pose), -_MAX_STEP, _MAX_STEP), gaps) - step
    yield pose + step + change / max(1.0, np.max(np.abs(change) / _MAX_CHANGE))


def _approach(error):
    # type: (np.ndarray) -> np.ndarray
    """The fastest step from which each joint can still stop after `error`."""
    distance = np.abs(error)
    braking_frames = np.floor(np.sqrt(0.25 + 2 * distance / _MAX_CHANGE) - 0.5)
    return np.sign(error) * (distance / (braking_frames + 1) + _MAX_CHANGE * braking_frames / 2)


def _slide(pose, step, gaps):
    # type: (np.ndarray, np.ndarray, np.ndarray) -> np.ndarray
    """`step` less the part that would close any gap too fast or run into a joint limit."""
    nudge_rad = 1e-4
    nudged = (pose + nudge_rad * np.eye(len(pose))).tolist()
    slopes = (np.array([gaps_m(row) for row in nudged]) - gaps).T / nudge_rad
    for _ in range(4):
        for gap_m, slope in zip(gaps, slopes):
            shortfall_m = _SLIDING_RATE * min(_SLIDING_GAP_M - gap_m, _SLIDING_GAP_M) - slope.dot(step)
            if shortfall_m > 0:
                step = step + slope * shortfall_m / (slope.dot(slope) + 1e-4)
        step = (clip_to_limits(pose + step / _SLIDING_RATE) - pose) * _SLIDING_RATE
    return step / max(1.0, np.max(np.abs(step) / _MAX_STEP))


def _can_brake(pose, step, least_gaps):
    # type: (np.ndarray, np.ndarray, list) -> bool
    steps = np.sign(step) * np.maximum(np.abs(step) - _BRAKING_FRAMES * _MAX_CHANGE, 0.0)
    path = np.cumsum(np.vstack((pose, steps[steps.any(axis=1)])), axis=0)
    if (clip_to_limits(path) != path).any():
        return False
    for row in path.tolist():
        gaps = gaps_m(row)
        if any(gap < least for gap, least in zip(gaps, least_gaps)):
            return False
        least_gaps = [min(gap, 0.0) for gap in gaps]
    return True
