"""Finding the key poses in a demonstration that nobody has marked.

Most poses are the far end of an outing: the teacher leaves some posture and comes back to it. That
posture need not be standing. In a flowing routine, poses are also where the teacher keeps still.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinecoach.errors import InputError
from kinecoach.exercises.poses.features import STANDING_LIMBS
from kinecoach.lesson.poses import chords, limbs_while_seen
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_RATE = 10  # postures a second
_SHORTEST, _LONGEST = 8, 200  # postures in an outing
_REACH = 0.45  # the least chord over all limbs by which an outing stands out
_TOWARD_STANDING = 0.4  # the worth of such an outing: between two squats, standing is no pose
_CLEAR = 1.6  # times the jitter
_CUT = 1.3  # a chord between two postures that means a cut in the recording
_STILL, _HOLD = 0.2, 5  # a chord within which so many postures must stay
_DISTINCT = 0.8  # the chord from standing and from its neighbours that makes a hold a pose
# Two showings are one pose within a share of their size plus a multiple of the tracker's jitter.
_SAME, _SAME_IN_A_ROW = (0.2, 1.0), (0.4, 1.0)


class _Showing(NamedTuple):
    row: int
    pose: Array  # (10, 3)
    origin: Array
    roughness: float = 0.0  # the chord by which tracking jitters


def propose_poses(take: Recording) -> list[tuple[str, float]]:
    """A name and a time for each showing of a pose, in order; repeats share their name."""
    take, limbs = limbs_while_seen(take)
    showings = []
    if len(take) > 1:
        times, postures, jitter = _steadied(take.times, limbs)
        outings = _outings(postures)
        showings = [
            _Showing(
                _middle(postures, peak),
                postures[peak],
                (postures[start] + postures[end]) / 2,
                jitter[start:end].mean(),
            )
            for start, peak, end in outings
        ]
        # A slight last outing, roughly tracked, is the teacher finishing up.
        if len(showings) > 1 and chords(*showings[-1][1:3]) < _CLEAR * showings[-1].roughness:
            showings.pop()
        showings = sorted(showings + _holds(postures, outings), key=lambda one: one.row)
    if not showings:
        raise InputError("no pose stands out in this recording; mark one with --pose NAME@SECONDS")
    numbered = zip(_grouped(showings), showings, strict=True)
    return [(f"pose_{number + 1}", float(times[one.row])) for number, one in numbered]


def _steadied(times: Array, limbs: Array) -> tuple[Array, Array, Array]:
    """Evenly spaced times, the median posture of the 0.4 s around each, and the jitter in it."""
    even = np.arange(times[0], times[-1], 1 / _RATE)
    around = times.searchsorted(even[:, None] + np.linspace(-0.2, 0.2, 9)).clip(max=len(times) - 1)
    typical = np.median(limbs[around], axis=1)
    lengths = np.linalg.norm(typical, axis=-1, keepdims=True)
    jitter = np.linalg.norm(np.diff(limbs[around], 3, axis=1), axis=(2, 3)).mean(axis=1)
    return times[around[:, 4]], typical / np.maximum(lengths, 1e-9), jitter


def _outings(postures: Array) -> list[tuple[int, int, int]]:
    """The (start, peak, end) of those that are worth most together, with no two overlapping."""
    count, from_standing = len(postures), chords(postures, STANDING_LIMBS)
    scenes = np.cumsum([False, *(chords(postures[1:], postures[:-1]) > _CUT)])
    worth = np.zeros(count + 1)  # the best from each posture on
    chosen: list[tuple[int, int] | None] = [None] * count
    for start in range(count - _SHORTEST - 1, -1, -1):
        ends = np.arange(start, min(start + _LONGEST, count))
        out = chords(postures[ends], postures[start])
        peaks = np.maximum.accumulate(np.where(out >= np.maximum.accumulate(out), ends, start))
        reach = np.minimum(out[peaks - start], chords(postures[ends], postures[peaks])) - 0.7 * out
        reach[:_SHORTEST] = 0
        own = np.maximum(reach - _REACH, 0) * (scenes[ends] == scenes[start])
        own *= np.where(from_standing[peaks] < from_standing[start], _TOWARD_STANDING, 1)
        total = np.where(own > 0, own + worth[ends], 0)
        best = int(total.argmax())
        worth[start] = max(total[best], worth[start + 1])
        chosen[start] = (
            (int(peaks[best]), int(ends[best])) if total[best] > worth[start + 1] else None
        )

    outings, start = [], 0
    while start < count:
        if found := chosen[start]:
            outings.append((start, *found))
        start = found[1] if found else start + 1
    return outings


def _holds(postures: Array, outings: list[tuple[int, int, int]]) -> list[_Showing]:
    """Where the teacher keeps still in a posture that no outing nearby accounts for."""
    if len(postures) < _HOLD:
        return []
    windows = np.moveaxis(sliding_window_view(postures, _HOLD, axis=0), -1, 0)
    is_still = chords(windows, windows[_HOLD // 2]).max(axis=0) < _STILL
    accounted = np.array(outings, dtype=np.intp).reshape(-1, 3)
    holds: list[_Showing] = []
    for still, group in groupby(range(len(is_still)), lambda index: is_still[index]):
        rows = list(group)
        index = rows[len(rows) // 2] + _HOLD // 2
        after = int(accounted[:, 2].searchsorted(index))
        is_inside = after < len(accounted) and accounted[after, 0] <= index
        nearby = accounted[after if is_inside else max(after - 1, 0) : after + 1].ravel()
        known = np.array([STANDING_LIMBS, *postures[nearby], *(one.pose for one in holds[-1:])])
        # What the recording begins or ends in is no showing, unless it holds nothing else.
        is_cut = outings and (rows[0] < _RATE or rows[-1] + _RATE >= len(is_still))
        if still and not is_cut and chords(known, postures[index]).min() > _DISTINCT:
            holds.append(_Showing(index, postures[index], STANDING_LIMBS))
    return holds


def _middle(postures: Array, peak: int) -> int:
    """Of the time for which the teacher stays at a peak."""
    away = np.flatnonzero(chords(postures, postures[peak]) > _STILL)
    first, last = away[away < peak].max(initial=-1), away[away > peak].min(initial=len(postures))
    return int(first + last) // 2


def _grouped(showings: list[_Showing]) -> list[int]:
    """For each showing the number of its pose. Repeats in a row are pooled before the rest."""
    runs: list[list[_Showing]] = []
    for one in showings:
        if runs and _are_one([one], runs[-1], *_SAME_IN_A_ROW):
            runs[-1].append(one)
        else:
            runs.append([one])
    groups: list[list[_Showing]] = []
    numbers = []
    for run in runs:
        number = next(
            (i for i, own in enumerate(groups) if _are_one(run, own, *_SAME)), len(groups)
        )
        groups += [[]] * (number == len(groups))
        groups[number] += run
        numbers += [number] * len(run)
    return numbers


def _are_one(some: list[_Showing], others: list[_Showing], share: float, leeway: float) -> bool:
    (pose, origin), (other_pose, other_origin) = (
        np.mean([(one.pose, one.origin) for one in group], axis=0) for group in (some, others)
    )
    size = max(np.linalg.norm([pose - origin, other_pose - other_origin], axis=(1, 2)).max(), 1.0)
    roughness = max(np.mean([one.roughness for one in group]) for group in (some, others))
    # Only where both start alike is a difference put down to rough tracking.
    is_same_start = np.linalg.norm(origin - other_origin) < 0.5 + leeway * roughness
    return bool(
        np.linalg.norm(pose - other_pose) < share * size + is_same_start * leeway * roughness
    )
