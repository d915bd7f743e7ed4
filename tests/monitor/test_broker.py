import queue

from kinecoach.events import Tracking
from kinecoach.link.address import topic
from kinecoach.link.client import client_for
from kinecoach.link.publisher import Publisher
from kinecoach_monitor.broker import embedded_broker
from kinecoach_monitor.subscriber import subscribed


def test_the_embedded_broker_carries_events_past_a_malformed_message():
    received, event = queue.Queue(), Tracking(t=1.5, state="lost", reason="nobody")
    with embedded_broker() as broker, subscribed(broker, lambda _, one: received.put(one)):
        assert broker.host == "127.0.0.1"
        stranger = client_for(broker)
        stranger.reconnect()
        stranger.loop_start()
        stranger.publish(topic("other", "events"), b"\xff{", qos=1).wait_for_publish(10)
        stranger.disconnect()
        stranger.loop_stop()
        publisher = Publisher(broker, "one", "x")
        publisher.publish(event)
        assert publisher.close() == 0
        assert received.get(timeout=10) == event
