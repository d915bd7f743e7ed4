"""Restoring through the pages, with devices on a real Mosquitto, on SQLite and PostgreSQL."""

import msgspec
import pytest

from harness.processes import eventually
from kinecoach.coaching.coach import Coach
from kinecoach.lesson.file import load_lesson
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.messages import Opening
from kinecoach.link.uplink import Uplink
from tests.monitoring import RUN, device_on, knee_limit, monitor_on
from tests.support import listening

EVENTS = Coach(load_lesson("running"), "s", learner="Anna").replay(RUN)


@pytest.fixture
def broker(mosquitto):
    return mosquitto.start()


def test_the_second_anna_survives_and_the_first_stays_deleted(broker, new_database, tmp_path):
    with device_on(None, tmp_path / "off", "off") as offline:
        offline.practise("Anna")
    with monitor_on(broker, new_database()) as pages:
        with device_on(broker, tmp_path / "gym") as device:
            pages.whole(device.practise("Anna").session)
            pages.delete("Anna")
            pages.limit("Anna", 60)
            stored = pages.whole(device.practise("Anna").session)
        backup = pages.backup()
    with device_on(None, tmp_path / "gym") as offline:
        waiting = offline.practise("Anna").session
    with monitor_on(broker, new_database()) as pages:
        assert pages.restore(backup) == ["Restored 1 session, 1 learner, 1 prescription."]
        assert pages.sessions() == {stored["session"]: stored}
        assert pages.restore(backup) == [
            "Restored nothing new.",
            "Left out, as already here: 1 session, 1 learner, 1 prescription.",
        ]
        for name in ("off", "gym"):
            with device_on(broker, tmp_path / name, name) as device:
                assert device.offered == ["Anna"]
        assert set(pages.sessions(learner="Anna")) == {stored["session"], waiting}
        assert len(pages.sessions()) == 2


def test_a_backups_deletions_take_nothing_from_a_live_monitor(broker, new_database, tmp_path):
    with monitor_on(broker, new_database()) as pages:
        pages.limit("Anna", 60)
        with device_on(broker, tmp_path / "gym") as device:
            stored = device.practise("Anna").session
        with device_on(None, tmp_path / "new", "new") as offline:
            waiting = offline.practise("anna").session
        before = pages.backup()
        pages.delete("Anna")
        pages.limit("Anna", 30)
        after = pages.backup()
    with monitor_on(broker, new_database()) as pages:
        pages.restore(before)
        assert pages.restore(after) == [
            "Restored 1 learner, 1 prescription.",
            "Left out 2 deletions of what is here: a restore deletes nothing.",
            "The backup's Anna is not the learner of that name here, and is now Anna (2).",
        ]
        with device_on(broker, tmp_path / "new", "new"):
            assert pages.whole(waiting)["learner"] == pages.whole(stored)["learner"] == "Anna"
        assert [pages.prescription(name)[-2:] for name in pages.learners()] == ["60", "30"]


def test_a_replaced_database_costs_no_limit(broker, new_database, tmp_path):
    with monitor_on(broker, new_database()) as pages:
        pages.limit("Anna", 60), pages.limit("Ben", 50)
        with device_on(broker, tmp_path / "gym"):
            backup = pages.backup()
    with monitor_on(broker, new_database()) as pages, device_on(broker, tmp_path / "gym") as device:
        pages.whole(device.practise("Anna").session)
        pages.about("ben", "prescribe", prescription="sets = 3\nlimits.knee_flexion.max = 70")
        assert knee_limit(device.practise("Anna")) == 60
        assert pages.restore(backup) == [
            "Restored 1 prescription.",
            "Left out, as already here: 2 learners.",
            "Merged two prescriptions for ben; the stricter limits hold.",
        ]
        eventually(lambda: knee_limit(device.practise("Ben")) == 50)
        assert pages.learners() == ["Anna", "ben"]


def test_a_database_replaced_in_mid_session_gets_all_of_it(broker, new_database, tmp_path):
    uplink = Uplink("gym", Journal(tmp_path / "journal"), Connection(broker))
    uplink.start([])
    uplink.open(Opening(session="s", title="running", learner="Anna"), EVENTS[-1])
    with listening(broker, "ack") as (_, acks), monitor_on(broker, new_database()):
        for event in EVENTS[:2]:
            uplink.send(event)
        eventually(lambda: b'"s":2' in acks.get(timeout=20)[1])
    with monitor_on(broker, new_database()) as pages:
        for event in EVENTS[2:]:
            uplink.send(event)
        assert uplink.close(20) == 0
        assert pages.whole("s")["learner"] == "Anna"
        assert pages.events("s") == msgspec.json.decode(msgspec.json.encode(EVENTS))


def test_holes_make_a_session_incomplete_until_a_restore_fills_them(broker, new_database):
    def publish(messages):
        with listening(broker, "ack") as (client, acks):
            for message in messages:
                client.publish("kinecoach/v1/gym/events", msgspec.json.encode(message), 1)
            eventually(lambda: b'"s":%d' % len(messages) in acks.get(timeout=20)[1])

    with monitor_on(broker, new_database()) as pages:
        publish(EVENTS[:2])
        backup = pages.backup()
    with monitor_on(broker, new_database()) as pages:
        publish([{"type": "lost", "session": "s", "seq": n, "t": 0} for n in (1, 2)] + EVENTS[2:])
        assert [(one["complete"], one["lost"]) for one in pages.sessions().values()] == [(False, 2)]
        assert "2 of this session's events are lost" in pages.text("/sessions/s")
        assert pages.restore(backup)[1].startswith("Filled in 2 messages")
        assert pages.whole("s")["lost"] == 0
        assert pages.events("s") == msgspec.json.decode(msgspec.json.encode(EVENTS))
