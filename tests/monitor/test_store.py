"""The store, on SQLite and on a real PostgreSQL."""

import io
import time
from datetime import date, timedelta
from random import Random

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.link.messages import Chunk, Opening, Sync
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.reports import Session, progress, report_page
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.backup import write_backup
from kinecoach_monitor.store.brief import brief_of
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.history import Search
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered
from kinecoach_monitor.store.library import Library
from kinecoach_monitor.store.restoring import restore_backup
from kinecoach_monitor.store.schema import METADATA
from tests.support import pose_lesson, repeating

LESSON, DAY = pose_lesson("squat"), 86_400


@pytest.fixture
def database(new_database):
    with opened(new_database()) as database:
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
        (series,) = progress.by_movement(history.find(db, Search("Anna")))
    weeks = series.weeks
    assert [week.angles["left_knee_flexion"].peak for week in weeks] == pytest.approx(
        [100, 81, 62], abs=3
    )
    assert [week.is_new_lesson for week in weeks] == [True, False, False]


def test_a_moved_session_stays_moved(database):
    *early, summary = session("a", "Wrong")
    store(database, early + recording("r", "a", "Wrong"))
    with database.writing() as db:
        learners.move_session(db, "a", learners.add(db, "Anna"))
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
        learners.prescribe(db, learners.named(db, "Annabel"), "sets = 2")
    earlier = backup_of(database)
    with database.writing() as db:
        learners.erase(db, learners.named(db, "Annabel"))
    database.scrub()
    assert not any(b"Annabel" in path.read_bytes() for path in tmp_path.glob("db*"))

    unsent, headless = session("c", "Annabel", age=3600), session("d", "Annabel")[1:]
    ack = store(database, hers + unsent + headless).acks["gym"]
    assert (
        ack.stored["a"] == ack.stored["c"] == ack.stored["d"] == len(headless)
    )  # so it is dropped
    assert not restore_backup(database, earlier).added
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
        assert restore_backup(other, io.BytesIO(whole)).lines() == [
            "Restored 1 session, 1 recording, 1 learner, 1 lesson version."
        ]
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


def test_a_summary_ahead_of_its_opening_waits_where_the_name_has_changed_hands(database):
    old, new = session("old", "Anna", age=60), session("new", "Anna")
    with database.writing() as db:
        learners.erase(db, learners.add(db, "Anna"))
    store(database, [old[-1], new[-1]])
    store(database, old + new)
    assert names(database) == names(database, learner="Anna") == ["new"]


def test_a_session_that_may_be_either_annas_is_kept_under_nobody(database):
    with database.writing() as db:
        learners.erase(db, learners.add(db, "Anna"))
        learners.add(db, "Anna")
    opening, *events = session("undated", "Anna")
    store(database, [msgspec.structs.replace(opening, is_dated=False), *events])
    assert (names(database), names(database, learner="Anna")) == (["undated"], [])
    with database.reading() as db:
        assert history.events(db, "undated")[-1].learner is None


def test_a_message_that_comes_late_takes_the_place_of_its_hole(database):
    opening, first, *rest = session("a", None)
    hole = numbered({"type": "lost", "session": "a", "seq": 1, "t": 0})
    for items, lost in (([opening, hole, *rest], 1), ([hole], 1), ([first], 0), ([hole], 0)):
        store(database, items)
        with database.reading() as db:
            stream = history.stream_named(db, "a")
        assert (stream.lost, stream.is_complete) == (lost, not lost)


def test_a_restored_lesson_does_not_displace_the_one_in_use(database, tmp_path):
    own = Library(database).add(LESSON)
    with opened(str(tmp_path / "other")) as other:
        theirs = Library(other).add(pose_lesson("squat", hold=1))
        report = restore_backup(database, backup_of(other))
    assert [one.checksum for one in Library(database).versions()] == [own, theirs]
    assert "The lesson poses stays as it is here" in report.lines()[1]


@pytest.mark.parametrize("movement", ["squat", "running"])
def test_a_summary_of_the_first_moment_is_completed_from_the_events(database, movement):
    lesson = LESSON if movement == "squat" else load_lesson("running")
    take = repeating("squat", 3) if movement == "squat" else SimulatedLearner().run(6).record()
    limit = Prescription(limits={"left_knee_flexion": Limit(max=60)})
    coach = Coach(lesson, "a", prescription=limit)
    checkpoint = coach.summary()
    *events, whole = coach.replay(take)
    checkpoint.seq, checkpoint.interrupted = whole.seq, True
    store(database, [numbered(checkpoint)])
    store(database, [*map(numbered, events)])
    with database.reading() as db:
        brief, events = history.stream_named(db, "a").brief, history.events(db, "a")
    right = brief_of(whole).movements[movement]
    assert (brief.count, brief.score) == (right.count, pytest.approx(right.score, abs=0.02))
    assert brief.movements[movement].angles == pytest.approx(right.angles, abs=1.5)
    assert "left knee flexion was passed" in brief.limits_passed[0]
    assert f"{right.count} {'attempts' if movement == 'squat' else 'cycles'}" in report_page(
        "cut", [Session("a", events)]
    )


def test_absurd_numbers_do_not_stop_the_store(database):
    opening, *items = session("a", None)
    messages = [msgspec.json.decode(item.body) for item in items]
    messages[-1]["poses"]["squat"]["attempts"], messages[-1]["interrupted"] = 0, True
    store(database, [opening, *(numbered(one | {"score": 1e308}) for one in messages)])
    with database.reading() as db:
        assert history.stream_named(db, "a").is_complete
        assert len(history.events(db, "a")) == len(items)
