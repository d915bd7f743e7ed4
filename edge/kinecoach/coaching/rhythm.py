"""Coaching a rhythm: an integer DMP step for each frame, and a judgement for each cycle."""

from collections import deque

import numpy as np

from kinecoach.coaching import wording
from kinecoach.coaching.cues import Cues
from kinecoach.events import Cycle, Event, Feedback, deviations_of
from kinecoach.events.gait import RhythmSummary
from kinecoach.motion.faults import Verdict
from kinecoach.motion.recording import Frame
from kinecoach.rhythm import gait
from kinecoach.rhythm.basis import cycle_of
from kinecoach.rhythm.channels import CHANNELS, Sample, sample_of, stretch_of
from kinecoach.rhythm.cycles import fit_cycle
from kinecoach.rhythm.dmp import SECOND, WEIGHT_BITS, quantised
from kinecoach.rhythm.experts import Experts
from kinecoach.rhythm.judging import Judge
from kinecoach.rhythm.measures import SessionMeasures, cycle_measures
from kinecoach.rhythm.reference import Rhythm
from kinecoach.rhythm.tracker import Stride, StrideTracker
from kinecoach.rhythm.turns import LONGEST_CYCLE

_SUBJECT = ""  # for cues; no pose can have this name
_PACE_REMINDER = 60.0  # seconds


class RhythmCoach:
    def __init__(self, rhythm: Rhythm, cues: Cues) -> None:
        self.tracker = StrideTracker(rhythm.beat)
        self._is_gait, self._cues = rhythm.is_gait, cues
        self._experts = Experts(rhythm)
        self._judge = Judge(self._experts, rhythm.is_gait)
        self._session = SessionMeasures(rhythm.is_gait)
        self._samples: deque[Sample] = deque()
        self._was_off_pace: int | None = None
        self._pace_told_at = -np.inf

    def step(self, frame: Frame) -> list[Event]:
        sample = sample_of(frame)
        self._samples.append(sample)
        while self._samples[0].frame.time < frame.time - 2 * LONGEST_CYCLE / SECOND:
            self._samples.popleft()
        strides = self.tracker.step(round(frame.time * SECOND), *quantised(sample.angles))
        return [event for stride in strides for event in self._events_of(stride, frame.time)]

    def interrupt(self, time: float) -> list[Event]:
        return [event for s in self.tracker.let_go() for event in self._events_of(s, time)]

    def summary(self) -> RhythmSummary | None:
        return self._session.summary(self._experts)

    def _events_of(self, stride: Stride, now: float) -> list[Event]:
        start, end = stride.start / SECOND, stride.end / SECOND
        period = (stride.end - stride.start) / SECOND
        while self._samples and self._samples[0].frame.time < start:
            self._samples.popleft()
        samples = [sample for sample in self._samples if sample.frame.time < end]
        if not samples:
            return []
        stretch = stretch_of(samples)
        cycle = fit_cycle((stretch.times - start) / period, stretch.values)
        pace = gait.pace(cycle, period) if self._is_gait else 1 / period
        match = self._experts.match(cycle, pace)
        norms = self._judge.norms(match.blend)
        verdict = self._judge.judge(match.cycle, norms, stretch.observed)
        off_pace = self._judge.pace_against_experts(cycle, period, pace)
        self._session.add(match.cycle, period, pace, stretch.leg_length, verdict.score)
        event = Cycle(
            t=end,
            period=period,
            expert=match.expert,
            score=round(verdict.score, 2),
            deviations=[] if off_pace else deviations_of(verdict.faults),
            measures=cycle_measures(match, period, stretch.leg_length, self._is_gait),
        )

        if off_pace:
            verdict = Verdict(verdict.score, [], set())
        elif verdict.faults:
            # The DMP holds the last few cycles. A fault that it shares is a habit, not a stumble.
            cycle[: len(CHANNELS)] = cycle_of(stride.weights / (1 << WEIGHT_BITS))
            habits = {f.angle for f in self._judge.judge(cycle, norms, stretch.observed).faults}
            verdict = verdict._replace(faults=[f for f in verdict.faults if f.angle in habits])
        cues = self._cues.after_repetition(_SUBJECT, now, verdict)
        return [event, *cues, *self._tell_pace(off_pace, now)]

    def _tell_pace(self, off_pace: int, now: float) -> list[Feedback]:
        lasts, self._was_off_pace = self._was_off_pace in (None, off_pace), off_pace
        if not (off_pace and lasts) or now < self._pace_told_at + _PACE_REMINDER:
            return []
        self._pace_told_at = now
        return [Feedback(t=now, kind="reinforcing", text=wording.OFF_PACE[off_pace])]
