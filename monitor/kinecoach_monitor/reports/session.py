"""One session's events, sorted by kind."""

from dataclasses import dataclass

from kinecoach.events import Attempt, Cycle, Event, Feedback, Summary


@dataclass(frozen=True)
class Session:
    name: str
    events: list[Event]

    @property
    def summary(self) -> Summary | None:
        return next((one for one in reversed(self.events) if isinstance(one, Summary)), None)

    @property
    def attempts(self) -> list[Attempt]:
        return [one for one in self.events if isinstance(one, Attempt)]

    @property
    def cycles(self) -> list[Cycle]:
        return [one for one in self.events if isinstance(one, Cycle)]

    @property
    def cues(self) -> list[Feedback]:
        return [one for one in self.events if isinstance(one, Feedback)]
