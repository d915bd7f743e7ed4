"""Finding the moments at which a learner keeps still in a pose."""

import numpy as np

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

_MOMENT = 0.5  # seconds
_CREEP = 0.03  # of the teacher's excursion, between a moment's first third and its last
_SHIFT = 0.25  # and the same as a chord over all limbs


class Holds:
    def __init__(self) -> None:
        self._excursion: Excursion | None = None
        self._frames: list[Frame] = []
        self._limbs: list[Array] = []

    def step(self, frame: Frame, limbs: Array, excursion: Excursion | None) -> list[Frame]:
        """Give the pose that the learner is in, if any; get the frames of each still moment."""
        if excursion is not self._excursion:
            self._excursion, self._frames, self._limbs = excursion, [], []
        if excursion is None:
            return []
        self._frames.append(frame)
        self._limbs.append(limbs)
        if frame.time - self._frames[0].time < _MOMENT or len(self._frames) < 3:
            return []
        early, _, late = (part.mean(axis=0) for part in np.array_split(np.array(self._limbs), 3))
        creep = abs(np.sum((late - early) * excursion.stroke)) / excursion.size**2
        if creep < _CREEP and np.linalg.norm(late - early) < _SHIFT:
            frames, self._frames, self._limbs = self._frames, [], []
            return frames
        third = len(self._frames) // 3
        del self._frames[:third], self._limbs[:third]
        return []
