"""The one table of joints' names, as trackers, animation rigs and labs spell them."""

import re
from collections.abc import Sequence

from kinecoach.errors import InputError
from kinecoach.motion.skeleton import JOINT_NAMES

# Without case, spaces or punctuation. Where a file has two spellings, the earlier one counts.
_CENTRE = {
    "pelvis": "pelvis spinebase hipcenter hipcentre midhip hips hip waist root",
    "spine_navel": "spinenavel spinenaval navel spinemid spine abdomen",
    "spine_chest": "spinechest chest spine1 thorax",
    "neck": "neck spineshoulder shouldercenter",
    "head": "head",
    "nose": "nose",
}
_SIDED = {
    "clavicle": "clavicle collar",
    "shoulder": "shoulder sjc",
    "elbow": "elbow ejc",
    "wrist": "wrist wjc",
    "hand": "hand",
    "handtip": "handtip",
    "thumb": "thumb",
    "hip": "hip hjc",
    "knee": "knee kjc",
    "ankle": "ankle ajc",
    "foot": "foot bigtoe footindex toe toes",
    "eye": "eye",
    "ear": "ear",
}
# A rig names each joint after the bone that begins there.
_RIG_ARM = {
    "clavicle": "shoulder clavicle collar",
    "shoulder": "arm upperarm uparm",
    "elbow": "forearm lowerarm lowarm",
    "wrist": "hand",
}
_RIG_LEG = {
    "hip": "upleg upperleg thigh",
    "knee": "leg lowerleg lowleg shin calf",
    "ankle": "foot",
    "foot": "toebase toe toes ball",
}
_SIDES = {"left": ("left", "l"), "right": ("right", "r")}


def plain(name: str) -> str:
    """Reduce a name to its lower-case letters and digits."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def joints_among(
    names: Sequence[str], markers: dict[str, list[str]] | None = None
) -> dict[int, list[int]]:
    """Find, for each joint that is there, the places in `names` of which it is the midpoint.

    `markers` is a user's own map from joints to names, which counts before the known spellings.
    """
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(plain(name.rpartition(":")[2]), []).append(place)  # Subject:Marker

    def find(spellings: Sequence[str]) -> list[int]:
        found = next((places[one] for one in spellings if one in places), [])
        if len(found) > 1:
            raise InputError(f"{names[found[0]].strip()} appears twice")
        return found

    sided = _SIDED.copy()
    for rig, telling in ((_RIG_ARM, "elbow"), (_RIG_LEG, "hip")):
        if any(one in places for side in _SIDES for one in _with_side(rig[telling], side)):
            sided = {part: text for part, text in sided.items() if part != "hand"} | rig
    spelled = {joint: text.split() for joint, text in _CENTRE.items()}
    spelled |= {
        f"{part}_{side}": _with_side(text, side) for part, text in sided.items() for side in _SIDES
    }
    joints = {}
    for joint, own in (markers or {}).items():
        known = [
            name
            for name, spellings in spelled.items()
            if plain(joint) in (plain(name), *spellings[:4])
        ]
        if not known or not own:
            raise InputError(f"the marker map has {joint!r}, which is no joint or has no marker")
        if missing := [marker for marker in own if plain(marker) not in places]:
            raise InputError(f"the marker map has {missing[0]!r}, which this file lacks")
        joints[JOINT_NAMES.index(known[0])] = [find([plain(marker)])[0] for marker in own]
    for joint, spellings in spelled.items():
        if JOINT_NAMES.index(joint) not in joints and (found := find(spellings)):
            joints[JOINT_NAMES.index(joint)] = found
    return joints


def _with_side(parts: str, side: str) -> list[str]:
    return [
        one for part in parts.split() for word in _SIDES[side] for one in (part + word, word + part)
    ]
