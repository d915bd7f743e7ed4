"""From what a camera saw to one person in a level room."""

from collections.abc import Iterable

import numpy as np

from kinecoach.cameras import K4ABT, BodyFrame
from kinecoach.motion.following import Body, Follower
from kinecoach.motion.levelling import levelled, turn_upright
from kinecoach.motion.recording import Frame, Recording

# A camera has x right, y down and z away, in millimetres; half a turn about x gives y up.
_Y_UP = np.array([1.0, -1.0, -1.0])


class CameraToRoom:
    """Follows one person through a camera's body frames, and gives them in the room's axes.

    The level is that of the first body frame, and stays so. The camera is `height` metres above the
    floor.
    """

    def __init__(self, height: float = 0.0) -> None:
        self.is_level = False
        self._follower, self._height = Follower(), height
        self._turn: np.ndarray | None = None

    def frame(self, capture: BodyFrame) -> Frame:
        """Return the learner's frame, in metres with y up."""
        if self._turn is None:
            self.is_level = capture.up is not None
            self._turn = turn_upright(_Y_UP * capture.up) if capture.up else np.eye(3)
        colours = capture.colours or {}
        seen = [
            Body(key, body[:, :3] * _Y_UP / 1000 @ self._turn.T, body[:, 3], colours.get(key))
            for key, body in capture.bodies.items()
        ]
        frame = self._follower.step(capture.time, seen)
        lift = np.array([0, self._height, 0])
        return frame._replace(joints=frame.joints + lift, others=frame.others + lift)


def from_camera(captures: Iterable[BodyFrame], tracker: str = K4ABT) -> Recording:
    """Make a recording, levelled by gravity if the camera saved it and otherwise by the person."""
    room = CameraToRoom()
    recording = Recording.from_frames(map(room.frame, captures), tracker)
    return recording if room.is_level else levelled(recording)
