"""Connecting a session's outputs, as several commands do."""

import logging
import sqlite3
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from kinecoach.cli import options
from kinecoach.device.learners import KnownLearner, LearnerStore
from kinecoach.device.session import Outputs
from kinecoach.errors import InputError
from kinecoach.events import LessonId
from kinecoach.learners.merging import merged
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.prescription import Prescription
from kinecoach.link.address import BrokerAddress, checked_id
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.spare import JournalWithSpare, open_spare
from kinecoach.link.uplink import Uplink
from kinecoach.settings import Settings
from kinecoach.sound import Voice, find_player

if TYPE_CHECKING:
    from kinecoach.device.station import Station

_ROSTER_PATIENCE = 3.0  # seconds

_log = logging.getLogger(__name__)


def uplink_for(settings: Settings, broker: str | None) -> Uplink:
    """Return the device's link with its journal open, but not yet started."""
    connection = Connection(BrokerAddress.parse(broker), settings.broker) if broker else None
    device = settings.device
    path = Path(device.state, f"{checked_id(device.id)}.journal")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        journal: Journal = JournalWithSpare(path, device.journal_megabytes)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{device.state} is not a folder") from error
    except (OSError, sqlite3.Error) as error:
        journal = _stand_in(path, error)
    sys.setswitchinterval(0.0005)  # a replay at full speed would starve the journal's thread
    return Uplink(device.id, journal, connection)


def _stand_in(path: Path, error: Exception) -> Journal:
    try:
        journal, outcome = open_spare(path), "a spare one is in use"
    except (OSError, sqlite3.Error):
        journal, outcome = Journal(None, megabytes=100), "events are kept in memory only"
    journal.problem = f"the journal {path} cannot be opened ({error}), so {outcome}"
    _log.warning("%s", journal.problem)
    return journal


def close_uplink(uplink: Uplink, settings: Settings) -> None:
    """Wait for a monitor, and say what became of the rest. Losing a message is an error."""
    left = uplink.close(settings.device.wait_seconds)
    if uplink.lost:
        raise click.ClickException(
            f"{uplink.lost} messages are lost: no monitor stored them, and no journal could"
        )
    if left:
        _log.warning("no monitor has stored %d messages yet; the next run sends them", left)


def start_uplink(
    settings: Settings, broker: str | None, lesson: Lesson, learners: LearnerStore
) -> Uplink:
    """Start the link of a single session, which brings the device's learners up to date."""
    uplink = uplink_for(settings, broker)
    uplink.start([LessonId(lesson.name, lesson.checksum)], on_roster=learners.reconcile)
    return uplink


def await_learners(uplink: Uplink, settings: Settings) -> None:
    """Give a monitor a moment to send its prescriptions, and say so if none does."""
    if not uplink.wait_for_roster(min(_ROSTER_PATIENCE, settings.device.wait_seconds)):
        _log.warning("no monitor has answered, so only limits that this device knows can hold")


def prescription_for(learner: KnownLearner, file: Path | None, measure_only: bool) -> Prescription:
    """Lay a prescription's file over the learner's stored one, whose limits still hold."""
    given = options.prescription_in(file) if file else None
    both = merged(given, learner.prescription) or Prescription()
    if given and both.bounds() != given.bounds():
        _log.warning("the limits that are stored for %s hold as well", learner.name)
    return replace(both, measure_only=measure_only or both.measure_only)


def add_voice(outputs: Outputs, stack: ExitStack, language: str, is_counting: bool = True) -> bool:
    """Let the session speak, and tell whether this machine can make a sound."""
    if player := find_player():
        voice = Voice(player, language, is_counting)
        stack.callback(voice.close)
        outputs.listeners.append(voice.hear)
    return bool(player)


def add_mirror(
    outputs: Outputs,
    stack: ExitStack,
    language: str,
    is_opened: bool,
    station: "Station | None" = None,
    port: int = 0,
) -> str:
    """Serve the virtual mirror until the stack is closed, and return its address."""
    from kinecoach_monitor.mirror import Mirror

    mirror = Mirror(language, station)
    address = stack.enter_context(mirror.serving(port))
    outputs.listeners.append(mirror.hear)
    outputs.viewers.append(mirror.show)
    if is_opened:
        click.launch(address)
    return address
