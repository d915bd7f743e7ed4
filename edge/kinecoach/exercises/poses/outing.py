"""Finding, around a teacher's pose, where they came from and went back to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.poses.keyframes import rest_in, smoothed
from kinecoach.exercises.poses.settings import MARKS
from kinecoach.motion.directions import mean_direction, posture_distance
from kinecoach.motion.skeleton import Array

_CANDIDATES = 50  # on each side


class Outing(NamedTuple):
    """The rows at which the teacher leaves rest, enters the pose, shows it, leaves it and rests."""

    start: int
    entered: int
    mark: int
    left: int
    end: int


class _Side(NamedTuple):
    """What lies before the mark, or after it. All rows run outward from the mark."""

    edge: int  # the last row in the pose
    rows: NDArray[np.intp]  # the candidates for rest
    costs: Array  # of each, in degrees
    pause: int  # the nearest


def outing_around(times: Array, limbs: Array, mark: int) -> Outing:
    """Rest is a posture that is both left and returned to; in a flow, it is the nearest pause."""
    pose = mean_direction(limbs[max(mark - 1, 0) : mark + 2])
    away = smoothed(times, posture_distance(limbs, pose))
    away -= away[mark]
    depth = min(float(away.max()), MARKS.clear)
    before = _side(times, limbs, away, np.arange(mark, -1, -1), depth)
    after = _side(times, limbs, away, np.arange(mark, len(times)), depth)
    worth = np.minimum(away[before.rows, None], away[after.rows])
    worth -= 0.7 * posture_distance(limbs[before.rows, None], limbs[after.rows])
    worth -= before.costs[:, None] + after.costs
    first, last = np.unravel_index(worth.argmax(), worth.shape)
    start, end = int(before.rows[first]), int(after.rows[last])
    if worth.max() < 0.3 * depth:
        start, end = before.pause, after.pause
    return Outing(start, max(before.edge, start), mark, min(after.edge, end), end)


def _side(times: Array, limbs: Array, away: Array, rows: NDArray[np.intp], depth: float) -> _Side:
    furthest = np.maximum.accumulate(away[rows])
    is_back = (furthest > 0.7 * depth) & (away[rows] < 0.5 * furthest)  # for the next repetition
    rows = rows[: int(is_back.argmax())] if is_back.any() else rows
    pause = int(rows[rest_in(np.abs(times[rows] - times[rows[0]]), -away[rows], depth)])
    rows = rows[max(int(furthest[: len(rows)].searchsorted(0.25 * depth)) - 1, 0) :]
    seconds = np.abs(times[rows] - times[rows[0]])
    count = int(seconds.searchsorted(MARKS.slowest))
    chosen = slice(0, count, 1 + count // _CANDIDATES)
    # A posture that is reached only by way of another belongs to the neighbouring movement.
    apart = posture_distance(limbs[rows[chosen], None], limbs[rows[chosen]])
    detours = np.triu(apart[0, :, None] + apart - apart[0]).max(axis=0)
    costs = MARKS.detour * detours + MARKS.waiting * depth * seconds[chosen]
    return _Side(int(rows[0]), rows[chosen], costs, pause)
