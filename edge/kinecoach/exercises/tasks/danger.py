"""Calling danger, from raw frames and erring toward a warning."""

from collections import deque
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.tasks import reach
from kinecoach.exercises.tasks.robot import Robot
from kinecoach.exercises.tasks.spec import Task
from kinecoach.motion.following import distance_between
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import PARENTS, Array

Cause = Literal["inside", "person_lost", "hand_unseen", "zone_unknown"]

_PARENTS = np.maximum(PARENTS, 0)


@dataclass(frozen=True)
class DangerSettings:
    """When danger is called. Times are in seconds, and lengths in metres.

    Attributes:
        look_ahead: A moving joint is taken to keep its velocity for this long.
        velocity_window: The velocity is measured over this long.
        least_speed: Anything slower than this many metres a second may be jitter.
        longest_step: Between frames further apart, a joint need not have gone straight.
        near: A person who is lost this close to a zone's edge draws a warning.
        lost_after: A person or a hand counts as lost after this long out of sight.
        repeat_after: The warning is repeated this often while somebody stays inside.
        remind_after: That a hand or a zone cannot be watched is repeated this often.
        clear_after: After this long without danger, the next one is a new danger.
        same_person: A bystander moves no further than this between two frames.
    """

    look_ahead: float = 0.25
    velocity_window: float = 0.09
    least_speed: float = 0.5
    longest_step: float = 0.25
    near: float = 0.6
    lost_after: float = 0.15
    repeat_after: float = 2.0
    remind_after: float = 10.0
    clear_after: float = 0.4
    same_person: float = 0.5


class Alarm(NamedTuple):
    """A warning that is due about one zone."""

    zone: str
    cause: Cause
    joint: int | None = None  # the one that is inside, or the wrist that is not seen
    is_new: bool = False  # somebody has just entered
    is_learner: bool = True


class _Approach:
    """One person's approach to one zone."""

    def __init__(self, zone: str, radius: float, settings: DangerSettings) -> None:
        self._zone, self._radius, self._settings = zone, radius, settings
        self._past: deque[tuple[float, Array]] = deque()  # joints from the zone's centre
        self._near_at = -inf  # when the person was last seen, if that was near
        self._unseen_since = inf  # since when a hand that is not seen could be inside
        self._inside_at = self._lost_at = self._warned_at = self._reminded_at = -inf

    def step(
        self, time: float, joints: Array, is_observed: NDArray[np.bool_], is_active: bool
    ) -> Alarm | None:
        """Take the joints (32, 3), measured from the zone's centre."""
        settings = self._settings
        joint = self._entering(time, joints)
        is_lost = self._is_lost(time, joints)
        wrist = reach.unseen_wrist_within(self._radius, joints, is_observed)
        self._unseen_since = inf if wrist is None else min(self._unseen_since, time)
        if not is_active:
            return None
        if joint is not None:
            is_new, self._inside_at = time - self._inside_at > settings.clear_after, time
            if is_new or time - self._warned_at >= settings.repeat_after:
                self._warned_at = time
                return Alarm(self._zone, "inside", joint, is_new)
        elif is_lost:
            is_new, self._lost_at = time - self._lost_at > settings.clear_after, time
            if is_new and time - self._warned_at > settings.clear_after:
                self._warned_at = time
                return Alarm(self._zone, "person_lost")
        elif (
            time - self._unseen_since > settings.lost_after
            and time - self._warned_at >= settings.repeat_after
            and (self._unseen_since > self._reminded_at or self._is_reminder_due(time))
        ):
            self._warned_at = self._reminded_at = time
            return Alarm(self._zone, "hand_unseen", wrist)
        return None

    def _is_reminder_due(self, time: float) -> bool:
        return time - self._reminded_at >= self._settings.remind_after

    def _entering(self, time: float, joints: Array) -> int | None:
        """Find a joint whose bone is inside, that has just crossed, or that is about to enter."""
        past, settings = self._past, self._settings
        while past and (
            time - past[0][0] > settings.longest_step
            or (len(past) > 1 and time - past[1][0] >= settings.velocity_window)
        ):
            past.popleft()
        ends = [joints, joints[_PARENTS]]
        if past:
            elapsed = time - past[0][0]
            velocity = (joints - past[0][1]) / elapsed
            is_moving = np.linalg.norm(velocity, axis=1, keepdims=True) > settings.least_speed
            ahead = settings.look_ahead * (elapsed >= settings.velocity_window)
            ends += [past[-1][1], joints + ahead * velocity * is_moving]
        if np.isfinite(joints).any():
            past.append((time, joints))
        ways = np.array(ends) - joints
        along = (-np.vecdot(joints, ways) / (np.vecdot(ways, ways) + 1e-12)).clip(0, 1)
        nearest = np.fmin.reduce(np.linalg.norm(joints + along[..., None] * ways, axis=-1))
        return int(np.nanargmin(nearest)) if (nearest <= self._radius).any() else None

    def _is_lost(self, time: float, joints: Array) -> bool:
        """Say whether somebody who was last seen near the zone has been out of sight."""
        settings, unseen_for = self._settings, time - self._near_at
        if is_seen := np.isfinite(joints).any():
            is_near = np.linalg.norm(joints, axis=1) < self._radius + settings.near
            self._near_at = time if is_near.any() else -inf
        # With somebody in this frame, a gap is one in the frames, which a slow camera has too.
        patience = 2 * settings.longest_step if is_seen else settings.lost_after
        return patience < unseen_for < inf


