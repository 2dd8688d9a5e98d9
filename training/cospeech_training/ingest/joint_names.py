"""Finds the joints that matter in a skeleton, whichever tool named them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cospeech_host.tables import name_key
from cospeech_training.ingest.body import SIDES, SourceError

# Best first: where a rig has both, its "Shoulder" is the collar bone and its "Hand" lies past the wrist.
_CENTRE_NAMES = {
    "Pelvis": ("pelvis", "hips", "hip", "midhip", "spinebase", "hipcenter"),
    "Root": ("root", "spine"),
    "Neck": ("neck", "neck0", "neck01", "neck1", "necklower", "lowerneck", "necktwist01", "spine004"),
    "Head": ("head", "spine006"),
    "Nose": ("nose",),
}
_SIDED_NAMES = {
    "Shoulder": ("upperarm", "uparm", "armupper", "humerus", "shldr", "shldrbend", "arm", "shoulder"),
    "Elbow": ("forearm", "lowerarm", "lowarm", "armlower", "radius", "forearmbend", "elbow"),
    "Wrist": ("wrist", "hand"),
    "Hip": ("upleg", "upperleg", "thigh", "thighbend", "femur", "hip"),
    "Ear": ("ear",),
}
_FINGER_NAMES = {"Index": "index|finger1", "Middle": "mid|finger2", "Little": "pinky|little|finger4"}
_RIG_PREFIX = re.compile(r"^(.*[:|])?((bip\d*|b|j_bip(_c)?|cc_base|def|org|mixamorig\d*)[ _-])?", re.I)

ARM_ROLES = tuple(side + part for side in SIDES for part in ("Shoulder", "Elbow", "Wrist"))
ROLES = (*_CENTRE_NAMES, *(side + part for side in SIDES for part in _SIDED_NAMES))


@dataclass(frozen=True)
class Rig:
    """Indices into a skeleton's joints."""

    joints: dict[str, int]  # by role, such as "LeftElbow"
    fingers: dict[str, list[int]]  # such as "LeftIndex", from the palm outwards

    def used(self) -> set[int]:
        return {*self.joints.values(), *(joint for chain in self.fingers.values() for joint in chain)}


def find_rig(names: Sequence[str], given: Mapping[str, str]) -> Rig:
    """`given` maps roles to joint names, for skeletons whose names say nothing."""
    keys = _keys(names)
    joints = {}
    for role in ROLES:
        if found := [keys.index(spelling) for spelling in _spellings(role) if spelling in keys]:
            joints[role] = found[0]
    for role, name in given.items():
        if name not in names:
            raise SourceError(f"no joint is named {name!r}")
        joints[role] = list(names).index(name)
    missing = [role for role in ARM_ROLES if role not in joints]
    if any("Shoulder" in role for role in missing) or {role[0] for role in missing} == {"L", "R"}:
        raise SourceError(
            f"cannot tell which joints are {', '.join(missing)} among {', '.join(names)[:300]}; "
            f"name each with --joint {missing[0]}=NAME"
        )
    fingers = {side + finger: _finger(keys, side, finger) for side in SIDES for finger in _FINGER_NAMES}
    return Rig(joints, {name: chain for name, chain in fingers.items() if chain})


def parse_roles(pairs: Sequence[str]) -> dict[str, str]:
    """Roles from ROLE=NAME arguments."""
    roles = {name_key(role): role for role in ROLES}
    given = {}
    for pair in pairs:
        role, _, name = pair.partition("=")
        if name_key(role) not in roles or not name:
            raise SourceError(f"--joint {pair}: expected ROLE=NAME, with a role from {', '.join(ROLES)}")
        given[roles[name_key(role)]] = name
    return given


def _keys(names: Sequence[str]) -> list[str]:
    """Names without the character's or the rig's prefix, letter case or punctuation."""
    shared = re.sub(r"[^ _:.-]*$", "", os.path.commonprefix(list(names))[:100])
    return [name_key(_RIG_PREFIX.sub("", name[len(shared) :][:100])) for name in names]


def _spellings(role: str) -> Sequence[str]:
    if role in _CENTRE_NAMES:
        return _CENTRE_NAMES[role]
    side = next(side for side in SIDES if role.startswith(side))
    marks = (side.lower(), side[0].lower())
    parts = _SIDED_NAMES[role.removeprefix(side)]
    return [spelling for part in parts for mark in marks for spelling in (mark + part, part + mark)]


def _finger(keys: list[str], side: str, finger: str) -> list[int]:
    mark, name = f"({side.lower()}|{side[0].lower()})", f"(hand|f|finger)?({_FINGER_NAMES[finger]})"
    pattern = re.compile(rf"{mark}{name}.*|{name}.*{mark}")
    return [index for index, key in enumerate(keys) if pattern.fullmatch(key) and "toe" not in key][:6]
