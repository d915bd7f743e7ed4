"""Putting a monitor together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kinecoach.errors import InputError
from kinecoach.link.address import is_loopback
from kinecoach.link.client import Connection
from kinecoach.settings import MonitorSettings, secret
from kinecoach_monitor.hub import Hub
from kinecoach_monitor.pages import application
from kinecoach_monitor.pages.common import Desk
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.library import Library
from kinecoach_monitor.web.guard import Login
from kinecoach_monitor.web.serving import served


class Monitor(NamedTuple):
    page: str
    hub: Hub
    library: Library


def login_of(settings: MonitorSettings) -> Login | None:
    password = secret("KINECOACH_MONITOR_PASSWORD", settings.password_file)
    if not is_loopback(settings.host):
        if not password:
            raise InputError(
                f"on {settings.host} the monitor needs a login: "
                "set KINECOACH_MONITOR_PASSWORD, or password_file under [monitor]"
            )
        if not (settings.cert_file or settings.allow_unencrypted_password):
            raise InputError(
                f"on {settings.host} the login would travel unencrypted: "
                "set cert_file and key_file under [monitor]"
            )
    return Login(settings.username, password) if password else None


@contextmanager
def monitoring(
    settings: MonitorSettings, connection: Connection, login: Login | None = None
) -> Iterator[Monitor]:
    with opened(settings.db) as database:
        desk = Desk(database, Hub(database, connection), Library(database))
        tls = (settings.cert_file, settings.key_file) if settings.cert_file else None
        with (
            desk.hub.running(),
            served(application(desk, login), settings.port, settings.host, tls) as page,
        ):
            try:
                yield Monitor(page, desk.hub, desk.library)
            finally:
                desk.is_open = False
