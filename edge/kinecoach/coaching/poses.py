"""Coaching key poses: an ONNX step for each frame, and a judgement for each attempt."""

from collections import Counter, defaultdict

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.routine import Routine
from kinecoach.events import Attempt, Event, PoseSummary, deviations_of
from kinecoach.keypose.attempts import Sighting
from kinecoach.keypose.detector import Detector
from kinecoach.keypose.judging import PoseJudge
from kinecoach.keypose.model import PoseModel
from kinecoach.lesson.file import Lesson
from kinecoach.motion.recording import Frame


class PoseCoach:
    def __init__(self, lesson: Lesson, cues: Cues) -> None:
        poses = lesson.poses + [pose.mirrored() for pose in lesson.poses if lesson.either_side]
        self._detector = Detector(PoseModel(lesson.model), poses)
        self._judges = [PoseJudge(pose) for pose in poses]
        self._cues = cues
        self._names = [pose.name for pose in lesson.poses]
        has_order = not lesson.any_order and len(set(self._names)) > 1
        self._routine = Routine(self._names) if has_order else None
        self._attempts: Counter[str] = Counter()
        self._score_sums: defaultdict[str, float] = defaultdict(float)

    def start(self, time: float) -> list[Event]:
        return [self._routine.start(time)] if self._routine else []

    def step(self, frame: Frame) -> list[Event]:
        return self._events_of(self._detector.step(frame), frame.time)

    def interrupt(self, time: float) -> list[Event]:
        return self._events_of(self._detector.finish(), time)

    def summary(self) -> dict[str, PoseSummary]:
        counts = {name: self._attempts[name] for name in self._names}
        return {
            name: PoseSummary(count, round(self._score_sums[name] / count, 2) if count else None)
            for name, count in counts.items()
        }

    def _events_of(self, sightings: list[Sighting], now: float) -> list[Event]:
        events: list[Event] = []
        for track, time, hold, frames in sightings:
            pose, excursion = self._detector.tracks[track]
            angles, verdict = self._judges[track].judge(frames)
            self._attempts[pose] += 1
            self._score_sums[pose] += verdict.score
            events.append(
                Attempt(
                    t=round(time, 3),
                    pose=pose,
                    side=excursion.side,
                    hold=round(hold, 3),
                    score=round(verdict.score, 3),
                    angles=angles,
                    deviations=deviations_of(verdict.faults),
                )
            )
            events += self._cues.after_repetition(pose, now, verdict)
            events += self._routine.after_attempt(pose, now) if self._routine else []
        return events
