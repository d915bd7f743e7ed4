"""An MQTT broker inside this process, reachable from this machine only."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from secrets import compare_digest

from amqtt.broker import Broker
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from kinecoach.link.address import BrokerAddress
from kinecoach_monitor.web.guard import Login

_LOOPBACK = "127.0.0.1"


class LoginCheck(BaseAuthPlugin):  # type: ignore[misc]  # amqtt has no types
    """This plugin admits a client that gives one of the logins, or anybody if there are none."""

    @dataclass
    class Config:
        """Each login is a user name and a password."""

        logins: list[list[str]] = field(default_factory=list, repr=False)

    async def authenticate(self, *, session: Session) -> bool:
        """Tell whether the client may connect."""
        session.is_anonymous = True  # or amqtt would queue without end for one that has left
        logins, given = self.config.logins, f"{session.username}\0{session.password or ''}".encode()
        return not logins or any(compare_digest(given, "\0".join(one).encode()) for one in logins)


@contextmanager
def embedded_broker(port: int = 0, logins: Sequence[Login] = ()) -> Iterator[BrokerAddress]:
    """Serve until the block ends, on any free port if `port` is 0 or taken.

    With `logins`, no other client is admitted.
    """
    for chatty in ("amqtt", "transitions"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    try:
        probe = socket.create_server((_LOOPBACK, port))
    except OSError:
        probe = socket.create_server((_LOOPBACK, 0))
    with probe:
        port = probe.getsockname()[1]
    settings = {
        "listeners": {"default": {"type": "tcp", "bind": f"{_LOOPBACK}:{port}"}},
        "plugins": {f"{__name__}.LoginCheck": {"logins": [list(login) for login in logins]}},
    }

    async def start() -> Broker:
        broker = Broker(settings)
        await broker.start()
        return broker

    loop = asyncio.new_event_loop()
    broker = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield BrokerAddress(_LOOPBACK, port)
    finally:
        asyncio.run_coroutine_threadsafe(broker.shutdown(), loop).result(timeout=10)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
