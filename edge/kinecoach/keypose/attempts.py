"""Turning a model's distances into attempts: one for each time the learner goes into a pose.

The model says which pose it is, once a distance falls below 1. Geometry says when it was fullest,
when the learner starts to leave it, and when they have come back far enough to try again.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan
from typing import NamedTuple

from kinecoach.keypose.excursion import Excursion
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

# Progress is in shares of the teacher's excursion.
_FULLEST = 0.03  # this near to the peak counts as the fullest moment
_HELD = 0.1  # and this near as holding the pose
_LEFT = 0.2  # a fall by this much is leaving,
_LEAVING, _LEAVING_SPEED = 0.04, 0.35  # and so is a smaller one at this many shares a second
_NOISE = 0.07  # in limb directions; no smaller fall means anything
_RETURNED = 0.6  # of the peak, below which the pose can be attempted again
_LEAST = 0.3
_LOOK_BACK = 12  # steps; the model may be sure only just after the fullest moment
_PATIENCE = 0.5  # seconds for which the model may doubt a pose that the learner has not left
_DWELL = 0.4  # seconds in a pose that make it an attempt even if another follows directly
_SOONEST = 0.3
_GONE = 1.8
_SURE = 1.0
_REPEAT_ODDS = 1.0
_REPEAT_WITHIN = 8.0


class Track(NamedTuple):
    """One demonstration, or its mirror image. Several tracks can show one pose."""

    pose: str
    excursion: Excursion


class Sighting(NamedTuple):
    track: int
    time: float  # of the fullest moment
    hold: float  # seconds
    frames: list[Frame]  # at the fullest moment


class _Sample(NamedTuple):
    frame: Frame
    limbs: Array


@dataclass
class _Open:
    """An attempt that is still going on."""

    track: int
    since: float
    distance: float  # the least so far

    def __post_init__(self) -> None:
        self.peak = -inf
        self.believed_at = self.held_at = self.fullest_at = self.since
        self.rise: deque[tuple[float, float]] = deque()  # (progress, time) of each new peak
        self.fullest: list[tuple[float, Frame]] = []
        self.recent: deque[tuple[float, float]] = deque(maxlen=3)
        self.rivals: set[str] = set()  # poses that the model also saw in it

    def add(self, frame: Frame, progress: float) -> None:
        if progress > self.peak:
            self.peak = progress
            self.rise.append((progress, frame.time))
            while self.rise[0][0] < progress - _HELD:
                self.rise.popleft()
            self.fullest = [pair for pair in self.fullest[-14:] if pair[0] >= progress - _FULLEST]
        if progress >= self.peak - _FULLEST:
            self.fullest_at = frame.time
            if len(self.fullest) < 15:
                self.fullest.append((progress, frame))
        if progress >= self.peak - _HELD:
            self.held_at = frame.time
        if not isnan(progress):
            self.recent.append((progress, frame.time))

    def is_left(self, noise: float) -> bool:
        (earlier, then), (progress, now) = self.recent[0], self.recent[-1]
        fall = self.peak - progress
        is_falling = earlier - progress > _LEAVING_SPEED * (now - then)
        return fall > _LEFT + noise or (is_falling and fall > max(_LEAVING, noise))


def _with_odds_raised(distance: float, factor: float) -> float:
    return 2 * distance / (distance + factor * max(2 - distance, 0))


class AttemptFinder:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._recent: deque[_Sample] = deque(maxlen=_LOOK_BACK)
        self._open: _Open | None = None
        self._last: _Open | None = None  # until the learner has come back out of it
        self._repeating = 0, -inf

    def step(self, frame: Frame, limbs: Array, distances: list[float]) -> list[Sighting]:
        self._recent.append(_Sample(frame, limbs))
        if self._last and self._has_returned(self._last, distances):
            self._last = None
        track, until = self._repeating
        if frame.time < until:
            distances[track] = _with_odds_raised(distances[track], _REPEAT_ODDS)
        near = [] if min(distances) >= 1 else self._candidates(distances)
        sightings = self._follow(self._open, near, distances) if self._open else []
        if near and not self._open and not sightings:
            self._open = self._start(near, distances[near[0]])
        return sightings

    def finish(self) -> list[Sighting]:
        """End the open attempt, if any: also when the session ends or tracking is lost."""
        attempt, self._open = self._open, None
        self._recent.clear()
        if attempt is None:
            return []
        self._last = attempt
        if attempt.distance < _SURE or self._repeating[0] == attempt.track:
            self._repeating = attempt.track, attempt.held_at + _REPEAT_WITHIN
        time = (attempt.fullest[0][1].time + attempt.fullest_at) / 2
        hold = attempt.held_at - attempt.rise[0][1]
        return [Sighting(attempt.track, time, hold, [frame for _, frame in attempt.fullest])]

    def _has_returned(self, attempt: _Open, distances: list[float]) -> bool:
        frame, limbs = self._recent[-1]
        is_out = frame.time - attempt.held_at > _SOONEST and distances[attempt.track] > _GONE
        return is_out and self._progress(attempt.track, limbs) < _RETURNED * min(attempt.peak, 1.0)

    def _candidates(self, distances: list[float]) -> list[int]:
        """The tracks that the model sees and that may be attempted, the nearest first."""
        barred = self._last.rivals if self._last else ()
        near = [i for i, d in enumerate(distances) if d < 1 and self._tracks[i].pose not in barred]
        return sorted(near, key=distances.__getitem__)

    def _follow(self, attempt: _Open, near: list[int], distances: list[float]) -> list[Sighting]:
        frame, limbs = self._recent[-1]
        if near and near[0] != attempt.track:
            has_dwelt = attempt.believed_at - attempt.since >= _DWELL
            if has_dwelt and self._tracks[near[0]].pose not in attempt.rivals:
                if attempt.track not in near:
                    return self.finish()
            elif distances[near[0]] < attempt.distance:
                self._open = self._start(near, distances[near[0]]) or attempt
                self._open.rivals |= attempt.rivals
                attempt = self._open
        if attempt.track in near:
            attempt.believed_at = frame.time
            attempt.distance = min(attempt.distance, distances[attempt.track])
        if near[:1] == [attempt.track]:
            attempt.rivals.update(self._tracks[track].pose for track in near)
        attempt.add(frame, self._progress(attempt.track, limbs))
        is_doubted = frame.time - attempt.believed_at > _PATIENCE + attempt.believed_at - attempt.since
        if is_doubted or attempt.is_left(_NOISE / self._tracks[attempt.track].excursion.size):
            return self.finish()
        return []

    def _start(self, near: list[int], distance: float) -> _Open | None:
        attempt = _Open(near[0], self._recent[-1].frame.time, distance)
        attempt.rivals.update(self._tracks[track].pose for track in near)
        for frame, limbs in self._recent:
            attempt.add(frame, self._progress(near[0], limbs))
        return attempt if attempt.peak >= _LEAST else None

    def _progress(self, track: int, limbs: Array) -> float:
        return float(self._tracks[track].excursion.progress(limbs))
