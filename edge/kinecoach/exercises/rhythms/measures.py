"""What a gait lab reports, for one cycle and for a whole session."""

from math import isfinite
from typing import Any

import numpy as np

from kinecoach.events.gait import AngleMeasures, Curve, CycleMeasures, RhythmSummary
from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.cycles import Harmonics, curves
from kinecoach.exercises.rhythms.experts import Experts, Match
from kinecoach.exercises.rhythms.rhythm import SCATTER_POINTS
from kinecoach.exercises.rhythms.settings import CYCLES
from kinecoach.motion.angles import LIMB_ANGLES, SIDES
from kinecoach.motion.skeleton import Array


def cycle_measures(match: Match, period: float, leg_length: float, is_gait: bool) -> CycleMeasures:
    """Measure a matched cycle that lasts `period` seconds. `leg_length` is in metres."""
    offsets = _by_angle(curves(match.cycle - match.nearest, 10))
    return CycleMeasures(**_measures(match.cycle, period, leg_length, is_gait), offsets=offsets)


class _Moments:
    """The running mean and standard deviation of arrays, element by element, skipping NaN."""

    def __init__(self) -> None:
        self._count: Any = 0
        self._sum: Any = 0
        self._squares: Any = 0

    def add(self, values: np.ndarray) -> None:
        self._count += np.isfinite(values)
        values = np.nan_to_num(values)
        self._sum += values
        self._squares += np.abs(values) ** 2

    @property
    def mean(self) -> np.ndarray:
        return np.where(self._count, self._sum / np.maximum(self._count, 1), np.nan)

    @property
    def sd(self) -> Array:
        squares = np.maximum(self._squares - self._count * np.abs(self.mean) ** 2, 0)
        sd: Array = np.sqrt(squares / np.maximum(self._count - 1, 1))
        return sd


class SessionMeasures:
    """Measures a session's cycles. It keeps only sums, so that memory does not grow."""

    def __init__(self, is_gait: bool) -> None:
        self._is_gait = is_gait
        self._count = 0
        self._cycles, self._curves, self._numbers = _Moments(), _Moments(), _Moments()

    def add(self, cycle: Harmonics, period: float, pace: float, leg: float) -> None:
        """Add an aligned cycle, with its period in seconds and the leg's length in metres."""
        self._count += 1
        self._cycles.add(cycle)
        self._curves.add(curves(cycle, SCATTER_POINTS))
        self._numbers.add(np.array([period, pace, leg]))

    def summary(self, experts: Experts, review: dict[str, Any]) -> RhythmSummary:
        """Sum up the cycles beside the experts' at their mean pace. There must be at least one."""
        period, pace, leg_length = self._numbers.mean.tolist()
        period_sd = float(self._numbers.sd[0])
        return RhythmSummary(
            **_measures(self._cycles.mean, period, leg_length, self._is_gait),
            **review,
            cycles=self._count,
            period=round(period, 4),
            period_sd=round(period_sd, 4),
            period_cv=round(100 * period_sd / period, 2),
            curves=_curves(self._curves.mean, self._curves.sd),
            expert_curves=_curves(*experts.band(pace)),
        )


def _measures(cycle: Harmonics, period: float, leg_length: float, is_gait: bool) -> dict[str, Any]:
    values = curves(cycle, gait.POINTS)
    ends = np.column_stack([values.max(axis=1), values.min(axis=1), np.ptp(values, axis=1)])
    angles = {name: AngleMeasures(*row) for name, row in _by_angle(ends).items()}
    symmetry = {}
    for name in LIMB_ANGLES:
        ranges = [angles[angle].range for side in SIDES if (angle := f"{side}_{name}") in angles]
        if len(ranges) == 2 and max(ranges) >= CYCLES.least_range:
            symmetry[name] = round(min(ranges) / max(ranges), 3)
    lifts = zip(SIDES, (gait.foot_lifts(cycle) * leg_length).tolist(), strict=True)
    return {
        "cadence": round((120 if is_gait else 60) / period, 1),
        "angles": angles,
        "symmetry": symmetry,
        "foot_lift": {side: round(lift, 3) for side, lift in lifts if is_gait and isfinite(lift)},
    }


def _by_angle(rows: Array) -> dict[str, list[float]]:
    rounded = rows[: len(CHANNELS)].round(1).tolist()
    return {name: row for name, row in zip(CHANNELS, rounded, strict=True) if isfinite(sum(row))}


def _curves(means: Array, sds: Array) -> dict[str, Curve]:
    spreads = _by_angle(np.nan_to_num(sds))
    return {name: Curve(mean, spreads[name]) for name, mean in _by_angle(means).items()}
