"""Teaching a task: its zones are where the teacher's hand rests."""

from collections.abc import Sequence
from itertools import groupby
from math import dist
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.exercises.tasks.aims import hand_of
from kinecoach.exercises.tasks.spec import Task
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import Plan
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.figure import figure_in_room
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array, Joint

_REST = 0.3  # seconds within which
_STILL = 0.05  # metres a hand must stay
_REACH = 0.25  # metres from where it is when the demonstration begins, against the pelvis


class _Rest(NamedTuple):
    start: float
    end: float
    side: str
    place: Array
    reach: float


def lesson_of_task(
    task: Task,
    take: Recording | None = None,
    marks: Sequence[tuple[str, float]] = (),
    either_side: bool = False,
    model: bytes | None = None,
) -> Lesson:
    """A cleaned `take` is needed for poses, and for zones that have no centre."""
    for index, aim in enumerate(task.steps):
        if aim.pose and not (take and aim.pose in dict(marks)):
            raise InputError(
                f"`steps[{index}].pose`: give a demonstration, and --pose '{aim.pose}@SECONDS'"
            )
    task = _placed(task, take) if take else task
    if missing := [name for name, zone in task.zones.items() if zone.center is None]:
        raise InputError(
            f"`zones.{missing[0]}.center` is missing, and no hand rests there in a demonstration; "
            "give the centre, or the demonstration's second as `at`"
        )
    if take and marks:
        lesson = lesson_of_poses(
            task.name, take, marks, any_order=True, either_side=either_side, model=model
        )
        lesson = replace(lesson, task=task)
    else:
        plan = Plan(name=task.name, routine=[], movements={})
        lesson = Lesson(plan=plan, tracker=take.tracker if take else "none", task=task)
    return (
        replace(lesson, workplace=figure_in_room(take.while_seen().joints[0])) if take else lesson
    )


def _placed(task: Task, take: Recording) -> Task:
    rests = sorted(
        (rest for side in ("left", "right") for rest in _rests(take, side)), key=lambda r: r.start
    )
    zones = dict(task.zones)
    hands = {aim.zone: aim.hands for aim in reversed(task.steps) if aim.zone}
    timed = [name for name, zone in zones.items() if zone.at is not None]
    for name in dict.fromkeys(timed + [aim.zone for aim in task.steps if aim.zone]):
        zone, own = (
            zones[name],
            [rest for rest in rests if rest.side in hands.get(name, ("left", "right"))],
        )
        if zone.at is not None:
            then = (rest for rest in own if rest.start - 0.5 <= zone.at <= rest.end + 0.5)
            rest = max(then, key=lambda one: one.reach, default=None)
        else:
            taken = [
                (other.center, other.radius)
                for key, other in zones.items()
                if other.center and key in hands
            ]
            rest = next(
                (r for r in own if all(dist(r.place, at) > radius for at, radius in taken)), None
            )
        if rest and zone.center is None:
            x, y, z = rest.place.round(3).tolist()
            zones[name] = replace(zone, center=(x, y, z))
    return replace(task, zones=zones)


def _rests(take: Recording, side: str) -> list[_Rest]:
    seen = [(frame, hand) for frame in take if (hand := hand_of(frame, side)) is not None]
    if not seen:
        return []
    times, hands = np.array([frame.time for frame, _ in seen]), np.array([hand for _, hand in seen])
    carried = hands - np.nan_to_num([frame.joints[Joint.PELVIS] for frame, _ in seen])
    reach = np.linalg.norm(carried - np.median(carried[times < times[0] + _REST], axis=0), axis=1)
    around = times.searchsorted(times[:, None] + np.array([-_REST, _REST]) / 2).clip(
        max=len(times) - 1
    )
    is_resting = (np.linalg.norm(hands[around] - hands[:, None], axis=-1).max(axis=1) < _STILL) & (
        reach > _REACH
    )
    runs = (
        list(rows)
        for resting, rows in groupby(range(len(times)), is_resting.__getitem__)
        if resting
    )
    return [
        _Rest(
            times[rows[0]], times[rows[-1]], side, np.median(hands[rows], axis=0), reach[rows].max()
        )
        for rows in runs
        if times[rows[-1]] - times[rows[0]] >= _REST / 4
    ]
