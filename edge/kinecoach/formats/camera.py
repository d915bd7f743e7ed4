"""From what an Azure Kinect saved to one person in a level room."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from kinecoach.motion.following import Body, Follower
from kinecoach.motion.levelling import levelled
from kinecoach.motion.recording import Recording

# The depth camera has x right, y down and z away, in millimetres; half a turn about x gives y up.
_TO_METRES_Y_UP = np.array([1e-3, -1e-3, -1e-3])


def from_camera(captures: Iterable[tuple[float, list[Body]]]) -> Recording:
    """Each capture is its time in seconds and all bodies in view, in the depth camera's frame."""
    follower = Follower()
    frames = (
        follower.step(time, [replace(body, joints=body.joints * _TO_METRES_Y_UP) for body in seen])
        for time, seen in captures
    )
    return levelled(Recording.from_frames(frames, "azure-kinect"))
