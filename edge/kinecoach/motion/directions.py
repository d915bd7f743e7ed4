"""Bone directions as the person would give them: x to their left, y up, z ahead.

They do not depend on the body's size, place or facing. A bone that is not seen is (0, 0, 0).
"""

import numpy as np

from kinecoach.motion.skeleton import PAPER_JOINTS, PARENTS, Array, Joint, other_side

J = Joint
LIMBS = {
    "trunk": ((J.HIP_LEFT, J.HIP_RIGHT), (J.SHOULDER_LEFT, J.SHOULDER_RIGHT)),
    "shoulder_line": ((J.SHOULDER_RIGHT,), (J.SHOULDER_LEFT,)),
    "left_upper_arm": ((J.SHOULDER_LEFT,), (J.ELBOW_LEFT,)),
    "left_forearm": ((J.ELBOW_LEFT,), (J.WRIST_LEFT,)),
    "right_upper_arm": ((J.SHOULDER_RIGHT,), (J.ELBOW_RIGHT,)),
    "right_forearm": ((J.ELBOW_RIGHT,), (J.WRIST_RIGHT,)),
    "left_thigh": ((J.HIP_LEFT,), (J.KNEE_LEFT,)),
    "left_shank": ((J.KNEE_LEFT,), (J.ANKLE_LEFT,)),
    "right_thigh": ((J.HIP_RIGHT,), (J.KNEE_RIGHT,)),
    "right_shank": ((J.KNEE_RIGHT,), (J.ANKLE_RIGHT,)),
}

IS_ARM = np.array([name.endswith("arm") for name in LIMBS])
IS_THIGH = np.array([name.endswith("thigh") for name in LIMBS])
# How much each limb counts in a posture. A trunk moves few degrees and a forearm many.
LIMB_MASS = np.array([6.0, 1.5, 1.6, 0.6, 1.6, 0.6, 4.0, 1.2, 4.0, 1.2])

# Each end of a limb is the middle of two joints, or of one joint twice: (start and end, 2, limb).
_LIMB_ENDS = np.array([[(end[0], end[-1]) for end in ends] for ends in LIMBS.values()])
_LIMB_ENDS = _LIMB_ENDS.transpose(1, 2, 0).copy()
OTHER_LIMB = [list(LIMBS).index(other_side(name)) for name in LIMBS]
_MIRROR_SIGNS = np.array([(1, -1, -1) if name == "shoulder_line" else (-1, 1, 1) for name in LIMBS])
_LEFTS = np.array([J.HIP_LEFT, J.SHOULDER_LEFT])
_RIGHTS = np.array([J.HIP_RIGHT, J.SHOULDER_RIGHT])
# A turn about y is its cosine and its sine times these two matrices, plus the third.
_TURNS = np.array([(1.0, 0, 0, 0, 0, 0, 0, 0, 1), (0, 0, -1, 0, 0, 0, 1, 0, 0)])
_KEEP_Y = np.diag([0.0, 1, 0])
_PAPER_BONES = np.array([(PARENTS[joint], joint) for joint in PAPER_JOINTS[1:]]).T


def limb_directions(joints: Array) -> Array:
    """Unit vectors (..., 10, 3) of LIMBS, from skeletons (..., 32, 3)."""
    return _own_directions(_doubled_limbs(joints), joints)


def limb_lengths(joints: Array) -> Array:
    """Metres (..., 10); 0 where not seen."""
    lengths: Array = np.nan_to_num(np.linalg.norm(_doubled_limbs(joints), axis=-1)) / 2
    return lengths


def limb_confidence(confidence: Array) -> Array:
    """Return each limb's (..., 10) least confidence, from that of the joints (..., 32)."""
    least: Array = confidence[..., _LIMB_ENDS.reshape(4, -1)].min(axis=-2)
    return least


def degrees_between(limbs: Array, others: Array) -> Array:
    """Return the angles (..., 10) between two postures' limbs; 0 where either is not seen."""
    shared = np.vecdot(limbs, limbs) * np.vecdot(others, others)
    degrees: Array = np.degrees(np.arccos(np.vecdot(limbs, others).clip(-1, 1))) * shared
    return degrees


