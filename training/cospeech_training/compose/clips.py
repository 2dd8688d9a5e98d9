"""Takes stroke shapes from motion clips, which need no audio."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from cospeech.errors import CospeechError
from cospeech.joints import LEFT_ARM, POSE_RATE_HZ, complete, mirror
from cospeech_training.compose.posture import PALM, UP, WRIST, postures_of, within_reach
from cospeech_training.compose.shapes import BUILT_IN, Repertoire, Shape
from cospeech_training.ingest.take import retarget_file

STROKE_S = (0.2, 1.2)
SHORTEST_STROKE_M = 0.06
USUAL_STROKE_M = 0.11
FASTEST_M_S = 1.6  # anything faster is the tracker jumping
LOWEST_APEX_M = -0.27  # a move that ends lower is a retraction
OUT_OF_REACH_M = 0.03  # further than this from gesture space is a hand on the chin, or folded arms


def repertoire_from(folder: Path) -> Repertoire:
    """The built-in repertoire, with each stroke of the clips added to the kind that it is most like."""
    if not folder.is_dir():
        raise CospeechError(f"{folder}: no such folder of motion clips")
    recorded: dict[str, list[Shape]] = {name: [] for name in BUILT_IN}
    for path in sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".npz", ".bvh")):
        motion, _ = retarget_file(path)
        poses = complete(motion.angles, motion.joints)  # NaN wherever tracking was lost
        for side in (poses, mirror(poses)):
            for stroke in find_strokes(postures_of(side[:, LEFT_ARM])):
                name, shape = _as_known_kind(stroke)
                recorded[name].append(shape)
    if not any(recorded.values()):
        raise CospeechError(f"{folder}: found no strokes; expected .npz or .bvh clips of people gesturing")
    return {name: replace(kind, recorded=tuple(recorded[name])) for name, kind in BUILT_IN.items()}


def find_strokes(postures: np.ndarray) -> Iterator[Shape]:
    """An arm's clear moves within gesture space, from one slowing of the wrist to the next. NaN is a gap."""
    speeds_m_s = np.linalg.norm(np.diff(postures[:, WRIST], axis=0), axis=1) * POSE_RATE_HZ
    slowings, _ = find_peaks(-np.nan_to_num(speeds_m_s, nan=np.inf), prominence=0.03)
    for before, after in zip(slowings, slowings[1:], strict=False):
        between = speeds_m_s[before:after]
        if not between.max() < FASTEST_M_S:
            continue
        moving = before + np.flatnonzero(between >= 0.1 * between.max())
        ends = postures[[moving[0], moving[-1] + 1]]
        ready, apex = (within_reach(end) for end in ends)
        if (
            STROKE_S[0] <= len(moving) / POSE_RATE_HZ <= STROKE_S[1]
            and np.linalg.norm((apex - ready)[WRIST]) >= SHORTEST_STROKE_M
            and np.linalg.norm((ends - (ready, apex))[:, WRIST], axis=1).max() <= OUT_OF_REACH_M
            and apex[UP] >= LOWEST_APEX_M
        ):
            yield Shape(ready, apex)


def _as_known_kind(stroke: Shape) -> tuple[str, Shape]:
    """The stroke at the usual size, with the palm and fingers of the built-in shape that is most like it."""
    known = [(name, shape) for name, kind in BUILT_IN.items() for shape in kind.shapes]
    name, like = min(known, key=lambda pair: np.linalg.norm(_signature(pair[1]) - _signature(stroke)))
    change = stroke.apex - stroke.ready
    ready = stroke.apex - change * USUAL_STROKE_M / np.linalg.norm(change[WRIST])
    return name, Shape(np.r_[ready[:PALM], like.ready[PALM:]], np.r_[stroke.apex[:PALM], like.apex[PALM:]])


def _signature(shape: Shape) -> np.ndarray:
    """Direction and place, weighted so that 12 cm counts as much as 60 degrees."""
    change_m = (shape.apex - shape.ready)[WRIST]
    return np.r_[change_m / np.linalg.norm(change_m), shape.apex[WRIST] / 0.12]
