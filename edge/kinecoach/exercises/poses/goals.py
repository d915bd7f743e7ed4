"""A personal goal for somebody with little range, which moves up as they reach it."""

from collections import deque
from dataclasses import dataclass
from statistics import median
from typing import Literal


@dataclass(frozen=True)
class GoalSettings:
    """Reaches are shares of the teacher's range."""

    little: float = 0.65  # whoever stays below this,
    soon: int = 5  # so many times in a row, gets a goal of their own
    short: float = 0.85  # and whoever stays below this,
    at_last: int = 12  # so many times
    step: float = 5.0  # degrees by which a goal lies beyond what they have shown
    reached: int = 2  # times in a row that move it on
    margin: float = 10.0  # degrees by which it stays inside a limit


GOALS = GoalSettings()


class Goal:
    """Follows the reach of one side's main working angle."""

    def __init__(self, degrees: float, most: float, reach: float | None = None) -> None:
        """`degrees` is the teacher's range, and `most` the reach that the limits allow."""
        self._step, self._most = GOALS.step / degrees, min(most, 1.0)
        self.reach = None if reach is None else min(reach, self._most)
        self._reaches: deque[float] = deque(maxlen=GOALS.at_last)

    def after(self, reach: float) -> Literal["set", "raised", None]:
        """Take the reach of another repetition, and say what has become of the goal."""
        self._reaches.append(reach)
        recent = list(self._reaches)
        shown = min(recent[-GOALS.reached :])
        if self.reach is None:
            for count, bound in ((GOALS.soon, GOALS.little), (GOALS.at_last, GOALS.short)):
                if len(recent) >= count and max(recent[-count:]) < bound * self._most:
                    self._aim(median(recent[-count:]))
                    return "set"
        elif len(recent) >= GOALS.reached and self.reach <= shown and self.reach < self._most:
            self._aim(shown)
            return "raised"
        return None

    def _aim(self, shown: float) -> None:
        self.reach = min(shown + self._step, self._most)
        self._reaches.clear()
