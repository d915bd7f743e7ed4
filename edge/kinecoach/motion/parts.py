"""Which part of the body an angle belongs to, and the names by which users pick angles."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kinecoach.errors import InputError
from kinecoach.motion.angles import ANGLE_NAMES, SIDES
from kinecoach.motion.directions import LIMBS

# The limb of `directions.LIMBS` that each angle swings.
_LIMBS = {
    "trunk_rotation": "shoulder_line",
    "hip_rotation": "shank",
    "shoulder_rotation": "forearm",
    "hip": "thigh",
    "knee": "shank",
    "ankle": "shank",
    "shoulder": "upper_arm",
    "elbow": "forearm",
}


def side_and_rest(angle: str) -> tuple[str, str]:
    """`left_knee_flexion` gives `left` and `knee_flexion`; the trunk's side is empty."""
    side, _, rest = angle.partition("_")
    return (side, rest) if side in SIDES else ("", angle)


def limb_of(angle: str) -> str:
    side, rest = side_and_rest(angle)
    limb = _LIMBS.get(rest) or _LIMBS.get(rest.partition("_")[0], "trunk")
    return f"{side}_{limb}" if side else limb


def joint_of(angle: str) -> str:
    """`left_knee_flexion` gives `left_knee`, and `trunk_flexion` gives `trunk`."""
    side, rest = side_and_rest(angle)
    return "_".join(filter(None, (side, rest.partition("_")[0])))


def region_of(angle: str) -> str:
    """left_arm, right_arm, left_leg, right_leg or trunk."""
    side, _ = side_and_rest(angle)
    return f"{side}_{'arm' if limb_of(angle).endswith('arm') else 'leg'}" if side else "trunk"


def angles_named(text: str) -> list[str]:
    """An angle; one without its side, for both; a joint (`left_knee`); or `left_arm`, `legs`."""
    wanted = "_".join(text.lower().replace("-", " ").split())
    found = [angle for angle in ANGLE_NAMES if wanted in _names_of(angle)]
    if not found:
        raise InputError(
            f"{text!r} is no angle; names look like left_knee_flexion, knee_flexion or arms"
        )
    return found


def _names_of(angle: str) -> set[str]:
    (side, rest), region = side_and_rest(angle), region_of(angle)
    joint, plural = rest.partition("_")[0], f"{side_and_rest(region)[1]}s"
    return {angle, rest, joint, f"{joint}s", f"{side}_{joint}", region, plural}


def limbs_without(angles: Iterable[str]) -> NDArray[np.bool_]:
    """Say for each of LIMBS whether it is swung by none of these angles."""
    swung = {limb_of(a) for a in angles if not a.endswith(("hip_rotation", "dorsiflexion"))}
    return np.array([limb not in swung for limb in LIMBS])
