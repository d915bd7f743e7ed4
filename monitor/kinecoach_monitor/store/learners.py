"""Learners: finding, making, renaming and deleting them, and their prescriptions."""

import time
from hashlib import sha256
from typing import NamedTuple
from uuid import uuid4

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from kinecoach.errors import InputError
from kinecoach.learners.names import is_named_in, name_hash, name_key, tidy
from kinecoach.learners.roster import Alias, Directory, Learner, Roster
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import from_text
from kinecoach_monitor.store import erasing
from kinecoach_monitor.store.database import insert
from kinecoach_monitor.store.prescriptions import prescription_in
from kinecoach_monitor.store.schema import aliases, learners, lessons, streams
from kinecoach_monitor.store.settling import name_summary


class Record(NamedTuple):
    """This is a learner's row."""

    id: str
    name: str
    key: str
    created: float
    prescription: str | None  # TOML
    prescribed: float


class Listed(NamedTuple):
    """This is what the list of learners shows of one."""

    sessions: int
    latest: float | None  # when the latest session began


def all_learners(db: Connection) -> dict[str, Listed]:
    """Return every learner by name, in alphabetical order."""
    theirs = (streams.c.learner_id == learners.c.id) & (streams.c.kind == "session")
    query = (
        select(learners.c.name, func.count(streams.c.id), func.max(streams.c.started))
        .select_from(learners.outerjoin(streams, theirs))
        .group_by(learners.c.name)
    )
    rows = sorted(db.execute(query), key=lambda row: name_key(row[0]))
    return {name: Listed(count, latest) for name, count, latest in rows}


def named(db: Connection, name: str) -> Record | None:
    """Return the learner who has this name now, however it is typed."""
    return _record(db, learners.c.key == name_key(name))


def with_id(db: Connection, id: str) -> Record | None:
    """Return the learner who has this id."""
    return _record(db, learners.c.id == id)


def add(db: Connection, name: str, id: str | None = None, created: float | None = None) -> Record:
    """Make a learner, under a name that nobody has."""
    if not (name := tidy(name)):
        raise InputError("a learner needs a name")
    now = time.time()
    record = Record(id or uuid4().hex, name, name_key(name), created or now, None, 0.0)
    db.execute(learners.insert(), record._asdict())
    return record


def named_or_new(db: Connection, name: str) -> Record:
    """Return the learner of this name, who is made if there is none."""
    return named(db, name) or add(db, name)


def prescribe(db: Connection, learner: Record, text: str) -> None:
    """Check a prescription and keep it."""
    from_text(text, Prescription).checked()
    # Devices tell the later of two by this time, so it must rise even if the clock is put back.
    now = max(time.time(), learner.prescribed + 0.001)
    change = update(learners).where(learners.c.id == learner.id)
    db.execute(change.values(prescription=text, prescribed=now))


def rename(db: Connection, learner: Record, name: str) -> None:
    """Rename a learner. What began under the old name until now still finds its way to them."""
    if not (name := tidy(name)):
        raise InputError("a learner needs a name")
    if (other := named(db, name)) and other.id != learner.id:
        raise InputError(f"another learner is called {other.name}; choose another name")
    if not other:
        add_alias(db, Alias(name_hash(learner.name), time.time(), learner.id))
    change = update(learners).where(learners.c.id == learner.id)
    db.execute(change.values(name=name, key=name_key(name)))
    for session in _streams_of(db, learner):
        name_summary(db, session)


def move_session(db: Connection, session: str, learner: Record | None) -> None:
    """Give a session to another learner or to nobody, with its recording and lessons from that."""
    own, owner = (streams.c.id == session) | (streams.c.shows == session), learner and learner.id
    db.execute(update(streams).where(own).values(learner_id=owner, is_moved=True))
    taught = lessons.c.source.in_(select(streams.c.id).where(own))
    db.execute(update(lessons).where(taught).values(taught_by=owner))
    name_summary(db, session)


def erase(db: Connection, learner: Record) -> None:
    """Delete a learner with all their streams, and refuse whatever they began until now.

    Lessons are left, for the coach to decide on. Those that bear the name are marked as theirs.
    """
    erasing.erase_streams(db, _streams_of(db, learner))
    db.execute(delete(learners).where(learners.c.id == learner.id))
    db.execute(update(aliases).where(aliases.c.learner == learner.id).values(learner=None))
    for key in (learner.id, name_hash(learner.name)):
        add_alias(db, Alias(key, time.time(), None))
    titles = set(db.scalars(select(lessons.c.name)))
    bearing = lessons.c.name.in_([one for one in titles if is_named_in(learner.name, one)])
    unmarked = bearing & lessons.c.taught_by.is_(None)
    db.execute(update(lessons).where(unmarked).values(taught_by=learner.id))


def add_alias(db: Connection, alias: Alias) -> None:
    """Keep an alias, unless it is there."""
    db.execute(insert(db, aliases).on_conflict_do_nothing(), msgspec.structs.asdict(alias))


def directory(db: Connection) -> Directory:
    """Return what finds learners by their former ids and names too. It has no prescriptions."""
    everybody = [Learner(*row) for row in db.execute(select(learners.c.id, learners.c.name))]
    return Directory(everybody, _aliases(db))


def roster(db: Connection) -> Roster:
    """Return all that devices need to know of learners and deletions."""
    records = map(Record._make, db.execute(select(learners).order_by(learners.c.id)))
    whole = Roster(
        learners=[
            Learner(one.id, one.name, prescription_in(one.prescription), one.prescribed)
            for one in records
        ],
        aliases=_aliases(db),
        deleted_lessons=erasing.erased_lessons(db),
    )
    whole.digest = sha256(msgspec.json.encode(whole)).hexdigest()[:32]
    return whole


def _aliases(db: Connection) -> list[Alias]:
    query = select(aliases).order_by(aliases.c.until, aliases.c.key)
    return [Alias(*row) for row in db.execute(query)]


def _record(db: Connection, wanted: ColumnElement[bool]) -> Record | None:
    return next(map(Record._make, db.execute(select(learners).where(wanted)).all()), None)


def _streams_of(db: Connection, learner: Record) -> list[str]:
    return list(db.scalars(select(streams.c.id).where(streams.c.learner_id == learner.id)))
