"""The few numbers of a summary that lists and progress charts need."""

from msgspec import Struct

from kinecoach.coaching.prescribed import limit_review, prescription_in_words
from kinecoach.coaching.ranges import are_alike, span
from kinecoach.events import Summary
from kinecoach.events.summary import PoseSummary, RangeSummary
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.skeleton import other_side

_OF_A_CYCLE = ("left_knee_flexion", "right_knee_flexion", "left_hip_flexion", "right_hip_flexion")


class RangeBrief(Struct, omit_defaults=True):
    """This is how far one angle typically moved, in degrees."""

    count: int  # with no repetition, the figures are of the largest movement that was seen
    start: float
    range: float
    best_peak: float | None = None  # this and the rest are only known of a pose
    best_range: float | None = None
    teacher_peak: float | None = None
    teacher_range: float | None = None
    goal: float | None = None


class MovementBrief(Struct, omit_defaults=True):
    """This sums up one pose, rhythm or skill in one session."""

    count: int
    score: float | None  # None if nothing was counted
    # Typical degrees at the fullest moment, or at a cycle's peak; the main angles come first.
    angles: dict[str, float]
    ranges: dict[str, RangeBrief] = {}  # 0.1.0 measured none for a pose
    unlike_sides: list[str] = []  # the joints' movements in which the teacher's sides differ

    def count_of(self, angle: str) -> int:
        """Return the number of repetitions in which this angle did the work."""
        return self.ranges[angle].count if angle in self.ranges else self.count

    def is_counted(self, angle: str) -> bool:
        """Say whether the angle's figures are of repetitions, and not of a smaller movement."""
        return angle not in self.ranges or self.ranges[angle].count > 0


class Brief(Struct):
    """A brief is stored with each session, so that no list has to read its messages."""

    seconds: float
    is_interrupted: bool = False
    movements: dict[str, MovementBrief] = {}
    prescription: str = ""  # this and the rest are in words
    limits_passed: list[str] = []
    limits_unwatched: list[str] = []
    angle_version: int = 1

    @property
    def count(self) -> int:
        """This is the number of repetitions of all movements."""
        return sum(one.count for one in self.movements.values())

    @property
    def score(self) -> float | None:
        """This is the mean score of all repetitions, if there were any."""
        total = sum(one.count * (one.score or 0.0) for one in self.movements.values())
        return total / self.count if self.count else None


def _rank(angle: str) -> tuple[bool, bool, bool]:
    """Knees, then hips, then the rest; a twist last."""
    return angle.endswith("rotation"), "knee" not in angle, "hip" not in angle


def _range(own: RangeSummary, goal: float | None) -> RangeBrief:
    brief = RangeBrief(own.attempts, own.typical.start, float(span(own.typical)), goal=goal)
    if own.attempts:
        brief.best_peak, brief.best_range = own.best_peak, own.best_range
    if own.teacher:
        brief.teacher_peak, brief.teacher_range = own.teacher.peak, float(span(own.teacher))
    return brief


def _pose(pose: PoseSummary) -> MovementBrief:
    peaks = {angle: own.typical.peak for angle, own in pose.ranges.items()}
    peaks = peaks or {angle: pose.angles[angle] for angle in pose.moving if angle in pose.angles}
    unlike = {
        side_and_rest(angle)[1]
        for angle, own in pose.ranges.items()
        if not are_alike(own, pose.ranges.get(other_side(angle), own))
    }
    return MovementBrief(
        pose.attempts,
        pose.mean_score,
        {angle: peaks[angle] for angle in sorted(peaks, key=_rank)},
        {angle: _range(own, pose.goals.get(angle)) for angle, own in pose.ranges.items()},
        sorted(unlike),
    )


def brief_of(summary: Summary) -> Brief:
    """Take from a summary what lists and charts need."""
    movements = {
        name: _pose(pose)
        for name, pose in summary.poses.items()
        if pose.mean_score is not None or pose.ranges
    }
    for name, rhythm in summary.rhythms.items():
        widest = sorted(rhythm.angles, key=lambda angle: -rhythm.angles[angle].range)
        angles = [a for a in _OF_A_CYCLE if a in rhythm.angles] if rhythm.foot_lift else widest
        shown = {angle: rhythm.angles[angle] for angle in angles[: len(_OF_A_CYCLE)]}
        movements[name] = MovementBrief(
            rhythm.cycles,
            rhythm.mean_score or 0.0,
            {angle: own.peak for angle, own in shown.items()},
            {a: RangeBrief(rhythm.cycles, own.trough, own.range) for a, own in shown.items()},
        )
    for name, skill in summary.task.skills.items() if summary.task else ():
        if skill.aims:  # the share of aims met, with each mistake as one more try
            score = 100 * skill.met / (skill.aims + skill.mistakes)
            movements[f"{summary.lesson.name}: {name}"] = MovementBrief(
                skill.met, round(score, 2), {}
            )
    words, limits = prescription_in_words(summary), limit_review(summary)
    return Brief(
        summary.t,
        summary.interrupted,
        movements,
        words,
        limits.passed,
        limits.unwatched,
        summary.angle_version,
    )
