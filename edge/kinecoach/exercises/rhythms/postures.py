"""A cycle of angles as a body that can be drawn."""

import numpy as np

from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.cycles import Harmonics, curves
from kinecoach.motion.angles import SIDES
from kinecoach.motion.directions import LIMBS, limb_directions
from kinecoach.motion.parts import limb_of
from kinecoach.motion.posing import skeletons
from kinecoach.motion.skeleton import Array


def postures_of(cycle: Harmonics, count: int = 48) -> Array:
    """Return limb directions (count, 10, 3) at even phases; zero for limbs that the cycle lacks."""
    values = curves(cycle[: len(CHANNELS)], count)
    angles = dict(zip(CHANNELS, np.nan_to_num(values), strict=True))
    for side in SIDES:  # a cycle's hips are against the vertical
        angles[f"{side}_hip_flexion"] += angles["trunk_flexion"]
    known = {
        limb_of(name)
        for name, curve in zip(CHANNELS, values, strict=True)
        if np.isfinite(curve[0]) and name != "pelvis_obliquity"
    }
    postures: Array = limb_directions(skeletons(angles)) * [[limb in known] for limb in LIMBS]
    return postures
