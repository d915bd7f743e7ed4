"""Reading stored sessions and recordings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, Select, select

from kinecoach.events import AnyEvent, Event, Summary
from kinecoach.learners.names import name_key
from kinecoach.link.messages import Chunk
from kinecoach_monitor.store.brief import Brief
from kinecoach_monitor.store.interrupted import completed
from kinecoach_monitor.store.schema import learners, messages, streams
from kinecoach_monitor.store.sides import by_side

_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(AnyEvent)
_BRIEF = msgspec.json.Decoder(Brief)


class Stream(NamedTuple):
    """A stream is a session or a recording; `schema.streams` explains the fields."""

    id: str
    device: str
    kind: str
    started: float
    title: str
    checksum: str
    learner: str | None  # the name
    learner_id: str | None
    is_moved: bool
    shows: str | None
    stored: int
    lost: int
    last: int | None
    brief: Brief | None

    @property
    def has_arrived(self) -> bool:
        """This is true once the device has sent all that it ever will."""
        return self.last is not None and self.stored >= self.last

    @property
    def is_complete(self) -> bool:
        """This is true if the stream has arrived, and none of its messages is lost."""
        return self.has_arrived and not self.lost


@dataclass(frozen=True)
class Search:
    """In a search, an empty field matches everything. Days are the monitor's, and inclusive."""

    learner: str = ""
    lesson: str = ""
    device: str = ""
    since: date | None = None
    until: date | None = None


def find(
    db: Connection, search: Search, kind: str = "session", limit: int | None = None, skip: int = 0
) -> list[Stream]:
    """Return the streams that match, the latest first."""
    query = _listing().where(streams.c.kind == kind)
    for column, wanted in (
        (learners.c.key, name_key(search.learner)),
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
    """Return the stream that has this id."""
    return next(map(_stream, db.execute(_listing().where(streams.c.id == name))), None)


def recording_of(db: Connection, session: str) -> Stream | None:
    """Return the recording that shows a session, if one was kept."""
    return next(map(_stream, db.execute(_listing().where(streams.c.shows == session))), None)


def lesson_names(db: Connection) -> list[str]:
    """Return the name of every lesson that a stored session used."""
    query = select(streams.c.title).where(streams.c.kind == "session").distinct()
    return sorted(filter(None, db.scalars(query)), key=str.casefold)


def bodies(db: Connection, name: str, after: int = 0) -> Iterator[str]:
    """Yield a stream's messages beyond the seq `after`, as they are stored."""
    wanted = (messages.c.stream == name) & (messages.c.seq > after)
    query = select(messages.c.body).where(wanted).order_by(messages.c.seq)
    return iter(db.scalars(query))


def events(db: Connection, session: str, after: int = 0) -> list[Event]:
    """Return a session's events beyond the seq `after`, with the summary mended if need be."""
    found = [event for body in bodies(db, session, after) if (event := event_in(body))]
    return [
        mended(one, found) if isinstance(one, Summary) and needs_mending(one) else one
        for one in found
    ]


def needs_mending(summary: Summary) -> bool:
    """Say whether a summary was cut off, or may be one in which 0.1.0 mixed up the sides."""
    return summary.interrupted or (summary.angle_version == 1 and bool(summary.poses))


def mended(summary: Summary, found: list[Event]) -> Summary:
    """Return such a summary as the session's events show that it should be."""
    with suppress(OverflowError):  # no device sends such numbers, but any client can
        summary = completed(summary, found) if summary.interrupted else summary
        summary = by_side(summary, found)
    return summary


def events_as_json(db: Connection, session: Stream) -> list[str]:
    """Return a session's messages as they came, except that an interrupted summary is completed."""
    found = list(bodies(db, session.id))
    if session.brief and session.brief.is_interrupted:
        summary = next(reversed(events(db, session.id)), None)
        if isinstance(summary, Summary) and isinstance(event_in(found[-1]), Summary):
            fields = msgspec.json.decode(found[-1]) | msgspec.to_builtins(summary)
            found[-1] = msgspec.json.encode(fields).decode()
    return found


def event_in(body: str) -> Event | None:
    """Decode an event, or return None for one that this version cannot read."""
    with suppress(msgspec.ValidationError):
        return _EVENT.decode(body)
    return None


def recording_text(db: Connection, name: str) -> str:
    """Return a recording as skeleton CSV, in which lost chunks are a gap in time."""
    texts = []
    for body in bodies(db, name):
        with suppress(msgspec.ValidationError):
            texts.append(msgspec.json.decode(body, type=Chunk).text)
    return "".join(texts)


def _listing() -> Select[Any]:
    columns = (learners.c.name if one == "learner" else streams.c[one] for one in Stream._fields)
    return select(*columns).select_from(
        streams.outerjoin(learners, streams.c.learner_id == learners.c.id)
    )


def _stream(row: Row[Any]) -> Stream:
    return Stream._make((*row[:-1], _BRIEF.decode(row[-1]) if row[-1] else None))


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()
