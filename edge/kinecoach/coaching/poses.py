"""Coaching key poses: an ONNX step for each frame, and a judgement for each attempt and hold."""

from collections import Counter, defaultdict

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.holds import Holds
from kinecoach.coaching.review import Tally
from kinecoach.coaching.routine import Routine
from kinecoach.coaching.standard import Demands, Standard, Verdict
from kinecoach.events import Attempt, Event, Feedback, deviations_of
from kinecoach.events.summary import PoseSummary
from kinecoach.exercises.poses.attempts import Sighting
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.judging import PoseJudge
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.scoring import form_score
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import watched_poses
from kinecoach.motion.angles import ANGLE_NAMES, SIDES
from kinecoach.motion.figure import Figure, figure_of
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array, other_side

_NOTABLE = 0.6  # the severity from which an attempt lists a deviation; a rotation needs 1
_MEANT_HOLD = 1.5  # seconds; a shorter one is only the turn of the movement
_LONG_ENOUGH = 0.6  # of the hold


class _Practice:
    """One pose over the session."""

    def __init__(self, standard: Standard, cues: Cues) -> None:
        self.standard, self.tally = standard, Tally(standard, cues)
        self.track: int | None = None  # that of the latest attempt
        self.short_holds = 0  # in a row
        self.angle_sums: defaultdict[str, float] = defaultdict(float)
        self.angle_counts: Counter[str] = Counter()
        self.best: tuple[float, int, Array] | None = None  # score, track and limbs
        self.weakest: tuple[float, int, Array] | None = None

    def add(self, attempt: Attempt, sighting: Sighting, verdict: Verdict) -> None:
        self.track = sighting.track
        self.tally.add(attempt.t, attempt.score, verdict)
        for angle, degrees in attempt.angles.items():
            self.angle_sums[angle] += degrees
            self.angle_counts[angle] += 1
        shown = attempt.score, sighting.track, sighting.limbs
        self.best = shown if not self.best or attempt.score > self.best[0] else self.best
        self.weakest = (
            shown if not self.weakest or attempt.score < self.weakest[0] else self.weakest
        )


