"""Sending a session's events. Publishing only queues, so the frame loop never waits on it."""

import time
from collections import deque
from importlib.metadata import version

import msgspec
from paho.mqtt.client import MQTTMessageInfo
from paho.mqtt.enums import MQTTErrorCode

from kinecoach.events import Event, Summary
from kinecoach.link.address import BrokerAddress, topic
from kinecoach.link.client import client_for


class Publisher:
    """While the broker is away, events wait in memory and go out in order once it is back."""

    def __init__(self, broker: BrokerAddress, device: str, lesson: str) -> None:
        self._topics = {
            leaf: topic(device, leaf) for leaf in ("status", "info", "events", "summary")
        }
        self._info = msgspec.json.encode({"kinecoach": version("kinecoach"), "lessons": [lesson]})
        self._unconfirmed: deque[MQTTMessageInfo] = deque()
        self._dropped = 0
        self._client = client_for(broker)
        self._client.will_set(self._topics["status"], "offline", qos=1, retain=True)
        self._client.on_connect = lambda *_: self._announce()
        self._client.loop_start()

    def publish(self, event: Event) -> None:
        leaf = "summary" if isinstance(event, Summary) else "events"
        message = self._client.publish(self._topics[leaf], msgspec.json.encode(event), qos=1)
        if message.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE:
            self._dropped += 1
        else:
            # Offline, paho reports "no connection" but does queue the message and send it later.
            message.rc = MQTTErrorCode.MQTT_ERR_SUCCESS
            self._unconfirmed.append(message)
        self._forget_confirmed()

    def close(self, patience: float = 10.0) -> int:
        """Wait up to `patience` seconds for the broker; return how many events it has not taken."""
        deadline = time.monotonic() + patience
        while self._unconfirmed and time.monotonic() < deadline:
            self._unconfirmed[0].wait_for_publish(deadline - time.monotonic())
            self._forget_confirmed()
        farewell = self._client.publish(self._topics["status"], "stopped", qos=1, retain=True)
        if farewell.rc == MQTTErrorCode.MQTT_ERR_SUCCESS:
            farewell.wait_for_publish(1.0)
        self._client.disconnect()
        self._client.loop_stop()
        return self._dropped + len(self._unconfirmed)

    def _announce(self) -> None:
        if self._client.is_connected():
            self._client.publish(self._topics["status"], "online", qos=1, retain=True)
            self._client.publish(self._topics["info"], self._info, qos=1, retain=True)

    def _forget_confirmed(self) -> None:
        while self._unconfirmed and self._unconfirmed[0].is_published():
            self._unconfirmed.popleft()
