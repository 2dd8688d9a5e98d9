"""Nods and turns of the head, and sway from the hip."""

import numpy as np

from cospeech.joints import HEAD_PITCH, HEAD_YAW, JOINTS, REST_RAD
from cospeech_training.compose.rhythm import RETRACTION_S, Spell, accents
from cospeech_training.compose.submovements import render

HIP_ROLL = JOINTS.index("HipRoll")

NOD_RAD, NOD_S, NOD_SHARE = 0.11, 0.38, 0.75
CHIN_SCATTER_RAD = 0.05
TURN_RAD, WIDEST_TURN_RAD, TURN_SHARE = 0.12, 0.35, 0.6
WAG_RAD = 0.035
SWAY_RAD, WIDEST_SWAY_RAD, SWAY_S = 0.035, 0.07, (0.8, 1.3)

_Move = tuple[float, float, float]  # start, end, and radians from rest


def add_head_and_hip(
    poses: np.ndarray, spells: list[Spell], sides: dict[float, int], rng: np.random.Generator
) -> None:
    """Fill in those joints. `sides` maps each new gesture's time to its leading hand: 1 left, -1 right."""
    nods: list[_Move] = []
    turns: list[_Move] = []
    sways: list[_Move] = []
    for spell in spells:
        back_to_rest = (spell.retract_s, spell.retract_s + RETRACTION_S, 0.0)
        nods += [*_nods(spell, rng), back_to_rest]
        turns += [*_turns(spell, sides, rng), back_to_rest]
        # Upright first, so that the hip is out of the way when the hands come down.
        sways += [*_sways(spell, sides, rng), (spell.retract_s - 0.4, spell.retract_s + 0.6, 0.0)]
    for joint, moves in ((HEAD_PITCH, nods), (HEAD_YAW, turns), (HIP_ROLL, sways)):
        table, column = np.reshape(moves, (-1, 3)), slice(joint, joint + 1)
        poses[:, column] = render(table[:, :2], REST_RAD[joint] + table[:, 2:], column, len(poses))


def _nods(spell: Spell, rng: np.random.Generator) -> list[_Move]:
    """The chin drops on an accent and comes up again, to a level that changes with each phrase."""
    moves = []
    for phrase in spell.phrases:
        level_rad = rng.normal(0, CHIN_SCATTER_RAD)
        for accent in accents(phrase):
            if rng.random() < NOD_SHARE:
                depth_rad = NOD_RAD * min(np.exp(0.4 * (accent.prominence - 1) + rng.normal(0, 0.3)), 2.2)
                start_s = max(accent.time_s - NOD_S / 2, phrase.start_s)
                moves.append((start_s, start_s + NOD_S, level_rad + 0.7 * depth_rad))
                moves.append((start_s + 0.7 * NOD_S, start_s + 1.9 * NOD_S, level_rad - 0.3 * depth_rad))
    return moves


def _turns(spell: Spell, sides: dict[float, int], rng: np.random.Generator) -> list[_Move]:
    """A new gesture may turn the head, mostly to the leading hand; other accents ease it back."""
    moves, yaw_rad = [], 0.0
    for phrase in spell.phrases:
        for accent in accents(phrase):
            if accent.time_s in sides and rng.random() < TURN_SHARE:
                wanted_rad = TURN_RAD * rng.normal(0.6 * sides[accent.time_s], 1)
            else:
                wanted_rad = 0.75 * yaw_rad + rng.normal(0, WAG_RAD)
            wanted_rad = float(np.clip(wanted_rad, -WIDEST_TURN_RAD, WIDEST_TURN_RAD))
            start_s = max(accent.time_s - 0.3, phrase.start_s)
            moves.append((start_s, start_s + 0.5 + abs(wanted_rad - yaw_rad), wanted_rad))
            yaw_rad = wanted_rad
    return moves


def _sways(spell: Spell, sides: dict[float, int], rng: np.random.Generator) -> list[_Move]:
    """The weight shifts with a new gesture, once the last shift is nearly over."""
    moves: list[_Move] = []
    free_s = spell.phrases[0].start_s + 0.3
    for time_s, side in sides.items():
        if free_s <= time_s < spell.retract_s:
            lean_rad = np.clip(SWAY_RAD * rng.normal(0.5 * side, 1), -WIDEST_SWAY_RAD, WIDEST_SWAY_RAD)
            moves.append((time_s, time_s + rng.uniform(*SWAY_S), float(lean_rad)))
            free_s = moves[-1][1] - 0.4
    return moves
