"""Coaching rhythms: an integer DMP step for each frame, and a judgement for each cycle."""

from collections import deque
from functools import cached_property, lru_cache
from itertools import takewhile
from math import inf

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.review import Tally
from kinecoach.coaching.routine import Routine
from kinecoach.coaching.standard import Demands, Standard, Verdict
from kinecoach.events import Cycle, Event, deviations_of
from kinecoach.events.gait import RhythmSummary
from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.basis import cycle_of
from kinecoach.exercises.rhythms.channels import CHANNELS, Sample, Sampler, Stretch, stretch_of
from kinecoach.exercises.rhythms.cycles import Harmonics, curves, fit_cycle
from kinecoach.exercises.rhythms.dmp import SECOND, TURN, WEIGHT_BITS, quantised
from kinecoach.exercises.rhythms.experts import Experts
from kinecoach.exercises.rhythms.judging import Judge
from kinecoach.exercises.rhythms.measures import SessionMeasures, cycle_measures
from kinecoach.exercises.rhythms.postures import postures_of
from kinecoach.exercises.rhythms.reference import Rhythm
from kinecoach.exercises.rhythms.tracker import Stride, StrideTracker
from kinecoach.exercises.rhythms.turns import LONGEST_CYCLE
from kinecoach.lesson.file import Lesson
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

_MOVES = 0.3  # of the widest range of any angle


class _Practice:
    """One rhythm over the session."""

    def __init__(self, rhythm: Rhythm, demands: Demands, cues: Cues) -> None:
        self.name, self.is_gait = rhythm.name, rhythm.is_gait
        self.tracker, self.experts = StrideTracker(rhythm.beat), Experts(rhythm)
        self.judge, self.measures = Judge(self.experts, self.is_gait), SessionMeasures(self.is_gait)
        shown = curves(self.experts.means[:, : len(CHANNELS)], 32).swapaxes(0, 1)
        ranges = {
            angle: (float(np.nanmin(values)), float(np.nanmax(values)))
            for angle, values in zip(CHANNELS, shown, strict=True)
            if np.isfinite(values).any()
        }
        spans = {angle: high - low for angle, (low, high) in ranges.items()}
        self.moving = [angle for angle in spans if spans[angle] > _MOVES * max(spans.values())]
        self.standard = Standard(demands, self.name, ranges)
        self.tally = Tally(self.standard, cues)
        self.norms = lru_cache(64)(lambda pace: self.judge.norms(self.experts.at_pace(pace)))
        self.off_pace: int | None = None
        self.busy_until = -inf

    @cached_property
    def postures(self) -> Array:
        return postures_of(self.experts.overall)

    def pace(self, cycle: Harmonics, period: float) -> float:
        return gait.pace(cycle, period) if self.is_gait else 1 / period

    def misfit(self, cycle: Harmonics, period: float) -> float:
        match = self.experts.match(cycle, self.pace(cycle, period))
        return float(np.nanmean(np.abs(match.cycle - match.nearest)[: len(CHANNELS)] ** 2))


