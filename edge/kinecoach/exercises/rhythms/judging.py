"""Judging a cycle against what the experts do at its pace, and against its own other side.

The reference is all experts, never the nearest one, who might share the learner's fault.
"""

from math import isfinite
from typing import NamedTuple

import numpy as np

from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.checkpoints import ANY_RHYTHM, GAIT, Checkpoints
from kinecoach.exercises.rhythms.cycles import Harmonics
from kinecoach.exercises.rhythms.experts import Blend, Experts
from kinecoach.motion.findings import Finding
from kinecoach.motion.skeleton import Array

# Standard deviations between experts that still pass: of an angle, and of its asymmetry.
_SPREADS = np.array([[3.0], [2.2]])
_FEW_EXPERTS = 0.25  # the least tolerance grows by this, divided by the number of experts,
_OFF_PACE = 1.0  # and by this times the share by which the pace is outside theirs
_BENEFIT_OF_DOUBT = 0.6  # in tolerances, for the side that errs toward strength
_OBSERVED = 0.8  # share of the frames in which an angle must be well tracked to be judged

_FAR_PERIOD = 1.5  # times longer or shorter than any expert's
_FAR_SPEED = 1.2  # m/s
_CLEAR_BOUNCE = 0.008  # leg lengths


class Norms(NamedTuple):
    """Per checkpoint, in degrees."""

    mean: Array
    tolerance: Array
    asymmetry: Array  # this side less the other
    asymmetry_tolerance: Array


class Judge:
    def __init__(self, experts: Experts, is_gait: bool) -> None:
        self._is_gait = is_gait
        self._checkpoints = Checkpoints(GAIT if is_gait else ANY_RHYTHM)
        points = self._checkpoints.points
        values = np.array([self._checkpoints.read(mean)[0] for mean in experts.means])
        self._values = np.hstack([values, values - values[:, self._checkpoints.opposite]])
        self._least = np.array([[p.least_tolerance, p.least_asymmetry] for p in points]).T
        self._weakness = np.array([point.weakness for point in points])
        self._periods = [take.period for take in experts.takes]
        self._paces = [take.pace for take in experts.takes]
        self._bounces = [gait.bounce(mean) for mean in experts.means]

    def pace_against_experts(self, cycle: Harmonics, period: float, pace: float) -> int:
        """-1 if far slower than all experts, or walking where they run; 1 for the reverse; or 0."""
        slower = period > _FAR_PERIOD * max(self._periods)
        faster = period < min(self._periods) / _FAR_PERIOD
        if self._is_gait:
            bounce = gait.bounce(cycle)
            slower |= pace < min(self._paces) - _FAR_SPEED
            faster |= pace > max(self._paces) + _FAR_SPEED
            slower |= bounce < 0 and min(self._bounces) > _CLEAR_BOUNCE and pace < min(self._paces)
            faster |= bounce > _CLEAR_BOUNCE and max(self._bounces) < 0 and pace > max(self._paces)
        return -1 if slower else int(faster)

    def norms(self, blend: Blend) -> Norms:
        mean, spread, count = (np.reshape(x, (2, -1)) for x in blend.statistics(self._values))
        least = self._least * (1 + _FEW_EXPERTS / count)
        least[0] *= 1 + _OFF_PACE * blend.gaps.min()
        tolerance = np.maximum(least, _SPREADS * spread)
        # A few experts' own small asymmetries are no standard; a large one is part of the movement.
        asymmetry = np.where(np.abs(mean[1]) > least[1], mean[1], 0.0)
        return Norms(mean[0], tolerance[0], asymmetry, tolerance[1])

    def compare(self, cycle: Harmonics, norms: Norms, observed: Array) -> list[Finding]:
        """At each checkpoint that was well tracked; `observed` is as in a Stretch."""
        opposite = self._checkpoints.opposite
        values, phases = self._checkpoints.read(cycle)
        values[observed[self._checkpoints.channels] < _OBSERVED] = np.nan
        off = values - norms.mean
        lopsided = values - values[opposite] - norms.asymmetry
        blame = np.abs(off) / norms.tolerance + _BENEFIT_OF_DOUBT * (lopsided * self._weakness > 0)
        lopsided[~(blame > blame[opposite])] = 0.0

        by_side = np.abs(lopsided) / norms.asymmetry_tolerance > np.abs(off) / norms.tolerance
        degrees = np.where(by_side, lopsided, off)
        tolerances = np.where(by_side, norms.asymmetry_tolerance, norms.tolerance)
        columns = self._checkpoints.points, degrees.tolist(), tolerances.tolist(), phases.tolist()
        return [
            Finding(point.angle, size, tolerance, point.moment, phase if isfinite(phase) else None)
            for point, size, tolerance, phase in zip(*columns, strict=True)
            if isfinite(size)
        ]
