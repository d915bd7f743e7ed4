"""Finding the vertical in a recording from a tilted camera that saved no gravity."""

import numpy as np

from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import from_vector
from kinecoach.motion.skeleton import Array, Joint

_UP_THE_BODY = [
    [Joint[f"{name}_LEFT"], Joint[f"{name}_RIGHT"]] for name in ("ANKLE", "KNEE", "HIP", "SHOULDER")
]
_UP = np.array([0.0, 1.0, 0.0])
_STEEPEST_CAMERA = 40.0  # degrees; a body tilted further is lying down, not standing
_STRETCHED = 0.93  # of the way up the body that its ends must be apart; in sitting it is 0.75
_PARALLEL = 0.99  # the same for shanks and trunk alone: they are within 16° of each other
_SELDOM = 0.002  # the share of frames in which a tracker may just seem to see somebody stand
_STEEPEST_FLOOR = 0.25  # a path that climbs faster than this, against the body, is a staircase
_SHORT_PATH = 0.12  # metres of spread below which a path says little about the floor
_ANKLE_HEIGHT = 0.08  # metres


def levelled(recording: Recording) -> Recording:
    """Turn the whole recording about the camera so that y is up, and put the floor at y = 0.

    A standing person's shoulders are over their ankles, to within a few degrees. Where they also
    walk, the pelvis keeps its height, which is far more exact along the way they went. Somebody who
    only sits or crouches shows the vertical where trunk and shanks agree on it. Otherwise, as with
    somebody lying, the camera is taken to be level.
    """
    joints = recording.joints
    ankles = joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]
    bones = np.diff(joints[:, _UP_THE_BODY].mean(axis=2), axis=1)  # shanks, thighs and trunk
    lengths = np.linalg.norm(bones, axis=2)
    axis = bones.sum(axis=1)
    standing = np.linalg.norm(axis, axis=1) > _STRETCHED * lengths.sum(axis=1)
    if standing.mean() < _SELDOM:
        axis = bones[:, 0] + bones[:, 2]
        standing = np.linalg.norm(axis, axis=1) > _PARALLEL * (lengths[:, 0] + lengths[:, 2])
    height = np.linalg.norm(axis, axis=1)
    standing &= np.isfinite(joints[:, Joint.PELVIS, 0])
    standing &= axis[:, 1] > height * np.cos(np.radians(_STEEPEST_CAMERA))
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
