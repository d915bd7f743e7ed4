"""Deleting streams and lessons, so that neither a device nor a backup brings them back."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, delete, select

from kinecoach_monitor.store.database import insert
from kinecoach_monitor.store.schema import erased, lessons, messages, streams

LESSON = "lesson#"  # before a checksum in `erased`; no stream's id can look like that
_AT_ONCE = 500  # ids in one statement


def erase_streams(db: Connection, names: list[str]) -> None:
    """Delete sessions and recordings, and the recordings that show those sessions."""
    for start in range(0, len(names), _AT_ONCE):
        some = names[start : start + _AT_ONCE]
        some += db.scalars(select(streams.c.id).where(streams.c.shows.in_(some)))
        db.execute(delete(messages).where(messages.c.stream.in_(some)))
        db.execute(delete(streams).where(streams.c.id.in_(some)))
        _note(db, some)


def erase_lessons(db: Connection, checksums: Collection[str]) -> None:
    """Delete versions of lessons. Devices delete their copies when they next get the roster."""
    wanted = lessons.c.checksum.in_(checksums)
    _note(db, [LESSON + one for one in db.scalars(select(lessons.c.checksum).where(wanted))])
    db.execute(delete(lessons).where(wanted))


def erased_lessons(db: Connection) -> list[str]:
    """Return the checksums of the deleted lessons."""
    keys = db.scalars(select(erased.c.key).where(erased.c.key.startswith(LESSON)))
    return sorted(key.removeprefix(LESSON) for key in keys)


def _note(db: Connection, keys: Iterable[str]) -> None:
    if rows := [{"key": key, "at": time.time()} for key in set(keys)]:
        db.execute(insert(db, erased).on_conflict_do_nothing(), rows)
