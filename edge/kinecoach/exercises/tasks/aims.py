"""Following the learner from aim to aim."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import dist
from typing import Literal, NamedTuple

from kinecoach.exercises.tasks.robot import Robot
from kinecoach.exercises.tasks.spec import Aim, Task
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array, Joint

Mistake = Literal["wrong_hand", "wrong_order", "not_waiting", "stuck"]

_HANDS = {
    side: (Joint[f"HAND_{side.upper()}"], Joint[f"WRIST_{side.upper()}"])
    for side in ("left", "right")
}


@dataclass(frozen=True)
class AimSettings:
    """When a hand counts as being in a zone, or the body in a pose.

    Attributes:
        rest: This many seconds in the wrong place are more than passing through.
        rim: A hand that is this many metres beyond a zone has not yet left it.
        unseen: A hand that is not seen stays where it was for this many seconds.
        pose_lasts: An attempt at a pose can still meet an aim for this many seconds.
    """

    rest: float = 0.4
    rim: float = 0.03
    unseen: float = 0.3
    pose_lasts: float = 1.0


class AimEvent(NamedTuple):
    """What has just become of an aim, which is given by its index in the task's steps."""

    kind: Literal["started", "met", "robot_late"] | Mistake
    aim: int


@dataclass
class _Visit:
    """A hand's stay in a zone, or the body's in a pose."""

    since: float
    seen_at: float
    is_used: bool = False
    is_blamed: bool = False


def hand_of(frame: Frame, side: str) -> Array | None:
    """Return where a hand is (3,), or else its wrist; None if neither is tracked."""
    return next((frame.joints[joint] for joint in _HANDS[side] if frame.confidence[joint]), None)


class Aims:
    """Keeps track of which aims are due, and tells when one is met or missed."""

    def __init__(self, task: Task, robot: Robot, settings: AimSettings | None = None) -> None:
        self._task, self._robot, self.settings = task, robot, settings or AimSettings()
        rows = groupby(range(len(task.steps)), lambda index: task.steps[index].group or index)
        self._groups = [list(group) for _, group in rows]
        self.due: list[int] = []
        self._since = 0.0  # when the due aims began, or the learner last got on or was helped
        self._visits: dict[tuple[str, str], _Visit] = {}  # by hand and zone, or "pose" and its name

    def step(self, frame: Frame, poses: set[str]) -> list[AimEvent]:
        """Return what a frame does to the aims. The learner is in `poses`, or has just been."""
        self._visit(frame, poses)
        outcomes = []
        while True:
            if not self.due and self._groups:
                self.due, self._since = self._groups.pop(0), frame.time
                outcomes += [AimEvent("started", index) for index in self.due]
            met = next((i for i in self.due if self._meets(self._task.steps[i], frame.time)), None)
            if met is None:
                return outcomes + list(self._mistakes(frame.time) if self.due else ())
            self.due.remove(met)
            self._since = frame.time
            outcomes.append(AimEvent("met", met))

    def _visit(self, frame: Frame, poses: set[str]) -> None:
        inside = {("pose", name) for name in poses}
        rim, unseen = self.settings.rim, self.settings.unseen
        for side in _HANDS:
            hand = hand_of(frame, side)
            for name, zone in self._task.zones.items():
                visit = self._visits.get((side, name))
                if hand is None:
                    if visit and frame.time - visit.seen_at < unseen:
                        inside.add((side, name))
                elif dist(hand, self._robot.centres[name]) <= zone.radius + rim * bool(visit):
                    inside.add((side, name))
                    self._visits.setdefault(
                        (side, name), _Visit(frame.time, frame.time)
                    ).seen_at = frame.time
        self._visits = {
            key: self._visits.get(key) or _Visit(frame.time, frame.time) for key in sorted(inside)
        }

    def _meets(self, aim: Aim, time: float) -> bool:
        """If so, what met it is used up: the same aim again takes another reach."""
        needs = [[(side, aim.zone) for side in aim.hands]] if aim.zone else []
        needs += [[("pose", aim.pose)]] if aim.pose else []
        found = [
            next(
                (
                    visit
                    for key in options
                    if (visit := self._visits.get(key))
                    and not visit.is_used
                    and time - visit.since >= aim.dwell * (key[0] != "pose")
                ),
                None,
            )
            for options in needs
        ]
        if not (all(found) and self._robot.has_signalled(aim.signal)):
            return False
        for visit in filter(None, found):
            visit.is_used = True
        return True

    def _mistakes(self, time: float) -> Iterator[AimEvent]:
        steps = self._task.steps
        waiting = [
            index for index in self.due if not self._robot.has_signalled(steps[index].signal)
        ]
        for key, visit in self._visits.items():
            is_passing = key[0] != "pose" and time - visit.since < self.settings.rest
            if visit.is_used or visit.is_blamed or is_passing:
                continue
            if mistake := self._mistake_in(key, waiting):
                visit.is_blamed, self._since = True, time
                yield mistake
        late = min(self.due, key=lambda index: (index in waiting, steps[index].limit))
        if time - self._since > steps[late].limit:
            self._since = time
            yield AimEvent("robot_late" if late in waiting else "stuck", late)

    def _mistake_in(self, key: tuple[str, str], waiting: list[int]) -> AimEvent | None:
        steps, (part, name) = self._task.steps, key

        def is_for(index: int) -> bool:
            return name == (steps[index].pose if part == "pose" else steps[index].zone)

        # Zones can overlap; a hand that is where it should be is in no wrong place.
        if any((part, steps[i].zone) in self._visits and part in steps[i].hands for i in self.due):
            return None
        if own := [index for index in self.due if is_for(index)]:
            is_helping = any((side, name) in self._visits for side in steps[own[0]].hands)
            return None if part == "pose" or is_helping else AimEvent("wrong_hand", own[0])
        if any(is_for(index) for group in self._groups for index in group):
            return (
                AimEvent("not_waiting", waiting[0])
                if waiting
                else AimEvent("wrong_order", self.due[0])
            )
        return None
