"""An MQTT client that connects, and reconnects, in its own thread."""

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from kinecoach.link.address import BrokerAddress


def client_for(broker: BrokerAddress) -> Client:
    """Not yet started: set its callbacks, then call `loop_start`."""
    client = Client(CallbackAPIVersion.VERSION2)  # MQTT 3.1.1, which the embedded broker needs
    if broker.tls:
        client.tls_set()  # verifies the certificate and the host name
    client.reconnect_delay_set(min_delay=1, max_delay=4)
    client.connect_timeout = 3
    client.connect_async(broker.host, broker.port, keepalive=15)
    return client
