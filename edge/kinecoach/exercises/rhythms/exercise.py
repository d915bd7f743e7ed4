"""Rhythms as an exercise: an integer DMP step for each frame, and a verdict on each cycle."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from math import inf
from typing import Any

import numpy as np

from kinecoach.events import Cycle, deviations_of
from kinecoach.exercises.exercise import Exercise, Judged, Outcome, ProfileFor, Remark, Words
from kinecoach.exercises.judge import Verdict, judge
from kinecoach.exercises.review import Tally
from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.basis import cycle_of
from kinecoach.exercises.rhythms.channels import CHANNELS, Sample, Sampler, TimeSeries, series_of
from kinecoach.exercises.rhythms.cycles import Harmonics, curves, fit_cycle
from kinecoach.exercises.rhythms.dmp import SECOND, TURN, WEIGHT_BITS, quantised
from kinecoach.exercises.rhythms.experts import Experts
from kinecoach.exercises.rhythms.measures import SessionMeasures, cycle_measures
from kinecoach.exercises.rhythms.norms import Norms, repetition_of
from kinecoach.exercises.rhythms.postures import postures_of
from kinecoach.exercises.rhythms.rhythm import Rhythm
from kinecoach.exercises.rhythms.settings import CYCLES, STRIDES
from kinecoach.exercises.rhythms.tracker import Stride, StrideTracker
from kinecoach.motion.parts import limbs_without, region_of
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array
from kinecoach.motion.trackers import TrackerProfile


class _Practice:
    """One rhythm over the session."""

    def __init__(self, rhythm: Rhythm, profile_for: ProfileFor) -> None:
        self.name, self.is_gait = rhythm.name, rhythm.is_gait
        self.tracker, self.experts = StrideTracker(rhythm.beat), Experts(rhythm)
        self.norms, self.measures = Norms(self.experts, self.is_gait), SessionMeasures(self.is_gait)
        shown = curves(self.experts.means[:, : len(CHANNELS)], 32).swapaxes(0, 1)
        ranges = {
            angle: (float(np.nanmin(values)), float(np.nanmax(values)))
            for angle, values in zip(CHANNELS, shown, strict=True)
            if np.isfinite(values).any()
        }
        spans = {angle: high - low for angle, (low, high) in ranges.items()}
        self.moving = [
            angle for angle in spans if spans[angle] > CYCLES.moving * max(spans.values())
        ]
        self.learner, self.tally = profile_for(self.name, ranges), Tally()
        self.reference = lru_cache(64)(
            lambda pace: self.norms.reference(self.experts.at_pace(pace))
        )
        self.off_pace: int | None = None
        self.unjudged = 0  # cycles in a row in which no angle was really observed
        self.busy_until = -inf

    @cached_property
    def postures(self) -> Array:
        return postures_of(self.experts.overall)

    def pace(self, cycle: Harmonics, period: float) -> float:
        return gait.pace(cycle, period) if self.is_gait else 1 / period

    def misfit(self, cycle: Harmonics, period: float) -> float:
        match = self.experts.match(cycle, self.pace(cycle, period))
        return float(np.nanmean(np.abs(match.cycle - match.nearest)[: len(CHANNELS)] ** 2))


class RhythmExercise(Exercise):
    """Follows the cycles of a lesson's rhythms, and judges them."""

    is_planted = False

    def __init__(
        self, rhythms: Sequence[Rhythm], profile_for: ProfileFor, tracker: TrackerProfile
    ) -> None:
        self.practices = {rhythm.name: _Practice(rhythm, profile_for) for rhythm in rhythms}
        self.movements, self._tracker = tuple(self.practices), tracker
        self._sampler = Sampler()
        self._samples: deque[Sample] = deque()

    @property
    def needed(self) -> list[tuple[str, ...]]:
        """The regions that must be in view. A gait needs no arms."""
        regions = {
            region
            for own in self.practices.values()
            for region in (("left_leg", "right_leg") if own.is_gait else map(region_of, own.moving))
        }
        return [(region,) for region in sorted(regions - {"trunk"})]

    def is_busy(self, time: float) -> bool:
        return any(own.tracker.dmp and time < own.busy_until for own in self.practices.values())

    def step(self, frame: Frame) -> list[Outcome]:
        sample = self._sampler.step(frame)
        self._samples.append(sample)
        while self._samples[0].frame.time < frame.time - 2 * STRIDES.longest_cycle / SECOND:
            self._samples.popleft()
        reading = round(frame.time * SECOND), *quantised(sample.angles)
        return [
            event
            for own in self.practices.values()
            for stride in own.tracker.step(*reading)
            for event in self._outcomes_of(own, stride)
        ]

    def interrupt(self) -> list[Outcome]:
        return [
            event
            for own in self.practices.values()
            for stride in own.tracker.stop()
            for event in self._outcomes_of(own, stride)
        ]

    def count(self, movement: str) -> int:
        return self.practices[movement].tally.count

    def teacher(self, movement: str, side: str, time: float, learner: Array) -> Array:
        """Show the experts in step with the learner, or else at their own tempo."""
        own = self.practices[movement]
        dmp = own.tracker.dmp
        phase = dmp.phase / TURN if dmp else time / own.experts.takes[0].period % 1
        posture = own.postures[int(phase * len(own.postures))]
        return np.where(limbs_without(own.learner.spared)[:, None], posture, learner)

    def summary(self, time: float, words: Words) -> dict[str, Any]:
        summaries = {
            name: own.measures.summary(own.experts, own.tally.review(own.moving, words))
            for name, own in self.practices.items()
            if own.tally.count
        }
        return {"rhythms": summaries}

    def _outcomes_of(self, own: _Practice, stride: Stride) -> list[Outcome]:
        start, end = stride.start / SECOND, stride.end / SECOND
        period = (stride.end - stride.start) / SECOND
        recent = takewhile(lambda sample: sample.frame.time >= start, reversed(self._samples))
        samples = [sample for sample in recent if sample.frame.time < end][::-1]
        if not samples:
            return []
        series = series_of(samples)
        cycle = fit_cycle((series.times - start) / period, series.values)
        rivals = self.practices.values()
        if len(rivals) > 1 and min(rivals, key=lambda one: one.misfit(cycle, period)) is not own:
            return []
        pace = own.pace(cycle, period)
        match = own.experts.match(cycle, pace)
        off_pace = own.norms.pace_against_experts(cycle, period, pace)
        verdict, lasting = self._verdicts(own, match.cycle, stride, series, pace)
        score = verdict.score if verdict.findings else 0.0
        if off_pace:
            verdict = lasting = Verdict([])
        else:
            own.busy_until = self._samples[-1].frame.time + CYCLES.busy * period
        own.measures.add(match.cycle, period, pace, series.leg_length)
        own.tally.add(end, verdict, score)
        event = Cycle(
            t=end,
            rhythm=own.name,
            period=period,
            expert=match.expert,
            score=round(score, 2),
            deviations=deviations_of(verdict.faults.values()),
            measures=cycle_measures(match, period, series.leg_length, own.is_gait),
        )
        judged = Judged(own.name, lasting, event, counts=not off_pace, is_habit=True)
        lasts, own.off_pace = own.off_pace in (None, off_pace), off_pace
        own.unjudged = 0 if off_pace or verdict.findings else own.unjudged + 1
        if own.unjudged > 2:
            return [judged, Remark("corrective", "unjudged")]
        remark = Remark("reinforcing", "too_fast" if off_pace > 0 else "too_slow")
        return [judged, remark] if off_pace and lasts else [judged]

    def _verdicts(
        self, own: _Practice, cycle: Harmonics, stride: Stride, series: TimeSeries, pace: float
    ) -> tuple[Verdict, Verdict]:
        """The verdict, and that verdict without the faults that are only a stumble."""
        reference = own.reference(round(pace, 1) if own.is_gait else pace)

        def judged(one: Harmonics) -> Verdict:
            repetition = repetition_of(
                one, stride.start / SECOND, stride.end / SECOND, series.observed
            )
            return judge(repetition, reference, own.learner, self._tracker)

        if not (verdict := judged(cycle)).faults:
            return verdict, verdict
        # The DMP holds the last few cycles. A fault that it shares is a habit.
        habit = cycle.copy()
        habit[: len(CHANNELS)] = cycle_of(stride.weights / (1 << WEIGHT_BITS))
        habits = judged(habit).faults
        return verdict, Verdict(
            [f for f in verdict.findings if f.severity <= 1 or f.direction in habits]
        )
