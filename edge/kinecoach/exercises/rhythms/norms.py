"""What the experts do at a pace, as a reference to judge a cycle against.

The reference is all experts, never the nearest one, who might share the learner's fault.
"""

import numpy as np

from kinecoach.exercises.reference import Asymmetry, Reference
from kinecoach.exercises.repetition import Checkpoint, Checkpoints, Reading, Repetition
from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.channels import CHANNELS, COLUMNS
from kinecoach.exercises.rhythms.cycles import Harmonics, curves
from kinecoach.exercises.rhythms.experts import Blend, Experts
from kinecoach.exercises.rhythms.settings import CYCLES
from kinecoach.exercises.tolerances import (
    ANY_RHYTHM,
    GAIT_LIMBS,
    GAIT_TRUNK,
    RHYTHMS,
    RhythmTolerance,
)
from kinecoach.motion.angles import ANGLE_NAMES, SIDES
from kinecoach.motion.skeleton import Array

_TURNS: tuple[Reading, ...] = ("peak", "trough")
_GAIT = [p._replace(angle=f"{side}_{p.angle}") for side in SIDES for p in GAIT_LIMBS] + [
    *GAIT_TRUNK
]
_OTHER = [
    RhythmTolerance(angle, turn, "turn", least)
    for angle in CHANNELS
    for part, least in ANY_RHYTHM.items()
    for turn in _TURNS
    if part in angle
]


def repetition_of(
    cycle: Harmonics, start: float = 0.0, end: float = 1.0, observed: Array | float = 1.0
) -> Repetition:
    """Turn a cycle into a repetition; `observed` is as in a TimeSeries."""
    angles = np.full((gait.POINTS, len(ANGLE_NAMES)), np.nan)
    angles[:, COLUMNS] = curves(cycle[: len(CHANNELS)], gait.POINTS).T
    is_sure = np.zeros(len(ANGLE_NAMES), dtype=np.bool_)
    is_sure[COLUMNS] = observed >= CYCLES.observed
    return Repetition(start, end, angles, is_sure, stance=gait.stance_windows(cycle))


class Norms:
    """The experts of one rhythm, read at its checkpoints."""

    def __init__(self, experts: Experts, is_gait: bool) -> None:
        self._is_gait, points = is_gait, _GAIT if is_gait else _OTHER
        self._checkpoints = Checkpoints([Checkpoint(*point[:3]) for point in points])
        values = np.array([self._checkpoints.read(repetition_of(m))[0] for m in experts.means])
        self._values = np.hstack([values, values - values[:, self._checkpoints.opposite]])
        self._least = np.array([[point.least, point.least_asymmetry] for point in points]).T
        self._weakness = np.array([point.weakness for point in points])
        self._periods = [take.period for take in experts.takes]
        self._paces = [take.pace for take in experts.takes]
        self._bounces = [gait.bounce(mean) for mean in experts.means]

    def pace_against_experts(self, cycle: Harmonics, period: float, pace: float) -> int:
        """Return -1 if far slower than all experts, or walking where they run; 1 if faster."""
        slower = period > CYCLES.far_period * max(self._periods)
        faster = period < min(self._periods) / CYCLES.far_period
        if self._is_gait:
            bounce = gait.bounce(cycle)
            slower |= pace < min(self._paces) - CYCLES.far_speed
            faster |= pace > max(self._paces) + CYCLES.far_speed
            slower |= (
                bounce < 0 and min(self._bounces) > CYCLES.clear_bounce and pace < min(self._paces)
            )
            faster |= (
                bounce > CYCLES.clear_bounce and max(self._bounces) < 0 and pace > max(self._paces)
            )
        return -1 if slower else int(faster)

    def reference(self, blend: Blend) -> Reference:
        """Fit the reference to the experts at one pace."""
        mean, spread, count = (np.reshape(x, (2, -1)) for x in blend.statistics(self._values))
        least = self._least * (1 + RHYTHMS.few_experts / count)
        least[0] *= 1 + RHYTHMS.off_pace * blend.gaps.min()
        tolerance = np.maximum(least, np.array(RHYTHMS.spreads)[:, None] * spread)
        # A few experts' own small asymmetries are no standard; a large one is part of the movement.
        lopsided = np.where(np.abs(mean[1]) > least[1], mean[1], 0.0)
        asymmetry = Asymmetry(lopsided, tolerance[1], self._weakness)
        return Reference(self._checkpoints, mean[0], tolerance[[0, 0]], asymmetry=asymmetry)
