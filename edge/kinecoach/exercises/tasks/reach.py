"""Where a hand can be when the tracker does not see it."""

import numpy as np
from numpy.typing import NDArray

from kinecoach.motion.skeleton import OPPOSITE, Array, Joint

# Metres from each joint to the fingertips of a tall adult's left arm, going up from the wrist.
_LEFT_REACH = {
    Joint.ELBOW_LEFT: 0.5,
    Joint.SHOULDER_LEFT: 0.8,
    Joint.NECK: 1.0,
    Joint.SPINE_CHEST: 1.1,
    Joint.PELVIS: 1.4,
}
_ARMS = [
    (sides[Joint.WRIST_LEFT], {sides[joint]: metres for joint, metres in _LEFT_REACH.items()})
    for sides in (list(range(len(Joint))), OPPOSITE.tolist())
]
_HAND_PER_FOREARM = 0.7
_HAND, _TIP = 1, 2  # places after the wrist in the skeleton's order; the elbow comes before it


def with_hands(joints: Array) -> Array:
    """Return the skeleton (32, 3) with each untracked hand added, in line with its forearm."""
    for wrist, _ in _ARMS:
        if np.isnan(joints[wrist + _HAND, 0]) and np.isnan(joints[wrist + _TIP, 0]):
            joints = joints.copy()
            forearm = joints[wrist] - joints[wrist - 1]
            joints[wrist + _HAND] = joints[wrist] + _HAND_PER_FOREARM * forearm
    return joints


def unseen_wrist_within(radius: float, joints: Array, is_observed: NDArray[np.bool_]) -> int | None:
    """Find a wrist that is not observed, and whose hand could be within `radius` of the origin."""
    for wrist, reaches in _ARMS:
        if is_observed[wrist] or is_observed[wrist + _HAND]:
            continue
        anchor = next((joint for joint in reaches if is_observed[joint]), None)
        if anchor is not None and np.linalg.norm(joints[anchor]) <= radius + reaches[anchor]:
            return int(wrist)
    return None
