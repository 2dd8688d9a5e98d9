"""People made of formulas, in each source format. They face +x, with +y on their left and +z up."""

import numpy as np
from scipy.spatial.transform import Rotation

from cospeech_host.audio_file import write_audio

FPS = 30
PLAIN = ["Pelvis", "Neck", "Head"] + [
    s + p for s in ("Left", "Right") for p in ("Shoulder", "Elbow", "Wrist")
]


def in_side_view(degrees, outward=0.15):
    """A left bone raised forwards from hanging."""
    angle = np.radians(degrees)
    bone = np.stack([np.sin(angle), outward + 0 * angle, -np.cos(angle)], axis=-1)
    return bone / np.linalg.norm(bone, axis=-1, keepdims=True)


def wave(seconds, hertz):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * FPS)) / FPS)


def positions(upper_arm, forearm):
    """(frames, PLAIN, 3). The right arm mirrors the left, a third of the take later."""
    upper_arm, forearm = np.broadcast_arrays(upper_arm, forearm)
    left = np.cumsum([0 * forearm + (0, 0.18, 1.4), 0.3 * upper_arm, 0.26 * forearm], axis=0).swapaxes(0, 1)
    right = np.roll(left, len(left) // 3, axis=0) * (1, -1, 1)
    centre = np.tile([(0, 0, 0.9), (0, 0, 1.47), (0, 0, 1.6)], (len(left), 1, 1))
    return np.concatenate([centre, left, right], axis=1)


def talker(seconds=6):
    return positions(in_side_view(10 + 8 * wave(seconds, 0.5)), in_side_view(85 + 25 * wave(seconds, 1)))


def save_positions(path, points, names=PLAIN, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, joints=names, pos=points, fps=FPS, **more)
    return path


def save_sound(path, seconds=6, seed=0):
    samples = np.random.default_rng(seed).integers(-3000, 3000, round(seconds * 16000)).astype(np.int16)
    write_audio(path, samples)
    return samples


def save_take(path, seconds=6, seed=0):
    save_sound(path.with_suffix(".wav"), seconds, seed)
    return save_positions(path, talker(seconds))


_RIG = [("Hips", -1, (0, 0, 90)), ("Spine", 0, (0, 0, 25)), ("Neck", 1, (0, 0, 30)), ("Head", 2, (0, 0, 12))]
for _side, _sign in (("Left", 1), ("Right", -1)):
    _first = len(_RIG)
    _RIG += [
        (_side + "Shoulder", 1, (0, 4 * _sign, 24)),
        (_side + "Arm", _first, (0, 14 * _sign, 0)),
        (_side + "ForeArm", _first + 1, (0, 30 * _sign, 0)),
        (_side + "Hand", _first + 2, (0, 26 * _sign, 0)),
    ]
BVH_JOINTS = [name for name, _, _ in _RIG]


def bvh(seconds=2, order="ZXY", frame_time="0.033333"):
    """The text of a T-pose rig in motion, and its joints' positions as scipy works them out."""
    frames = round(seconds * FPS)
    sway = 0.15 * wave(seconds, 0.7)[:, None, None] * np.random.default_rng(1).normal(size=(len(_RIG), 3))
    sway[:, [5, 9], 0] += (-1.2, 1.2)
    sway[:, [6, 10], 2] += (-1.2, 1.2)
    turns = [Rotation.from_rotvec(sway[:, joint]) for joint in range(len(_RIG))]
    world, points = [], []
    for turn, (_, parent, offset) in zip(turns, _RIG, strict=True):
        world.append(turn if parent < 0 else world[parent] * turn)
        points.append(
            np.tile(offset, (frames, 1)) if parent < 0 else points[parent] + world[parent].apply(offset)
        )
    values = np.hstack([points[0], *(turn.as_euler(order, degrees=True) for turn in turns)])
    rows = "".join(" ".join(f"{value:.5f}" for value in row) + "\n" for row in values)
    text = f"HIERARCHY\n{_hierarchy(0, order)}MOTION\nFrames: {frames}\nFrame Time: {frame_time}\n{rows}"
    return text, np.stack(points, axis=1)


def _hierarchy(joint, order):
    name, parent, offset = _RIG[joint]
    channels = ["Xposition", "Yposition", "Zposition"] * (parent < 0) + [axis + "rotation" for axis in order]
    children = "".join(_hierarchy(at, order) for at, child in enumerate(_RIG) if child[1] == joint)
    children = children or "End Site\n{\nOFFSET 0 0 1\n}\n"
    head = f"{'ROOT' if parent < 0 else 'JOINT'} {name}\n{{\nOFFSET {' '.join(map(str, offset))}\n"
    return f"{head}CHANNELS {len(channels)} {' '.join(channels)}\n{children}}}\n"