@dataclass
class _Person:
    approaches: dict[str, _Approach]  # by zone
    joints: Array = field(default_factory=lambda: Frame.empty(0.0).joints)  # as last seen
    seen_at: float = -inf


class DangerWatch:
    """Watches everybody in view against the task's danger zones."""

    def __init__(self, task: Task, robot: Robot, settings: DangerSettings | None = None) -> None:
        self.unguarded: dict[str, float] = {}  # seconds active at an unknown place, by zone
        self._task, self._robot, self._settings = task, robot, settings or DangerSettings()
        self._zones = list(dict.fromkeys(danger.zone for danger in task.dangers))
        self._learner = self._person()
        self._bystanders: list[_Person] = []
        self._reminded_at = dict.fromkeys(self._zones, -inf)
        self._time: float | None = None

    @property
    def active(self) -> set[str]:
        """The zones that are dangerous now."""
        return {one.zone for one in self._task.dangers if self._robot.is_active(one)}

    def step(self, frame: Frame) -> list[Alarm]:
        """Return the warnings that are due, with the most urgent last."""
        if not self._zones:
            return []
        active = self.active
        alarms = self._unknown_zones(frame.time, active)
        for person, joints in self._matched_bystanders(frame):
            own = self._watch(person, frame.time, joints, np.isfinite(joints[:, 0]), active)
            alarms += [alarm._replace(is_learner=False) for alarm in own]
        is_observed = frame.confidence > PREDICTED
        if not is_observed.any():  # a wholly guessed body is still the best guess
            is_observed = frame.confidence > 0
        alarms += self._watch(self._learner, frame.time, frame.joints, is_observed, active)
        return sorted(alarms, key=lambda alarm: alarm.cause == "inside")

    def _person(self) -> _Person:
        zones = self._task.zones
        return _Person({z: _Approach(z, zones[z].radius, self._settings) for z in self._zones})

    def _watch(
        self,
        person: _Person,
        time: float,
        joints: Array,
        is_observed: NDArray[np.bool_],
        active: set[str],
    ) -> list[Alarm]:
        if is_observed.any():
            person.joints, person.seen_at = joints, time
        joints = reach.with_hands(joints)
        alarms = (
            approach.step(time, joints - self._robot.centres[zone], is_observed, zone in active)
            for zone, approach in person.approaches.items()
        )
        return [alarm for alarm in alarms if alarm]

    def _matched_bystanders(self, frame: Frame) -> list[tuple[_Person, Array]]:
        """Pair each other body with whoever was nearest to it; one who has gone gets no joints."""
        settings, pairs = self._settings, []
        known = [
            person
            for person in self._bystanders
            if frame.time - person.seen_at < settings.repeat_after
        ]
        for joints in frame.others:
            distances = [distance_between(person.joints, joints) for person in known]
            is_known = min(distances, default=inf) <= settings.same_person
            person = known.pop(int(np.argmin(distances))) if is_known else self._person()
            pairs.append((person, joints))
        # Somebody who has just been recognised as the learner has not vanished.
        pairs += [
            (person, Frame.empty(frame.time).joints)
            for person in known
            if distance_between(person.joints, frame.joints) > settings.same_person
        ]
        self._bystanders = [person for person, _ in pairs]
        return pairs

    def _unknown_zones(self, time: float, active: set[str]) -> list[Alarm]:
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        alarms = []
        for zone in self._zones:
            if zone in active and not self._robot.is_placed(zone):
                self.unguarded[zone] = self.unguarded.get(zone, 0.0) + elapsed
                if time - self._reminded_at[zone] >= self._settings.remind_after:
                    self._reminded_at[zone] = time
                    alarms.append(Alarm(zone, "zone_unknown"))
        return alarms
