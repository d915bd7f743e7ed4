"""The few numbers of a summary that lists and progress charts need."""

from msgspec import Struct

from kinecoach.events import Summary

_OF_A_CYCLE = ("left_knee_flexion", "right_knee_flexion", "left_hip_flexion", "right_hip_flexion")


class MovementBrief(Struct):
    count: int
    score: float
    angles: dict[
        str, float
    ]  # degrees: at the fullest moment, or a cycle's peak; the main ones first


class Brief(Struct):
    seconds: float
    is_interrupted: bool = False
    movements: dict[str, MovementBrief] = {}

    @property
    def count(self) -> int:
        return sum(one.count for one in self.movements.values())

    @property
    def score(self) -> float | None:
        total = sum(one.count * one.score for one in self.movements.values())
        return total / self.count if self.count else None


def _rank(angle: str) -> tuple[bool, bool, bool]:
    """Knees, then hips, then the rest; a twist last."""
    return angle.endswith("rotation"), "knee" not in angle, "hip" not in angle


def brief_of(summary: Summary) -> Brief:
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
    return Brief(summary.t, summary.interrupted, movements)
