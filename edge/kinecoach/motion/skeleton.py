"""The Azure Kinect's 32-joint skeleton.

A skeleton is an array (..., 32, 3) of positions in metres: right-handed, y up, NaN where a joint
is not seen. Left is the person's left.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Joint(IntEnum):
    """Joints in the body tracker's order."""

    PELVIS = 0
    SPINE_NAVEL = 1
    SPINE_CHEST = 2
    NECK = 3
    CLAVICLE_LEFT = 4
    SHOULDER_LEFT = 5
    ELBOW_LEFT = 6
    WRIST_LEFT = 7
    HAND_LEFT = 8
    HANDTIP_LEFT = 9
    THUMB_LEFT = 10
    CLAVICLE_RIGHT = 11
    SHOULDER_RIGHT = 12
    ELBOW_RIGHT = 13
    WRIST_RIGHT = 14
    HAND_RIGHT = 15
    HANDTIP_RIGHT = 16
    THUMB_RIGHT = 17
    HIP_LEFT = 18
    KNEE_LEFT = 19
    ANKLE_LEFT = 20
    FOOT_LEFT = 21
    HIP_RIGHT = 22
    KNEE_RIGHT = 23
    ANKLE_RIGHT = 24
    FOOT_RIGHT = 25
    HEAD = 26
    NOSE = 27
    EYE_LEFT = 28
    EAR_LEFT = 29
    EYE_RIGHT = 30
    EAR_RIGHT = 31


JOINT_NAMES = tuple(joint.name.lower() for joint in Joint)
JOINT_COUNT = len(Joint)
FOOT_SLOPE = 20.0  # degrees by which trackers typically put the toes of a flat foot below its ankle

# fmt: off
PARENTS = (
    -1, 0, 1, 2,                # spine
    2, 4, 5, 6, 7, 8, 7,        # left arm
    2, 11, 12, 13, 14, 15, 14,  # right arm
    0, 18, 19, 20,              # left leg
    0, 22, 23, 24,              # right leg
    3, 26, 26, 26, 26, 26,      # head
)
# fmt: on

# The key-pose paper used an early tracker, which had no hands.
PAPER_JOINTS = tuple(joint for joint in Joint if not joint.name.startswith(("HAND", "THUMB")))


def other_side(name: str) -> str:
    """Turn `knee_left` into `knee_right`. A name with no side is returned as it is."""
    swap = {"left": "right", "right": "left"}
    return "_".join(swap.get(word, word) for word in name.split("_"))


OPPOSITE = np.array([JOINT_NAMES.index(other_side(name)) for name in JOINT_NAMES])


def mirrored(joints: Array) -> Array:
    """Return the same skeletons (..., 32, 3) as done with the other side of the body."""
    image: Array = joints[..., OPPOSITE, :] * np.array([-1.0, 1.0, 1.0])
    return image


def floor_place(joints: Array) -> Array:
    """Return where the hips of skeletons (..., 32, 3) are over the floor: x and z, in metres."""
    place: Array = (joints[..., Joint.HIP_LEFT, ::2] + joints[..., Joint.HIP_RIGHT, ::2]) / 2
    return place
