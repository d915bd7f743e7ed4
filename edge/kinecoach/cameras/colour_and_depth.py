"""Tracking with a Kinect that has no k4abt: BlazePose on its colour, placed by its depth."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from kinecoach.cameras import CameraSettings
from kinecoach.cameras.blazepose import BlazePose
from kinecoach.cameras.clothes import colours_of
from kinecoach.cameras.lifting import Lifter
from kinecoach.cameras.settings import LIFTING

DEPTH, COLOUR = 0, 1  # pyk4a's CalibrationType


class ColourTracker:
    """Tracks bodies in a Kinect's colour picture, and places them by its depth picture."""

    def __init__(self, calibration: Any, settings: CameraSettings) -> None:
        self.colours: dict[int, np.ndarray] = {}
        self._calibration = calibration
        self._network, self._lifter = BlazePose(Path(settings.tracker_folder)), Lifter()
        rotation, metres = calibration.get_extrinsic_parameters(COLOUR, DEPTH)
        self._rotation, self._shift = np.asarray(rotation, float), 1000 * np.ravel(metres)

    def bodies(self, capture: Any) -> dict[int, np.ndarray]:
        """Return the bodies (32, 4) by id, in the depth camera's axes, as k4abt gives them."""
        picture = capture.color
        if picture is not None and picture.ndim == 1:
            picture = cv2.imdecode(picture, cv2.IMREAD_COLOR)
        bodies, self.colours = {}, {}
        for found in [] if picture is None else self._network.step(picture):
            (height, width), surface = picture.shape[:2], partial(self._surface, capture.depth)
            body = self._lifter.with_depth(found, width, height, surface)
            body[:, :3] = body[:, :3] @ self._rotation.T + self._shift
            bodies[found.person], self.colours[found.person] = body, colours_of(picture, found)
        return bodies

    def close(self) -> None:
        pass

    def _surface(self, depth: np.ndarray, pixel: np.ndarray, guess: float) -> np.ndarray | None:
        """The cameras are 32 mm apart, so which depth pixel is meant depends on the depth itself.

        The SDK's own alignment of the two pictures needs OpenGL, and takes far longer.
        """
        convert = self._calibration
        try:
            for _ in range(2):
                point = convert.convert_2d_to_3d(tuple(pixel), guess, COLOUR, DEPTH)
                column, row = (
                    round(part) for part in convert.convert_3d_to_2d(point, DEPTH, DEPTH)
                )
                patch = depth[
                    max(row - LIFTING.patch, 0) : max(row + LIFTING.patch + 1, 0),
                    max(column - LIFTING.patch, 0) : max(column + LIFTING.patch + 1, 0),
                ]
                if not patch.any():
                    return None
                guess *= float(np.median(patch[patch > 0])) / point[2]
            return np.array(convert.convert_2d_to_3d(tuple(pixel), guess, COLOUR, COLOUR))
        except ValueError:  # outside the lens's model
            return None
