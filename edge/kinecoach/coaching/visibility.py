"""Telling the learner how to be seen, when a limb that the lesson needs is badly tracked."""

from collections import deque
from collections.abc import Iterable
from math import inf

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.events import Feedback
from kinecoach.motion.parts import region_of
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import Array, Joint

_GLANCE = 0.25  # seconds between two looks
_GLANCES = 10
_MOSTLY = 0.8
_ENDS = {"leg": ("KNEE", "ANKLE"), "arm": ("ELBOW", "WRIST")}


class Visibility:
    def __init__(self, angles: Iterable[str], cues: Cues) -> None:
        """`angles` are those that the lesson moves."""
        self._needed = [
            region.split("_") for region in sorted({*map(region_of, angles)} - {"trunk"})
        ]
        ends = [
            [Joint[f"{end}_{side.upper()}"] for end in _ENDS[part]] for side, part in self._needed
        ]
        self._joints = np.array(ends, dtype=np.intp).reshape(-1, 2)
        self._cues = cues
        self._confidences: deque[Array] = deque(maxlen=_GLANCES)
        self._due = -inf

    def step(self, frame: Frame) -> list[Feedback]:
        if frame.time < self._due:
            return []
        self._due = frame.time + _GLANCE
        if frame.confidence.max() <= PREDICTED:  # a repaired frame says nothing of any one limb
            return []
        self._confidences.append(frame.confidence[self._joints].min(axis=1))
        if len(self._confidences) < _GLANCES or (self._confidences[-1] > PREDICTED).all():
            return []
        recent = np.array(self._confidences)
        for key, part, is_poor in (
            ("feet_unseen", "leg", recent == 0),
            ("arms_unseen", "arm", recent == 0),
            ("legs_hidden", "leg", recent <= PREDICTED),
            ("arms_hidden", "arm", recent <= PREDICTED),
        ):
            shares = zip(self._needed, is_poor.mean(axis=0), strict=True)
            if sides := [side for (side, own), share in shares if own == part and share >= _MOSTLY]:
                side = sides[0] if len(sides) == 1 else "both"
                return self._cues.advise(frame.time, "corrective", key, side)
        return []
