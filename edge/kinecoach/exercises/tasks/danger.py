"""Calling danger, from raw frames and erring toward a warning."""

from collections import deque
from math import inf
from typing import NamedTuple

import numpy as np

from kinecoach.exercises.tasks.robot import Robot
from kinecoach.exercises.tasks.spec import Task
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import PARENTS, Array

_AHEAD = 0.25  # seconds for which a joint is taken to keep its speed
_OVER = 0.09  # seconds over which that is measured
_BRISK = 0.5  # metres a second; anything slower may be jitter
_CONTINUOUS = 0.25  # seconds between frames, for a joint to have gone straight
_NEAR = 0.6  # metres from a zone's edge
_LOST = 0.15  # seconds
_AGAIN = 2.0  # seconds between warnings while it lasts
_CLEAR = 0.4  # seconds without danger after which it is a new one
_PARENTS = np.maximum(PARENTS, 0)


class Alarm(NamedTuple):
    zone: str
    joint: int | None  # None if sight of the person is lost
    is_new: bool


class _Watch:
    def __init__(self) -> None:
        self.past: deque[tuple[float, Array]] = deque()  # joints from the zone's centre
        self.near_at = -inf  # when the person was last seen, if that was near
        self.warned_at = self.danger_at = -inf
        self.was_inside = False


class DangerWatch:
    def __init__(self, task: Task, robot: Robot) -> None:
        self._task, self._robot = task, robot
        self._watches = {danger.zone: _Watch() for danger in task.dangers}

    @property
    def active(self) -> set[str]:
        return {one.zone for one in self._task.dangers if self._robot.is_active(one)}

    def step(self, frame: Frame) -> list[Alarm]:
        warnings, active = [], self.active
        for zone, watch in self._watches.items():
            joints, radius = frame.joints - self._robot.centres[zone], self._task.zones[zone].radius
            joint = _reaching(watch.past, frame.time, joints, radius)
            is_lost = _note_near(watch, frame, joints, radius)
            if zone in active and (joint is not None or is_lost):
                is_new = frame.time - watch.danger_at > _CLEAR
                # Having been lost near it must not delay the call on being in it.
                is_worse = joint is not None and not watch.was_inside
                watch.danger_at = frame.time
                watch.was_inside = joint is not None or (watch.was_inside and not is_new)
                if (
                    is_new
                    or is_worse
                    or (joint is not None and frame.time - watch.warned_at >= _AGAIN)
                ):
                    watch.warned_at = frame.time
                    warnings.append(Alarm(zone, joint, is_new and joint is not None))
        return warnings


def _reaching(
    past: deque[tuple[float, Array]], time: float, joints: Array, radius: float
) -> int | None:
    """A joint whose bone is inside, that has crossed since the last frame, or is about to enter."""
    while past and (
        time - past[0][0] > _CONTINUOUS or (len(past) > 1 and time - past[1][0] >= _OVER)
    ):
        past.popleft()
    ends = [joints, joints[_PARENTS]]
    if past:
        velocity = (joints - past[0][1]) / (time - past[0][0])
        is_brisk = np.linalg.norm(velocity, axis=1, keepdims=True) > _BRISK
        ends += [past[-1][1], joints + _AHEAD * velocity * is_brisk * (time - past[0][0] >= _OVER)]
    if np.isfinite(joints).any():
        past.append((time, joints))
    ways = np.array(ends) - joints
    along = (-np.vecdot(joints, ways) / (np.vecdot(ways, ways) + 1e-12)).clip(0, 1)
    nearest = np.fmin.reduce(np.linalg.norm(joints + along[..., None] * ways, axis=-1))
    return int(np.nanargmin(nearest)) if (nearest <= radius).any() else None


def _note_near(watch: _Watch, frame: Frame, joints: Array, radius: float) -> bool:
    """Whether somebody who was last seen near the zone has been out of sight."""
    unseen_for = frame.time - watch.near_at
    is_seen = frame.confidence.any()
    if is_seen:
        is_near = np.linalg.norm(joints, axis=1) < radius + _NEAR
        watch.near_at = frame.time if is_near.any() else -inf
    return bool((2 * _CONTINUOUS if is_seen else _LOST) < unseen_for < inf)
