"""The turning points of a signal that swings to and fro. Integers only."""

import itertools
from collections import deque
from typing import NamedTuple

from kinecoach.exercises.rhythms.dmp import divided
from kinecoach.exercises.rhythms.settings import STRIDES


class TurningPoint(NamedTuple):
    """A peak or a trough of the signal."""

    time: int  # microseconds
    value: int
    is_peak: bool


class TurnFinder:
    """Finds turning points: a rise and a fall of at least `swing`, or the reverse.

    Each is timed halfway between its two flanks, which are steep; its flat top would be all noise.
    """

    def __init__(self, swing: int) -> None:
        self._swing = swing
        self._since_turn: deque[tuple[int, int]] = deque()  # (time, value)
        self._extremes: dict[int, int] = {}  # direction (1 up, -1 down) -> direction × value
        self._turns: deque[TurningPoint] = deque(maxlen=3)

    def step(self, time: int, value: int) -> tuple[TurningPoint, TurningPoint, TurningPoint] | None:
        """Return the last three turning points, if this sample completes a plausible cycle."""
        if not self._since_turn:
            self._extremes = {1: value, -1: -value}
        self._since_turn.append((time, value))
        while self._since_turn[0][0] < time - STRIDES.longest_cycle:
            self._since_turn.popleft()
        for direction, extreme in self._extremes.items():
            if direction * value > extreme:
                self._extremes[direction] = direction * value
            elif direction * value < extreme - self._swing:
                self._turn(direction, extreme)
                return self._cycle()
        return None

    def _turn(self, direction: int, extreme: int) -> None:
        samples = [(time, direction * value) for time, value in self._since_turn]
        level = extreme - self._swing
        flanks = [
            time + divided((later - time) * abs(level - value), abs(next_value - value))
            for (time, value), (later, next_value) in itertools.pairwise(samples)
            if (value < level) != (next_value < level)
        ]
        if len(flanks) >= 2:
            self._turns.append(
                TurningPoint(sum(flanks[-2:]) // 2, direction * extreme, direction > 0)
            )
        else:  # it began from rest
            self._turns.clear()
        while len(self._since_turn) > 1 and direction * self._since_turn[0][1] < extreme:
            self._since_turn.popleft()
        self._extremes = {-direction: -direction * self._since_turn[-1][1]}

    def _cycle(self) -> tuple[TurningPoint, TurningPoint, TurningPoint] | None:
        if len(self._turns) < 3:
            return None
        first, middle, last = self._turns
        short, long = sorted((middle.time - first.time, last.time - middle.time))
        small, large = sorted((abs(middle.value - first.value), abs(last.value - middle.value)))
        is_even = long < STRIDES.uneven_time * short and large < STRIDES.uneven_size * small
        is_timely = STRIDES.shortest_cycle < short + long < STRIDES.longest_cycle
        return (first, middle, last) if is_even and is_timely else None
