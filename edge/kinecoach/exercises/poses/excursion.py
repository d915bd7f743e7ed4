"""How far along the teacher's way into a pose someone is: plain geometry, with nothing learned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kinecoach.exercises.poses.features import MARK, STANDING_LIMBS
from kinecoach.motion.directions import mirrored_limbs
from kinecoach.motion.skeleton import Array

# Chords over all limbs. For one limb, 0.3 is about 17°.
_SWAY = 0.3
_STANCE = 0.75  # how far from STANDING_LIMBS people stand, as trackers see them
_LOPSIDED = 0.6  # of the excursion, which one side moving half as far as the other would give


@dataclass(frozen=True)
class Excursion:
    """The straight line, in limb directions (10, 3), from where the teacher came to the pose."""

    start: Array
    stroke: Array  # pose minus start; zero for limbs that the teacher's recording lacks
    is_standing: bool = False  # the teacher does nothing

    @classmethod
    def of(cls, limbs: Array) -> Self:
        """From a demonstration's limb directions (T, 10, 3), with the pose at MARK."""
        pose = limbs[MARK]
        strokes = (pose - limbs) * _seen(limbs) * _seen(pose)
        sizes = np.sum(strokes**2, axis=(1, 2))
        stroke = np.median(strokes[sizes >= np.percentile(sizes, 80)], axis=0)
        if np.linalg.norm(stroke) > _SWAY:
            return cls(pose - stroke, stroke)
        stroke = (pose - STANDING_LIMBS) * _seen(pose)  # the pose is held throughout
        return cls(pose - stroke, stroke, is_standing=bool(np.linalg.norm(stroke) < _STANCE))

    @cached_property
    def pose(self) -> Array:
        return self.start + self.stroke

    @cached_property
    def size(self) -> float:
        return max(float(np.linalg.norm(self.stroke)), _SWAY)

    @cached_property
    def side(self) -> str:
        """left or right, whichever leads; both, if the mirror image is much the same movement."""
        if np.linalg.norm(self.stroke - mirrored_limbs(self.stroke)) < _LOPSIDED * self.size:
            return "both"
        # In a lunge the leading leg is the one whose thigh moves; a bend or twist goes to its side.
        work = np.sum(self.stroke**2, axis=1) @ (0, 0, 3, 1, -3, -1, 3, 1, -3, -1)
        return "left" if work + self.stroke[0, 0] - self.stroke[1, 2] > 0 else "right"

    @cached_property
    def _work(self) -> tuple[Array, float]:
        """By limb; and the least of it that must be in view."""
        work = np.vecdot(self.stroke, self.stroke)
        return work, 0.2 * float(work.sum())

    def progress(self, limbs: Array) -> Array:
        """0 at the start and 1 in the pose, over the limbs seen; NaN if those hardly move."""
        work, least = self._work
        seen = np.vecdot(limbs, limbs)  # 1 or 0
        done = np.vecdot(np.vecdot(limbs - self.start, self.stroke), seen)
        possible = seen @ work
        progress: Array = done / np.where(possible > least, possible, np.nan)
        return progress


def _seen(limbs: Array) -> Array:
    """1 or 0, shaped (..., 10, 1)."""
    seen: Array = np.vecdot(limbs, limbs)[..., None]
    return seen
