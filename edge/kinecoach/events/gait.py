"""The measures that `cycle` and `summary` events carry for a rhythm. Angles are in degrees."""

from msgspec import Struct


class AngleMeasures(Struct):
    peak: float
    trough: float
    range: float


class Measures(Struct, kw_only=True):
    cadence: float  # a minute: steps for a gait, otherwise cycles
    angles: dict[str, AngleMeasures]
    symmetry: dict[str, float]  # by joint movement: the smaller side's range over the larger's
    foot_lift: dict[str, float]  # metres that each ankle rises; for a gait only


class CycleMeasures(Measures, kw_only=True):
    offsets: dict[str, list[float]]  # learner minus the matched expert, at 0, 10, ... 90%


class Curve(Struct):
    """At 0, 5, ... 95% of the cycle."""

    mean: list[float]
    sd: list[float]


class RhythmSummary(Measures, kw_only=True):
    """The measures of the session's mean cycle."""

    cycles: int
    mean_score: float
    period: float  # seconds
    period_sd: float
    period_cv: float  # per cent
    curves: dict[str, Curve]
    expert_curves: dict[str, Curve]  # at the learner's mean pace
