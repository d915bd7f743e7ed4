"""One session's events, sorted by kind."""

from dataclasses import dataclass

from kinecoach.coaching.prescribed import LimitReview, limit_review, prescription_in_words
from kinecoach.events import Attempt, Cycle, Event, Feedback, Summary


@dataclass(frozen=True)
class Session:
    name: str
    events: list[Event]

    @property
    def summary(self) -> Summary | None:
        return next((one for one in reversed(self.events) if isinstance(one, Summary)), None)

    @property
    def prescription(self) -> str:
        """The prescription in words; empty if there was none."""
        return prescription_in_words(self.summary) if self.summary else ""

    @property
    def limits(self) -> LimitReview:
        """What became of the prescription's limits."""
        return limit_review(self.summary) if self.summary else LimitReview([], [], [])

    @property
    def attempts(self) -> list[Attempt]:
        return [one for one in self.events if isinstance(one, Attempt)]

    @property
    def cycles(self) -> list[Cycle]:
        return [one for one in self.events if isinstance(one, Cycle)]

    @property
    def cues(self) -> list[Feedback]:
        return [one for one in self.events if isinstance(one, Feedback)]
