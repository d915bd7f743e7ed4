"""The one loop that every frame goes through."""

from kinecoach.coaching import wording
from kinecoach.coaching.cues import Cues
from kinecoach.coaching.poses import PoseCoach
from kinecoach.coaching.rhythm import RhythmCoach
from kinecoach.events import Event, LessonId, Summary, Tracking
from kinecoach.lesson.file import Lesson
from kinecoach.motion.cleaning import Cleaner
from kinecoach.motion.recording import LONGEST_GAP, Frame


class Coach:
    """Frames in, events out. With no I/O and no clock, a replay gives the same events."""

    def __init__(
        self, lesson: Lesson, session: str, tracker: str = "unknown", learner: str | None = None
    ) -> None:
        self._lesson = LessonId(lesson.name, lesson.checksum)
        self._session, self._tracker, self._learner = session, tracker, learner
        self._cleaner, self._cues = Cleaner(), Cues()
        self._poses = PoseCoach(lesson, self._cues) if lesson.poses else None
        self._rhythm = RhythmCoach(lesson.rhythm, self._cues) if lesson.rhythm else None
        self._coaches = [coach for coach in (self._poses, self._rhythm) if coach]
        self._seq = 0
        self._now: float | None = None
        self._seen_at = 0.0
        self._is_tracked: bool | None = None  # None until the first word on it
        self._untracked = 0.0

    def step(self, frame: Frame) -> list[Event]:
        """Times must rise from frame to frame."""
        return self._coach_all(self._cleaner.step(frame))

    def finish(self) -> list[Event]:
        """What was still under way, and the summary."""
        events = self._coach_all(self._cleaner.finish())
        now = self._now or 0.0
        closing = self._interrupt(now)
        summary = Summary(
            t=now,
            lesson=self._lesson,
            tracker=self._tracker,
            learner=self._learner,
            untracked=round(self._untracked + (0 if self._is_tracked else now - self._seen_at), 3),
            poses=self._poses.summary() if self._poses else {},
            rhythm=self._rhythm.summary() if self._rhythm else None,
            corrections=dict(self._cues.corrections),
        )
        return events + self._numbered([*closing, summary])

    def _coach_all(self, frames: list[Frame]) -> list[Event]:
        return self._numbered([event for frame in frames for event in self._coach(frame)])

    def _coach(self, frame: Frame) -> list[Event]:
        events: list[Event] = []
        if self._now is None:
            self._now = self._seen_at = frame.time
            events += self._poses.start(frame.time) if self._poses else []
        if frame.time - self._seen_at > LONGEST_GAP and self._is_tracked is not False:
            self._is_tracked = False
            reason = wording.NO_FRAMES if frame.time - self._now > LONGEST_GAP else wording.NOBODY
            events += self._interrupt(frame.time)
            events.append(Tracking(t=self._seen_at, state="lost", reason=reason))
        self._now = frame.time
        if not frame.confidence.any():
            return events

        if not self._is_tracked:
            self._is_tracked = True
            self._untracked += frame.time - self._seen_at
            events.append(Tracking(t=frame.time, state="tracked"))
        self._seen_at = frame.time
        return events + [event for coach in self._coaches for event in coach.step(frame)]

    def _interrupt(self, time: float) -> list[Event]:
        """The learner is lost or the session is over: what was under way counts now."""
        return [event for coach in self._coaches for event in coach.interrupt(time)]

    def _numbered(self, events: list[Event]) -> list[Event]:
        for event in events:
            self._seq += 1
            event.session, event.seq = self._session, self._seq
        return events
