"""Following people through pictures with BlazePose's two networks, on onnxruntime."""

from itertools import cycle, product
from math import atan2, cos, hypot, sin
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from kinecoach.cameras import DETECTOR, LANDMARKER
from kinecoach.cameras.settings import BLAZEPOSE
from kinecoach.errors import InputError
from kinecoach.files import self_contained

_DETECTOR_SIZE, _LANDMARK_SIZE = 224, 256  # pixels
# The detector's anchors, as shares of its picture: (grid size, anchors in a cell) for each layer.
_ANCHORS = np.array(
    [
        ((column + 0.5) / size, (row + 0.5) / size)
        for size, count in ((28, 2), (14, 2), (7, 6))
        for row, column, _ in product(range(size), range(size), range(count))
    ]
)


class Landmarks(NamedTuple):
    """BlazePose's 33 points for one person in one picture."""

    person: int  # counts up each time somebody is found anew
    pixels: np.ndarray  # (33, 2)
    metres: np.ndarray  # (33, 3) from between the hips: right, down, away
    visible: np.ndarray  # (33,) probability; 0 outside the picture


class _Crop(NamedTuple):
    x: float  # its centre in the picture, in pixels
    y: float
    side: float
    turn: float = 0.0  # radians, clockwise

    def matrix(self, size: int) -> np.ndarray:
        """(2, 3), from a pixel of the crop to one of the picture."""
        c, s = (self.side / size * part(self.turn) for part in (cos, sin))
        return np.array([[c, -s, self.x - (c - s) * size / 2], [s, c, self.y - (s + c) * size / 2]])

    def is_centred_on(self, hips: np.ndarray) -> bool:
        return hypot(hips[0] - self.x, hips[1] - self.y) < BLAZEPOSE.apart * self.side

    @classmethod
    def around(cls, hips: np.ndarray, above: np.ndarray) -> "_Crop":
        x, y = above - hips
        return cls(
            hips[0],
            hips[1],
            max(BLAZEPOSE.margin * hypot(x, y), BLAZEPOSE.least_crop),
            atan2(x, -y),
        )


class BlazePose:
    """Finds people, and follows each with a crop of their own."""

    def __init__(self, folder: Path) -> None:
        if not all((folder / name).is_file() for name in (DETECTOR, LANDMARKER)):
            raise InputError(
                f"the video tracker is not in {folder}; run `kinecoach export tracker` once"
            )
        self._detector, self._landmarker = (
            _session(folder / DETECTOR),
            _session(folder / LANDMARKER),
        )
        self._crops: dict[int, _Crop] = {}  # by person
        self._person = self._pictures = 0
        self._tiles = cycle(product((0.25, 0.5, 0.75), repeat=2))

    def step(self, picture: np.ndarray) -> list[Landmarks]:
        """Return the people in a BGR picture, the longest known first."""
        before, self._crops, self._pictures = self._crops, {}, self._pictures + 1
        found = [self._follow(picture, *known, BLAZEPOSE.still_there) for known in before.items()]
        is_due = (
            self._pictures % BLAZEPOSE.search_every == 0
            and len(self._crops) < BLAZEPOSE.most_people
        )
        if (is_due or not self._crops) and (crop := self._search(picture)):
            self._person += 1
            # The detector's crop is rough, so the first look only serves to aim the second.
            if self._follow(picture, self._person, crop, BLAZEPOSE.sure):
                crop = self._crops.pop(self._person)
                found.append(self._follow(picture, self._person, crop, BLAZEPOSE.sure))
        return [one for one in found if one]

    def _is_followed(self, hips: np.ndarray) -> bool:
        return any(crop.is_centred_on(hips) for crop in self._crops.values())

    def _search(self, picture: np.ndarray) -> _Crop | None:
        """In the whole picture, and then in one part, a new one each time, for somebody small."""
        height, width = picture.shape[:2]
        side, (across, down) = max(height, width), next(self._tiles)
        whole, tile = (
            _Crop(width / 2, height / 2, side),
            _Crop(across * width, down * height, side / 2),
        )
        return self._detect(picture, whole) or self._detect(picture, tile)

    def _detect(self, picture: np.ndarray, crop: _Crop) -> _Crop | None:
        """Find the largest of the new people whom the detector is about as sure of."""
        boxes, logits = self._detector.run(
            None, {"picture": 2 * _cut(picture, crop, _DETECTOR_SIZE) - 1}
        )
        likely = np.flatnonzero(logits[0, :, 0] > 0)
        points = boxes[0, likely, 4:8].reshape(-1, 2, 2) + _DETECTOR_SIZE * _ANCHORS[likely, None]
        people = [
            (logit, _Crop.around(*pair))
            for logit, pair in zip(
                logits[0, likely, 0], _placed(points, crop, _DETECTOR_SIZE), strict=True
            )
            if not self._is_followed(pair[0])
        ]
        least = max((logit for logit, _ in people), default=0.0) - BLAZEPOSE.about_as_sure
        sure = (person for logit, person in people if logit > least)
        return max(sure, key=lambda person: person.side, default=None)

    def _follow(
        self, picture: np.ndarray, person: int, crop: _Crop, least: float
    ) -> Landmarks | None:
        points, presence, world = self._landmarker.run(
            None, {"picture": _cut(picture, crop, _LANDMARK_SIZE)}
        )
        if not presence.item() > least:
            return None
        points = points.reshape(39, 5)
        pixels = _placed(points[:, :2], crop, _LANDMARK_SIZE)
        if self._is_followed(pixels[33]):  # two crops have slid onto one person
            return None
        self._crops[person] = _Crop.around(pixels[33], pixels[34])
        metres = world.reshape(39, 3)[:33].astype(np.float64)
        metres[:, :2] = metres[:, :2] @ crop._replace(side=1).matrix(1)[:, :2].T
        is_inside = ((pixels[:33] >= 0) & (pixels[:33] < picture.shape[1::-1])).all(axis=1)
        visible = is_inside / (1 + np.exp(-points[:33, 3].clip(-20, 20)))
        return Landmarks(person, pixels[:33], metres, visible)


def _cut(picture: np.ndarray, crop: _Crop, size: int) -> np.ndarray:
    """(1, size, size, 3) RGB from 0 to 1."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(picture, crop.matrix(size), (size, size), flags=flags)
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)[None] * np.float32(1 / 255)


def _placed(points: np.ndarray, crop: _Crop, size: int) -> np.ndarray:
    matrix = crop.matrix(size)
    pixels: np.ndarray = points @ matrix[:, :2].T + matrix[:, 2]
    return pixels


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(
            self_contained(path.read_bytes()), options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # onnxruntime's errors share no other base
        raise InputError(f"{path} is damaged; run `kinecoach export tracker` again") from error
