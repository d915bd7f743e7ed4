"""Listening to the events of all devices."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from paho.mqtt.client import MQTTMessage

from kinecoach.events import AnyEvent, Event
from kinecoach.link.address import ROOT, BrokerAddress
from kinecoach.link.client import client_for

_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(AnyEvent)


@contextmanager
def subscribed(broker: BrokerAddress, receive: Callable[[str, Event], None]) -> Iterator[None]:
    """Call `receive(topic, event)` from another thread for each event sent during the block."""

    def on_message(_client: object, _data: object, message: MQTTMessage) -> None:
        try:
            event = _DECODER.decode(message.payload)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            logging.getLogger(__name__).warning("dropped a message that is not an event")
        else:
            receive(message.topic, event)

    listening = threading.Event()
    client = client_for(broker)
    filters = [(f"{ROOT}/+/{leaf}", 1) for leaf in ("events", "summary")]
    client.on_connect = lambda *_: client.subscribe(filters) and None
    client.on_subscribe = lambda *_: listening.set()
    client.on_message = on_message
    client.loop_start()
    try:
        if not listening.wait(10):
            raise ConnectionError(f"no answer from {broker}")
        yield
    finally:
        client.disconnect()
        client.loop_stop()
