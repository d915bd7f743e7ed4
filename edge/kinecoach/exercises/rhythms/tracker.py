"""Starting, following and stopping: from a stream of angles to whole cycles. Integers only.

The DMP can follow a rhythm but cannot find one. So the lesson's lead signal, which swings once per
stride and never per step, is watched for a full cycle. The DMP then learns that cycle and catches
up from its start, so that locking on loses no stride.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kinecoach.exercises.rhythms.basis import COUNT, Integers
from kinecoach.exercises.rhythms.dmp import (
    ANGLE_BITS,
    SECOND,
    TURN,
    WEIGHT_BITS,
    FixedDmp,
    Template,
    divided,
)
from kinecoach.exercises.rhythms.settings import STRIDES
from kinecoach.exercises.rhythms.turns import TurnFinder, TurningPoint


class Beat(Struct, frozen=True):
    """How a lesson's rhythm is found and followed."""

    template: Template
    swing: int  # the least that the lead must rise and fall, in Q16 degrees
    peak: int  # the phases of the lead's turning points, in Q32 turns
    trough: int


class Stride(NamedTuple):
    """One whole cycle that has been followed, of a gait or of any other rhythm."""

    start: int  # microseconds
    end: int
    weights: Integers  # (K, C) Q16: the DMP at its end, which remembers the last few strides


class _Reading(NamedTuple):
    time: int
    angles: Integers
    seen: NDArray[np.bool_]


class StrideTracker:
    """Finds a lesson's rhythm in a stream of angles, follows it, and cuts it into strides."""

    def __init__(self, beat: Beat) -> None:
        self.dmp: FixedDmp | None = None  # None until a rhythm is found, and once it stops
        self._beat = beat
        self._lead = beat.template.lead
        self._lead_size = np.abs(self._lead)
        self._enough_lead = STRIDES.least_seen * int(self._lead_size.sum()) // 100
        # An angle that is not seen stands at the experts' mean.
        self._means = beat.template.weights.sum(axis=0) // (COUNT << WEIGHT_BITS - ANGLE_BITS)
        self._turns = TurnFinder(beat.swing)
        self._readings: deque[_Reading] = deque()
        self._seen_at = 0
        self._turned_at = 0  # when the lead last completed a plausible cycle
        self._period = 0  # of that cycle
        self._extent = 0  # the lead's range in it
        self._misfit = 0  # of the lead, averaged over a part of a cycle
        self._advanced = 0  # phase since the stride began
        self._start: int | None = None
        long_ago = -STRIDES.longest_cycle
        self._reported = range(long_ago, long_ago)  # the last stride's microseconds
        self._spare: Stride | None = None  # the cycle locked on to, in case no stride follows it

    def step(self, time: int, angles: Integers, seen: NDArray[np.bool_]) -> list[Stride]:
        """Take a frame, and return the strides that it completes.

        `time` is in microseconds, and `angles` and `seen` are as `dmp.quantised` gives them.
        """
        strides = []
        if time - self._seen_at > max(STRIDES.longest_gap, self._period // 2):
            strides += self.stop()
            self._turns = TurnFinder(self._beat.swing)
        if self._lead_size @ seen < self._enough_lead:
            return strides
        reading, before, self._seen_at = _Reading(time, angles, seen), self._seen_at, time
        self._readings.append(reading)
        while self._readings[0].time < time - 2 * STRIDES.longest_cycle:
            self._readings.popleft()

        if self.dmp and time - self._turned_at > self._period:  # two turns were due by now
            strides += self.stop()
        if self.dmp:
            strides += self._follow(self.dmp, before, reading)
        if cycle := self._turns.step(time, int(np.where(seen, angles, self._means) @ self._lead)):
            first, middle, last = cycle
            self._extent = abs(first.value - middle.value)
            self._turned_at, self._period = time, last.time - first.time
            if not (self.dmp and self._is_in_step(self.dmp, time, last)):
                strides += self._lock_on(first, last)
        return strides

    def stop(self) -> list[Stride]:
        """Stop following. A walk too short for a stride from the right foot still has its one."""
        spare, self._spare, self.dmp = self._spare, None, None
        return self._report(spare) if spare else []

    def _phase_at(self, time: int, turn: TurningPoint) -> int:
        """By the lead's turns alone."""
        at_turn = self._beat.peak if turn.is_peak else self._beat.trough
        return (at_turn + divided((time - turn.time) * TURN, self._period)) % TURN

    def _is_in_step(self, dmp: FixedDmp, time: int, turn: TurningPoint) -> bool:
        window = TURN // STRIDES.in_step
        return (dmp.phase - self._phase_at(time, turn) + window // 2) % TURN < window

    def _lock_on(self, first: TurningPoint, last: TurningPoint) -> list[Stride]:
        dmp = FixedDmp(self._beat.template, 0, divided(TURN * SECOND, self._period))
        cycle = [reading for reading in self._readings if first.time <= reading.time <= last.time]
        for _ in range(STRIDES.rehearsals):
            dmp.phase, before = self._phase_at(first.time, first), first.time
            for time, angles, seen in cycle:
                dmp.step(time - before, angles, seen, steer=False)
                before = time

        # Catch up from a little earlier still, in case a stride began just before the first turn.
        before = max(first.time - self._period // STRIDES.head_start, self._readings[0].time)
        self._advanced = dmp.phase = self._phase_at(before, first)
        self.dmp, self._start, self._misfit, self._spare = dmp, None, 0, None
        strides = []
        for reading in self._readings:
            if reading.time > before and self.dmp:
                strides += self._follow(dmp, before, reading)
                before = reading.time
        if self.dmp and not strides:
            self._spare = Stride(first.time, last.time, dmp.weights)
        return strides

    def _follow(self, dmp: FixedDmp, before: int, reading: _Reading) -> list[Stride]:
        elapsed, period = reading.time - before, self._period
        advance = dmp.step(elapsed, reading.angles, reading.seen)
        misfit = abs(int(dmp.errors @ self._lead))
        weight = min(STRIDES.misfit_window * elapsed, period)
        self._misfit += divided((misfit - self._misfit) * weight, period)
        if self._misfit > self._extent // STRIDES.most_misfit:
            return self.stop()  # the learner has stopped, or does something else
        self._advanced += advance
        if self._advanced < TURN:
            return []
        self._advanced %= TURN
        dmp.anchor()
        start, self._start = self._start, reading.time - divided(elapsed * self._advanced, advance)
        less, more = STRIDES.period_ratio
        if start is None or not less * period // more < self._start - start < more * period // less:
            return []
        return self._report(Stride(start, self._start, dmp.weights))

    def _report(self, stride: Stride) -> list[Stride]:
        """Unless locking on again has gone over the same ground, or it spans a hesitation."""
        period, gap = stride.end - stride.start, stride.start - self._reported.stop
        before = len(self._reported)
        is_sudden = 100 * period > STRIDES.hesitation * before and gap < before // 2
        if gap < -(self._period // STRIDES.overlap) or is_sudden:
            return []
        self._reported, self._spare = range(stride.start, stride.end), None
        return [stride]
