"""What the robot has said, and where the zones therefore are."""

from dataclasses import dataclass
from math import dist, inf

import numpy as np

from kinecoach.exercises.tasks.spec import UNREADABLE, Danger, Task
from kinecoach.motion.recording import Frame

# Metres from its taught centre. No camera sees so far, so such a place is in another unit.


@dataclass(frozen=True)
class RobotSettings:
    """How the places that a robot gives for a zone are read. Both are in metres."""

    furthest: float = 10.0  # from the taught centre; no camera sees so far, so it is another unit
    moved: float = 0.05  # between two places that show that the robot moves a zone about


ROBOT = RobotSettings()


class Robot:
    """Keeps the robot's latest word on each switch and zone."""

    def __init__(self, task: Task) -> None:
        self.centres = {
            name: np.array(zone.center, np.float64) for name, zone in task.zones.items()
        }
        self._taught, self._stale_after = self.centres.copy(), task.stale_after
        self._said: dict[str, tuple[bool, float]] = {}  # and when
        self._first_places: dict[str, list[float]] = {}
        self._moving: set[str] = set()  # zones that it has put in more than one place
        self._misplaced: set[str] = set()  # zones whose latest place made no sense
        self._is_garbled = False  # its latest message made no sense at all
        self._now = self._heard_at = -inf

    def step(self, frame: Frame) -> None:
        """Take in the signals that came with a frame."""
        self._now = frame.time
        if not (signals := frame.signals):
            return
        self._heard_at, self._is_garbled = frame.time, UNREADABLE in signals
        if self._is_garbled:
            self._said.clear()
        for name, value in signals.items():
            if "." not in name:
                self._said[name] = bool(value), frame.time
        for zone in self.centres:
            self._place(zone, [signals.get(f"{zone}.{axis}") for axis in "xyz"])
        for name in (key.removesuffix(UNREADABLE) for key in signals if key.endswith(UNREADABLE)):
            self._said.pop(name, None)
            self._misplaced.add(name)

    @property
    def is_silent(self) -> bool:
        """Whether the robot has said nothing for longer than its word holds."""
        return self._now - self._heard_at > self._stale_after

    def has_signalled(self, name: str | None) -> bool:
        """Say whether the robot's latest value for a switch is true; with no name, it is."""
        return name is None or self._said.get(name, (False, 0))[0]

    def is_active(self, danger: Danger) -> bool:
        """Say whether a danger holds now. Unless the robot has just said otherwise, it does."""
        is_moving, at = self._said.get(danger.signal or "", (True, 0.0))
        return is_moving or self._now - at > self._stale_after

    def is_placed(self, zone: str) -> bool:
        """Say whether a zone is known to be at its centre. If not, that is its last good place."""
        is_adrift = zone in self._moving and self.is_silent
        return not (is_adrift or self._is_garbled or zone in self._misplaced)

    def _place(self, zone: str, said: list[float | None]) -> None:
        if said == [None] * 3:
            return
        before = self.centres[zone].tolist()
        place = [old if new is None else new for old, new in zip(before, said, strict=True)]
        if not dist(place, self._taught[zone]) <= ROBOT.furthest:
            self._misplaced.add(zone)
            return
        self.centres[zone] = np.array(place)
        self._misplaced.discard(zone)
        if dist(place, self._first_places.setdefault(zone, place)) > ROBOT.moved:
            self._moving.add(zone)
