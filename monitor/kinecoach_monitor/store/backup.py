"""The backup file: gzipped JSON lines, a row each, which move between SQLite and PostgreSQL."""

import gzip
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import msgspec
from sqlalchemy import LargeBinary, Table, select

from kinecoach.errors import InputError
from kinecoach.learners.roster import LearnerId
from kinecoach.link.messages import LARGEST_LESSON, Id
from kinecoach_monitor.store import schema
from kinecoach_monitor.store.database import Database
from kinecoach_monitor.store.version_1 import Names, Row

VERSION = 2
# A row comes after those that it refers to.
TABLES = ("erased", "aliases", "learners", "devices", "lessons", "streams", "messages")

_TITLE = "kinecoach-backup"
_END = b'["end",{}]\n'
_LONGEST_LINE = 2 * LARGEST_LESSON
_decode = partial(msgspec.json.decode, type=tuple[str, dict[str, Any]])


def write_backup(database: Database, file: IO[bytes]) -> None:
    """Write all that the database holds at one moment."""
    with database.reading() as db, gzip.GzipFile("", "wb", 4, file) as packed:
        packed.write(msgspec.json.encode([_TITLE, {"version": VERSION}]) + b"\n")
        for name in TABLES:
            query = select(schema.METADATA.tables[name]).execution_options(yield_per=200)
            for row in db.execute(query).mappings():
                packed.write(msgspec.json.encode([name, dict(row)]) + b"\n")
        packed.write(_END)


def rows_in(file: IO[bytes]) -> Iterator[tuple[str, Row]]:
    """Yield each row with its table's name, checked and as of this version.

    A damaged file raises whatever gzip or msgspec do.
    """
    kinds = {name: _row_type(schema.METADATA.tables[name]) for name in TABLES}
    with gzip.GzipFile(fileobj=file, mode="rb") as packed:
        title, head = _decode(packed.readline(1000))
        if title != _TITLE:
            raise ValueError(title)
        if head["version"] not in (1, VERSION):
            raise InputError("this backup needs a newer kinecoach")
        for name, row in _lines(packed) if head["version"] == VERSION else _upgraded(packed):
            yield name, msgspec.structs.asdict(msgspec.convert(row, kinds[name]))
        packed.read(1)  # gzip compares its checksum only at the very end


def _lines(packed: gzip.GzipFile) -> Iterator[tuple[str, Row]]:
    while (line := packed.readline(_LONGEST_LINE)) != _END:
        yield _decode(line)


def _upgraded(packed: gzip.GzipFile) -> Iterator[tuple[str, Row]]:
    """Version 1 has its names spread over three tables, which are read once beforehand."""
    start, names = packed.tell(), Names()
    for table, row in _lines(packed):
        if table == "messages":
            break
        names.note(table, row)
    packed.seek(start)
    learners = names.learners()
    yield from (("aliases", row) for row in names.aliases())
    yield from (("learners", row) for row in {one["id"]: one for one in learners.values()}.values())
    for table, row in _lines(packed):
        if table == "streams":
            row |= {"learner_id": learners.get(row["learner"], {}).get("id"), "lost": 0}
        elif table == "lessons":
            row |= {"source": None, "taught_by": None}
        if table != "prescriptions" and not (table == "erased" and row["key"].startswith("#")):
            yield table, row


def _row_type(table: Table) -> type[msgspec.Struct]:
    fields = []
    for column in table.columns:
        kind: Any = bytes if isinstance(column.type, LargeBinary) else column.type.python_type
        kind = Id if column.name in ("id", "device", "stream") else kind
        kind = LearnerId if column is schema.learners.c.id else kind
        fields.append((str(column.name), kind | None if column.nullable else kind))
    return msgspec.defstruct(str(table.name), fields)
