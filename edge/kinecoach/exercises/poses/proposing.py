"""Finding the key poses in a demonstration that nobody has marked.

Most poses are the far end of an outing: the teacher leaves some posture and comes back to it, be it
standing, sitting, lying or a plank. In a flowing routine, poses are also where the teacher keeps
still. Distances are the degrees of `posture_distance`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kinecoach.errors import InputError
from kinecoach.exercises.poses.excursion import Excursion, Progress
from kinecoach.exercises.poses.features import STANDING_LIMBS
from kinecoach.exercises.poses.keyframes import smoothed, span_of
from kinecoach.exercises.poses.peaks import PeakFinder
from kinecoach.exercises.poses.settings import PROPOSING, WORK
from kinecoach.exercises.poses.teaching import limbs_while_seen, teach_pose
from kinecoach.motion.directions import (
    IS_ARM,
    LIMB_MASS,
    degrees_between,
    limb_confidence,
    mean_direction,
    posture_distance,
    turn_along,
)
from kinecoach.motion.recording import PREDICTED, Recording
from kinecoach.motion.skeleton import Array, floor_place

_RATE = 15  # postures a second


class _Showing(NamedTuple):
    """Rows of the steadied postures."""

    start: int
    row: int
    end: int


@dataclass
class _Postures:
    times: Array
    limbs: Array  # (T, 10, 3) steadied
    places: Array  # (T, 2) of the hips, on the floor
    mass: Array  # (10,) less for limbs that this take tracks badly
    jitter: Array  # (T,)
    is_observed: NDArray[np.bool_]  # (T, 10)
    _turns: dict[_Showing, Array] = field(default_factory=dict)

    def distance(self, limbs: Array, others: Array) -> Array:
        return posture_distance(limbs, others, self.mass)

    def turn(self, showing: _Showing) -> Array:
        if showing not in self._turns:
            self._turns[showing] = turn_along(self.limbs[showing.start : showing.row + 1])
        return self._turns[showing]

    def vector(self, showing: _Showing) -> Array:
        """Its turn, scaled so that the vector's length is its size."""
        vector: Array = (self.turn(showing).T * np.sqrt(self.mass / LIMB_MASS[2:4].sum())).ravel()
        return vector

    def are_alike(self, one: _Showing, other: _Showing) -> bool:
        bound = (
            PROPOSING.same_posture + PROPOSING.clear * self.jitter[one.start : one.end + 1].mean()
        )
        return bool(self.distance(*self.limbs[[one.row, other.row]]) < bound)

    def is_walking(self, showing: _Showing) -> bool:
        around = self.places[max(showing.start - _RATE // 2, 0) : showing.end + _RATE // 2]
        way = np.nansum(np.hypot(*np.diff(around[:: _RATE // 2], axis=0).T))
        is_stride = np.linalg.norm(self.vector(showing)) < PROPOSING.stride
        return bool(is_stride and way > PROPOSING.walking * len(around) / _RATE)

    def explains(self, one: _Showing, mass: Array, other: _Showing) -> bool:
        """Whether the other is the same moment, a part of the way there, or the way back."""
        shared = min(one.end, other.end) - max(one.start, other.start)
        if shared < min(one.end - one.start, other.end - other.start) / 4:
            return False
        a, b = self.turn(one), self.turn(other)
        cosine = mass @ np.vecdot(a, b) / np.sqrt(np.prod(np.vecdot([a, b], [a, b]) @ mass) + 1e-9)
        is_slighter = np.linalg.norm(self.vector(other)) < 0.7 * np.linalg.norm(self.vector(one))
        is_inside = one.start <= other.row <= one.end
        is_top = (one.start + one.row) / 2 <= other.row <= (one.row + one.end) / 2
        is_along = is_inside and (cosine > 0 or is_slighter)
        return bool(is_top or is_along or cosine < -PROPOSING.reverse)


class _Group(NamedTuple):
    """The showings of one pose."""

    members: list[_Showing]
    mass: Array  # (10,) mostly on the limbs that do its work

    def explains(self, postures: _Postures, other: _Showing) -> bool:
        return any(postures.explains(one, self.mass, other) for one in self.members)

    def is_observed(self, postures: _Postures) -> bool:
        """Whether the tracker really saw the work being done."""
        work = self.mass * np.sum(postures.turn(self.members[0]) ** 2, axis=1)
        seen = postures.is_observed[[one.row for one in self.members]].mean(axis=0)
        return bool(seen @ work > WORK.least_seen * work.sum())

    def rests_in(self, postures: _Postures, other: "_Group") -> bool:
        """Whether the other pose is only the way back from this one."""
        ours, theirs = (mean_direction(postures.limbs[np.array(g.members)]) for g in (self, other))
        size = posture_distance(ours[0], ours[1], self.mass)
        # Its pose is our rest, and its rest our pose.
        return bool(posture_distance(ours[:2], theirs[1::-1], self.mass).max() < 0.4 * size)

    def difference(self, postures: _Postures, others: list[_Showing]) -> float:
        """Between the typical turns, as a share of the larger."""
        ours, theirs = (
            np.median([postures.turn(one) for one in own], axis=0) for own in (self.members, others)
        )
        apart, *sizes = np.vecdot(turns := [ours - theirs, ours, theirs], turns) @ self.mass
        return float(np.sqrt(apart / max(*sizes, 1e-9)))


def showings_in(take: Recording) -> list[tuple[int, float]]:
    """Return a number and a time for each showing of a pose, in order. Repeats share a number.

    The most repeated showing is taken as a pose, and all its repetitions are sought by its working
    limbs. Whatever lies within those is explained; the rest goes through the same again.
    """
    take, limbs = limbs_while_seen(take)
    if len(take) < 2 or take.times[-1] - take.times[0] < PROPOSING.hold:
        return []
    postures = _steadied(take, limbs)
    outings = _outings(postures)
    left = [one for one in outings if not postures.is_walking(one)] + _holds(postures, outings)
    groups: list[_Group] = []
    while left:
        chosen = left.pop(_most_repeated(np.array([postures.vector(one) for one in left])))
        if group := _repetitions(take, postures, chosen, outings):
            own = [m for m in group.members if not any(g.explains(postures, m) for g in groups)]
            groups.append(group._replace(members=own))
            left = [one for one in left if not groups[-1].explains(postures, one)]
    poses = sorted(group.members for group in _meant(postures, _pooled(postures, groups)))
    numbered = sorted((one.row, number) for number, own in enumerate(poses) for one in own)
    return [(number, float(postures.times[row])) for row, number in numbered]


def _steadied(take: Recording, limbs: Array) -> _Postures:
    """Evenly spaced postures, each the median of a fifth of a second."""
    even = np.arange(take.times[0], take.times[-1], 1 / _RATE)
    around = take.times.searchsorted(even[:, None] + np.linspace(-0.1, 0.1, 7))
    around = around.clip(max=len(limbs) - 1)
    typical = np.median(limbs[around], axis=1)
    lengths = np.linalg.norm(typical, axis=-1, keepdims=True)
    typical *= (lengths > 0.5) / np.maximum(lengths, 1e-9)
    noise = degrees_between(limbs[around[:, 3]], mean_direction(limbs[around[:, [2, 4]].T]))
    spread = np.sqrt(np.mean(degrees_between(typical, mean_direction(typical)) ** 2, axis=0))
    allowed = PROPOSING.noise[0] + PROPOSING.noise[1] * spread
    is_guessed = limb_confidence(take.confidence) <= PREDICTED
    trust = np.minimum(allowed / (noise.mean(axis=0) + 1e-9), 1) ** 2
    mass = LIMB_MASS * trust / trust.max() * (1 - 0.7 * is_guessed.mean(axis=0))
    jitter = np.sqrt(noise**2 @ mass / LIMB_MASS[2:4].sum())
    return _Postures(
        even,
        typical,
        floor_place(take.joints[around[:, 3]]),
        mass,
        jitter,
        ~is_guessed[around[:, 3]],
    )


def _outings(postures: _Postures) -> list[_Showing]:
    """Those that are worth most together, with no two overlapping."""
    limbs, count, distance = postures.limbs, len(postures.limbs), postures.distance
    shortest, longest = (round(seconds * _RATE) for seconds in PROPOSING.outing)
    steps = distance(limbs[1:], limbs[:-1])
    around = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    scenes = np.cumsum([False, *((steps > PROPOSING.cut) & (steps > PROPOSING.lone * around))])
    from_standing, jitter = distance(limbs, STANDING_LIMBS), np.cumsum(postures.jitter)
    reclined = -limbs[:, 0, 2]  # 1 when flat on the back
    worth = np.zeros(count + 1)  # the best from each posture on
    chosen: list[tuple[int, int] | None] = [None] * count
    for start in range(count - shortest - 1, -1, -1):
        ends = np.arange(start, min(start + longest, count))
        out = distance(limbs[ends], limbs[start])
        peaks = np.maximum.accumulate(np.where(out >= np.maximum.accumulate(out), ends, start))
        reach = np.minimum(out[peaks - start], distance(limbs[ends], limbs[peaks])) - 0.7 * out
        reach[:shortest] = 0
        noise = PROPOSING.clear * (jitter[ends] - jitter[start]) / (ends - start + 1)
        own = np.maximum(reach - PROPOSING.reach - noise, 0) * (scenes[ends] == scenes[start])
        own *= np.where(
            (reclined[peaks] > 0.9) & (reclined[start] < 0.7), PROPOSING.toward_lying, 1
        )
        own *= np.where(from_standing[peaks] < from_standing[start], PROPOSING.toward_standing, 1)
        total = np.where(own > 0, own + worth[ends], 0)
        best = int(total.argmax())
        worth[start] = max(total[best], worth[start + 1])
        is_better = total[best] > worth[start + 1]
        chosen[start] = (int(peaks[best]), int(ends[best])) if is_better else None

    outings, start = [], 0
    while start < count:
        if found := chosen[start]:
            outings.append(_Showing(start, *found))
        start = found[1] if found else start + 1
    return outings


def _holds(postures: _Postures, outings: list[_Showing]) -> list[_Showing]:
    """Where the teacher keeps still in a posture that no outing nearby accounts for."""
    limbs, width = postures.limbs, round(PROPOSING.hold * _RATE) - 1
    windows = np.moveaxis(sliding_window_view(limbs, width, axis=0), -1, 0)
    moves = postures.distance(windows, windows[width // 2]).max(axis=0)
    is_still = moves < PROPOSING.still + 2 * np.median(postures.jitter)
    stays = [
        list(rows) for still, rows in groupby(range(len(moves)), is_still.__getitem__) if still
    ]
    accounted = np.array(outings, dtype=np.intp).reshape(-1, 3)
    holds: list[_Showing] = []
    lengths: list[int] = []
    for rows in stays:
        row = rows[len(rows) // 2] + width // 2
        after = int(accounted[:, 2].searchsorted(row))
        is_inside = after < len(accounted) and accounted[after, 0] <= row
        nearby = accounted[after if is_inside else max(after - 1, 0) : after + 1].ravel()
        known = postures.distance(np.array([STANDING_LIMBS, *limbs[nearby]]), limbs[row])
        # What the recording begins or ends in is no showing, unless it holds nothing else.
        is_cut = outings and (rows[0] < _RATE or rows[-1] + _RATE >= len(moves))
        if is_cut or known.min() < PROPOSING.distinct:
            continue
        if holds and postures.distance(limbs[holds[-1].row], limbs[row]) < PROPOSING.distinct:
            if len(rows) <= lengths[-1]:  # of two stays in much the same posture, the longer
                continue
            del holds[-1], lengths[-1]
        holds.append(_Showing(max(rows[0] - _RATE, 0), row, rows[-1] + width - 1))
        lengths.append(len(rows))
    return holds


def _most_repeated(vectors: Array) -> int:
    """The index of the turn that most of the others are like, the larger ones counting more."""
    sizes = np.linalg.norm(vectors, axis=1) + 1e-9
    apart = np.sqrt(np.maximum(sizes[:, None] ** 2 + sizes**2 - 2 * vectors @ vectors.T, 0))
    likeness = np.maximum(
        1 - apart / np.maximum(sizes[:, None], sizes) / PROPOSING.same_in_a_row, 0
    )
    return int(np.argmax(likeness @ sizes))


def _repetitions(
    take: Recording, postures: _Postures, shown: _Showing, outings: list[_Showing]
) -> _Group | None:
    """That showing as a whole repetition, with all that are plainly like it."""
    try:
        excursion = Excursion.of(teach_pose(take, "pose", postures.times[shown.row]).pose)
    except InputError:
        return None
    found = [_within(one, outings) for one in _peaks(postures, excursion)]
    found = [one for one in found if not postures.is_walking(one)]
    own = next(
        (
            one
            for one in found
            if postures.are_alike(one, shown) and one.start <= shown.row <= one.end
        ),
        shown,
    )
    idle = np.where(excursion.is_arm_work == IS_ARM, *PROPOSING.idle)
    group = _Group([own], postures.mass * np.where(excursion.weights > 0, 1, idle))
    alike = [one for one in found if postures.are_alike(one, own)]
    noise = postures.jitter[own.start : own.end + 1].mean() / np.linalg.norm(postures.vector(own))
    bound = min(PROPOSING.same + PROPOSING.clear * noise, PROPOSING.same_in_a_row)
    alike = [one for one in alike if group.difference(postures, [one]) < bound]
    return group._replace(members=sorted({own, *alike}))


def _within(peak: _Showing, outings: list[_Showing]) -> _Showing:
    """Limbs that work in the neighbouring movements too would make a peak reach into those."""
    outing = next((one for one in outings if one.start <= peak.row <= one.end), peak)
    if outing.end - outing.start < (peak.end - peak.start) / 4:
        return peak  # a twitch within a long hold
    return _Showing(max(peak.start, outing.start), peak.row, min(peak.end, outing.end))


def _pooled(postures: _Postures, groups: list[_Group]) -> list[_Group]:
    """A repeated exercise takes in the rougher goes at it that lie within or next to its set."""
    groups = sorted(groups, key=lambda group: -len(group.members))
    for large, small in [*combinations(groups, 2)] * 2:
        if len(large.members) < 3 or not small.members:
            continue
        is_next = [any(_are_in_a_row(a, b) for a in large.members) for b in small.members]
        is_inside = large.members[0] < small.members[-1] and small.members[0] < large.members[-1]
        is_among = any(is_next) if len(is_next) < 3 else is_inside and all(is_next)
        if is_among and large.difference(postures, small.members) < PROPOSING.same_in_a_row:
            large.members[:] = sorted(large.members + small.members)
            small.members.clear()
    return [part for group in groups if group.members for part in _by_set(postures, group)]


def _by_set(postures: _Postures, group: _Group) -> list[_Group]:
    """Sets that differ far more than the goes within them, as a half squat does, are meant to."""
    cuts = [i for i, pair in enumerate(pairwise(group.members), 1) if not _are_in_a_row(*pair)]
    parts: list[_Group] = []
    for first, last in pairwise([0, *cuts, len(group.members)]):
        own = group._replace(members=group.members[first:last])
        scatter = np.median([own.difference(postures, [one]) for one in own.members])
        bound = max(PROPOSING.same_set, PROPOSING.clear * scatter) if last - first > 2 else np.inf
        alike = next(
            (part for part in parts if part.difference(postures, own.members) < bound), None
        )
        if alike:
            alike.members.extend(own.members)
        else:
            parts.append(own)
    return parts


def _are_in_a_row(one: _Showing, other: _Showing) -> bool:
    return max(one.start - other.end, other.start - one.end) < PROPOSING.pause * _RATE


def _meant(postures: _Postures, groups: list[_Group]) -> Iterator[_Group]:
    """Leave out what the teacher cannot have meant. The groups come with the largest first."""
    sizes = [float(np.linalg.norm(postures.vector(group.members[-1]))) for group in groups]
    repeated = [size for size, group in zip(sizes, groups, strict=True) if len(group.members) > 2]
    groups = [group for group in groups if group.is_observed(postures)] or groups
    for index, group in enumerate(groups):
        size, (start, _, end) = np.linalg.norm(postures.vector(group.members[-1])), group.members[0]
        is_last = end >= len(postures.times) - 2 * _RATE
        is_last &= bool(postures.distance(*postures.limbs[[start, -1]]) > size / 3)
        # Beside a repeated exercise, something slight is fidgeting, or finishing up.
        is_stray = repeated and (is_last or size < PROPOSING.slight * min(repeated))
        is_rest = any(other.rests_in(postures, group) for other in groups[:index])
        if not is_rest and (len(group.members) > 2 or not is_stray):
            yield group


def _peaks(postures: _Postures, excursion: Excursion) -> Iterator[_Showing]:
    """Each going and return of an excursion's working limbs."""
    times, finder = postures.times, PeakFinder(excursion.size)
    progress = smoothed(times, Progress([excursion]).of(postures.limbs)[:, 0])
    for row, (time, level) in enumerate(zip(times.tolist(), progress.tolist(), strict=True)):
        peak = finder.step(time, 1 / _RATE, level)
        if row == len(times) - 1 and (last := finder.peak):
            peak = last if last.has_returned or last.rise > 0.8 else None
        if peak:
            first = int(times.searchsorted(peak.since))
            span = span_of(times[first : row + 1], progress[first : row + 1])
            rows = span.start, (span.entered + span.left) // 2, span.end
            yield _Showing(*(first + own for own in rows))
