"""The one loop that every frame goes through."""

from collections.abc import Iterable

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.limits import LimitWatch
from kinecoach.coaching.poses import PoseCoach
from kinecoach.coaching.review import to_practise
from kinecoach.coaching.rhythm import RhythmCoach
from kinecoach.coaching.routine import Routine
from kinecoach.coaching.standard import Demands
from kinecoach.coaching.task import TaskCoach
from kinecoach.coaching.visibility import Visibility
from kinecoach.coaching.wording import Wording
from kinecoach.events import Attempt, Event, LessonId, Summary, Tracking
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.cleaning import Cleaner
from kinecoach.motion.recording import LONGEST_GAP, Frame
from kinecoach.motion.trackers import doubt_between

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
        asked = Demands(lesson.plan, given, doubt_between(lesson.tracker, tracker))
        shared = lesson, asked, self.routine, self.cues
        has_poses = any(pose.name in plan.practised for pose in lesson.poses)
        self.poses = PoseCoach(*shared) if has_poses else None
        self.rhythms = RhythmCoach(*shared) if lesson.rhythms else None
        self._coaches = [coach for coach in (self.poses, self.rhythms) if coach]
        self.task = TaskCoach(lesson.task, self.cues) if lesson.task else None
        self._limits = LimitWatch(given, self.cues)
        self._pose_view = Visibility(self.poses.moving if self.poses else (), self.cues)
        self._rhythm_view = Visibility(self.rhythms.moving if self.rhythms else (), self.cues)
        self._cleaner = Cleaner(is_prompt=bool(self.task))
        self.frame: Frame | None = None  # the latest, cleaned
        self.raw_frame: Frame | None = None
        self.seen_at = 0.0
        self._seq = 0
        self._is_tracked: bool | None = None  # None until the first word on it
        self._untracked = 0.0

    def step(self, frame: Frame) -> list[Event]:
        """Times must rise from frame to frame."""
        self.raw_frame = frame
        urgent = self._numbered(self.task.step(frame)) if self.task else []
        urgent += self._numbered([*self._limits.step(frame)])
        return urgent + self._coach_all(self._cleaner.step(frame))

    def finish(self) -> list[Event]:
        """What was still under way, and the summary."""
        events = self._coach_all(self._cleaner.finish())
        now = self.frame.time if self.frame else 0.0
        closing = self._interrupt(now) + self.routine.finish(now)
        closing += self.task.finish(now) if self.task else []
        return events + self._numbered([*closing, self.summary()])

    def replay(self, frames: Iterable[Frame]) -> list[Event]:
        """A whole session at once."""
        return [event for frame in frames for event in self.step(frame)] + self.finish()

    def summary(self) -> Summary:
        """Of the session so far; not numbered."""
        now = self.frame.time if self.frame else 0.0
        poses = self.poses.summary() if self.poses else {}
        rhythms = self.rhythms.summary() if self.rhythms else {}
        limits = self._limits.summary()
        return Summary(
            session=self.session,
            t=now,
            lesson=self.lesson,
            tracker=self.tracker,
            learner=self.learner,
            prescription=self._prescription.as_builtins(),
            untracked=round(self._untracked + (0 if self._is_tracked else now - self.seen_at), 3),
            poses=poses,
            rhythms=rhythms,
            steps=self.routine.summary(),
            corrections=dict(self.cues.corrections),
            limits=limits,
            limits_passed={a: one.times_passed for a, one in limits.items() if one.times_passed},
            practise=to_practise({**poses, **rhythms}),
            task=self.task.summary(now) if self.task else None,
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
        if self.rhythms:
            events += self.rhythms.step(frame) + self._rhythm_view.step(frame)
        if self.poses:
            is_busy = bool(self.rhythms and self.rhythms.is_busy(frame.time))
            events += self.poses.step(frame, is_muted=is_busy)
            events += [] if is_busy else self._pose_view.step(frame)
            if self.task:
                attempted = [event.pose for event in events if isinstance(event, Attempt)]
                for pose in filter(None, [*attempted, self.poses.held]):
                    self.task.note_pose(pose, frame.time)
        return events

    def _interrupt(self, time: float) -> list[Event]:
        """The learner is lost or the session is over: what was under way counts now."""
        return [event for coach in self._coaches for event in coach.interrupt(time)]

    def _numbered(self, events: list[Event]) -> list[Event]:
        for event in events:
            self._seq += 1
            event.session, event.seq = self.session, self._seq
        return events