class RhythmCoach:
    def __init__(self, lesson: Lesson, demands: Demands, routine: Routine, cues: Cues) -> None:
        self._routine, self._cues = routine, cues
        self.practices = {
            rhythm.name: _Practice(rhythm, demands, cues)
            for rhythm in lesson.rhythms
            if rhythm.name in lesson.plan.practised
        }
        self._sampler = Sampler()
        self._samples: deque[Sample] = deque()
        self.latest: tuple[float, str, Verdict] | None = None  # time, rhythm, verdict

    @property
    def movements(self) -> list[str]:
        return list(self.practices)

    @property
    def moving(self) -> set[str]:
        """The angles without which a rhythm cannot be followed; a gait needs no arms."""
        legs = ["left_hip_flexion", "right_hip_flexion"]
        return {a for own in self.practices.values() for a in (legs if own.is_gait else own.moving)}

    def is_busy(self, time: float) -> bool:
        return any(own.tracker.dmp and time < own.busy_until for own in self.practices.values())

    def step(self, frame: Frame) -> list[Event]:
        sample = self._sampler.step(frame)
        self._samples.append(sample)
        while self._samples[0].frame.time < frame.time - 2 * LONGEST_CYCLE / SECOND:
            self._samples.popleft()
        reading = round(frame.time * SECOND), *quantised(sample.angles)
        return [
            event
            for own in self.practices.values()
            for stride in own.tracker.step(*reading)
            for event in self._events_of(own, stride, frame.time)
        ]

    def interrupt(self, time: float) -> list[Event]:
        return [
            event
            for own in self.practices.values()
            for stride in own.tracker.let_go()
            for event in self._events_of(own, stride, time)
        ]

    def count(self, rhythm: str) -> int:
        return self.practices[rhythm].tally.count

    def teacher(self, rhythm: str, time: float, learner: Array) -> Array:
        """The experts' limb directions in step with the learner, or else at their own tempo."""
        own = self.practices[rhythm]
        dmp = own.tracker.dmp
        phase = dmp.phase / TURN if dmp else time / own.experts.takes[0].period % 1
        posture = own.postures[int(phase * len(own.postures))]
        return np.where(own.standard.limbs[:, None], posture, learner)

    def summary(self) -> dict[str, RhythmSummary]:
        return {
            name: own.measures.summary(own.experts, own.tally.review(own.moving))
            for name, own in self.practices.items()
            if own.tally.count
        }

    def _events_of(self, own: _Practice, stride: Stride, now: float) -> list[Event]:
        start, end = stride.start / SECOND, stride.end / SECOND
        period = (stride.end - stride.start) / SECOND
        recent = takewhile(lambda sample: sample.frame.time >= start, reversed(self._samples))
        samples = [sample for sample in recent if sample.frame.time < end][::-1]
        if not samples:
            return []
        stretch = stretch_of(samples)
        cycle = fit_cycle((stretch.times - start) / period, stretch.values)
        rivals = self.practices.values()
        if len(rivals) > 1 and min(rivals, key=lambda one: one.misfit(cycle, period)) is not own:
            return []
        pace = own.pace(cycle, period)
        match = own.experts.match(cycle, pace)
        off_pace = own.judge.pace_against_experts(cycle, period, pace)
        score, verdict, lasting = self._judged(own, match.cycle, stride, stretch, pace)
        if off_pace:
            verdict = lasting = Verdict([])
        else:
            own.busy_until = now + 2 * period
        own.measures.add(match.cycle, period, pace, stretch.leg_length)
        own.tally.add(end, score, verdict)
        self.latest = now, own.name, verdict
        events: list[Event] = [
            Cycle(
                t=end,
                rhythm=own.name,
                period=period,
                expert=match.expert,
                score=round(score, 2),
                deviations=deviations_of(verdict.faults.values()),
                measures=cycle_measures(match, period, stretch.leg_length, own.is_gait),
            ),
            *self._cues.after_repetition(own.standard, now, lasting),
        ]
        lasts, own.off_pace = own.off_pace in (None, off_pace), off_pace
        if off_pace and lasts:
            key = "too_fast" if off_pace > 0 else "too_slow"
            events += self._cues.advise(now, "reinforcing", key)
        return events if off_pace else events + self._routine.count(own.name, "both", score, now)

    @staticmethod
    def _judged(
        own: _Practice, cycle: Harmonics, stride: Stride, stretch: Stretch, pace: float
    ) -> tuple[float, Verdict, Verdict]:
        """The score, the verdict, and that verdict without the faults that are only a stumble."""
        norms = own.norms(round(pace, 1) if own.is_gait else pace)
        verdict = lasting = own.standard.verdict(own.judge.compare(cycle, norms, stretch.observed))
        if verdict.faults:
            # The DMP holds the last few cycles. A fault that it shares is a habit.
            habit = cycle.copy()
            habit[: len(CHANNELS)] = cycle_of(stride.weights / (1 << WEIGHT_BITS))
            habits = own.standard.verdict(own.judge.compare(habit, norms, stretch.observed)).faults
            stumbles = [fault for way, fault in verdict.faults.items() if way not in habits]
            lasting = Verdict([one for one in verdict.findings if one not in stumbles])
        # About 75 with one angle at its tolerance, and 50 with it at twice that.
        squares = np.square([one.severity for one in verdict.findings])
        score = 100 / (1 + float(squares.mean() + squares.max() / 5)) if len(squares) else 0.0
        return score, verdict, lasting
