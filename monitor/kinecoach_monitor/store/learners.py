"""Learners: their prescriptions, moving a session to them, and deleting them for good."""

import time
from hashlib import sha256

import msgspec
from sqlalchemy import Connection, delete, func, select, update

from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import from_text
from kinecoach_monitor.store.database import insert
from kinecoach_monitor.store.schema import erased, messages, prescriptions, streams

_AT_ONCE = 500  # ids in one statement


def tidy(name: str) -> str:
    return printable(" ".join(name.split()))[:100]


def all_learners(db: Connection) -> dict[str, tuple[int, float | None]]:
    """Each one's number of sessions, and when the latest began."""
    query = (
        select(streams.c.learner, func.count(), func.max(streams.c.started))
        .where(streams.c.learner.is_not(None), streams.c.kind == "session")
        .group_by(streams.c.learner)
    )
    found: dict[str, tuple[int, float | None]]
    found = dict.fromkeys(db.scalars(select(prescriptions.c.learner)), (0, None))
    found |= {name: (count, latest) for name, count, latest in db.execute(query)}
    return dict(sorted(found.items(), key=lambda pair: pair[0].casefold()))


def known_as(db: Connection, typed: str) -> str:
    """The learner of that name in any letter case, so that their limits hold; or a new one."""
    name, known = tidy(typed), all_learners(db)
    alike = (one for one in known if one.casefold() == name.casefold())
    return name if name in known else next(alike, name)


def prescription_text(db: Connection, learner: str) -> str | None:
    text: str | None = db.scalar(
        select(prescriptions.c.text).where(prescriptions.c.learner == learner)
    )
    return text


def prescribe(db: Connection, learner: str, text: str) -> Prescription:
    if not learner:
        raise InputError("a learner needs a name")
    prescription = from_text(text, Prescription).checked()
    new = insert(db, prescriptions).values(learner=learner, text=text)
    db.execute(new.on_conflict_do_update(index_elements=["learner"], set_={"text": text}))
    return prescription


def move_session(db: Connection, session: str, learner: str | None) -> None:
    """With its recording. The name that it had is not kept."""
    own = (streams.c.id == session) | (streams.c.shows == session)
    db.execute(update(streams).where(own).values(learner=learner, is_moved=True))
    last = db.scalar(select(streams.c.last).where(streams.c.id == session))
    summary = (messages.c.stream == session) & (messages.c.seq == last)
    if body := db.scalar(select(messages.c.body).where(summary)):
        db.execute(update(messages).where(summary).values(body=renamed(body, learner)))


def renamed(summary: str, learner: str | None) -> str:
    return msgspec.json.encode(msgspec.json.decode(summary) | {"learner": learner}).decode()


def erase_learner(db: Connection, learner: str) -> None:
    """Whatever began under this name until now is refused from now on, too."""
    erase_streams(db, list(db.scalars(select(streams.c.id).where(streams.c.learner == learner))))
    db.execute(delete(prescriptions).where(prescriptions.c.learner == learner))
    note_erased(db, {key_of(learner): time.time()})


def erase_streams(db: Connection, names: list[str]) -> None:
    for start in range(0, len(names), _AT_ONCE):
        some = names[start : start + _AT_ONCE]
        some += db.scalars(select(streams.c.id).where(streams.c.shows.in_(some)))
        db.execute(delete(messages).where(messages.c.stream.in_(some)))
        db.execute(delete(streams).where(streams.c.id.in_(some)))
        note_erased(db, dict.fromkeys(some, time.time()))


def note_erased(db: Connection, times: dict[str, float]) -> None:
    new = insert(db, erased)
    later = new.on_conflict_do_update(
        index_elements=["key"], set_={"at": new.excluded.at}, where=erased.c.at < new.excluded.at
    )
    db.execute(later, [{"key": key, "at": at} for key, at in times.items()])


def erased_at(db: Connection, learner: str) -> float | None:
    at: float | None = db.scalar(select(erased.c.at).where(erased.c.key == key_of(learner)))
    return at


def key_of(learner: str) -> str:
    """No stream's id can look like this."""
    return f"#{sha256(learner.encode()).hexdigest()}"
