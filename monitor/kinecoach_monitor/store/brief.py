"""The few numbers of a summary that lists and progress charts need."""

from msgspec import Struct

from kinecoach.coaching.prescribed import limit_review, prescription_in_words
from kinecoach.events import Summary

_OF_A_CYCLE = ("left_knee_flexion", "right_knee_flexion", "left_hip_flexion", "right_hip_flexion")


class MovementBrief(Struct):
    """This sums up one pose, rhythm or skill in one session."""

    count: int
    score: float
    # Degrees at the fullest moment, or at a cycle's peak; the main angles come first.
    angles: dict[str, float]


class Brief(Struct):
    """A brief is stored with each session, so that no list has to read its messages."""

    seconds: float
    is_interrupted: bool = False
    movements: dict[str, MovementBrief] = {}
    prescription: str = ""  # this and the rest are in words
    limits_passed: list[str] = []
    limits_unwatched: list[str] = []

    @property
    def count(self) -> int:
        """This is the number of repetitions of all movements."""
        return sum(one.count for one in self.movements.values())

    @property
    def score(self) -> float | None:
        """This is the mean score of all repetitions, if there were any."""
        total = sum(one.count * one.score for one in self.movements.values())
        return total / self.count if self.count else None


def _rank(angle: str) -> tuple[bool, bool, bool]:
    """Knees, then hips, then the rest; a twist last."""
    return angle.endswith("rotation"), "knee" not in angle, "hip" not in angle


def brief_of(summary: Summary) -> Brief:
    """Take from a summary what lists and charts need."""
    movements = {}
    for name, pose in summary.poses.items():
        if pose.mean_score is not None:
            angles = sorted((a for a in pose.moving if a in pose.angles), key=_rank)
            movements[name] = MovementBrief(
                pose.attempts, pose.mean_score, {a: pose.angles[a] for a in angles}
            )
    for name, rhythm in summary.rhythms.items():
        widest = sorted(rhythm.angles, key=lambda angle: -rhythm.angles[angle].range)
        angles = [a for a in _OF_A_CYCLE if a in rhythm.angles] if rhythm.foot_lift else widest
        peaks = {angle: rhythm.angles[angle].peak for angle in angles[: len(_OF_A_CYCLE)]}
        movements[name] = MovementBrief(rhythm.cycles, rhythm.mean_score or 0.0, peaks)
    for name, skill in summary.task.skills.items() if summary.task else ():
        if skill.aims:  # the share of aims met, with each mistake as one more try
            score = 100 * skill.met / (skill.aims + skill.mistakes)
            movements[f"{summary.lesson.name}: {name}"] = MovementBrief(
                skill.met, round(score, 2), {}
            )
    words, limits = prescription_in_words(summary), limit_review(summary)
    return Brief(summary.t, summary.interrupted, movements, words, limits.passed, limits.unwatched)
