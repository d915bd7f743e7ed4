"""What the robot has said, and where the zones therefore are."""

from math import inf

import numpy as np

from kinecoach.exercises.tasks.spec import Danger, Task
from kinecoach.motion.recording import Frame


class Robot:
    def __init__(self, task: Task) -> None:
        self.centres = {
            name: np.array(zone.center, np.float64) for name, zone in task.zones.items()
        }
        self._stale_after = task.stale_after
        self._said: dict[str, tuple[bool, float]] = {}  # and when
        self._now = self._heard_at = -inf

    def step(self, frame: Frame) -> None:
        self._now = frame.time
        for name, value in (frame.signals or {}).items():
            zone, _, axis = name.partition(".")
            if zone in self.centres and axis in ("x", "y", "z"):
                self.centres[zone] = np.where(
                    np.arange(3) == "xyz".index(axis), value, self.centres[zone]
                )
            self._said[name], self._heard_at = (bool(value), frame.time), frame.time

    @property
    def is_silent(self) -> bool:
        return self._now - self._heard_at > self._stale_after

    def has_signalled(self, name: str | None) -> bool:
        return name is None or self._said.get(name, (False, 0))[0]

    def is_active(self, danger: Danger) -> bool:
        """Unless the robot has just said otherwise, it is moving."""
        is_moving, at = self._said.get(danger.signal or "", (True, 0.0))
        return is_moving or self._now - at > self._stale_after
