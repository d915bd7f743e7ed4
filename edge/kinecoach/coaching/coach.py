"""The one loop that every frame goes through."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.exercises import exercises_of
from kinecoach.coaching.limits import LimitWatch
from kinecoach.coaching.routine import Routine
from kinecoach.coaching.visibility import Visibility
from kinecoach.coaching.wording import Wording
from kinecoach.events import Attempt, Event, LessonId, Summary, Tracking
from kinecoach.exercises.exercise import Judged, Outcome, Remark
from kinecoach.exercises.review import to_practise
from kinecoach.exercises.tasks.exercise import TaskExercise
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.angles import ANGLE_VERSION
from kinecoach.motion.cleaning import Cleaner
from kinecoach.motion.recording import LONGEST_GAP, Frame

NOBODY, NO_FRAMES = "nobody in view", "no frames arrived"
SOMEBODY_ELSE = "only somebody else is in view"


class Coach:
    """Frames in, events out. With no I/O and no clock, a replay gives the same events."""

    def __init__(
        self,
        lesson: Lesson,
        session: str,
        tracker: str = "unknown",
        learner: str | None = None,
        prescription: Prescription | None = None,
        language: str = "en",
    ) -> None:
        self.session, self.learner, self.tracker = session, learner, tracker
        self.lesson = LessonId(lesson.name, lesson.checksum)
        self._prescription = given = prescription or Prescription()
        plan = given.laid_over(lesson.plan, {pose.name for pose in lesson.poses})
        self.cues = Cues(Wording(language), is_silent=given.measure_only)
        self.routine = Routine(plan, given.sets, self.cues)
        self.exercises = exercises_of(lesson, plan, given, tracker)
        self.task = next((one for one in self.exercises if isinstance(one, TaskExercise)), None)
        self._prompt = [one for one in self.exercises if one.takes_raw_frames]
        self._others = [
            (one, Visibility(one.needed)) for one in self.exercises if not one.takes_raw_frames
        ]
        self._limits = LimitWatch(given, self.cues)
        self._cleaner = Cleaner(is_prompt=bool(self._prompt))
        self.latest: tuple[float, Judged] | None = None  # with the time at which it was given
        self.frame: Frame | None = None  # the latest, cleaned
        self.raw_frame: Frame | None = None
        self.seen_at = 0.0
        self._seq = 0
        self._is_tracked: bool | None = None  # None until the first word on it
        self._untracked = 0.0

    def step(self, frame: Frame) -> list[Event]:
        """Take the next frame, whose time must be later than the last one's."""
        self.raw_frame = frame
        urgent = [e for one in self._prompt for e in self._events_of(one.step(frame), frame.time)]
        urgent = self._numbered([*urgent, *self._limits.step(frame)])
        return urgent + self._coach_all(self._cleaner.step(frame))

    def finish(self) -> list[Event]:
        """End the session: return what was still under way, and the summary."""
        events = self._coach_all(self._cleaner.finish())
        now = self.frame.time if self.frame else 0.0
        closing = self._interrupt(now) + self.routine.finish(now)
        closing += [e for one in self.exercises for e in self._events_of(one.finish(now), now)]
        return events + self._numbered([*closing, self.summary()])

    def replay(self, frames: Iterable[Frame]) -> list[Event]:
        """Coach a whole session at once."""
        return [event for frame in frames for event in self.step(frame)] + self.finish()

    def summary(self) -> Summary:
        """Sum up the session so far. The event is not numbered."""
        now = self.frame.time if self.frame else 0.0
        parts: dict[str, Any] = {"poses": {}, "rhythms": {}}
        for exercise in self.exercises:
            parts |= exercise.summary(now, self.cues.text_for)
        limits = self._limits.summary()
        return Summary(
            session=self.session,
            t=now,
            lesson=self.lesson,
            tracker=self.tracker,
            learner=self.learner,
            prescription=self._prescription.as_builtins(),
            untracked=round(self._untracked + (0 if self._is_tracked else now - self.seen_at), 3),
            steps=self.routine.summary(),
            corrections=dict(self.cues.corrections),
            limits=limits,
            limits_passed={a: one.times_passed for a, one in limits.items() if one.times_passed},
            practise=to_practise(parts["poses"] | parts["rhythms"]),
            angle_version=ANGLE_VERSION,
            **parts,
        )

    def _coach_all(self, frames: list[Frame]) -> list[Event]:
        return self._numbered([event for frame in frames for event in self._coach(frame)])

    def _coach(self, frame: Frame) -> list[Event]:
        events: list[Event] = []
        before, self.frame = self.frame or frame, frame
        if before is frame:
            self.seen_at = frame.time
            events += self.routine.start(frame.time)
        if frame.time - self.seen_at > LONGEST_GAP and self._is_tracked is not False:
            self._is_tracked = False
            reason = NO_FRAMES if frame.time - before.time > LONGEST_GAP else NOBODY
            reason = SOMEBODY_ELSE if self.raw_frame and len(self.raw_frame.others) else reason
            events += self._interrupt(frame.time)
            events.append(Tracking(t=self.seen_at, state="lost", reason=reason))
        if not np.count_nonzero(frame.confidence):
            return events

        if not self._is_tracked:
            self._is_tracked = True
            self._untracked += frame.time - self.seen_at
            events.append(Tracking(t=frame.time, state="tracked", tracker=self.tracker))
        self.seen_at = frame.time
        return events + self._exercise(frame)

    def _exercise(self, frame: Frame) -> list[Event]:
        events, is_muted, due = [], False, self.routine.upcoming()
        for exercise, visibility in self._others:
            if is_muted:
                exercise.interrupt()  # what that ends was only a part of the other exercise
                continue
            exercise.expect(due.do if due else None)
            if outcomes := exercise.step(frame) + visibility.step(frame):
                events += self._events_of(outcomes, frame.time)
            for other in self._prompt:
                attempted = (one.pose for one in events if isinstance(one, Attempt))
                for pose in filter(None, [*attempted, exercise.in_pose]):
                    other.note_pose(pose, frame.time)
            is_muted = exercise.is_busy(frame.time)
        return events

    def _events_of(self, outcomes: list[Outcome], time: float) -> list[Event]:
        events: list[Event] = []
        for one in outcomes:
            if isinstance(one, Remark):
                events += self.cues.remark(time, one)
                if one.settles:
                    self.cues.drop(one.settles)
            elif isinstance(one, Judged):
                events += [one.event] if one.event else []
                if one.is_cued:
                    self.latest = time, one
                    events += self.cues.after_repetition(time, one)
                if one.event and one.counts:
                    side = one.event.side if isinstance(one.event, Attempt) else "both"
                    events += self.routine.count(one.movement, side, one.event.score, time)
            else:
                events.append(one)
        return events

    def _interrupt(self, time: float) -> list[Event]:
        """The learner is lost or the session is over: what was under way counts now."""
        return [e for one in self.exercises for e in self._events_of(one.interrupt(), time)]

    def _numbered(self, events: list[Event]) -> list[Event]:
        for event in events:
            self._seq += 1
            event.session, event.seq = self.session, self._seq
        return events
