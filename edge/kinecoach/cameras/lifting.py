"""From BlazePose's points to the Kinect's skeleton, in front of the camera."""

from collections.abc import Callable

import numpy as np

from kinecoach.cameras.blazepose import Landmarks
from kinecoach.cameras.settings import LIFTING
from kinecoach.motion.skeleton import JOINT_COUNT, Joint

# Each joint as a mean of points; BlazePose has the left of a pair first.
_PAIRS = {
    "SHOULDER": 11,
    "ELBOW": 13,
    "WRIST": 15,
    "HIP": 23,
    "KNEE": 25,
    "ANKLE": 27,
    "FOOT": 31,
    "EAR": 7,
}
_POINTS = {
    Joint[f"{name}_{side}"]: [first + place]
    for name, first in _PAIRS.items()
    for place, side in enumerate(("LEFT", "RIGHT"))
} | {
    Joint.PELVIS: [23, 24],
    Joint.SPINE_NAVEL: [23, 24, 23, 24, 11, 12],
    Joint.SPINE_CHEST: [23, 24, 11, 12, 11, 12],
    Joint.NECK: [11, 12],
    Joint.HEAD: [7, 8],
    Joint.NOSE: [0],
}
_BODY = [11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
_UNDER_SKIN = np.array([60, 60, 35, 35, 25, 25, 100, 100, 50, 50, 35, 35])  # mm, for _BODY

# For a pixel and a guess at its depth, the surface there in mm; None if there is no depth.
Surface = Callable[[np.ndarray, float], np.ndarray | None]


class Lifter:
    """Turns landmarks into bodies (32, 4): millimetres in the camera's axes, and a confidence."""

    def __init__(self) -> None:
        self._distances: dict[int, float] = {}  # metres, by person; the latest seen last

    def from_picture(self, found: Landmarks, width: int, height: int) -> np.ndarray:
        """Place a body at the distance that follows from its size in the picture."""
        return _body(self._points(found, width, height), found.visible)

    def with_depth(self, found: Landmarks, width: int, height: int, surface: Surface) -> np.ndarray:
        """Place a body by measured depth, which also corrects each joint it plausibly shows."""
        points, measured = self._points(found, width, height), np.full((len(_BODY), 3), np.nan)
        for row, point in enumerate(_BODY):
            if (
                found.visible[point] > LIFTING.seen
                and (skin := surface(found.pixels[point], points[point, 2])) is not None
            ):
                measured[row] = skin * (1 + _UNDER_SKIN[row] / np.linalg.norm(skin))
        if np.isfinite(measured[:, 0]).sum() >= LIFTING.least_depths:
            points += np.nanmedian(measured - points[_BODY], axis=0)
            agrees = np.linalg.norm(measured - points[_BODY], axis=1) < LIFTING.agrees
            points[np.array(_BODY)[agrees]] = measured[agrees]
        return _body(points, found.visible)

    def _points(self, found: Landmarks, width: int, height: int) -> np.ndarray:
        rays = (found.pixels - (width / 2, height / 2)) / (LIFTING.focal * max(width, height))
        weights = found.visible[_BODY, None] + LIFTING.least_weight
        flat, seen = (
            one - np.average(one, 0, weights[:, 0])
            for one in (found.metres[_BODY, :2], rays[_BODY])
        )
        by_size = np.sqrt(np.sum(weights * flat**2) / np.sum(weights * seen**2))
        distance = float(np.clip(by_size, *LIFTING.distances))
        before = self._distances.pop(found.person, distance)
        distance = before + LIFTING.smoothing * (distance - before)
        recent = [*self._distances.items()][-LIFTING.remembered :]
        self._distances = dict(recent) | {found.person: distance}
        hips = np.append(rays[23:25].mean(axis=0), 1.0) * distance
        points: np.ndarray = 1000 * (found.metres + hips)
        return points


def _body(points: np.ndarray, visible: np.ndarray) -> np.ndarray:
    body = np.full((JOINT_COUNT, 4), (np.nan, np.nan, np.nan, 0.0))
    for joint, own in _POINTS.items():
        if (least := visible[own].min()) > LIFTING.guessed:
            body[joint] = *points[own].mean(axis=0), 1.0 if least > LIFTING.seen else 0.5
    return body
