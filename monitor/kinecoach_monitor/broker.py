"""An MQTT broker inside this process, reachable from this machine only."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from amqtt.broker import Broker

from kinecoach.link.address import BrokerAddress

_LOOPBACK = "127.0.0.1"


@contextmanager
def embedded_broker(port: int = 0) -> Iterator[BrokerAddress]:
    """Serve until the block ends; on any free port, if `port` is 0 or taken."""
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
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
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
