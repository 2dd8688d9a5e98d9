"""Takes as rows, one a step: what was heard, the body's state, and the stroke that came next."""

import numpy as np

from cospeech.joints import JOINTS, REST_RAD, from_unit
from cospeech_training.excerpts import Frames
from cospeech_training.recipes.lifelike.strokes import find_strokes, states_before

# A person's stroke starts before the syllable that it marks, so the network learns motion that runs late.
# Live, it strikes as it hears the stress begin. Offline it waits for the whole syllable, and the
# pipeline moves the result earlier again.
LIVE_LAG_STEPS = 4
LOOKAHEAD_STEPS = 10


def stroke_rows(frames: Frames) -> dict[str, np.ndarray]:
    """`heard` holds the live features, then those that look ahead. `stroke` is NaN for an untracked joint."""
    steps = np.arange(len(frames.poses) - LOOKAHEAD_STEPS)
    offsets = from_unit(frames.poses, JOINTS) - REST_RAD
    targets, fired = find_strokes(np.column_stack([_bridged(column) for column in offsets.T]))
    strokes = np.diff(targets, axis=0, prepend=targets[:1]) * fired[:, None]
    return {
        "heard": frames.features[steps[:, None] + [LIVE_LAG_STEPS, LOOKAHEAD_STEPS]],
        "state": states_before(strokes, fired, targets[0])[steps].astype(np.float16),
        "stroke": np.where(np.isnan(offsets), np.nan, strokes)[steps].astype(np.float16),
        "fired": fired[steps],
    }


def _bridged(angles: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(np.isfinite(angles))
    return np.interp(np.arange(len(angles)), known, angles[known]) if len(known) else np.zeros(len(angles))
