"""What is known of each device right now."""

import time
from dataclasses import dataclass, field

from kinecoach.link.messages import Health, Info

_SILENT = 10.0  # seconds without a word after which a device no longer counts as online
_TWINS_LAST = 20.0
MOST_DEVICES = 5000


@dataclass
class Device:
    """This is a device as its status, info and health messages describe it."""

    id: str
    seen: float = 0.0  # Unix time
    status: str = "offline"
    info: Info | None = None
    health: Health = field(default_factory=Health)
    _heard: float = -float("inf")  # this and the rest are on the monotonic clock
    _instances: dict[str, float] = field(default_factory=dict)
    _twins_at: float = -float("inf")

    @property
    def is_online(self) -> bool:
        """This is true if its health was heard in the last few seconds."""
        return time.monotonic() - self._heard < _SILENT

    @property
    def has_twin(self) -> bool:
        """This is true if two devices use this id."""
        return time.monotonic() - self._twins_at < _TWINS_LAST

    @property
    def clock(self) -> float:
        """This is Unix time as the device has it, right or wrong."""
        return self.health.clock + time.monotonic() - self._heard

    @property
    def clock_error(self) -> float:
        """The device's clock is this many seconds ahead."""
        return self.clock - time.time() if self.is_online else 0.0

    @property
    def state(self) -> str:
        """This is what the device is doing, or else `stopped` or `offline`."""
        if self.is_online:
            return self.health.state
        return "stopped" if self.status == "stopped" else "offline"

    def note_status(self, status: str) -> None:
        """Take in a `status` message."""
        self.status = status
        if status != "online":
            self._heard = -float("inf")

    def note_health(self, health: Health) -> None:
        """Take in a `health` message."""
        now = time.monotonic()
        self._instances = {one: at for one, at in self._instances.items() if now - at < _SILENT}
        # One that was replaced is not heard again; twins take turns.
        if health.instance != self.health.instance and health.instance in self._instances:
            self._twins_at = now
        self._instances[health.instance] = self._heard = now
        self.health, self.seen = health, time.time()
