"""Finding the vertical in a recording from a tilted camera that saved no gravity."""

import numpy as np

from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import from_vector
from kinecoach.motion.skeleton import Array, Joint

_UP = np.array([0.0, 1.0, 0.0])
_STEEPEST_CAMERA = 40.0  # degrees; a body tilted further is lying down, not standing
_STEEPEST_FLOOR = 0.25  # a path that climbs faster than this, against the body, is a staircase
_SHORT_PATH = 0.12  # metres of spread below which a path says little about the floor
_ANKLE_HEIGHT = 0.08  # metres


def levelled(recording: Recording) -> Recording:
    """Turn the whole recording about the camera so that y is up, and put the floor at y = 0.

    A balanced person's shoulders are over their ankles, to within a few degrees. Where they also
    walk, the pelvis keeps its height, which is far more exact along the way they went.
    """
    joints = recording.joints
    ankles = joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]
    axis = joints[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]].mean(axis=1) - ankles.mean(axis=1)
    height = np.linalg.norm(axis, axis=1)
    seen = np.isfinite(height + joints[:, Joint.PELVIS, 0])
    standing = seen & (axis[:, 1] > height * np.cos(np.radians(_STEEPEST_CAMERA)))
    if not standing.any():
        return recording
    standing &= height >= 0.9 * np.percentile(height[standing], 90)
    turn = turn_upright(np.median(axis[standing], axis=0))

    path = joints[standing, Joint.PELVIS] @ turn.T
    path -= path.mean(axis=0)
    ground = path[:, [0, 2]]
    ridge = _SHORT_PATH**2 * len(path) * np.eye(2)
    slope = np.linalg.solve(ground.T @ ground + ridge, ground.T @ path[:, 1])
    if np.hypot(*slope) < _STEEPEST_FLOOR:
        turn = turn_upright(np.array([-slope[0], 1.0, -slope[1]])) @ turn

    floor = np.median((ankles[standing] @ turn[1]).min(axis=1)) - _ANKLE_HEIGHT
    return recording.moved(lambda points: points @ turn.T - floor * _UP)


def turn_upright(up: Array) -> Array:
    """The smallest rotation that takes `up` to the y axis."""
    pivot = np.cross(up, _UP)
    sine = float(np.linalg.norm(pivot))
    return from_vector(pivot / max(sine, 1e-12) * np.degrees(np.arctan2(sine, up[1])))
