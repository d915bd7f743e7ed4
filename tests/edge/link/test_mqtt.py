import queue
import time

import msgspec
import pytest

from benchmarks.treadmill import with_fault
from kinecoach.errors import InputError
from kinecoach.events import Tracking
from kinecoach.formats import read_recording
from kinecoach.link.address import BrokerAddress, topic
from kinecoach.link.client import client_for
from kinecoach.link.publisher import Publisher
from kinecoach_monitor.subscriber import subscribed
from tests.support import events_in, saved


def test_mosquitto_delivers_what_run_prints(data, kinecoach, mosquitto, tmp_path):
    squats, runner = data / "azure-kinect/squats_12.csv", data / "treadmill/runner02_35.csv"
    stiff = saved(with_fault(read_recording(runner), "left", "stiff knee"), tmp_path / "stiff.csv")
    kinecoach("teach", squats, "--pose", "squat@6", "-o", lesson := tmp_path / "squat.lesson")
    broker, received, kinds = mosquitto.start(), queue.Queue(), set()
    with subscribed(broker, lambda *message: received.put(message)):
        for name, source in ((lesson, squats), ("running", stiff)):
            options = "--fast", "--json", "--broker", broker, "--device", "gym-1"
            result = kinecoach("run", name, "--source", source, *options)
            assert result.stderr == ""
            for printed in events_in(result.stdout):
                where, event = received.get(timeout=10)
                leaf = "summary" if printed["type"] == "summary" else "events"
                assert (where, msgspec.to_builtins(event)) == (
                    f"kinecoach/v1/gym-1/{leaf}",
                    printed,
                )
                kinds.add(printed["type"])
    assert kinds >= {"attempt", "cycle", "feedback", "summary"}


def test_events_wait_for_a_broker_that_starts_late(mosquitto):
    publisher = Publisher(mosquitto.address, "late", "x")
    for seq in range(50):
        publisher.publish(Tracking(t=0, seq=seq, state="tracked"))
    time.sleep(0.3)
    broker = mosquitto.start()
    assert publisher.close() == 0

    retained, client = queue.Queue(), client_for(broker)
    client.on_connect = lambda *_: client.subscribe(topic("late", "status"))
    client.on_message = lambda _client, _data, message: retained.put(message.payload)
    client.loop_start()
    assert retained.get(timeout=10) == b"stopped"
    client.disconnect()
    client.loop_stop()


def test_what_never_arrived_is_counted(mosquitto):
    publisher = Publisher(mosquitto.address, "alone", "x")
    publisher.publish(Tracking(t=0, state="tracked"))
    assert publisher.close(patience=0.2) == 1


@pytest.mark.parametrize("device", ["", "a/b", "#", "+", "$SYS", "a\n"])
def test_a_device_id_cannot_reach_other_topics(device):
    with pytest.raises(InputError):
        topic(device, "events")


def test_broker_addresses():
    assert BrokerAddress.parse("mqtts://localhost") == ("localhost", 8883, True)
    for url in (
        "localhost:1883",
        "http://localhost",
        "mqtt://localhost:port",
        "mqtt://a:secret@localhost",
    ):
        with pytest.raises(InputError) as refusal:
            BrokerAddress.parse(url)
        assert "secret" not in str(refusal.value)