def posture_distance(limbs: Array, others: Array, mass: Array = LIMB_MASS) -> Array:
    """Return the degrees (...) between postures, scaled so that one straight arm gives its own."""
    distance: Array = np.sqrt(degrees_between(limbs, others) ** 2 @ mass / LIMB_MASS[2:4].sum())
    return distance


def limb_distance(limbs: Array, others: Array) -> Array:
    """Return the plain distance (...) between postures, over the limbs that both show."""
    shared = np.vecdot(limbs, limbs) * np.vecdot(others, others)
    distance: Array = np.sqrt(np.vecdot(np.sum((limbs - others) ** 2, axis=-1), shared))
    return distance


def turn_along(limbs: Array) -> Array:
    """Return how each limb turns (10, 3) along postures (T, 10, 3): an axis, times the degrees.

    The axis comes from the whole way, since the ends alone leave it open near half a turn.
    """
    rows = np.maximum.accumulate(limbs.any(axis=2) * np.arange(len(limbs))[:, None])
    bridged = limbs[rows, np.arange(len(LIMBS))]
    axes = np.cross(bridged[:-1], bridged[1:]).sum(axis=0)
    axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-9)
    turn: Array = axes * degrees_between(limbs[0], limbs[-1])[:, None]
    return turn


def mean_direction(limbs: Array) -> Array:
    """The mean (10, 3) of directions (T, 10, 3), over the frames that show each limb."""
    total = limbs.sum(axis=0)
    mean: Array = total / np.maximum(np.linalg.norm(total, axis=-1, keepdims=True), 1e-9)
    return mean


def mirrored_limbs(limbs: Array) -> Array:
    """Directions (..., 10, 3), or changes of them, on the other side of the body."""
    image: Array = limbs[..., OTHER_LIMB, :] * _MIRROR_SIGNS
    return image


def paper_angles(joints: Array) -> Array:
    """The key-pose paper's (..., 26, 2): azimuth and elevation from each parent, in radians.

    Azimuth is 0 ahead and wraps behind the body. The pelvis and unseen joints are (0, 0).
    """
    bones = joints[..., _PAPER_BONES[1], :] - joints[..., _PAPER_BONES[0], :]
    x, y, z = np.moveaxis(_own_directions(bones, joints), -1, 0)
    angles = np.zeros((*joints.shape[:-2], len(PAPER_JOINTS), 2))
    angles[..., 1:, 0] = np.arctan2(x, z)
    angles[..., 1:, 1] = np.arctan2(y, np.hypot(x, z))
    return angles


def _doubled_limbs(joints: Array) -> Array:
    ends = joints.take(_LIMB_ENDS[:, 0], axis=-2) + joints.take(_LIMB_ENDS[:, 1], axis=-2)
    return ends[..., 1, :, :] - ends[..., 0, :, :]


def _own_directions(bones: Array, joints: Array) -> Array:
    """Turn room vectors (..., n, 3) about the vertical until the hips face +z, and normalise."""
    across = joints.take(_LEFTS, axis=-2) - joints.take(_RIGHTS, axis=-2)  # hips, then shoulders
    hips = across[..., 0, ::2]
    if np.count_nonzero(np.isnan(hips)):
        hips = np.where(np.isnan(hips), across[..., 1, ::2], hips)
    if np.count_nonzero(is_on_side := across[..., 0, 1] ** 2 > np.vecdot(hips, hips)):
        hips = hips + np.nan_to_num(_heading_on_side(joints, across)) * is_on_side[..., None]
    heading = hips / np.sqrt(np.vecdot(hips, hips) + 1e-24)[..., None]
    turned = bones @ ((heading @ _TURNS).reshape(*heading.shape[:-1], 3, 3) + _KEEP_Y)
    length = np.sqrt(np.vecdot(turned, turned))[..., None]
    directions: Array = np.divide(turned, length, out=np.zeros(turned.shape), where=length > 1e-4)
    return directions


def _heading_on_side(joints: Array, across: Array) -> Array:
    """With one hip above the other, the trunk shows which way somebody faces: their left (..., 2).

    It grows from nothing at 45° of roll, so the heading turns smoothly as they lie down.
    """
    trunk = _doubled_limbs(joints)[..., 0, ::2]
    rise, level = across[..., 0, 1:2], np.linalg.norm(across[..., 0, ::2], axis=-1, keepdims=True)
    heading: Array = -trunk * (rise - np.sign(rise) * level)
    return heading
