"""Connecting a session's outputs, as several commands do."""

import logging
import sqlite3
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kinecoach.device.session import Outputs
from kinecoach.errors import InputError
from kinecoach.link.address import BrokerAddress, checked_id
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.uplink import Uplink
from kinecoach.settings import Settings
from kinecoach.sound import Voice, find_player

if TYPE_CHECKING:
    from kinecoach.device.station import Station

_log = logging.getLogger(__name__)


def uplink_for(settings: Settings, broker: str | None) -> Uplink:
    """Not yet started."""
    connection = Connection(BrokerAddress.parse(broker), settings.broker) if broker else None
    device = settings.device
    path = Path(device.state, f"{checked_id(device.id)}.journal")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        journal = Journal(path, device.journal_megabytes)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{device.state} is not a folder") from error
    except (OSError, sqlite3.Error) as error:
        _log.warning("%s cannot be opened (%s); events are kept in memory only", path, error)
        journal = Journal(None, megabytes=100)
    sys.setswitchinterval(0.0005)  # a replay at full speed would starve the journal's thread
    return Uplink(device.id, journal, connection)


def close_uplink(uplink: Uplink, settings: Settings) -> None:
    if left := uplink.close(settings.device.wait_seconds):
        _log.warning("no monitor has stored %d messages yet; the next run sends them", left)


def add_voice(outputs: Outputs, stack: ExitStack, language: str, is_counting: bool = True) -> bool:
    """Whether this machine can make a sound."""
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
    """Its address."""
    from kinecoach_monitor.mirror import Mirror

    mirror = Mirror(language, station)
    address = stack.enter_context(mirror.serving(port))
    outputs.listeners.append(mirror.hear)
    outputs.viewers.append(mirror.show)
    if is_opened:
        click.launch(address)
    return address
