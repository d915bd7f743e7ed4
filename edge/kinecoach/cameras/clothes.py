"""The colours of a person's clothes. These nine numbers tell people apart, and are never stored."""

import cv2
import numpy as np

from kinecoach.cameras.blazepose import Landmarks
from kinecoach.cameras.settings import BLAZEPOSE

# For the trunk, the thighs and the shanks: lines between BlazePose's points.
_PARTS = (
    ((11, 24), (12, 23)),
    ((23, 25), (24, 26)),
    ((25, 27), (26, 28)),
)
_ALONG = np.linspace(0.2, 0.8, 12)[:, None]


def colours_of(picture: np.ndarray, found: Landmarks) -> np.ndarray:
    """Return each part's median colour (3, 3) in CIELAB, from a BGR picture; NaN if hidden."""
    colours = np.full((len(_PARTS), 3), np.nan)
    for row, lines in enumerate(_PARTS):
        ends = [
            found.pixels[[*line]]
            for line in lines
            if found.visible[[*line]].min() > BLAZEPOSE.clothes_visible
        ]
        if ends:
            points = np.concatenate([start + _ALONG * (end - start) for start, end in ends])
            columns, rows = points.astype(np.intp).T
            pixels = picture[rows, columns][None] / np.float32(255)
            colours[row] = np.median(cv2.cvtColor(pixels, cv2.COLOR_BGR2Lab)[0], axis=0)
    return colours
