"""Turning a model's distances into attempts: one for each time the learner goes into a pose.

The model says which pose it is, once a distance falls below 1. Geometry says when it was fullest,
when the learner starts to leave it, and when they have come back far enough to try again.
"""

from collections import deque
from collections.abc import Sequence
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.motion.directions import limb_directions, mean_direction
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

# Progress is in shares of the teacher's excursion.
_LEAST = 0.2  # below this it is no attempt, whatever the model says
_FULLEST = 0.03  # this near to the peak counts as the fullest moment,
HELD = 0.1  # and this near as holding the pose
_LEFT = 0.2  # a fall by this much is leaving,
_LEAVING, _LEAVING_SPEED = 0.04, 0.35  # and so is a smaller one at this many shares a second
_NOISE = 0.07  # as a chord of the limbs; no smaller fall means anything
# A pose can be tried again below a share of the peak, with the model's distance above a limit.
_BACK, _DOUBTED = 0.25, 1.2
_PARTLY_BACK, _GONE = 0.5, 1.8
_SOONEST, _DOUBT_LASTS = 0.3, 0.06  # seconds; one odd frame is no return

_LOOK_BACK = 12  # steps; the model may be sure only just after the fullest moment
_APPROACH = 120  # steps among which the posture that an attempt started from is sought
_MOST_FRAMES = 15  # kept of the fullest moment
_PATIENCE = 0.5  # seconds for which the model may doubt a pose that the learner has not left
_DWELL = 0.4  # seconds in a pose that make it an attempt even if another follows directly

# A distance of 1 suits a lesson of several poses. A pose is likelier in a lesson of fewer, and
# for a while after an attempt at it, since people repeat exercises, and while a routine has it due.
_SEVERAL = 4
_REPEAT_ODDS, _REPEAT_WITHIN = 6.0, 8.0  # a factor, and seconds


class Track(NamedTuple):
    """One demonstration, or its mirror image. Several tracks can show one pose."""

    pose: str
    excursion: Excursion


class Sighting(NamedTuple):
    track: int
    time: float  # of the fullest moment
    hold: float  # seconds
    frames: list[Frame]  # at the fullest moment
    origin: Array  # (10, 3) the limb directions that the learner started from
    latest: list[Frame]  # the last few, in a row, which show how steady tracking was

    @property
    def limbs(self) -> Array:
        return mean_direction(limb_directions(np.array([frame.joints for frame in self.frames])))


class _Attempt:
    """Progress into one track's pose, summed up so that a long hold takes no more memory."""

    def __init__(self, track: int, since: float, origin: Array) -> None:
        self.track, self.since, self._origin = track, since, origin
        self.peak, self.distance = -inf, inf
        self.believed_at = self.held_at = self._fullest_at = since
        self.rivals: set[str] = set()  # its own pose, and any others that the model saw in it
        self._rise: deque[tuple[float, float]] = deque()  # (progress, time) of each new peak
        self._fullest: list[tuple[float, Frame]] = []
        self._recent: deque[tuple[float, float]] = deque(maxlen=3)

    def add(self, frame: Frame, progress: float) -> None:
        if progress > self.peak:
            self.peak = progress
            self._rise.append((progress, frame.time))
            while self._rise[0][0] < progress - HELD:
                self._rise.popleft()
            latest = self._fullest[1 - _MOST_FRAMES :]
            self._fullest = [pair for pair in latest if pair[0] >= progress - _FULLEST]
        if progress >= self.peak - _FULLEST:
            self._fullest_at = frame.time
            if len(self._fullest) < _MOST_FRAMES:
                self._fullest.append((progress, frame))
        if progress >= self.peak - HELD:
            self.held_at = frame.time
        if not isnan(progress):
            self._recent.append((progress, frame.time))

    def believe(self, time: float, distance: float) -> None:
        self.believed_at, self.distance = time, min(self.distance, distance)

    @property
    def dwell(self) -> float:
        return self.believed_at - self.since

    def is_over(self, now: float, noise: float) -> bool:
        (earlier, then), (progress, latest) = self._recent[0], self._recent[-1]
        fall = self.peak - progress
        is_falling = earlier - progress > _LEAVING_SPEED * (latest - then)
        is_left = fall > _LEFT + noise or (is_falling and fall > max(_LEAVING, noise))
        return is_left or now - self.believed_at > _PATIENCE + self.dwell

    def sighting(self, latest: list[Frame]) -> Sighting:
        frames = [frame for _, frame in self._fullest]
        middle = (frames[0].time + self._fullest_at) / 2
        return Sighting(
            self.track, middle, self.held_at - self._rise[0][1], frames, self._origin, latest
        )


