"""Putting a monitor together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kinecoach.errors import InputError
from kinecoach.link.address import is_loopback
from kinecoach.link.client import Connection
from kinecoach.settings import BrokerSettings, MonitorSettings, secret
from kinecoach_monitor.hub import Hub
from kinecoach_monitor.pages import application
from kinecoach_monitor.pages.common import Services
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.library import Library
from kinecoach_monitor.web.guard import Login
from kinecoach_monitor.web.serving import served


class Monitor(NamedTuple):
    """A running monitor has the address of its pages, its hub and its library."""

    page: str
    hub: Hub
    library: Library


def login_of(settings: MonitorSettings) -> Login | None:
    """Return the pages' login if one is set, and refuse settings that would expose them."""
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


def broker_logins(login: Login, settings: BrokerSettings) -> list[Login]:
    """Return who may use the embedded broker of a monitor that has a login.

    That is the coach, and the login under [broker] if there is one, which spares devices the
    coach's password.
    """
    password = settings.username and secret("KINECOACH_BROKER_PASSWORD", settings.password_file)
    return (
        [login, Login(settings.username, password)] if settings.username and password else [login]
    )


@contextmanager
def monitoring(
    settings: MonitorSettings, connection: Connection, login: Login | None = None
) -> Iterator[Monitor]:
    """Store what devices send and serve the pages, until the block ends."""
    with opened(settings.db) as database:
        services = Services(database, Hub(database, connection), Library(database))
        tls = (settings.cert_file, settings.key_file) if settings.cert_file else None
        with (
            services.hub.running(),
            served(application(services, login), settings.port, settings.host, tls) as page,
        ):
            try:
                yield Monitor(page, services.hub, services.library)
            finally:
                services.is_open = False
