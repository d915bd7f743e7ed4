"""An MQTT client that connects, and reconnects, in its own thread."""

import logging
import ssl
import sys
from collections.abc import Callable

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from kinecoach.errors import InputError
from kinecoach.link.address import BrokerAddress
from kinecoach.settings import BrokerSettings, secret

_log = logging.getLogger(__name__)


class Connection:
    """A connection calls back from its network thread, so callbacks must be quick and not raise."""

    def __init__(
        self, address: BrokerAddress, settings: BrokerSettings | None = None, is_quiet: bool = False
    ) -> None:
        self.address, self.problem, self._is_quiet = address, "", is_quiet
        # MQTT 3.1.1, which the embedded broker needs.
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.reconnect_delay_set(min_delay=1, max_delay=2)
        client.connect_timeout = 2
        client.max_inflight_messages_set(100)
        settings = settings or BrokerSettings()
        if settings.url and BrokerAddress.parse(settings.url) != address:
            settings = BrokerSettings()  # one broker's credentials are not for another
        if address.tls:
            client.tls_set_context(_tls(settings))
        if settings.username:
            if not (address.tls or address.is_loopback or settings.allow_unencrypted_password):
                raise InputError(f"a login would go to {address} unencrypted; use mqtts://")
            password = secret("KINECOACH_BROKER_PASSWORD", settings.password_file)
            client.username_pw_set(settings.username, password)

    def start(
        self, on_connect: Callable[[], object], on_message: Callable[[MQTTMessage], None]
    ) -> None:
        """Connect in the background, and call `on_connect` on each connection."""

        def answered(
            _client: object, _data: object, _flags: object, reason: ReasonCode, _: object
        ) -> None:
            self._note(f"refuses the connection: {reason}" if reason.is_failure else "")
            if not reason.is_failure:
                on_connect()

        self.client.on_connect = answered
        # paho calls this while it handles the error, and passes nothing on.
        self.client.on_connect_fail = lambda *_: self._note(f"cannot be reached: {sys.exception()}")
        self.client.on_message = lambda _client, _data, message: on_message(message)
        self.client.connect_async(self.address.host, self.address.port, keepalive=10)
        self.client.loop_start()

    def close(self) -> None:
        """Disconnect at once: the network thread ends by itself, even on a stalled broker."""
        self.client.on_connect_fail = None
        self.client.disconnect()

    def _note(self, problem: str) -> None:
        if problem and problem != self.problem and not self._is_quiet:
            _log.warning("%s %s; trying on", self.address, problem)
        self.problem = problem


def _tls(settings: BrokerSettings) -> ssl.SSLContext:
    """Verifies the certificate and the host name."""
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise InputError(
            f"the broker's ca_file, cert_file or key_file is unusable: {error}"
        ) from error
    return context