class AttemptFinder:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._odds = _SEVERAL / len({track.pose for track in tracks})
        self._recent: deque[tuple[Frame, Array]] = deque(maxlen=_LOOK_BACK)
        self._approach: deque[Array] = deque(maxlen=_APPROACH)
        self._due: list[int] = []
        self.held: int | None = None  # the track whose pose the learner is in
        self._open: _Attempt | None = None
        self._not_returned_from: list[_Attempt] = []
        self._repeating, self._repeating_until = 0, -inf

    def expect(self, pose: str | None) -> None:
        self._due = [index for index, track in enumerate(self._tracks) if track.pose == pose]

    def step(self, frame: Frame, limbs: Array, distances: list[float]) -> list[Sighting]:
        self._recent.append((frame, limbs))
        self._approach.append(limbs)
        if self._not_returned_from:
            earlier = self._not_returned_from
            self._not_returned_from = [a for a in earlier if not self._has_returned(a, distances)]
            if len(self._not_returned_from) < len(earlier):  # what came before is no new attempt
                self._recent = deque([(frame, limbs)], maxlen=_LOOK_BACK)
        distances = self._with_priors(distances, frame.time)
        near = [] if min(distances) >= 1 else self._candidates(distances)
        if near and (self._open is None or self._gives_way(self._open, near, distances)):
            self._start(near[0])
        attempt = self._open
        if attempt is None:  # easing off a little, as when corrected, ends an attempt but no hold
            is_held = self.held is not None and distances[self.held] < 1
            self.held = self.held if is_held else None
            return []

        self.held = attempt.track
        if attempt.track in near:
            attempt.believe(frame.time, distances[attempt.track])
        elif near and attempt.dwell >= _DWELL and self._tracks[near[0]].pose not in attempt.rivals:
            return self.finish()  # straight on into the next pose
        if near[:1] == [attempt.track]:
            attempt.rivals.update(self._tracks[track].pose for track in near)
        excursion = self._tracks[attempt.track].excursion
        attempt.add(frame, float(excursion.progress(limbs)))
        return self.finish() if attempt.is_over(frame.time, _NOISE / excursion.size) else []

    def finish(self) -> list[Sighting]:
        """End the open attempt, if any: also when the session ends or tracking is lost."""
        attempt, self._open = self._open, None
        if attempt is None:
            self.held = None
        latest = [frame for frame, _ in self._recent]
        self._recent.clear()
        if attempt is None:
            return []
        if attempt.dwell >= _DWELL:  # from here, an earlier pose is a new attempt
            self._not_returned_from = []
        self._not_returned_from.append(attempt)
        self._repeating, self._repeating_until = attempt.track, attempt.held_at + _REPEAT_WITHIN
        return [attempt.sighting(latest)]

    def _with_priors(self, raw: list[float], time: float) -> list[float]:
        distances = [_likelier(one, self._odds) for one in raw] if self._odds > 1 else raw.copy()
        for track in [*self._due, self._repeating] if time < self._repeating_until else self._due:
            distances[track] = _likelier(raw[track], _REPEAT_ODDS)
        return distances

    def _has_returned(self, attempt: _Attempt, distances: list[float]) -> bool:
        frame, limbs = self._recent[-1]
        if distances[attempt.track] < _DOUBTED:
            attempt.believed_at = frame.time
        if (
            frame.time - attempt.held_at < _SOONEST
            or frame.time - attempt.believed_at < _DOUBT_LASTS
        ):
            return False
        progress = self._tracks[attempt.track].excursion.progress(limbs)
        share = _PARTLY_BACK if distances[attempt.track] > _GONE else _BACK
        return not progress >= share * min(attempt.peak, 1.0)

    def _candidates(self, distances: list[float]) -> list[int]:
        """The tracks that the model sees and that may be attempted, the nearest first."""
        barred = {pose for attempt in self._not_returned_from for pose in attempt.rivals}
        near = [i for i, d in enumerate(distances) if d < 1 and self._tracks[i].pose not in barred]
        return sorted(near, key=distances.__getitem__)

    def _gives_way(self, attempt: _Attempt, near: list[int], distances: list[float]) -> bool:
        """Whether what seemed an attempt at one pose is better explained by another."""
        is_own = attempt.dwell >= _DWELL and self._tracks[near[0]].pose not in attempt.rivals
        return near[0] != attempt.track and distances[near[0]] < attempt.distance and not is_own

    def _start(self, track: int) -> None:
        approach = np.array(self._approach)
        misses = np.sum((approach - self._tracks[track].excursion.start) ** 2, axis=(1, 2))
        origin = mean_direction(approach[misses <= np.percentile(misses, 15)])
        attempt = _Attempt(track, self._recent[-1][0].time, origin)
        attempt.rivals = {self._tracks[track].pose} | (self._open.rivals if self._open else set())
        for frame, limbs in self._recent:
            attempt.add(frame, float(self._tracks[track].excursion.progress(limbs)))
        if attempt.peak >= _LEAST:
            self._open = attempt


def _likelier(distance: float, factor: float) -> float:
    """Read 1 − distance / 2 as a probability, and multiply its odds."""
    return 2 * distance / (distance + factor * max(2 - distance, 0))
