"""Real processes and a real Mosquitto."""

import json
import signal
import time

from harness.processes import eventually
from harness.soak import soak
from kinecoach.coaching.coach import Coach
from kinecoach.events import Tracking
from kinecoach.lesson.file import load_lesson
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.messages import Opening
from kinecoach.link.uplink import Uplink
from tests.support import listening


def sending(broker, folder, count, device="gym"):
    uplink, summary = (
        Uplink(device, Journal(folder and folder / "journal"), Connection(broker)),
        Coach(load_lesson("running"), "s").summary(),
    )
    uplink.start([])
    if count:
        uplink.open(Opening(session="s", title="running"), summary)
        for seq in range(1, count):
            uplink.send(Tracking(session="s", seq=seq, t=seq, state="tracked"))
        summary.seq = count
        uplink.send(summary)
    return uplink


def test_kills_lose_nothing_that_was_journalled(mosquitto, monitor, tmp_path):
    happened, _ = soak(mosquitto, monitor, tmp_path, rounds=7, seed=1)
    assert happened["interrupted"] >= 1
    assert happened["events"] > 50


def test_the_monitor_is_away_for_5000_events(mosquitto, monitor, tmp_path):
    with listening(mosquitto.start(), "summary") as (_, received):
        uplink = sending(mosquitto.address, tmp_path, 5000)
        received.get(timeout=30)
    monitor.start()
    assert uplink.close(30) == 0
    assert [event["seq"] for event in monitor.events("s")] == list(range(1, 5001))
    assert "replayed" not in monitor.events("s")[0]


def test_a_stalled_broker_holds_nobody_up_and_loses_nothing(mosquitto, monitor, tmp_path):
    mosquitto.start()
    monitor.start()
    mosquitto.process.send_signal(signal.SIGSTOP)
    assert sending(mosquitto.address, tmp_path, 300).close(0.5) == 300
    mosquitto.process.send_signal(signal.SIGCONT)
    assert sending(mosquitto.address, tmp_path, 0).close(30) == 0
    assert len(monitor.events("s")) == 300


def test_bad_messages_are_counted_and_good_ones_stored_in_order(mosquitto, monitor):
    event = {"type": "novel", "session": "s", "t": 1.5}
    bad = [b"\xff{", b"[]", b'{"type":"x","session":"../s","seq":1,"t":0}', b"[" * 100_000]
    bad += [
        json.dumps(event | {"seq": 9} | more)
        for more in ({"x": " " * (5 << 20)}, {"x": float("nan")})
    ]
    with listening(mosquitto.start(), "ack") as (client, acks):
        monitor.start()
        for payload in bad + [json.dumps(event | {"seq": seq}) for seq in (3, 1, 1, 2, 5)]:
            client.publish("kinecoach/v1/gym/events", payload, 1)
        eventually(lambda: json.loads(acks.get(timeout=10)[1])["stored"] == {"s": 3})
    eventually(lambda: len(monitor.events("s")) == 4)
    assert monitor.events("s") == [event | {"seq": seq} for seq in (1, 2, 3, 5)]
    assert b"dropped: 6" in monitor.request("/")[1]
    assert monitor.request("/sessions/s")[0] == 200


def test_two_devices_under_one_id_are_reported(mosquitto, monitor):
    mosquitto.start()
    monitor.start()
    first = sending(mosquitto.address, None, 0)
    time.sleep(2.5)
    assert b"Two devices" not in monitor.request("/")[1]
    second = sending(mosquitto.address, None, 0)
    eventually(lambda: b"Two devices use this id" in monitor.request("/")[1])
    first.close(0), second.close(0)


def test_other_sites_can_neither_read_nor_command(mosquitto, monitor):
    monitor.start()
    assert b"cannot be reached" in monitor.request("/")[1]
    assert monitor.request("/api/sessions", Host="rebound.test")[0] == 403
    foreign = {"Origin": "http://other.test"}
    assert (
        monitor.request("/learner/prescribe?name=x", "POST", "prescription=", **foreign)[0] == 403
    )
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    assert monitor.request("/devices/gym/stream", **foreign, **socket)[0] == 403
    assert (
        monitor.request("/learner/prescribe?name=x", "POST", "prescription=", Origin=monitor.page)[
            0
        ]
        == 200
    )
