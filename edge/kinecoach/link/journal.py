"""The device's SQLite file of messages that no monitor has acknowledged yet."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from kinecoach.errors import InputError

VERSION = 1
_PAGE = 4096
_SCHEMA = f"""
BEGIN;
CREATE TABLE streams (
    id TEXT PRIMARY KEY, opening BLOB, began REAL, closing BLOB, last INTEGER, sent INTEGER
);
CREATE TABLE messages (stream TEXT, seq INTEGER, leaf TEXT, payload BLOB, UNIQUE (stream, seq));
CREATE TABLE commands (id TEXT PRIMARY KEY, expires REAL);
CREATE TABLE instance (id TEXT);
INSERT INTO instance VALUES ('{{instance}}');
PRAGMA user_version = {VERSION};
COMMIT;
"""


class StreamRow(NamedTuple):
    """A journal keeps this much about each session or recording."""

    id: str
    opening: bytes
    began: float  # Unix time
    closing: bytes | None  # the message that ends it after a crash; None once it has ended
    last: int  # the highest seq so far
    sent: int  # and the highest that a broker has taken


class Message(NamedTuple):
    """A message is kept with the last part of the topic that it goes to."""

    stream: str
    seq: int
    leaf: str
    payload: bytes


class Journal:
    """A journal is for one thread at a time. Writing raises sqlite3.Error when it is full."""

    def __init__(self, path: Path | None, megabytes: float = 1000) -> None:
        """Open or make the file at `path`. With no path, the journal is in memory."""
        self.is_durable = path is not None
        self.problem = ""  # for the device's health
        self._db = db = sqlite3.connect(path or ":memory:", timeout=1, check_same_thread=False)
        try:
            # The lock ends with the process, however that ends.
            for setting in (
                "locking_mode = EXCLUSIVE",
                f"page_size = {_PAGE}",
                "journal_mode = WAL",
            ):
                db.execute(f"PRAGMA {setting}")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{path} is a journal of a newer kinecoach")
            if not version:
                db.executescript(_SCHEMA.format(instance=uuid4().hex))
            for setting in ("synchronous = FULL", "secure_delete = ON"):
                db.execute(f"PRAGMA {setting}")
            db.execute(f"PRAGMA max_page_count = {int(megabytes * 1e6 / _PAGE)}")
            self.instance: str = db.execute("SELECT id FROM instance").fetchone()[0]
        except sqlite3.Error as error:
            db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"{path} is in use; give this run its own --device") from error
            raise
        self._scrub()

    def streams(self) -> list[tuple[StreamRow, int | None]]:
        """List the streams as they began, each with the lowest seq that is still here."""
        lowest = "SELECT min(seq) FROM messages WHERE stream = id"
        rows = self._db.execute(f"SELECT *, ({lowest}) FROM streams ORDER BY rowid")
        return [(StreamRow(*row), first) for *row, first in rows]

    def read(self, stream: str, after: int, until: int) -> list[Message]:
        """Return a stream's messages whose seq is above `after` and at most `until`."""
        query = "SELECT * FROM messages WHERE stream = ? AND seq > ? AND seq <= ?"
        return [Message(*row) for row in self._db.execute(query, (stream, after, until))]

    def write(self, streams: Sequence[StreamRow], messages: Sequence[Message]) -> None:
        """Add or update streams and add messages, all or nothing."""
        update = "closing = excluded.closing, last = excluded.last, sent = excluded.sent"
        with self._transaction() as db:
            db.executemany(
                f"INSERT INTO streams VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET {update}",
                streams,
            )
            db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", messages)

    def delete(self, acknowledged: dict[str, int], finished: Sequence[str]) -> None:
        """Delete messages up to the acknowledged seqs, and leave no trace of finished streams."""
        with self._transaction() as db:
            db.executemany(
                "DELETE FROM messages WHERE stream = ? AND seq <= ?", acknowledged.items()
            )
            db.executemany("DELETE FROM streams WHERE id = ?", [(one,) for one in finished])
        if finished:
            self._scrub()

    def commands(self) -> dict[str, float]:
        """Return when each command that was carried out expires, by its id."""
        return dict(self._db.execute("SELECT * FROM commands"))

    def note_commands(self, expiries: dict[str, float]) -> None:
        """Replace the list of commands that were carried out."""
        with self._transaction() as db:
            db.execute("DELETE FROM commands")
            db.executemany("INSERT INTO commands VALUES (?, ?)", expiries.items())

    def close(self) -> None:
        """Close the file, and so give up its lock."""
        self._db.close()

    def _scrub(self) -> None:
        """Empty the write-ahead log, which would otherwise keep deleted names and summaries."""
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._db:
            yield self._db
