"""A seeded walk through a practice's life, checked at each step against a plain model of it.

The store, the devices' journals and their learners are real. Messages are carried by hand, and
the clock is the test's own.
"""

import io
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from unicodedata import normalize

import msgspec
import pytest

from kinecoach.coaching.coach import Coach
from kinecoach.device.learners import LearnerStore
from kinecoach.lesson.file import load_lesson
from kinecoach.link.journal import Journal, Message
from kinecoach.link.messages import Opening, Sync
from kinecoach.link.outbox import Outbox
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.backup import write_backup
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered
from kinecoach_monitor.store.restoring import restore_backup
from tests.monitoring import files_with

NAMES = "Annabel", "Zoë Ström", "Benedikt", "Cleopatra"
SUMMARY = Coach(load_lesson("running"), "").summary()


@dataclass(eq=False)
class Person:
    id: str
    name: str
    limit: int
    sessions: set = field(default_factory=set)


class Device:
    def __init__(self, state):
        state.mkdir()
        self.state, self.is_online, self.waiting = state, True, set()
        self.names = {}  # of each person, when it last heard of them
        self.journal = Journal(state / "journal")
        self.outbox, self.learners = Outbox(self.journal), LearnerStore(state)

    def restart(self):
        self.journal.close()
        self.journal = Journal(self.state / "journal")
        self.outbox, self.learners = Outbox(self.journal), LearnerStore(self.state)


class Practice:
    def __init__(self, seed, new_database, folder, stack):
        self.random, self.people, self.backups, self.count = Random(seed), [], [], 0
        self._new_database, self._stack = new_database, stack
        self.open()
        self.devices = [Device(folder / name) for name in ("one", "two")]

    def open(self):
        self.place = self._new_database()
        self.database = self._stack.enter_context(opened(self.place))

    def typed(self, name):
        cased = self.random.choice([str, str.lower, str.upper])(name)
        return normalize(self.random.choice(["NFC", "NFD"]), cased)

    def free_name(self):
        free = [name for name in NAMES if all(one.name != name for one in self.people)]
        return self.random.choice(free) if free else None

    def create(self, _):
        if name := self.free_name():
            with self.database.writing() as db:
                self.people.append(Person(learners.named_or_new(db, name).id, name, 0))
            self.prescribe(self.people[-1])

    def prescribe(self, person):
        person.limit = self.random.randrange(20, 120)
        with self.database.writing() as db:
            record = learners.named(db, self.typed(person.name))
            learners.prescribe(db, record, f"limits.knee_flexion.max = {person.limit}")

    def rename(self, person):
        if name := self.free_name():
            with self.database.writing() as db:
                learners.rename(db, learners.named(db, self.typed(person.name)), name)
            self.database.scrub()
            person.name = name

    def delete(self, person):
        with self.database.writing() as db:
            learners.erase(db, learners.named(db, self.typed(person.name)))
        self.database.scrub()
        self.people.remove(person)

    def practise(self, person):
        device = self.random.choice(self.devices)
        name = device.names.get(person, person.name)
        if any(device.names.get(one) == name for one in self.people if one is not person):
            return  # on this device's screen, that is still somebody else's name
        self.count += 1
        known, session = device.learners.find(self.typed(name)), f"s{self.count}"
        opening = Opening(session=session, title="x", learner=known.name, learner_id=known.id)
        summary = msgspec.structs.replace(SUMMARY, session=session, seq=1, learner=known.name)
        device.outbox.open(opening, body := msgspec.json.encode(summary))
        device.outbox.add(Message(session, 1, "summary", body), True)
        device.outbox.save()
        person.sessions.add(session), device.waiting.add(session)

    def switch(self, _):
        device = self.random.choice(self.devices)
        device.is_online = not device.is_online
        device.restart()

    def back_up(self, _):
        write_backup(self.database, file := io.BytesIO())
        self.backups.append(file.getvalue())

    def restore(self, _):
        if self.backups:
            report = restore_backup(self.database, io.BytesIO(self.random.choice(self.backups)))
            assert not report.added

    def move_house(self, _):
        self.back_up(_)
        self.open()
        restore_backup(self.database, io.BytesIO(self.backups[-1]))

    def connect(self, device):
        with self.database.reading() as db:
            roster = learners.roster(db)
        device.learners.reconcile(msgspec.structs.replace(roster, clock=time.time()))
        device.names = {one: one.name for one in self.people}
        while device.outbox.backlog:
            items = [
                msgspec.json.decode(body, type=Opening)
                if leaf == "opening"
                else Numbered(msgspec.json.decode(body, type=Envelope), body.decode())
                for leaf, body in device.outbox.due(100)
            ]
            items.append(Sync(device.outbox.awaited()))
            with self.database.writing() as db:
                acks = Intake(db, [(device.state.name, item) for item in items]).acks
            device.outbox.acknowledge(acks[device.state.name])
            device.outbox.save()
        device.waiting.clear()

    def check(self):
        waiting = set().union(*(device.waiting for device in self.devices))
        with self.database.reading() as db:
            roster, stored = learners.roster(db), history.find(db, history.Search())
            assert all(history.events(db, one.id)[-1].learner for one in stored)
        assert {
            one.id: (one.name, one.prescription.limits["knee_flexion"].max)
            for one in roster.learners
        } == {one.id: (one.name, one.limit) for one in self.people}
        assert {one.id: one.learner_id for one in stored} == {
            session: one.id for one in self.people for session in one.sessions - waiting
        }
        online = [one for one in self.devices if one.is_online]
        for name in set(NAMES) - {one.name for one in self.people}:
            assert files_with(name, Path(self.place), *(one.state for one in online)) == []
        for device in online:
            assert sorted(device.learners.offered) == sorted(one.name for one in self.people)
            for person in self.people:
                held = device.learners.find(self.typed(person.name)).prescription
                assert held.limits["knee_flexion"].max == person.limit


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_and_nothing_revived(seed, new_database, tmp_path, monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    weights = {"create": 4, "prescribe": 2, "rename": 3, "delete": 3, "practise": 10, "switch": 3}
    weights |= {"back_up": 2, "restore": 2, "move_house": 0.5}
    with ExitStack() as stack:
        practice = Practice(seed, new_database, tmp_path, stack)
        for step in practice.random.choices(list(weights), list(weights.values()), k=120):
            now[0] += 60
            person = practice.random.choice(practice.people or [None])
            getattr(practice, step if person else "create")(person)
            now[0] += 60
            for device in practice.devices:
                if device.is_online:
                    practice.connect(device)
            practice.check()
    assert practice.count > 20
