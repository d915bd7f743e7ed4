"""The measures that `cycle` and `summary` events carry for a rhythm. Angles are in degrees."""

from msgspec import Struct

from kinecoach.events.summary import Review


class AngleMeasures(Struct):
    """The largest and smallest value of one angle in a cycle, and their difference."""

    peak: float
    trough: float
    range: float


class CycleMeasures(Struct, kw_only=True):
    """What a gait lab would report of one cycle."""

    cadence: float  # a minute: steps for a gait, otherwise cycles
    angles: dict[str, AngleMeasures]
    symmetry: dict[str, float]  # by joint movement: the smaller side's range over the larger's
    foot_lift: dict[str, float]  # metres that each ankle rises; for a gait only
    offsets: dict[str, list[float]]  # learner minus the matched expert, at 0, 10, ... 90%


class Curve(Struct):
    """One angle's mean and standard deviation at 0, 5, ... 95% of the cycle."""

    mean: list[float]
    sd: list[float]


class RhythmSummary(Review, kw_only=True):
    """The review and the measures of all cycles of one rhythm."""

    cycles: int
    cadence: float  # this and the next three are as in CycleMeasures, of the mean cycle
    angles: dict[str, AngleMeasures]
    symmetry: dict[str, float]
    foot_lift: dict[str, float]
    period: float  # seconds
    period_sd: float
    period_cv: float  # per cent
    curves: dict[str, Curve]
    expert_curves: dict[str, Curve]  # at the learner's mean pace
