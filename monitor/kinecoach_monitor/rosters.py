"""Keeping every device's learners, limits and deletions the same as the monitor's."""

import logging
import threading
import time
from collections.abc import Callable, Collection

from msgspec.structs import replace
from sqlalchemy.exc import SQLAlchemyError

from kinecoach.errors import InputError
from kinecoach.learners.roster import Roster
from kinecoach.link.messages import Ack
from kinecoach_monitor.fleet import Device
from kinecoach_monitor.store import learners
from kinecoach_monitor.store.database import Database

_FRESH = 1.0  # seconds for which a roster is reused; another process may restore a backup
_PATIENCE = 3.0  # seconds for devices to confirm one


class Rosters:
    """A device's health names the roster that it holds, so one that goes astray is sent again."""

    def __init__(self, database: Database, send: Callable[[str, Ack], None]) -> None:
        self._database, self._send = database, send
        self._lock = threading.Lock()  # or an older roster could overtake a newer one
        self._roster = Roster(learners=[], aliases=[], deleted_lessons=[])
        self._read_at, self._problem = -float("inf"), ""

    def answer(self, device: Device) -> None:
        """Send the roster to a device whose health shows that it lacks it."""
        try:
            self.send([device], reuse=bool(device.health.roster))
        except (SQLAlchemyError, InputError) as error:
            if (problem := str(getattr(error, "orig", error))) != self._problem:
                logging.getLogger(__name__).warning("devices get no learners: %s", problem)
            self._problem = problem

    def send(self, devices: Collection[Device], reuse: bool = False) -> None:
        """Send the roster to those of these devices that are connected and lack it."""
        with self._lock:
            if not reuse or time.monotonic() > self._read_at + _FRESH:
                with self._database.reading() as db:
                    self._roster, self._read_at = learners.roster(db), time.monotonic()
            ack = Ack({}, roster=replace(self._roster, clock=time.time()))
            for device in filter(self._is_due, devices):
                self._send(device.id, ack)

    def share(self, devices: Collection[Device]) -> list[str]:
        """Send the roster after a change, and return the devices that have not confirmed it."""
        self.send(devices)
        deadline = time.monotonic() + _PATIENCE
        while any(map(self._is_due, devices)) and time.monotonic() < deadline:
            time.sleep(0.02)
        return sorted(one.id for one in devices if one.health.roster != self._roster.digest)

    def _is_due(self, device: Device) -> bool:
        return device.is_online and device.health.roster not in (None, self._roster.digest)
