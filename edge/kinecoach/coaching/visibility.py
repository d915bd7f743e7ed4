"""Telling the learner how to be seen, when a limb that the lesson needs is badly tracked."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import inf

import numpy as np

from kinecoach.exercises.exercise import Outcome, Remark
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import Array, Joint

_ENDS = {"leg": ("KNEE", "ANKLE"), "arm": ("ELBOW", "WRIST")}


@dataclass(frozen=True)
class VisibilitySettings:
    """When a limb counts as badly tracked."""

    glance: float = 0.25  # seconds between two looks
    glances: int = 10  # looks that are weighed together
    mostly: float = 0.8  # the share of them in which the limb must be unseen or guessed


VISIBILITY = VisibilitySettings()


class Visibility:
    """Watches whether the arms and legs that an exercise needs are really observed."""

    def __init__(self, needed: Sequence[tuple[str, ...]]) -> None:
        """Of each group of regions, such as `left_arm` and `right_arm`, one must be seen."""
        self._needed = [[region.split("_") for region in group] for group in needed]
        ends = [
            [
                [Joint[f"{end}_{side.upper()}"] for end in _ENDS[part]]
                for side, part in (own * 2)[:2]
            ]
            for own in self._needed
        ]
        self._joints = np.array(ends, dtype=np.intp).reshape(-1, 2, 2)
        self._confidences: deque[Array] = deque(maxlen=VISIBILITY.glances)
        self._due = -inf

    def step(self, frame: Frame) -> list[Outcome]:
        """Take a cleaned frame, and say how to be seen if that is needed."""
        if frame.time < self._due:
            return []
        self._due = frame.time + VISIBILITY.glance
        if frame.confidence.max() <= PREDICTED:  # a repaired frame says nothing of any one limb
            return []
        self._confidences.append(frame.confidence[self._joints].min(axis=2).max(axis=1))
        if len(self._confidences) < VISIBILITY.glances or (self._confidences[-1] > PREDICTED).all():
            return []
        recent = np.array(self._confidences)
        for key, part, is_poor in (
            ("feet_unseen", "leg", recent == 0),
            ("arms_unseen", "arm", recent == 0),
            ("legs_hidden", "leg", recent <= PREDICTED),
            ("arms_hidden", "arm", recent <= PREDICTED),
        ):
            poor = compress(self._needed, is_poor.mean(axis=0) >= VISIBILITY.mostly)
            if sides := {side for group in poor for side, own in group if own == part}:
                return [Remark("corrective", key, sides.pop() if len(sides) == 1 else "both")]
        return []
