"""Finding the vertical in a recording from a tilted camera that saved no gravity."""

from dataclasses import dataclass

import numpy as np

from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import from_vector
from kinecoach.motion.skeleton import Array, Joint

_UP_THE_BODY = [
    [Joint[f"{name}_LEFT"], Joint[f"{name}_RIGHT"]] for name in ("ANKLE", "KNEE", "HIP", "SHOULDER")
]
_UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class LevellingSettings:
    """Which frames show the vertical, and when a walked path corrects it."""

    steepest_camera: float = 40.0  # degrees; a body tilted further is lying down, not standing
    stretched: float = 0.93  # of the way up the body that its ends are apart; in sitting it is 0.75
    parallel: float = 0.99  # the same for shanks and trunk alone: within 16° of each other
    seldom: float = 0.002  # the share of frames in which a tracker may just seem to see standing
    tall: float = 0.9  # the share of their full height that somebody must have,
    full_height: float = 90.0  # which is this percentile
    steepest_floor: float = 0.25  # a path that climbs faster, against the body, is a staircase
    short_path: float = 0.12  # metres of spread below which a path says little about the floor
    ankle_height: float = 0.08  # metres


LEVELLING = LevellingSettings()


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
    standing = np.linalg.norm(axis, axis=1) > LEVELLING.stretched * lengths.sum(axis=1)
    if standing.mean() < LEVELLING.seldom:
        axis = bones[:, 0] + bones[:, 2]
        standing = np.linalg.norm(axis, axis=1) > LEVELLING.parallel * (
            lengths[:, 0] + lengths[:, 2]
        )
    height = np.linalg.norm(axis, axis=1)
    standing &= np.isfinite(joints[:, Joint.PELVIS, 0])
    standing &= axis[:, 1] > height * np.cos(np.radians(LEVELLING.steepest_camera))
    if not standing.any():
        return recording
    standing &= height >= LEVELLING.tall * np.percentile(height[standing], LEVELLING.full_height)
    turn = turn_upright(np.median(axis[standing], axis=0))

    path = joints[standing, Joint.PELVIS] @ turn.T
    path -= path.mean(axis=0)
    ground = path[:, [0, 2]]
    ridge = LEVELLING.short_path**2 * len(path) * np.eye(2)
    slope = np.linalg.solve(ground.T @ ground + ridge, ground.T @ path[:, 1])
    if np.hypot(*slope) < LEVELLING.steepest_floor:
        turn = turn_upright(np.array([-slope[0], 1.0, -slope[1]])) @ turn

    floor = np.median((ankles[standing] @ turn[1]).min(axis=1)) - LEVELLING.ankle_height
    return recording.moved(lambda points: points @ turn.T - floor * _UP)


def turn_upright(up: Array) -> Array:
    """Return the smallest rotation (3, 3) that takes the vector `up` to the y axis."""
    pivot = np.cross(up, _UP)
    sine = float(np.linalg.norm(pivot))
    return from_vector(pivot / max(sine, 1e-12) * np.degrees(np.arctan2(sine, up[1])))
