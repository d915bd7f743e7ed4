"""The parts of a `summary` event. Angles are in degrees."""

from msgspec import Struct

from kinecoach.motion.figure import Figure


class RecurringFault(Struct, kw_only=True):
    """A fault that came up in enough repetitions to be worth mentioning."""

    angle: str
    degrees: float  # its mean size, in the repetitions that had it
    moment: str  # for a rhythm, the phase: swing, stance, ...
    count: int
    weight: float  # its size in tolerances, times the share of repetitions that had it
    text: str


class Review(Struct, kw_only=True):
    """How one pose or rhythm went. A drift runs from its first repetition to its last."""

    mean_score: float | None
    best_score: float | None
    went_well: list[str]  # the working angles that were nearly always within tolerance
    faults: list[RecurringFault]
    score_drift: float  # 0 unless it stands out from the scatter
    drift: dict[str, float]


class AngleRange(Struct):
    """How one working angle moves in a repetition."""

    start: float
    peak: float
    range: float


class RangeSummary(Struct, kw_only=True):
    """One working angle, over the attempts in which it did the work."""

    attempts: int  # with none, the figures are of the largest movement that was seen
    typical: AngleRange  # medians
    best_peak: float
    best_range: float
    teacher: AngleRange | None  # None only if a session was cut off before this side moved


class PoseSummary(Review, kw_only=True):
    """The review and the measures of all attempts at one pose."""

    attempts: int
    angles: dict[str, float]  # the mean at the fullest moments
    teacher_angles: dict[str, float]
    moving: list[str]  # the angles that do the work, the largest movement first
    best: dict[str, Figure]  # `teacher` and `learner`, on one standard body
    weakest: dict[str, Figure]
    ranges: dict[str, RangeSummary] = {}  # by working angle, and so by side
    goals: dict[str, float] = {}  # the learner's personal goals at the end, by angle


class StepSummary(Struct):
    """One element of the routine, over all sets."""

    step: str
    done: int
    skipped: int
    attempts: int
    mean_score: float | None


class Practice(Struct):
    """A recurring fault that the learner should work on next."""

    movement: str
    angle: str
    degrees: float
    text: str


class LimitSummary(Struct, kw_only=True):
    """What became of the prescribed limit on one angle."""

    min: float | None
    max: float | None
    times_passed: int
    worst_excess: float  # degrees beyond a bound; never negative
    seconds_past: float
    seconds_unwatched: float  # a joint was guessed or out of view, or the angle was undefined
    is_unusable: bool = False  # it has a bound that the angle can never pass


class AimSummary(Struct, kw_only=True):
    """Whether one aim of a task was met, how long it took, and the mistakes by kind."""

    name: str
    skill: str
    is_met: bool
    seconds: float
    mistakes: dict[str, int]


class SkillSummary(Struct):
    """The totals of the aims that train one skill."""

    aims: int
    met: int
    seconds: float
    mistakes: int


class TaskSummary(Struct):
    """How a task went, by aim and by skill, and how often somebody was in danger."""

    aims: list[AimSummary]
    skills: dict[str, SkillSummary]  # cooperation, which dangers count against, and task
    dangers: int
    dangers_to_others: int = 0  # times that somebody else entered a zone
    unguarded: dict[str, float] = {}  # by zone: seconds that it was active at an unknown place
