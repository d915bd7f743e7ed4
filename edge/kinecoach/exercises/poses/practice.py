"""One side of one pose over a session: its verdicts, its goal, and the range that was reached."""

from collections import Counter, defaultdict
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from kinecoach.events.summary import AngleRange, RangeSummary
from kinecoach.exercises.exercise import Remark
from kinecoach.exercises.judge import Verdict, judge
from kinecoach.exercises.learner import LearnerProfile
from kinecoach.exercises.poses.goals import GOALS, Goal
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.reference import PoseStandard
from kinecoach.exercises.repetition import Repetition
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach.motion.averages import median_of
from kinecoach.motion.skeleton import Array
from kinecoach.motion.trackers import TrackerProfile

_EARLY = 3  # repetitions that show how the learner does it while fresh


class Practice:
    """Judges the learner against one standard, and remembers what the next verdict needs."""

    def __init__(
        self, standard: PoseStandard, learner: LearnerProfile, tracker: TrackerProfile
    ) -> None:
        self.standard, self.learner, self._tracker = standard, learner, tracker
        self._columns = {p.angle: ANGLE_INDEX[p.source or p.angle] for p in standard.working}
        self._goal = self._goal_within_limits()
        if self._goal:
            self.learner = replace(learner, reach=self._goal.reach)
        self.attempts = 0
        self._early: list[Array] = []
        # Whole degrees, counted, give medians without a memory that grows.
        self._seen: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        self._lowest: tuple[float, Array | None] = inf, None  # progress, and the skeleton
        self._highest: tuple[float, Array | None] = -inf, None

    @property
    def goal(self) -> dict[str, float]:
        """The degrees that the learner is to reach for now, by angle."""
        if self.learner.reach is None:
            return {}
        angle, (start, peak) = next(iter(self._columns)), self._taught()
        return {angle: round(start + self.learner.reach * (peak - start))}

    def verdict(self, repetition: Repetition) -> Verdict:
        reference = self.standard.reference_for(repetition)
        return judge(repetition, reference, self.learner, self._tracker)

    def ranges(self, repetition: Repetition) -> dict[str, AngleRange]:
        """Return the start, peak and range of each working angle that was really observed."""
        ends = {
            a: repetition.angles[[0, FULLEST], c].round(1).tolist()
            for a, c in self._columns.items()
        }
        return {
            angle: AngleRange(start, peak, round(abs(peak - start), 1))
            for angle, (start, peak) in ends.items()
            if isfinite(start + peak) and repetition.is_sure[self._columns[angle]]
        }

    def add(self, repetition: Repetition, is_coached: bool) -> list[Remark]:
        """Remember a repetition, and say if the goal has changed."""
        self.attempts += 1
        if len(self._early) < _EARLY:
            self._early.append(self.standard.reference.checkpoints.read(repetition)[0])
            if len(self._early) == _EARLY:
                self.learner = replace(self.learner, early=median_of(np.array(self._early)))
        ranges = self.ranges(repetition)
        for angle, own in ranges.items():
            for part in own.__struct_fields__:
                self._seen[angle, part][round(getattr(own, part))] += 1
        angle = next(iter(self._columns), "")
        if not (is_coached and self._goal and angle in ranges):
            return []
        start, peak = self._taught()
        if not (news := self._goal.after((ranges[angle].peak - start) / (peak - start))):
            return []
        self.learner = replace(self.learner, reach=self._goal.reach)
        values = {"degrees": abs(self.goal[angle])}
        return [Remark("reinforcing", f"goal_{news}", values=values, is_urgent=True, about=angle)]

    def glance(self, progress: float, joints: Array) -> None:
        """Note how far the learner has moved, so that there is a range even with no attempt."""
        if progress < self._lowest[0]:
            self._lowest = progress, joints
        if progress > self._highest[0]:
            self._highest = progress, joints

    def summary(self) -> dict[str, RangeSummary]:
        """Sum up the range of each working angle."""
        seen = self._seen
        if not seen and self._lowest[1] is not None:
            skeletons = np.array([self._lowest[1], self._highest[1]])
            ends = joint_angles(skeletons, upright=self.standard.is_upright)
            seen = defaultdict(Counter)
            for angle, column in self._columns.items():
                if isfinite((own := ends[:, column]).sum()):
                    for part, degrees in zip(
                        AngleRange.__struct_fields__, (*own, np.ptp(own)), strict=True
                    ):
                        seen[angle, part][round(degrees)] = 1
        summaries = {}
        for angle, column in self._columns.items():
            if (angle, "range") in seen:
                start, peak, size = (
                    sorted(seen[angle, p].elements()) for p in AngleRange.__struct_fields__
                )
                taught = self.standard.angles[[0, FULLEST], column].round(1).tolist()
                summaries[angle] = RangeSummary(
                    attempts=len(size) * bool(self._seen),
                    typical=AngleRange(*(float(np.median(own)) for own in (start, peak, size))),
                    best_peak=float(peak[-1 if taught[1] > taught[0] else 0]),
                    best_range=float(size[-1]),
                    teacher=AngleRange(taught[0], taught[1], round(abs(taught[1] - taught[0]), 1)),
                )
        return summaries

    def _taught(self) -> tuple[float, float]:
        """The teacher's degrees at rest and in the pose, in the main working angle."""
        start, peak = self.standard.angles[[0, FULLEST], next(iter(self._columns.values()))]
        return float(start), float(peak)

    def _goal_within_limits(self) -> Goal | None:
        """None where going further could lead past a limit on any other angle, or is not asked."""
        if not self._columns:
            return None
        main, (start, peak) = self.standard.working[0], self._taught()
        names = {main.angle, main.source or main.angle}
        own = [
            self.learner.bounds[name][peak > start] for name in names & self.learner.bounds.keys()
        ]
        is_unasked = (main.angle, peak < start) in self.learner.unasked
        if is_unasked and (not own or self.learner.bounds.keys() - names):
            return None
        most = min(((bound - start) / (peak - start) for bound in own), default=inf)
        most -= GOALS.margin / abs(peak - start)
        aim = next((self.learner.goals[name] for name in names if name in self.learner.goals), None)
        reach = None if aim is None else max((aim - start) / (peak - start), 0.0)
        return Goal(abs(peak - start), most, reach) if most > 0 else None
