"""Motion as strokes. A stroke moves every joint's target at once, and the body follows in a smooth bell.

Between strokes the targets stand still, so holds are exact. Overlapping ones make curves and long moves.
"""

from functools import cache

import numpy as np
from scipy import linalg, signal, sparse

from cospeech.joints import JOINTS
from cospeech.voice import STEP_S

JOINT_COUNT = len(JOINTS)
HALFWAY_S = 0.16  # A stroke is half done by then, and over in about twice that.

_ORDER = 3
_RESPONSE_STEPS = 20
_MEMORY_DECAY = 122 / 127  # About a second. In 127ths, which int8 weights hold exactly.
_RECENCY_DECAYS = (0.5, 0.85)
# How far a radian of each joint moves what a watcher sees.
_VISIBLE_M = np.array([0.25, 0.25] + [0.3, 0.25, 0.15, 0.15, 0.04, 0.04] * 2 + [0.3])
_STROKE_COST_M2 = 2e-5
_SMALLEST_STROKE_M = 0.008

# The state: the targets; the last second's strokes; the way still to go, with its speed and acceleration;
# and how recently a stroke began.
JOINT_STATES = 2 + _ORDER
STATE_SIZE = JOINT_STATES * JOINT_COUNT + len(_RECENCY_DECAYS)
TARGETS = slice(0, JOINT_COUNT)
SHORTFALL = slice(2 * JOINT_COUNT, 3 * JOINT_COUNT)


def _follower() -> np.ndarray:
    """One step of a Bessel filter, whose answer to a step is an almost even bell with no overshoot."""
    poles = signal.bessel(_ORDER, 1 / HALFWAY_S, analog=True, norm="delay", output="zpk")[1]
    slopes = np.eye(_ORDER, k=1)
    slopes[-1] = -np.poly(poles).real[:0:-1]
    units = (HALFWAY_S / 2.2) ** np.arange(_ORDER)  # Brings the derivatives to like sizes.
    step = linalg.expm(slopes * STEP_S) * units[:, None] / units
    int8_unit = np.abs(step).max(axis=1, keepdims=True) / 127
    return np.round(step / int8_unit) * int8_unit


@cache
def dynamics() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The next state is `state @ carried + stroke @ struck + fired * marked`."""
    follower, joints = _follower(), np.eye(JOINT_COUNT)
    carried = np.kron(linalg.block_diag(1, _MEMORY_DECAY, follower.T), joints)
    struck = np.kron(np.r_[1, _MEMORY_DECAY, -follower[:, 0]], joints)
    marked = np.r_[np.zeros(len(carried)), 0.5, 0.25]
    return linalg.block_diag(carried, *_RECENCY_DECAYS), np.pad(struck, ((0, 0), (0, 2))), marked


@cache
def coming_speeds() -> tuple[np.ndarray, np.ndarray]:
    """Joint speeds in the next few steps, as matrices (steps, from, joints) on the state and on a stroke."""
    carried, struck, _ = dynamics()
    ahead = np.array([np.linalg.matrix_power(carried, step)[:, SHORTFALL] for step in range(1, 6)])
    speeds = np.diff(ahead, axis=0) / STEP_S
    return carried @ speeds, struck @ speeds


def states_before(strokes: np.ndarray, fired: np.ndarray, first_targets: np.ndarray) -> np.ndarray:
    """The state as each step begins, for a body that starts still."""
    carried, struck, marked = dynamics()
    states = np.zeros((len(strokes), STATE_SIZE))
    states[0, TARGETS] = first_targets
    states[1:] = (strokes @ struck + np.outer(fired, marked))[:-1]
    for step in range(1, len(states)):
        states[step] += states[step - 1] @ carried
    return states


def find_strokes(angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The few strokes that best redraw (steps, joints) angles: each step's targets, and whether they moved.

    Reweighted least squares makes small changes of target ever dearer, until only distinct strokes are left.
    """
    lead_in = _RESPONSE_STEPS
    padded = np.pad(angles, ((lead_in, lead_in), (0, 0)), mode="edge")
    follower = _follower()
    bell = -np.diff([np.linalg.matrix_power(follower, step)[0, 0] for step in range(lead_in + 1)])
    shape = (len(padded), len(padded))
    follow = sparse.diags(list(bell / bell.sum()), -np.arange(lead_in), shape=shape, format="csr")[lead_in:]
    normal = follow.T @ follow
    bands = np.array([np.pad(normal.diagonal(-offset), (0, offset)) for offset in range(lead_in)])
    projected = follow.T @ padded[lead_in:]

    def targets_for(stiffness: np.ndarray) -> np.ndarray:
        stiffened = bands.copy()
        stiffened[0, :-1] += stiffness
        stiffened[0, 1:] += stiffness
        stiffened[1, :-1] -= stiffness
        return linalg.solveh_banded(stiffened, projected, lower=True, check_finite=False)

    stiffness = np.full(len(padded) - 1, 0.3)
    for _ in range(25):
        sizes_m = np.linalg.norm(np.diff(targets_for(stiffness), axis=0) * _VISIBLE_M, axis=1)
        stiffness = _STROKE_COST_M2 / (sizes_m**2 + 1e-9) + 0.01
    before, after = np.r_[0, sizes_m[:-1]], np.r_[sizes_m[1:], 0]
    fired = (sizes_m >= before) & (sizes_m > after) & (before + sizes_m + after > _SMALLEST_STROKE_M)
    targets = targets_for(np.where(fired, 0.01, 1e7))
    return targets[lead_in:-lead_in], fired[lead_in - 1 : -lead_in]
