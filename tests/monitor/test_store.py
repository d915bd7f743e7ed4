"""The store, on SQLite and on a real PostgreSQL."""

import io
import time
from datetime import date, timedelta
from random import Random
from uuid import uuid4

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.link.messages import Chunk, Opening, Sync
from kinecoach_monitor.reports import progress
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.backup import restore_backup, write_backup
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.history import Search
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered
from kinecoach_monitor.store.library import Library
from kinecoach_monitor.store.schema import METADATA
from tests.support import pose_lesson, repeating

LESSON, DAY = pose_lesson("squat"), 86_400


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    place = str(tmp_path / "db")
    if request.param == "postgresql":
        server, name = request.getfixturevalue("postgres"), f"t{uuid4().hex}"
        engine = create_engine(
            server.replace(":", "+pg8000:", 1) + "/postgres", isolation_level="AUTOCOMMIT"
        )
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        engine.dispose()
        place = f"{server}/{name}"
    with opened(place) as database:
        yield database


def numbered(message):
    body = msgspec.json.encode(message)
    return Numbered(msgspec.json.decode(body, type=Envelope), body.decode())


def session(name, learner, age=0.0, depth=1.0, lesson=LESSON):
    events = Coach(lesson, name, learner=learner).replay(repeating("squat", 2, depth=depth))
    return [Opening(session=name, title="poses", learner=learner, age=age), *map(numbered, events)]


def recording(name, of, learner):
    chunk = Chunk(session=name, seq=1, text="time\n", is_last=True)
    return [
        Opening(session=name, kind="recording", title="x", of=of, learner=learner),
        numbered(chunk),
    ]


def store(database, items, device="gym"):
    with database.writing() as db:
        return Intake(db, [(device, item) for item in items])


def names(database, kind="session", **search):
    with database.reading() as db:
        return [one.id for one in history.find(db, Search(**search), kind)]


def backup_of(database):
    write_backup(database, file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_the_migrations_give_the_schema(database):
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), METADATA) == []


def test_each_message_is_stored_once_in_any_order(database):
    items = session("a", "Anna")
    shuffled = Random(0).sample(items * 3, 3 * len(items))
    for start in range(0, len(shuffled), 2):
        store(database, shuffled[start : start + 2])
    with database.reading() as db:
        assert list(history.bodies(db, "a")) == [item.body for item in items[1:]]
        (stream,) = history.find(db, Search("Anna"))
    assert (stream.is_complete, stream.brief.count) == (True, 2)


def test_a_gap_is_asked_for_and_a_strangers_session_refused(database):
    opening, first, _, third, *_ = session("a", None)
    ack = store(database, [opening, first, third, Sync({"a": 3, "unknown": 2})]).acks["gym"]
    assert (ack.stored, ack.missing) == ({"a": 1, "unknown": 0}, ["a", "unknown"])
    assert store(database, session("a", None)[2:3], device="other").refused == 1


def test_history_by_learner_lesson_and_date(database):
    store(
        database,
        session("old", "Anna", 10 * DAY) + session("new", "Anna") + session("his", "O'Ben\0", DAY),
    )
    assert names(database) == ["new", "his", "old"]
    assert names(database, learner="Anna", lesson="poses") == ["new", "old"]
    assert names(database, learner="O'Ben?") == ["his"]
    assert names(database, until=date.today() - timedelta(5)) == ["old"]
    assert names(database, since=date.today() - timedelta(5)) == ["new", "his"]


def test_progress_in_degrees_with_a_change_of_lesson(database):
    for name, days, depth in (("a", 21, 0.6), ("b", 14, 0.8), ("c", 0, 1.0)):
        store(
            database,
            session(
                name,
                "Anna",
                days * DAY,
                depth,
                pose_lesson("squat", hold=1) if name == "c" else LESSON,
            ),
        )
    with database.reading() as db:
        weeks = progress.by_week(progress.by_movement(history.find(db, Search("Anna")))["squat"])
    assert [week.angles["left_knee_flexion"] for week in weeks] == pytest.approx(
        [100, 81, 62], abs=3
    )
    assert [week.is_new_lesson for week in weeks] == [True, False, False]


def test_a_moved_session_stays_moved(database):
    *early, summary = session("a", "Wrong")
    store(database, early + recording("r", "a", "Wrong"))
    with database.writing() as db:
        learners.move_session(db, "a", "Anna")
    store(database, [*early, summary])
    assert names(database, learner="Anna") + names(database, "recording", learner="Anna") == [
        "a",
        "r",
    ]
    with database.reading() as db:
        assert history.events(db, "a")[-1].learner == "Anna"


def test_a_deleted_learner_does_not_come_back(database, tmp_path):
    hers = session("a", "Annabel") + recording("r", "a", "Annabel")
    store(database, hers + session("b", "Ben"))
    with database.writing() as db:
        learners.prescribe(db, "Annabel", "sets = 2")
    earlier = backup_of(database)
    with database.writing() as db:
        learners.erase_learner(db, "Annabel")
    database.scrub()
    assert not any(b"Annabel" in path.read_bytes() for path in tmp_path.glob("db*"))

    unsent, headless = session("c", "Annabel", age=3600), session("d", "Annabel")[1:]
    ack = store(database, hers + unsent + headless).acks["gym"]
    assert (
        ack.stored["a"] == ack.stored["c"] == ack.stored["d"] == len(headless)
    )  # so it is dropped
    assert restore_backup(database, earlier) == 0
    assert names(database) + names(database, "recording") == ["b"]
    with database.reading() as db:
        assert list(learners.all_learners(db)) == ["Ben"]

    time.sleep(0.01)
    store(database, session("e", "Annabel"))  # somebody new of that name
    assert names(database, learner="Annabel") == ["e"]


def test_a_backup_restores_whole_into_another_database(database, tmp_path):
    store(database, session("a", "Anna") + recording("r", "a", "Anna"))
    checksum = Library(database).add(LESSON)
    whole = backup_of(database).getvalue()
    with opened(str(tmp_path / "other")) as other:
        with pytest.raises(InputError, match="cut off"):
            restore_backup(other, io.BytesIO(whole[:-30]))
        assert Library(other).versions() == []
        assert restore_backup(other, io.BytesIO(whole)) == 2
        assert Library(other).content(checksum) == Library(database).content(checksum)
        with other.reading() as copy, database.reading() as original:
            assert history.find(copy, Search()) == history.find(original, Search())
            assert history.events(copy, "a") == history.events(original, "a")


def test_backup_and_restore_as_commands(kinecoach, tmp_path):
    with opened(str(tmp_path / "db")) as database:
        store(database, session("a", "Anna"))
        kinecoach("monitor", "backup", "--db", tmp_path / "db", "-o", tmp_path / "copy")
    assert (
        "Restored 1 "
        in kinecoach("monitor", "restore", tmp_path / "copy", "--db", tmp_path / "new").stdout
    )
    refused = kinecoach(
        "monitor", "restore", tmp_path / "copy", "--db", tmp_path / "copy", status=2
    )
    assert "not a database" in refused.stderr
