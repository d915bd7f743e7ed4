"""Finding attempts: one for each time that the learner goes into a pose and comes back.

Each track's progress is cut into peaks, and each peak is weighed. One movement raises peaks on
several tracks, and the best account of it wins.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from kinecoach.exercises.poses.evidence import Candidate, could_count, weigh
from kinecoach.exercises.poses.excursion import Excursion, Progress
from kinecoach.exercises.poses.history import History
from kinecoach.exercises.poses.keyframes import KeyFrames, key_frames
from kinecoach.exercises.poses.peaks import Peak, PeakFinder
from kinecoach.exercises.poses.settings import EVIDENCE, PEAKS
from kinecoach.motion.averages import median_of
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array


class Track(NamedTuple):
    """One demonstration, or its mirror image. Several tracks can show one pose."""

    pose: str
    excursion: Excursion
    is_wanted: bool = True  # False for a side that is watched only to say that it is the wrong one
    is_hold: bool = False  # somebody who is in the pose when first seen is at it


class Found(NamedTuple):
    """A repetition, and the track that explains it."""

    track: int
    frames: KeyFrames


class AttemptFinder:
    """Takes each frame with the model's distances, and returns the attempts that it ends."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks, self._poses = tracks, len({track.pose for track in tracks})
        self._progress = Progress([track.excursion for track in tracks])
        self._finders = [PeakFinder(track.excursion.size) for track in tracks]
        self._history = History(len(tracks))
        self.levels = np.full(len(tracks), np.nan)  # progress, smoothed
        self._time, self._since = -inf, inf  # of the latest frame, and of unbroken tracking
        self._counted: deque[Candidate] = deque(maxlen=20)
        self._cut_off: set[str] = set()  # poses that were counted while still held
        self._due: str | None = None
        self.held: int | None = None  # the track whose pose the learner is in

    def expect(self, pose: str | None) -> None:
        """Notice this pose as readily as if it were the only one."""
        self._due = pose

    def step(self, frame: Frame, limbs: Array, distances: list[float]) -> list[Found]:
        """`limbs` are the frame's directions, and `distances` the model's, by track."""
        time, progress = frame.time, self._progress.of(limbs)
        if self._history.is_full:
            peaks = (finder.peak for finder in self._finders if finder.peak)
            since = min((peak.since for peak in peaks), default=inf)
            self._history.thin(min(since, time - PEAKS.slowest) - PEAKS.settling)
        self._history.add(time, frame.joints, frame.confidence, limbs, progress, distances)
        elapsed, self._time = min(time - self._time, 1.0), time
        kept = PEAKS.smoothing / (PEAKS.smoothing + elapsed)
        blended = progress + kept * (self.levels - progress)
        self.levels = np.where(np.isnan(blended), progress, blended)
        levels = self.levels.tolist()
        if time < self._since:
            self._begin(time, levels)
        ended = [
            (track, peak)
            for track, (finder, level) in enumerate(zip(self._finders, levels, strict=True))
            if (peak := finder.step(time, elapsed, level))
        ]
        nearest = distances.index(min(distances))
        if distances[nearest] < 1 and self._is_up(nearest):
            ended += self._left_for(nearest) if nearest != self.held else []
            self.held = nearest
        elif self.held is not None and not self._is_up(self.held):
            self.held = None
        return self._settle(ended, is_cut_off=False) if ended else []

    def finish(self) -> list[Found]:
        """End what is under way, because the session has ended or tracking is lost."""
        peaks = enumerate(finder.finish() for finder in self._finders)
        ended = [(track, peak) for track, peak in peaks if peak]
        found = self._settle(ended, is_cut_off=True)
        self._cut_off |= {self._tracks[one.track].pose for one in found}
        self._since, self.held = inf, None
        return found

    def is_still(self, seconds: float) -> bool:
        """Say whether the learner has kept still for the last seconds, near the top of any peak."""
        return bool(self._still_peaks(seconds))

    def so_far(self, seconds: float) -> Found | None:
        """Return the attempt in which the learner keeps still, with those seconds as its pose."""
        peaks, recent = self._still_peaks(seconds), self._history.since(self._time - seconds)
        best = max(self._plausible(peaks, is_cut_off=True), key=self._rank, default=None)
        if best is None:
            return None
        self.held, last = best.track, len(best.progress) - 1
        first = max(last + 1 - len(recent.times), best.span.start)
        level = first + int(best.progress[first:].argmin())  # so that all of it is the fullest
        span = best.span._replace(entered=first, top=level, left=last, end=last)
        return _found(best._replace(span=span))

    def _still_peaks(self, seconds: float) -> list[tuple[int, Peak | None]]:
        up = [track for track in range(len(self._tracks)) if self._is_up(track)]
        if not up or len(recent := self._history.since(self._time - seconds).progress) < 3:
            return []
        third = len(recent) // 3
        creep = np.abs(recent[:third].mean(axis=0) - recent[-third:].mean(axis=0))
        bounds = (PEAKS.creep * finder.least_rise / PEAKS.least_rise for finder in self._finders)
        is_still = creep < np.fromiter(bounds, float)
        return [(track, self._finders[track].peak) for track in up if is_still[track]]

    def _begin(self, time: float, levels: list[float]) -> None:
        self._since = time
        for track, finder, level in zip(self._tracks, self._finders, levels, strict=True):
            if track.is_hold and level > PEAKS.found_there and track.pose not in self._cut_off:
                finder.find_there(time, level)
        self._cut_off.clear()

    def _left_for(self, track: int) -> list[tuple[int, Peak]]:
        """In a flowing routine, a pose is over when the next is reached, with no return between."""
        ended, next_peak = [], self._finders[track].peak
        for index, finder in enumerate(self._finders):
            peak, is_other = finder.peak, self._tracks[index].pose != self._tracks[track].pose
            if not (peak and next_peak and is_other) or peak.has_returned:
                continue
            before = self._history.since(next_peak.since - PEAKS.dwell, next_peak.since)
            if peak.since < before.times[0] and before.progress[:, index].min() > peak.top - 0.15:
                peak.until, peak.has_returned = next_peak.since, True
                finder.finish()
                ended.append((index, peak))
        return ended

    def _is_up(self, track: int) -> bool:
        peak, level = self._finders[track].peak, self.levels[track]
        return bool(peak and (isnan(level) or level > peak.base + 0.7 * peak.rise))

    def _settle(self, ended: list[tuple[int, Peak]], is_cut_off: bool) -> list[Found]:
        found = []
        for one in sorted(self._plausible(ended, is_cut_off), key=self._rank, reverse=True):
            if not (self._is_spent(one) or self._is_outdone(one)):
                self._counted.append(one)
                found.append(_found(one))
        return sorted(found, key=lambda one: one.frames.times[0])

    def _is_outdone(self, one: Candidate) -> bool:
        """Whether a peak that is still open, of another pose or side, explains it better."""
        own = self._tracks[one.track]
        peaks = [
            (index, finder.peak)
            for index, (track, finder) in enumerate(zip(self._tracks, self._finders, strict=True))
            if finder.peak and finder.peak.since < one.time
            if (track.pose, track.excursion.side) != (own.pose, own.excursion.side)
        ]
        return any(
            one.coincides_with(rival)
            and not rival.encloses(one)
            and self._rank(rival) > self._rank(one)
            for rival in self._plausible(peaks, is_cut_off=False)
        )

    def _plausible(
        self, peaks: Sequence[tuple[int, Peak | None]], is_cut_off: bool
    ) -> Iterator[Candidate]:
        for track, peak in peaks:
            assert peak
            if any(a <= peak.top_at <= b for a, b in (one.upper_half for one in self._counted)):
                continue
            pose, excursion, *_ = self._tracks[track]
            frames = self._history.since(max(peak.since - PEAKS.settling, self._since), peak.until)
            if peak.since < self._since + PEAKS.settling and not peak.was_found_there:
                first = frames.progress[frames.times < self._since + PEAKS.settling, track]
                if median_of(first) > PEAKS.under_way:
                    continue
            choices = 1 if pose == self._due or self._is_repeat(track, peak.since) else self._poses
            if could_count(frames.distances[:, track].min(), choices):
                candidate = weigh(frames, track, excursion, peak, is_cut_off)
                if candidate.evidence(choices) > 0:
                    yield candidate

    def _is_repeat(self, track: int, since: float) -> bool:
        """People repeat exercises, so a pose that was just attempted is as good as due."""
        if not self._counted or since > (last := self._counted[-1]).end + EVIDENCE.repeat_within:
            return False
        return self._tracks[last.track].pose == self._tracks[track].pose

    def _rank(self, one: Candidate) -> float:
        track, is_repeat = self._tracks[one.track], self._is_repeat(one.track, one.start)
        return (
            max(one.by_model, one.by_geometry - EVIDENCE.geometry)
            + EVIDENCE.geometry_in_rank * one.by_geometry
            + max(EVIDENCE.repeat * is_repeat, EVIDENCE.due * (track.pose == self._due))
            + EVIDENCE.wanted * track.is_wanted
        )

    def _is_spent(self, one: Candidate) -> bool:
        """Whether it is counted already, or is only the rebound from the attempt before."""
        if not self._counted:
            return False
        last = self._counted[-1]
        is_rebound = one.span.rise < PEAKS.rebound * last.span.rise and one.start < last.end + 1
        is_rebound &= self._tracks[one.track].pose == self._tracks[last.track].pose
        return is_rebound or any(map(one.coincides_with, self._counted))


def _found(one: Candidate) -> Found:
    times, joints, confidence, *_ = one.frames
    return Found(one.track, key_frames(times, joints, confidence, one.progress, one.span))