class PoseCoach:
    def __init__(self, lesson: Lesson, demands: Demands, routine: Routine, cues: Cues) -> None:
        self._routine, self._cues = routine, cues
        poses = watched_poses(lesson.poses, routine.elements)
        self._detector = Detector(PoseModel(lesson.model), poses)
        self._tracks = self._detector.tracks
        self._judges = [PoseJudge(pose) for pose in poses]
        self._practices: dict[str, _Practice] = {}
        for name in dict.fromkeys(pose.name for pose in poses):
            shown = np.array(
                [j.angles for j, p in zip(self._judges, poses, strict=True) if p.name == name]
            )
            ends = zip(ANGLE_NAMES, shown.min(axis=0), shown.max(axis=0), strict=True)
            ranges = {angle: (low, high) for angle, low, high in ends if np.isfinite(low)}
            self._practices[name] = _Practice(Standard(demands, name, ranges), cues)
        self._holds = Holds()
        self._hold_judged_at = -np.inf
        self._expected: object = None
        self.latest: tuple[float, str, Verdict] | None = None  # time, pose, verdict

    @property
    def movements(self) -> list[str]:
        return list(self._practices)

    @property
    def moving(self) -> set[str]:
        """The angles that do the work in any of the poses."""
        wanted = (i for i in range(len(self._tracks)) if self._is_wanted(i))
        return {angle for track in wanted for angle in self._judges[track].moving}

    @property
    def held(self) -> str | None:
        """The pose that the learner is in."""
        track = self._detector.held
        return self._tracks[track].pose if track is not None and self._is_wanted(track) else None

    def step(self, frame: Frame, is_muted: bool) -> list[Event]:
        """While muted, the learner is busy with a rhythm and only passes through poses."""
        if is_muted:
            self._detector.finish()
            return []
        if (due := self._routine.upcoming()) is not self._expected:
            self._expected = due
            self._detector.expect(due.do if due else None)
        sightings = self._detector.step(frame)
        held = self._detector.held
        excursion = None if held is None else self._tracks[held].excursion
        still = self._holds.step(frame, self._detector.limbs, excursion)
        events = self._events_of(sightings, frame.time)
        if still and held is not None and self._is_wanted(held):
            self._hold_judged_at = frame.time
            events += self._cue(held, frame.time, self._judged(held, still, still)[1])
        return events

    def interrupt(self, time: float) -> list[Event]:
        return self._events_of(self._detector.finish(), time)

    def count(self, pose: str) -> int:
        return self._practices[pose].tally.count

    def teacher(self, pose: str, side: str, learner: Array) -> Array:
        """The limb directions to copy; the learner's own where nothing is asked of a limb."""
        practice = self._practices[pose]
        own = [
            i for i, track in enumerate(self._tracks) if track.pose == pose and self._is_wanted(i)
        ]
        own = [i for i in own if self._tracks[i].excursion.side == side] or own
        track = next((i for i in (self._detector.held, practice.track) if i in own), own[0])
        assert track is not None
        return np.where(
            practice.standard.limbs[:, None], self._tracks[track].excursion.pose, learner
        )

    def summary(self) -> dict[str, PoseSummary]:
        summaries = {}
        for name, own in self._practices.items():
            judge = self._judges[
                [t.pose for t in self._tracks].index(name) if own.track is None else own.track
            ]
            summaries[name] = PoseSummary(
                **own.tally.review(judge.moving),
                attempts=own.tally.count,
                angles={a: round(own.angle_sums[a] / n, 1) for a, n in own.angle_counts.items()},
                teacher_angles=judge.named,
                moving=judge.moving,
                best=self._overlay(own.best),
                weakest=self._overlay(own.weakest),
            )
        return summaries

    def _overlay(self, shown: tuple[float, int, Array] | None) -> dict[str, Figure]:
        if shown is None:
            return {}
        teacher = self._tracks[shown[1]].excursion.pose
        return {"teacher": figure_of(teacher), "learner": figure_of(shown[2])}

    def _is_wanted(self, track: int) -> bool:
        pose, excursion = self._tracks[track]
        return any(one.accepts(pose, excursion.side) for one in self._routine.elements)

    def _judged(
        self, track: int, frames: list[Frame], latest: list[Frame]
    ) -> tuple[dict[str, float], Verdict]:
        angles, findings = self._judges[track].compare(frames, latest)
        return angles, self._practices[self._tracks[track].pose].standard.verdict(findings)

    def _cue(self, track: int, now: float, verdict: Verdict) -> list[Feedback]:
        pose = self._tracks[track].pose
        self.latest = now, pose, verdict
        return self._cues.after_repetition(self._practices[pose].standard, now, verdict)

    def _events_of(self, sightings: list[Sighting], now: float) -> list[Event]:
        events: list[Event] = []
        for sighting in sightings:
            side = self._tracks[sighting.track].excursion.side
            if self._is_wanted(sighting.track):
                events += self._attempt(sighting, now)
            elif side in SIDES:
                events += self._cues.advise(now, "corrective", "other_side", other_side(side))
        return events

    def _attempt(self, sighting: Sighting, now: float) -> list[Event]:
        pose, excursion = self._tracks[sighting.track]
        practice = self._practices[pose]
        angles, verdict = self._judged(sighting.track, sighting.frames, sighting.latest)
        standard, worst = practice.standard, max((f.severity for f in verdict.findings), default=0)
        score = form_score(excursion, sighting, standard.limbs, standard.strictness, worst)
        listed = [
            one
            for one in verdict.findings
            if one.severity > (1 if one.angle.endswith("rotation") else _NOTABLE)
        ]
        attempt = Attempt(
            t=round(sighting.time, 3),
            pose=pose,
            side=excursion.side,
            hold=round(sighting.hold, 3),
            score=round(score, 3),
            angles=angles,
            deviations=deviations_of(listed),
        )
        practice.add(attempt, sighting, verdict)
        was_judged = self._hold_judged_at > sighting.time - sighting.hold  # while it was held
        cues = [] if was_judged else self._cue(sighting.track, now, verdict)
        cues += self._ask_to_hold(practice, attempt, now)
        return [attempt, *cues, *self._routine.count(pose, attempt.side, score, now)]

    def _ask_to_hold(self, practice: _Practice, attempt: Attempt, now: float) -> list[Feedback]:
        elements = filter(None, [self._routine.upcoming(), *self._routine.elements])
        hold = next(one.hold for one in elements if one.accepts(attempt.pose, attempt.side))
        is_short = hold >= _MEANT_HOLD and attempt.hold < _LONG_ENOUGH * hold
        practice.short_holds = practice.short_holds + 1 if is_short else 0
        if practice.short_holds < 2:
            return []
        return self._cues.advise(now, "corrective", "hold", seconds=round(hold))
