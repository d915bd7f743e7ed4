"""Working out a stream's row from its messages, whether a device or a backup brought them."""

from contextlib import suppress

import msgspec
from sqlalchemy import Connection, select, update

from kinecoach.coaching.lines import printable
from kinecoach.events import Summary
from kinecoach.learners.names import name_key
from kinecoach_monitor.store import history
from kinecoach_monitor.store.brief import Brief, brief_of
from kinecoach_monitor.store.schema import messages, streams

LOST = '{"type":"lost"'  # how the message begins that a device sends for one it no longer has


def settle(db: Connection, name: str) -> None:
    """Count a stream's messages and holes, and take its title and brief from its summary."""
    own = select(messages.c.seq, messages.c.body.startswith(LOST)).where(messages.c.stream == name)
    is_lost = {seq: lost for seq, lost in db.execute(own)}  # noqa: C416 (a result is no mapping)
    stored = 0
    while stored + 1 in is_lost:
        stored += 1
    values: dict[str, object] = {"stored": stored, "lost": sum(is_lost.values())}
    if body := name_summary(db, name):
        try:
            summary = msgspec.json.decode(body, type=Summary)
            if history.needs_mending(summary):
                summary = history.mended(summary, history.events(db, name))
            brief, lesson = brief_of(summary), summary.lesson
        except (msgspec.ValidationError, ArithmeticError):
            brief = _bare_brief(body)
        else:
            values |= {"title": printable(lesson.name), "checksum": printable(lesson.checksum)}
        values["brief"] = msgspec.json.encode(brief).decode()
    db.execute(update(streams).where(streams.c.id == name).values(values))


def settle_unbriefed(db: Connection) -> None:
    """Settle the ended sessions that have no brief, which is how a migration asks for that."""
    wanted = (streams.c.kind == "session") & streams.c.last.is_not(None) & streams.c.brief.is_(None)
    for name in db.scalars(select(streams.c.id).where(wanted)).all():
        settle(db, name)


def fill_hole(db: Connection, name: str, seq: int, body: str) -> bool:
    """Put a message in the place of a `lost` one, and tell whether there was such a place."""
    hole = (messages.c.stream == name) & (messages.c.seq == seq) & messages.c.body.startswith(LOST)
    change = update(messages).where(hole).values(body=body)
    return not body.startswith(LOST) and bool(db.execute(change).rowcount)


def name_summary(db: Connection, name: str) -> str | None:
    """Make a session's summary name its learner, keeping no other name, and return it."""
    stream = history.stream_named(db, name)
    if not stream or stream.kind != "session" or stream.last is None:
        return None
    last = (messages.c.stream == name) & (messages.c.seq == stream.last)
    body: str | None = db.scalar(select(messages.c.body).where(last))
    if body and (stream.learner or stream.is_moved):
        fields = msgspec.json.decode(body)
        if name_key(str(fields.get("learner") or "")) != name_key(stream.learner or ""):
            body = msgspec.json.encode(fields | {"learner": stream.learner}).decode()
            db.execute(update(messages).where(last).values(body=body))
    return body


class _Ending(msgspec.Struct):
    t: float = 0.0
    interrupted: bool = False


def _bare_brief(body: str) -> Brief:
    """A newer device may send a summary that this version cannot read."""
    with suppress(msgspec.ValidationError):
        ending = msgspec.json.decode(body, type=_Ending)
        return Brief(ending.t, ending.interrupted)
    return Brief(0.0)
