"""One session's events, sorted by kind."""

from dataclasses import dataclass
from statistics import fmean

from kinecoach.coaching.prescribed import LimitReview, limit_review, prescription_in_words
from kinecoach.coaching.ranges import Sides, sides_of
from kinecoach.events import Attempt, Cycle, Event, Feedback, Summary
from kinecoach_monitor.reports.faults import Fault, Gap, faults_of, gaps_by_attempt


@dataclass(frozen=True)
class Session:
    """A session is a name and its events, of which the last is the summary."""

    name: str
    events: list[Event]

    @property
    def summary(self) -> Summary | None:
        """This is None while the summary has not arrived."""
        return next((one for one in reversed(self.events) if isinstance(one, Summary)), None)

    @property
    def prescription(self) -> str:
        """This is the prescription in words, which is empty if there was none."""
        return prescription_in_words(self.summary) if self.summary else ""

    @property
    def limits(self) -> LimitReview:
        """This says what became of the prescription's limits."""
        return limit_review(self.summary) if self.summary else LimitReview([], [], [])

    @property
    def attempts(self) -> list[Attempt]:
        """These are the attempts at all poses."""
        return [one for one in self.events if isinstance(one, Attempt)]

    @property
    def cycles(self) -> list[Cycle]:
        """These are the cycles of all rhythms."""
        return [one for one in self.events if isinstance(one, Cycle)]

    @property
    def cues(self) -> list[Feedback]:
        """These are all that the coach said."""
        return [one for one in self.events if isinstance(one, Feedback)]

    def attempts_at(self, pose: str) -> list[Attempt]:
        """Return the attempts at one pose."""
        return [one for one in self.attempts if one.pose == pose]

    def faults(self, pose: str) -> list[Fault]:
        """Return the faults that recurred in one pose."""
        return faults_of(self.summary, pose, self.attempts_at(pose)) if self.summary else []

    def gaps(self, pose: str) -> list[list[Gap]]:
        """Return what was off in each attempt at one pose."""
        if not self.summary:
            return []
        return gaps_by_attempt(self.summary, self.attempts_at(pose), self.faults(pose))

    def thirds(self, movement: str) -> tuple[float, float] | None:
        """Return a movement's mean score in the first and in the last third of its repetitions."""
        cycles = [one.score for one in self.cycles if one.rhythm == movement]
        scores = [one.score for one in self.attempts_at(movement)] or cycles
        third = len(scores) // 3
        return (fmean(scores[:third]), fmean(scores[-third:])) if third else None

    def sides(self, pose: str) -> list[Sides]:
        """Compare the left and the right range in one pose."""
        return sides_of(self.summary.poses, pose) if self.summary else []
