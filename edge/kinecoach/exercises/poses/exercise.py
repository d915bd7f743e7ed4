"""Key poses as an exercise: an ONNX step for each frame, and a verdict on each attempt and hold."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from kinecoach.events import Attempt, Deviation, deviations_of
from kinecoach.events.summary import PoseSummary, RangeSummary
from kinecoach.exercises.exercise import Exercise, Judged, Outcome, ProfileFor, Remark, Words
from kinecoach.exercises.judge import Verdict
from kinecoach.exercises.poses.attempts import Found
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.keyframes import FULLEST, Example
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.practice import Practice
from kinecoach.exercises.poses.reference import PoseStandard
from kinecoach.exercises.poses.settings import PEAKS, REPORTING
from kinecoach.exercises.poses.tracks import Asked, watched_tracks
from kinecoach.exercises.review import Tally
from kinecoach.motion.angles import ANGLE_NAMES, SIDES
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.figure import Figure, figure_of
from kinecoach.motion.parts import limbs_without
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array, other_side
from kinecoach.motion.trackers import TrackerProfile


class _Shown(NamedTuple):
    score: float
    teacher: Array  # (10, 3)
    learner: Array


class _Record:
    """One pose over the session, on whichever side."""

    def __init__(self) -> None:
        self.tally, self.sides = Tally(), dict[str, Practice]()
        self.side = ""  # of the latest attempt
        self.short_holds = 0  # in a row
        # By angle, and whether it did the work: the sum of its degrees, and their number.
        self.sums: defaultdict[tuple[str, bool], float] = defaultdict(float)
        self.counts: Counter[tuple[str, bool]] = Counter()
        self.shown: list[_Shown] = []  # the weakest and the best


class PoseExercise(Exercise):
    """Notices attempts at a lesson's poses, and judges them."""

    def __init__(
        self,
        model: bytes,
        poses: Sequence[Pose],
        examples: Sequence[Example],
        asked: Mapping[str, Asked],
        profile_for: ProfileFor,
        tracker: TrackerProfile,
        is_coached: bool = True,
    ) -> None:
        """Only the poses that are `asked` are looked for. Unless `is_coached`, no goal is set."""
        self._asked, self._is_coached, self.movements = asked, is_coached, tuple(asked)
        shown, self._tracks = watched_tracks(poses, asked)
        self._detector = Detector(PoseModel(model), shown, self._tracks)
        self._records = {name: _Record() for name in asked}
        self._practices: dict[int, Practice] = {}  # by track, if it is wanted
        for index, (name, excursion, is_wanted, _) in enumerate(self._tracks):
            sides = self._records[name].sides
            if is_wanted and excursion.side not in sides:
                own = [one for one in examples if one.pose == name]
                standard = PoseStandard(own, excursion, profile_for(name, {}).watched)
                sides[excursion.side] = Practice(
                    standard, profile_for(name, standard.extremes), tracker
                )
            if is_wanted:
                self._practices[index] = sides[excursion.side]
        self._look_at = self._judged_at = -inf
        self._still_since = inf
        self._wrong_side: str | None = None  # the pose of the last repetition, if on that side

    @property
    def in_pose(self) -> str | None:
        track = self._detector.finder.held
        return self._tracks[track].pose if track in self._practices and track is not None else None

    @property
    def needed(self) -> list[tuple[str, ...]]:
        """A far limb that was hidden in the teacher may be hidden in the learner."""
        groups = set()
        for practice in self._practices.values():
            regions, seen = practice.standard.working_regions, practice.standard.seen_regions
            for region in {*regions} & seen - {"trunk"}:
                twin = other_side(region)
                is_either = twin not in seen or practice.standard.posture  # lying, one side is far
                groups.add((region,) if not is_either else tuple(sorted((region, twin))))
        return sorted(groups)

    def expect(self, movement: str | None) -> None:
        self._detector.finder.expect(movement)

    def step(self, frame: Frame) -> list[Outcome]:
        outcomes = self._outcomes_of(self._detector.step(frame))
        if frame.time >= self._look_at:
            self._look_at = frame.time + REPORTING.glance
            for track, practice in self._practices.items():
                practice.glance(self._detector.finder.levels[track], frame.joints)
            outcomes += self._while_held(frame.time)
        return outcomes

    def interrupt(self) -> list[Outcome]:
        return self._outcomes_of(self._detector.finder.finish())

    def count(self, movement: str) -> int:
        return self._records[movement].tally.count

    def teacher(self, movement: str, side: str, time: float, learner: Array) -> Array:
        record, held = self._records[movement], self._detector.finder.held
        now = self._tracks[held].excursion.side if held is not None else ""
        side = next(
            (one for one in (side, now, record.side) if one in record.sides),
            next(iter(record.sides)),
        )
        practice = record.sides[side]
        is_copied = limbs_without(practice.learner.spared) & practice.standard.copied_limbs(learner)
        return np.where(is_copied[:, None], practice.standard.limbs, learner)

    def summary(self, time: float, words: Words) -> dict[str, Any]:
        return {"poses": {name: _summary(record, words) for name, record in self._records.items()}}

    def _while_held(self, time: float) -> list[Outcome]:
        """A pose that is held is judged as it lasts, so that it can be mended there and then."""
        if not self._detector.finder.is_still(REPORTING.moment):
            self._still_since = inf
            return []
        self._still_since = min(self._still_since, time)
        if time < max(self._still_since, self._judged_at) + REPORTING.moment - 0.01:
            return []
        self._still_since = time
        found = self._detector.finder.so_far(REPORTING.moment)
        if not (found and (practice := self._practices.get(found.track))):
            return []
        self._judged_at = time
        verdict = practice.verdict(practice.standard.repetition(found.frames))
        return [Judged(self._tracks[found.track].pose, verdict, counts=False)]

    def _outcomes_of(self, found: list[Found]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for one in found:
            if one.track in self._practices:
                outcomes += self._attempt(one)
                self._wrong_side = None
            elif (track := self._tracks[one.track]).excursion.side in SIDES:
                if self._wrong_side == track.pose:  # once may be a step, or a stretch
                    outcomes.append(
                        Remark("corrective", "other_side", other_side(track.excursion.side))
                    )
                self._wrong_side = track.pose
        return outcomes

    def _attempt(self, found: Found) -> list[Outcome]:
        name, practice = self._tracks[found.track].pose, self._practices[found.track]
        record, repetition = self._records[name], practice.standard.repetition(found.frames)
        verdict, ranges = practice.verdict(repetition), practice.ranges(repetition)
        attempt = Attempt(
            t=round(float(found.frames.times[FULLEST]), 3),
            pose=name,
            side=repetition.side,
            hold=round(repetition.hold, 3),
            score=round(verdict.score, 3),
            angles=_named(repetition.angles[FULLEST]),
            deviations=_deviations(verdict),
            start=round(repetition.start, 3),
            end=round(repetition.end, 3),
            ranges=ranges,
            goal=practice.goal,
            mistake=next((f.words for f in verdict.findings if f.role == "mistake"), None),
        )
        record.side = repetition.side
        record.tally.add(attempt.t, verdict, attempt.score)
        for angle, degrees in attempt.angles.items():
            record.sums[angle, angle in ranges] += degrees
            record.counts[angle, angle in ranges] += 1
        limbs = limb_directions(found.frames.joints[FULLEST])
        is_shown = practice.standard.copied_limbs(limbs)[:, None]
        shown = sorted(
            [
                *record.shown,
                _Shown(attempt.score, practice.standard.limbs * is_shown, limbs * is_shown),
            ],
            key=lambda one: one.score,
        )
        record.shown = [shown[0], shown[-1]]
        was_judged = self._judged_at > repetition.start and repetition.hold >= PEAKS.least_hold
        remarks = [one._replace(settles=name) for one in practice.add(repetition, self._is_coached)]
        remarks = remarks or self._ask_to_hold(attempt)
        return [Judged(name, verdict, attempt, is_cued=not was_judged), *remarks]

    def _ask_to_hold(self, attempt: Attempt) -> list[Remark]:
        record, hold = self._records[attempt.pose], self._asked[attempt.pose].hold
        is_short = hold >= PEAKS.least_hold and attempt.hold < REPORTING.long_enough * hold
        record.short_holds = record.short_holds + 1 if is_short else 0
        return [Remark("corrective", "hold", values={"seconds": round(hold)})] * (
            record.short_holds > 1
        )


def _summary(record: _Record, words: Words) -> PoseSummary:
    """An angle that works in only some attempts, as on alternate sides, is given for those."""
    done = [own for own in record.sides.values() if own.attempts] or list(record.sides.values())
    teacher = _named(done[0].standard.angles[FULLEST])
    moving: dict[str, float] = {}
    for practice in done:
        own = _named(practice.standard.angles[FULLEST])
        moving |= {p.angle: own[p.angle] for p in practice.standard.working if p.angle in own}
    means = {key: round(record.sums[key] / count, 1) for key, count in record.counts.items()}
    weakest, best = map(_overlay, record.shown) if record.shown else ({}, {})
    return PoseSummary(
        **record.tally.review(moving, words),
        attempts=record.tally.count,
        angles={angle: means.get((angle, True), degrees) for (angle, _), degrees in means.items()},
        teacher_angles=teacher | moving,
        moving=list(moving),
        best=best,
        weakest=weakest,
        ranges=_ranges(record),
        goals={angle: own for practice in done for angle, own in practice.goal.items()},
    )


def _ranges(record: _Record) -> dict[str, RangeSummary]:
    """A side that moved too little to be counted has a range too.

    Where both legs work, as in a lunge, an angle is given for the side on which it moves most.
    """
    ranges: dict[str, RangeSummary] = {}
    for angle, own in (pair for one in record.sides.values() for pair in one.summary().items()):
        ranges[angle] = max(
            ranges.get(angle, own),
            own,
            key=lambda one: (one.attempts > 0, one.teacher.range if one.teacher else 0),
        )
    # Beside a side that worked, one that only swayed was not tried, and must not look impaired.
    least = REPORTING.plain * any(one.attempts for one in ranges.values())
    return {a: one for a, one in ranges.items() if one.attempts or one.best_range >= least}


def _deviations(verdict: Verdict) -> list[Deviation]:
    """The faults, the worst first; then whatever else is plainly off, the plainest first."""
    others = [
        one
        for one in verdict.findings
        if REPORTING.notable < one.severity <= 1 and abs(one.degrees) > REPORTING.plain
        if one.role != "free" and (one.role == "purpose" or not one.angle.endswith("rotation"))
    ]
    others.sort(key=lambda one: -min(abs(one.degrees), 2 * REPORTING.plain) * one.severity)
    return deviations_of(verdict.faults.values()) + [deviations_of([one])[0] for one in others]


def _overlay(shown: _Shown) -> dict[str, Figure]:
    return {"teacher": figure_of(shown.teacher), "learner": figure_of(shown.learner)}


def _named(angles: Array) -> dict[str, float]:
    rounded = zip(ANGLE_NAMES, angles.round(1).tolist(), strict=True)
    return {name: degrees for name, degrees in rounded if isfinite(degrees)}
