"""Following the learner through a routine, past skipped, repeated and swapped elements.

A place counts elements from the session's start, so it runs on from one set into the next.
"""

from collections import Counter
from dataclasses import dataclass

from kinecoach.coaching.cues import Cues
from kinecoach.events import Event, Step, StepState
from kinecoach.events.summary import StepSummary
from kinecoach.exercises.exercise import Remark
from kinecoach.lesson.plan import Element, Plan

_Shown = tuple[str, str]  # a movement and its side


@dataclass(frozen=True)
class RoutineSettings:
    """How far a learner may stray from the routine's order."""

    near: int = 2  # elements that one attempt may pass over; further takes two attempts that agree


ROUTINE = RoutineSettings()


class Routine:
    """Counts attempts toward a plan's elements and sets, and reports each step's progress."""

    def __init__(self, plan: Plan, sets: int | None, cues: Cues) -> None:
        """With no `sets`, the routine starts again after its last element."""
        self.elements, self.sets, self._cues = plan.routine, sets, cues
        self._any_order = plan.any_order
        has_goal = len(self.elements) > 1 or any(one.repetitions > 1 for one in self.elements)
        self.is_followed = bool(sets and self.elements) or (has_goal and not plan.any_order)
        self._due = 0
        self._counts: Counter[int] = Counter()  # by place, of the elements still open
        self._passed_over: list[int] = []  # places that may yet turn out to be swapped
        self._last = -1  # the place counted last
        self._stray: tuple[_Shown, float] | None = None  # the last attempt, if it fitted nowhere
        self._tallies = [Counter[str]() for _ in self.elements]
        self._score_sums = [0.0] * len(self.elements)

    def upcoming(self, ahead: int = 0) -> Element | None:
        """Return the element that is due, or the one so many after it; None if there is none."""
        place = self._due + ahead
        return self._at(place) if self.is_followed and self._exists(place) else None

    @property
    def progress(self) -> tuple[int, int]:
        """The due element's repetitions so far, and its set."""
        return self._counts[self._due], self._due // max(len(self.elements), 1) + 1

    def start(self, time: float) -> list[Event]:
        """Announce the element that is due, if there is one."""
        return [self._step(time, self._due, "started")] if self.upcoming() else []

    def count(self, movement: str, side: str, score: float, time: float) -> list[Event]:
        """Count a repetition where it fits, and return the steps and remarks that follow."""
        if not self.is_followed:
            return []
        shown, stray, self._stray = (movement, side), self._stray, None
        place, follows_stray = self._place_of(shown, stray[0] if stray else None)
        if place is None:
            self._stray = shown, score
            return []
        due, events = self._due, []
        if follows_stray and stray:
            events += self._count_at(place - 1, stray[1], time)
        events += self._count_at(place, score, time)
        if self.sets and (done := self._due // len(self.elements)) > due // len(self.elements):
            key = "set_done" if done < self.sets else "all_done"
            values = {"count": done, "sets": self.sets}
            events += self._cues.remark(time, Remark("reinforcing", key, "", values, True))
        return events + (self.start(time) if self._due != due else [])

    def finish(self, time: float) -> list[Event]:
        """Report the elements that were passed over and never made up for."""
        return self._give_up(time)

    def summary(self) -> list[StepSummary]:
        """Sum up each element over all sets. The list is empty if no routine is followed."""
        return [
            StepSummary(
                element.do,
                tally["done"],
                tally["skipped"],
                tally["attempts"],
                round(total / tally["attempts"], 2) if tally["attempts"] else None,
            )
            for element, tally, total in zip(
                self.elements, self._tallies, self._score_sums, strict=True
            )
            if self.is_followed
        ]

    def _place_of(self, shown: _Shown, stray: _Shown | None) -> tuple[int | None, bool]:
        """Where an attempt belongs, and whether the stray one before it belongs just before."""
        due, length = self._due, len(self.elements)
        if self._any_order:
            rest = range(due, (due // length + 1) * length)
            open_places = (p for p in rest if self._counts[p] < self._at(p).repetitions)
            return next((place for place in open_places if self._fits(place, shown)), None), False
        for place in (due, *self._passed_over):
            if self._fits(place, shown):
                return place, False
        if self._fits(self._last, shown):  # once more than asked for
            return None, False
        for place in range(due + 2, due + length + 1):
            if stray and self._fits(place - 1, stray) and self._fits(place, shown):
                return place, True
        near = range(due + 1, due + min(ROUTINE.near + 1, length))
        return next((place for place in near if self._fits(place, shown)), None), False

    def _count_at(self, place: int, score: float, time: float) -> list[Event]:
        events: list[Event] = []
        if not self._any_order and place >= self._due:
            if place != self._last:
                events += self._give_up(time)
            if place > self._due:
                self._passed_over = list(range(self._due, place))
                if self._counts[self._due]:  # cut short, which is no swap
                    events += self._close(time, self._passed_over.pop(0))
                self._due = place
                if self._at(place).repetitions > 1:
                    events += self.start(time)
        self._last = place
        self._counts[place] += 1
        self._tallies[place % len(self.elements)]["attempts"] += 1
        self._score_sums[place % len(self.elements)] += score
        if self._counts[place] == self._at(place).repetitions:
            events.append(self._step(time, place, "done"))
            if place in self._passed_over:
                self._passed_over.remove(place)
                del self._counts[place]
        while self._counts[self._due] >= self._at(self._due).repetitions:
            del self._counts[self._due]
            self._due += 1
        return events

    def _give_up(self, time: float) -> list[Event]:
        places, self._passed_over = self._passed_over, []
        return [event for place in places for event in self._close(time, place)]

    def _close(self, time: float, place: int) -> list[Event]:
        return [self._step(time, place, "done" if self._counts.pop(place, 0) else "skipped")]

    def _step(self, time: float, place: int, state: StepState) -> Step:
        rounds, index = divmod(place, len(self.elements))
        self._tallies[index][state] += 1
        return Step(t=time, step=self._at(place).do, state=state, number=index + 1, set=rounds + 1)

    def _fits(self, place: int, shown: _Shown) -> bool:
        return self._exists(place) and self._at(place).accepts(*shown)

    def _exists(self, place: int) -> bool:
        return place >= 0 and (not self.sets or place < self.sets * len(self.elements))

    def _at(self, place: int) -> Element:
        return self.elements[place % len(self.elements)]
