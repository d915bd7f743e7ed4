"""The outbox and its journal, with no network."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.errors import InputError
from kinecoach.link import outbox as module
from kinecoach.link.journal import Journal, Message
from kinecoach.link.messages import Ack, Opening
from kinecoach.link.outbox import Outbox

CLOSING = b'{"type":"summary","session":"%s","seq":0,"t":0,"interrupted":true}'


def fill(outbox, name, count, is_ended=True, padding=0):
    outbox.open(Opening(session=name, title="x"), CLOSING % name.encode())
    for seq in range(1, count + 1):
        payload = json.dumps({"type": "x", "session": name, "seq": seq, "text": " " * padding})
        outbox.add(Message(name, seq, "events", payload.encode()), is_ended and seq == count)
        outbox.save()


def sent(outbox, room=10_000):
    return [(leaf, json.loads(payload)) for leaf, payload in outbox.due(room)]


@given(st.lists(st.sampled_from(["lose", "deliver", "restart"]), max_size=20), st.integers(1, 30))
def test_everything_arrives_whatever_is_lost(mishaps, room):
    outbox, stored = Outbox(journal := Journal(None)), {"a": set(), "b": set()}
    fill(outbox, "a", 25), fill(outbox, "b", 25)
    for mishap in [*mishaps, *["deliver"] * 60]:
        for leaf, message in sent(outbox, room):
            if leaf == "events" and mishap == "deliver":
                stored[message["session"]].add(message["seq"])
        outbox.note_delivered()
        awaited = outbox.awaited()
        unbroken = {name: min(set(range(1, 27)) - stored[name]) - 1 for name in awaited}
        outbox.acknowledge(
            Ack(unbroken, [name for name in awaited if unbroken[name] < awaited[name]])
        )
        outbox.save()
        outbox = Outbox(journal) if mishap == "restart" else outbox
    assert stored == {"a": set(range(1, 26)), "b": set(range(1, 26))}
    assert (outbox.backlog, journal.streams()) == (0, [])


def test_a_crashed_session_is_closed_once():
    fill(Outbox(journal := Journal(None)), "a", 3, is_ended=False)
    Outbox(journal).save()
    leaf, last = sent(Outbox(journal))[-1]
    assert (leaf, last["seq"], last["interrupted"], last["replayed"]) == ("summary", 4, True, True)


def test_a_full_journal_is_reported_once_and_loses_nothing_while_memory_lasts(tmp_path, caplog):
    outbox = Outbox(Journal(tmp_path / "journal", megabytes=0.1))
    fill(outbox, "a", 50, padding=10_000)
    assert "full" in outbox.problem
    assert len(caplog.records) == 1
    assert [one["type"] for leaf, one in sent(outbox) if leaf == "events"] == ["x"] * 50
    outbox.acknowledge(Ack({"a": 50}))
    time.sleep(1.1)
    fill(outbox, "b", 1)
    assert (outbox.problem, outbox.backlog) == ("", 1)
    assert (tmp_path / "journal").stat().st_size <= 100_000


def test_what_memory_cannot_hold_either_is_named_as_lost(monkeypatch):
    monkeypatch.setattr(module, "_MOST_UNWRITTEN", 50_000)
    monkeypatch.setattr(module, "_RETRY", 0)
    fill(outbox := Outbox(Journal(None, megabytes=0.1)), "a", 50, padding=10_000)
    messages = [one for leaf, one in sent(outbox) if leaf == "events"]
    assert [one["seq"] for one in messages] == list(range(1, 51))
    assert [messages[index]["type"] for index in (0, 25, 49)] == ["x", "lost", "x"]


def test_a_wrong_clock_keeps_the_order(monkeypatch):
    journal, now = Journal(None), time.time()
    for name, clock in (("a", now - 5000), ("b", 60), ("c", now + 9e6), ("d", now - 100)):
        with monkeypatch.context() as patched:
            patched.setattr(time, "time", lambda clock=clock: clock)
            fill(Outbox(journal), name, 1)
    openings = [one for leaf, one in sent(Outbox(journal)) if leaf == "opening"]
    assert [one["age"] for one in openings] == pytest.approx([5000, 102, 101, 100], abs=0.5)
    assert [one["is_dated"] for one in openings] == [True, False, False, True]


def test_one_journal_has_one_user(tmp_path):
    first = Journal(tmp_path / "journal")
    with pytest.raises(InputError, match="in use"):
        Journal(tmp_path / "journal")
    first.close()
    assert Journal(tmp_path / "journal").instance == first.instance
