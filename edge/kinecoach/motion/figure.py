"""Stick figures. They are built from limb directions, so a pose fits any body and any facing."""

from collections.abc import Sequence

import numpy as np

from kinecoach.motion.directions import LIMBS
from kinecoach.motion.skeleton import Array, Joint

# Each limb's two ends in metres: x to the person's left, y up from the floor, z ahead.
Figure = dict[str, list[list[float]]]

ADULT = np.array([0.49, 0.37, 0.30, 0.25, 0.30, 0.25, 0.43, 0.42, 0.43, 0.42])  # lengths of LIMBS
_FURTHEST_FEET = 0.35  # metres from the hips, across the floor
_HIP_WIDTH, _HEAD = 0.42, 0.42  # of the thigh's length, and of the trunk's


def figure_of(limbs: Array, lengths: Array = ADULT, *, is_planted: bool = True) -> Figure:
    """Build a figure from limb directions (10, 3) and their lengths (10,) in metres.

    Unseen limbs are left out, and `head` and `hips` are added. A planted figure has its feet over
    the origin, any other its hips.
    """
    bones = dict(zip(LIMBS, limbs * lengths[:, None], strict=True))
    hips = np.array([_HIP_WIDTH * lengths[6], 0.0, 0.0])
    starts = {"trunk": np.zeros(3), "shoulder_line": bones["trunk"] - bones["shoulder_line"] / 2}
    for side, outward in (("left", 0.5), ("right", -0.5)):
        starts[f"{side}_upper_arm"] = shoulder = bones["trunk"] + outward * bones["shoulder_line"]
        starts[f"{side}_forearm"] = shoulder + bones[f"{side}_upper_arm"]
        starts[f"{side}_thigh"] = outward * hips
        starts[f"{side}_shank"] = outward * hips + bones[f"{side}_thigh"]
    ends = {name: (starts[name], starts[name] + bone) for name, bone in bones.items() if bone.any()}
    if not ends:
        return {}
    ends["hips"] = -hips / 2, hips / 2
    if "trunk" in ends:
        ends["head"] = bones["trunk"], (1 + _HEAD) * bones["trunk"]

    points = np.array(list(ends.values()))
    feet = [ends[shank][1] for shank in ("left_shank", "right_shank") if shank in ends]
    origin = np.mean(feet, axis=0) if feet and is_planted else np.zeros(3)
    # Somebody who lies would leave the picture, so from that far on the hips take over.
    origin *= np.clip(2 - np.hypot(origin[0], origin[2]) / _FURTHEST_FEET, 0, 1)
    origin[1] = points[..., 1].min() if feet else -lengths[6] - lengths[7]
    return dict(zip(ends, (points - origin).round(3).tolist(), strict=True))


def figure_in_room(joints: Array) -> Figure:
    """Build the figure of a skeleton (32, 3) where it stands, without the limbs that are unseen."""
    ends = {name: [joints[[*end]].mean(axis=0) for end in pair] for name, pair in LIMBS.items()}
    ends["hips"] = [joints[Joint.HIP_RIGHT], joints[Joint.HIP_LEFT]]
    low, high = ends["trunk"]
    ends["head"] = [high, high + _HEAD * (high - low)]
    return {
        name: np.round(pair, 3).tolist() for name, pair in ends.items() if np.isfinite(pair).all()
    }


def moved(figure: Figure, origin: Array) -> Figure:
    """Return the figure as measured from `origin` (3,)."""
    return {name: (ends - origin).round(3).tolist() for name, ends in figure.items()}


def middle_of(places: Sequence[Sequence[float]]) -> Array:
    """Return the origin (3,) that puts these places in a picture's middle, at a table's height."""
    return np.mean(places, axis=0) - (0, 1.1, 0) if places else np.zeros(3)
