"""Placing a task's zones where the teacher's hand rests in a demonstration."""

from dataclasses import dataclass
from itertools import groupby
from math import dist
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kinecoach.exercises.tasks.aims import hand_of
from kinecoach.exercises.tasks.spec import Task
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array, Joint


@dataclass(frozen=True)
class ZoneSettings:
    """When a teacher's hand counts as resting in a zone."""

    rest: float = 0.3  # seconds within which a hand must stay
    still: float = 0.05  # within so many metres,
    reach: float = 0.25  # this many metres from where it began, measured against the pelvis
    briefest: float = 0.075  # seconds for which that must hold
    near: float = 0.5  # seconds by which a zone's `at` may miss a rest


ZONES = ZoneSettings()


class _Rest(NamedTuple):
    start: float
    end: float
    side: str
    place: Array
    reach: float


def with_zones_placed(task: Task, take: Recording) -> Task:
    """Give each zone that lacks a centre the place where a hand rests in a cleaned take.

    A zone with an `at` gets the furthest reach at that time. The others get, in the order of the
    steps, the first rest outside the zones so far. A zone for which there is none keeps no centre.
    """
    rests = sorted(
        (rest for side in ("left", "right") for rest in _rests(take, side)), key=lambda r: r.start
    )
    zones = dict(task.zones)
    hands = {aim.zone: aim.hands for aim in reversed(task.steps) if aim.zone}
    timed = [name for name, zone in zones.items() if zone.at is not None]
    for name in dict.fromkeys(timed + [aim.zone for aim in task.steps if aim.zone]):
        zone = zones[name]
        own = [rest for rest in rests if rest.side in hands.get(name, ("left", "right"))]
        if zone.at is not None:
            then = (
                rest for rest in own if rest.start - ZONES.near <= zone.at <= rest.end + ZONES.near
            )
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
    at_first = np.median(carried[times < times[0] + ZONES.rest], axis=0)
    reach = np.linalg.norm(carried - at_first, axis=1)
    window = times[:, None] + np.array([-ZONES.rest, ZONES.rest]) / 2
    around = times.searchsorted(window).clip(max=len(times) - 1)
    moved = np.linalg.norm(hands[around] - hands[:, None], axis=-1).max(axis=1)
    is_resting = (moved < ZONES.still) & (reach > ZONES.reach)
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
        if times[rows[-1]] - times[rows[0]] >= ZONES.briefest
    ]
