"""Reading stored sessions and recordings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, Select, select

from kinecoach.events import AnyEvent, Event
from kinecoach.link.messages import Chunk
from kinecoach_monitor.store.brief import Brief
from kinecoach_monitor.store.schema import messages, streams

_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(AnyEvent)
_BRIEF = msgspec.json.Decoder(Brief)


class Stream(NamedTuple):
    id: str
    device: str
    kind: str
    started: float
    title: str
    checksum: str
    learner: str | None
    shows: str | None
    stored: int
    last: int | None
    brief: Brief | None

    @property
    def is_complete(self) -> bool:
        return self.last is not None and self.stored >= self.last


@dataclass(frozen=True)
class Search:
    """An empty field matches everything. Days are the monitor's, and inclusive."""

    learner: str = ""
    lesson: str = ""
    device: str = ""
    since: date | None = None
    until: date | None = None


def find(
    db: Connection, search: Search, kind: str = "session", limit: int | None = None, skip: int = 0
) -> list[Stream]:
    """The latest first."""
    query = _listing().where(streams.c.kind == kind)
    for column, wanted in (
        (streams.c.learner, search.learner),
        (streams.c.title, search.lesson),
        (streams.c.device, search.device),
    ):
        query = query.where(column == wanted) if wanted else query
    if search.since:
        query = query.where(streams.c.started >= _midnight(search.since))
    if search.until:
        query = query.where(streams.c.started < _midnight(search.until + timedelta(days=1)))
    query = query.order_by(streams.c.started.desc()).limit(limit).offset(skip)
    return [_stream(row) for row in db.execute(query)]


def stream_named(db: Connection, name: str) -> Stream | None:
    return next(map(_stream, db.execute(_listing().where(streams.c.id == name))), None)


def recording_of(db: Connection, session: str) -> Stream | None:
    return next(map(_stream, db.execute(_listing().where(streams.c.shows == session))), None)


def lesson_names(db: Connection) -> list[str]:
    query = select(streams.c.title).where(streams.c.kind == "session").distinct()
    return sorted(filter(None, db.scalars(query)), key=str.casefold)


def bodies(db: Connection, name: str, after: int = 0) -> Iterator[str]:
    wanted = (messages.c.stream == name) & (messages.c.seq > after)
    query = select(messages.c.body).where(wanted).order_by(messages.c.seq)
    return iter(db.scalars(query))


def events(db: Connection, session: str, after: int = 0) -> list[Event]:
    return [event for body in bodies(db, session, after) if (event := event_in(body))]


def event_in(body: str) -> Event | None:
    """None for one that this version cannot read."""
    with suppress(msgspec.ValidationError):
        return _EVENT.decode(body)
    return None


def recording_text(db: Connection, name: str) -> str:
    """Chunks that a full disk has cost are a gap in time."""
    texts = []
    for body in bodies(db, name):
        with suppress(msgspec.ValidationError):
            texts.append(msgspec.json.decode(body, type=Chunk).text)
    return "".join(texts)


def _listing() -> Select[Any]:
    return select(*(streams.c[field] for field in Stream._fields))


def _stream(row: Row[Any]) -> Stream:
    return Stream._make((*row[:-1], _BRIEF.decode(row[-1]) if row[-1] else None))


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()
