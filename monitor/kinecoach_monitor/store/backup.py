"""Backups: gzipped JSON lines, a row each, which move between SQLite and PostgreSQL."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from typing import IO, Any

import msgspec
from sqlalchemy import Connection, LargeBinary, Table, select

from kinecoach.errors import InputError
from kinecoach.link.messages import LARGEST_LESSON, Id
from kinecoach_monitor.store import learners, schema
from kinecoach_monitor.store.brief import Brief
from kinecoach_monitor.store.database import Database, insert

VERSION = 1
_TITLE = "kinecoach-backup"
_END = b'["end",{}]\n'
_LONGEST_LINE = 2 * LARGEST_LESSON
# What was erased comes first, and a stream before its messages.
_TABLES = {
    name: schema.METADATA.tables[name]
    for name in ("erased", "devices", "lessons", "prescriptions", "streams", "messages")
}


def write_backup(database: Database, file: IO[bytes]) -> None:
    with database.reading() as db, gzip.GzipFile("", "wb", 4, file) as packed:
        packed.write(msgspec.json.encode([_TITLE, {"version": VERSION}]) + b"\n")
        for name, table in _TABLES.items():
            for row in db.execute(select(table).execution_options(yield_per=200)).mappings():
                packed.write(msgspec.json.encode([name, dict(row)]) + b"\n")
        packed.write(_END)


def restore_backup(database: Database, file: IO[bytes]) -> int:
    """All of it or none; returns the number of streams that were new."""
    try:
        with database.writing() as db, gzip.GzipFile(fileobj=file, mode="rb") as packed:
            before = set(db.scalars(select(schema.streams.c.id)))
            for name, group in groupby(_rows(packed), lambda pair: pair[0]):
                rows = (row for _, row in group)
                while some := list(islice(rows, 1 if name == "lessons" else 500)):
                    _merge(db, _TABLES[name], some)
            return len(set(db.scalars(select(schema.streams.c.id))) - before)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, RecursionError) as error:
        raise InputError("not a backup of a monitor, or it is cut off or damaged") from error


def _rows(packed: gzip.GzipFile) -> Iterator[tuple[str, dict[str, Any]]]:
    decode = partial(msgspec.json.decode, type=tuple[str, dict[str, Any]])
    title, head = decode(packed.readline(1000))
    if title != _TITLE:
        raise ValueError(title)
    if head["version"] != VERSION:
        raise InputError("this backup needs a newer kinecoach")
    kinds = {name: _row_type(table) for name, table in _TABLES.items()}
    while (line := packed.readline(_LONGEST_LINE)) != _END:
        name, row = decode(line)
        yield name, msgspec.structs.asdict(msgspec.convert(row, kinds[name]))


def _row_type(table: Table) -> type[msgspec.Struct]:
    fields = []
    for column in table.columns:
        kind: Any = bytes if isinstance(column.type, LargeBinary) else column.type.python_type
        kind = Id if column.name in ("id", "device", "stream") else kind
        fields.append((str(column.name), kind | None if column.nullable else kind))
    return msgspec.defstruct(str(table.name), fields)


def _merge(db: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if table is schema.erased:
        learners.note_erased(db, {row["key"]: row["at"] for row in rows})
        learners.erase_streams(db, [row["key"] for row in rows])
        return
    if table is schema.prescriptions:
        rows = [row for row in rows if not learners.erased_at(db, row["learner"])]
    elif table is schema.streams:
        for row in rows:
            msgspec.json.decode(row["brief"] or "null", type=Brief | None)
        gone = select(schema.erased.c.key).where(schema.erased.c.key.in_([r["id"] for r in rows]))
        erased = set(db.scalars(gone))
        rows = [
            row
            for row in rows
            if row["id"] not in erased
            and row["started"] > ((row["learner"] and learners.erased_at(db, row["learner"])) or -1)
        ]
    elif table is schema.messages:
        names = schema.streams.c.id
        known = set(db.scalars(select(names).where(names.in_({row["stream"] for row in rows}))))
        rows = [row for row in rows if row["stream"] in known]
        for row in rows:
            msgspec.json.decode(row["body"], type=dict)
    if rows:
        new = insert(db, table)
        if table is schema.streams:  # the backup may hold more of a stream than the database
            further = {name: new.excluded[name] for name in ("stored", "last", "brief")}
            is_further = table.c.stored < new.excluded.stored
            db.execute(
                new.on_conflict_do_update(index_elements=["id"], set_=further, where=is_further),
                rows,
            )
        else:
            db.execute(new.on_conflict_do_nothing(), rows)
