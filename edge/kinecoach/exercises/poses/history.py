"""The recent past of a session, from which repetitions are cut."""

from typing import NamedTuple

import numpy as np

from kinecoach.motion.directions import LIMBS, posture_distance
from kinecoach.motion.skeleton import JOINT_COUNT, Array

_CAPACITY = 1200  # frames
_WHOLE = 400  # the latest frames, which are never thinned
_KEPT = 400  # of the older ones


class Frames(NamedTuple):
    """Cleaned frames in order, as arrays over time."""

    times: Array
    joints: Array  # (T, 32, 3)
    confidence: Array  # (T, 32)
    limbs: Array  # (T, 10, 3)
    progress: Array  # (T, tracks)
    distances: Array  # (T, tracks) the model's


class History:
    """Takes the same memory however long a pose is held, by thinning what is old and uneventful."""

    def __init__(self, tracks: int) -> None:
        shapes = (), (JOINT_COUNT, 3), (JOINT_COUNT,), (len(LIMBS), 3), (tracks,), (tracks,)
        self._columns = [np.empty((_CAPACITY, *shape)) for shape in shapes]
        self._count = 0

    @property
    def is_full(self) -> bool:
        return self._count == _CAPACITY

    def add(self, *row: object) -> None:
        """Append one frame, given as the fields of Frames."""
        for column, value in zip(self._columns, row, strict=True):
            column[self._count] = value
        self._count += 1

    def since(self, time: float, until: float = np.inf) -> Frames:
        """Return the frames from that time on. They are valid until the history is thinned."""
        first, last = self._columns[0][: self._count].searchsorted((time, until + 1e-6))
        return Frames(*(column[min(first, last - 1) : last] for column in self._columns))

    def thin(self, needed_since: float) -> None:
        """Make room. Old frames are kept evenly along the way that the body went."""
        frames = self.since(-np.inf)
        old = np.arange(frames.times.searchsorted(needed_since), self._count - _WHOLE)
        if len(old) > _KEPT:
            way = np.cumsum(posture_distance(frames.limbs[old], frames.limbs[old + 1]) ** 2 + 0.1)
            old = old[np.unique(way.searchsorted(np.linspace(0, way[-1], _KEPT)))]
        kept = np.concatenate([old, np.arange(self._count - _WHOLE, self._count)])
        for column in self._columns:
            column[: len(kept)] = column[kept]
        self._count = len(kept)
