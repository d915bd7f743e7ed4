"""A jointed body, posed by the same angles that `motion.angles` measures."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from kinecoach.motion.angles import LIMB_ANGLES
from kinecoach.motion.rotations import about, from_vector
from kinecoach.motion.skeleton import FOOT_SLOPE, JOINT_COUNT, Array, Joint

Posture = Mapping[str, ArrayLike]  # angle name -> degrees; what is left out is 0, as in standing

# Offsets for the left side of someone standing, as shares of their height: left, up, ahead.
_ON_CHEST = {
    "SPINE_NAVEL": (0.0, 0.1, 0.0),
    "SPINE_CHEST": (0.0, 0.19, 0.0),
    "NECK": (0.0, 0.31, 0.0),
    "HEAD": (0.0, 0.36, 0.0),
    "NOSE": (0.0, 0.38, 0.08),
    "EYE": (0.018, 0.4, 0.065),
    "EAR": (0.045, 0.39, 0.0),
    "CLAVICLE": (0.02, 0.29, 0.0),
    "SHOULDER": (0.105, 0.28, 0.0),
}
_ON_FOREARM = {
    "WRIST": (0.0, -0.145, 0.0),
    "HAND": (0.0, -0.19, 0.0),
    "HANDTIP": (0.0, -0.25, 0.0),
    "THUMB": (0.0, -0.2, 0.025),
}
_HIP, _THIGH, _SHANK, _FOOT, _UPPER_ARM, _ANKLE_HEIGHT = 0.052, 0.245, 0.24, 0.09, 0.17, 0.04


def skeletons(posture: Posture, height: float = 1.75) -> Array:
    """Pose skeletons (..., 32, 3) on the floor at the origin, facing +z.

    The leading axes are the angles' shape, and `height` is in metres. Flexion and abduction act as
    one swing. Each alone is measured back exactly; together, to within a few degrees in everyday
    postures.
    """
    shape = np.broadcast_shapes(*(np.shape(degrees) for degrees in posture.values()))

    def angle(name: str) -> Array:
        return np.broadcast_to(np.asarray(posture.get(name, 0.0), dtype=np.float64), shape)

    def swing(about_x: Array, about_z: Array) -> Array:
        return from_vector(np.stack([about_x, np.zeros(shape), about_z], axis=-1))

    joints = np.zeros((*shape, JOINT_COUNT, 3))
    pelvis = about("z", angle("pelvis_obliquity")) @ about("x", angle("trunk_flexion"))
    chest = swing(angle("trunk_flexion"), -angle("trunk_side_bend"))
    chest = chest @ about("y", angle("trunk_rotation"))
    for side, outward in (("left", 1.0), ("right", -1.0)):
        own = {name: angle(f"{side}_{name}") for name in LIMB_ANGLES}
        at = {joint.name.removesuffix(f"_{side.upper()}"): joints[..., joint, :] for joint in Joint}
        for name, (left, up, ahead) in _ON_CHEST.items():
            at[name][...] = np.tensordot(chest, (outward * left, up, ahead), 1)

        upper_arm = chest @ swing(-own["shoulder_flexion"], outward * own["shoulder_abduction"])
        forearm = upper_arm @ about("y", outward * own["shoulder_rotation"])
        forearm = forearm @ about("x", -own["elbow_flexion"])
        at["ELBOW"][...] = at["SHOULDER"] - _UPPER_ARM * upper_arm[..., 1]
        for name, offset in _ON_FOREARM.items():
            at[name][...] = at["ELBOW"] + np.tensordot(forearm, offset, 1)

        thigh = pelvis @ swing(-own["hip_flexion"], outward * own["hip_abduction"])
        shank = thigh @ about("y", outward * own["hip_rotation"]) @ about("x", own["knee_flexion"])
        foot = shank @ about("x", FOOT_SLOPE - own["ankle_dorsiflexion"])
        at["HIP"][...] = outward * _HIP * pelvis[..., 0]
        at["KNEE"][...] = at["HIP"] - _THIGH * thigh[..., 1]
        at["ANKLE"][...] = at["KNEE"] - _SHANK * shank[..., 1]
        at["FOOT"][...] = at["ANKLE"] + _FOOT * foot[..., 2]
    ankles = joints[..., [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT], 1]
    joints[..., 1] += _ANKLE_HEIGHT - ankles.min(axis=-1, keepdims=True)
    return joints * height
