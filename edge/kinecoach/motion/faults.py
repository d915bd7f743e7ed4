"""An angle that differs from the teacher's by more than people normally do."""

from typing import NamedTuple

import numpy as np

from kinecoach.motion.skeleton import Array


class Fault(NamedTuple):
    angle: str  # one of ANGLE_NAMES
    degrees: float  # learner minus reference
    tolerance: float  # degrees that would have passed
    moment: str = ""  # for a rhythm, when in the cycle: a key of coaching.wording.MOMENTS
    phase: float | None = None  # and the same in turns

    @property
    def severity(self) -> float:
        """Above 1 for every fault; the cue goes to the most severe."""
        return abs(self.degrees) / self.tolerance


class Verdict(NamedTuple):
    """On one attempt or cycle."""

    score: float
    faults: list[Fault]  # at most one for each angle
    passed: set[str]  # the angles that were well tracked, and clearly within tolerance


CLEARLY_WITHIN = 0.8  # the severity below which a fault counts as mended


def score_of(severities: Array) -> float:
    """From 100 down: about 75 with one angle at its tolerance, 50 with it at twice that.

    `severities` are deviations over tolerances; NaN for what could not be judged.
    """
    squares = np.square(severities[np.isfinite(severities)])
    return 100 / (1 + float(squares.mean() + squares.max() / 5)) if len(squares) else 0.0
