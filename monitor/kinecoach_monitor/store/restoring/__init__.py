"""Restoring a backup. That only adds: nothing in the database is deleted or replaced."""

import zlib
from collections import Counter
from itertools import groupby, islice
from typing import IO

import msgspec
from sqlalchemy import Connection, select, update
from sqlalchemy.exc import DBAPIError

from kinecoach.errors import InputError
from kinecoach_monitor.store import schema
from kinecoach_monitor.store.backup import rows_in
from kinecoach_monitor.store.database import Database, insert
from kinecoach_monitor.store.erasing import LESSON
from kinecoach_monitor.store.restoring.learners import LearnerMerge
from kinecoach_monitor.store.restoring.report import Report
from kinecoach_monitor.store.settling import LOST, fill_hole, settle
from kinecoach_monitor.store.version_1 import Row

_DAMAGE = OSError, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError


def restore_backup(database: Database, file: IO[bytes]) -> Report:
    """Add what a backup holds and the database lacks, all of it or none, and say what that was."""
    try:
        with database.writing() as db:
            restoring = _Restoring(db)
            for table, group in groupby(rows_in(file), lambda pair: pair[0]):
                rows = (row for _, row in group)
                while some := list(islice(rows, 1 if table == "lessons" else 500)):
                    restoring.take(table, some)
            return restoring.finish()
    except (*_DAMAGE, RecursionError) as error:
        raise InputError("not a backup of a monitor, or it is cut off or damaged") from error
    except DBAPIError as error:
        raise InputError(f"nothing was restored: {error.orig}") from error


class _Restoring:
    def __init__(self, db: Connection) -> None:
        self._db, self._report = db, Report()
        self._learners = LearnerMerge(db, self._report)
        self._erased = set(db.scalars(select(schema.erased.c.key)))
        self._here = set(db.scalars(select(schema.streams.c.id)))
        lessons = schema.lessons.c
        query = select(lessons.name, lessons.checksum, lessons.added).order_by(lessons.added)
        versions = db.execute(query).all()
        self._in_use = {name: (checksum, added) for name, checksum, added in versions}
        self._lessons_here = {checksum for _, checksum, _ in versions}
        self._lessons_seen: set[str] = set()
        self._new: set[str] = set()
        self._shared: dict[str, str] = {}  # the kinds of the streams that both have
        self._gained: Counter[str] = Counter()  # messages, by stream that both have

    def take(self, table: str, rows: list[Row]) -> None:
        if table in ("aliases", "learners"):
            self._learners.take(table, rows)
        elif table == "messages":
            self._add_messages(rows)
        else:
            is_new = {
                "erased": self._is_new_deletion,
                "devices": bool,
                "lessons": self._is_new_lesson,
                "streams": self._is_new_stream,
            }[table]
            if new := [row for row in rows if is_new(row)]:
                statement = insert(self._db, schema.METADATA.tables[table])
                self._db.execute(statement.on_conflict_do_nothing(), new)

    def finish(self) -> Report:
        self._learners.finish()
        self._keep_lessons_in_use()
        for name in self._new | set(self._shared):
            settle(self._db, name)
        for name, kind in self._shared.items():
            if name not in self._gained:
                self._report.already_here[kind] += 1
        if self._gained:
            self._report.note_completed(self._gained.total(), len(self._gained))
        return self._report

    def _is_new_deletion(self, row: Row) -> bool:
        key: str = row["key"]
        is_here = key in self._here or key.removeprefix(LESSON) in self._lessons_here
        self._report.undeleted += is_here
        return not is_here

    def _is_new_lesson(self, row: Row) -> bool:
        self._lessons_seen.add(checksum := row["checksum"])
        row["taught_by"] = self._learners.id_here(row["taught_by"]) or row["taught_by"]
        is_deleted = LESSON + checksum in self._erased
        return self._report.count("lesson version", checksum in self._lessons_here, is_deleted)

    def _keep_lessons_in_use(self) -> None:
        """A lesson in use here gives way only to a later edit of that very version."""
        lessons = schema.lessons.c
        for name, (checksum, added) in self._in_use.items():
            if checksum not in self._lessons_seen:
                later = (lessons.name == name) & (lessons.added >= added)
                change = update(schema.lessons).where(later & (lessons.checksum != checksum))
                if self._db.execute(change.values(added=added - 0.001)).rowcount:
                    self._report.notes.append(
                        f"The lesson {name} stays as it is here; the backup's is among its versions"
                    )

    def _is_new_stream(self, row: Row) -> bool:
        name, owner = row["id"], self._learners.id_here(row["learner_id"])
        kind = "session" if row["kind"] == "session" else "recording"
        if name in self._here:
            self._shared[name] = kind
            self._complete_row(row | {"learner_id": owner})
            return False
        is_deleted = bool({name, row["shows"]} & self._erased or (row["learner_id"] and not owner))
        if self._report.count(kind, False, is_deleted):
            self._new.add(name)
            row |= {"learner_id": owner, "brief": None}
        return name in self._new

    def _complete_row(self, row: Row) -> None:
        """Fill in what this database never heard of a stream, such as its opening or its end."""
        own = schema.streams.c.id == row["id"]
        here = self._db.execute(select(schema.streams).where(own)).mappings().one()
        fields = ["title", "checksum", "shows", "last"] + ["learner_id"] * (not here["is_moved"])
        if lacking := {key: row[key] for key in fields if row[key] and not here[key]}:
            self._db.execute(update(schema.streams).where(own).values(lacking))

    def _add_messages(self, rows: list[Row]) -> None:
        columns = schema.messages.c
        shared = [row for row in rows if row["stream"] in self._shared]
        query = select(columns.stream, columns.seq, columns.body.startswith(LOST)).where(
            columns.stream.in_({row["stream"] for row in shared}),
            columns.seq.in_({row["seq"] for row in shared}),
        )
        is_lost = {(name, seq): lost for name, seq, lost in self._db.execute(query)}
        new = [row for row in rows if row["stream"] in self._new]
        for row in new + shared:
            msgspec.json.decode(row["body"], type=dict)
        for row in shared:
            name, seq = row["stream"], row["seq"]
            if (name, seq) not in is_lost:
                new.append(row)
                self._gained[name] += 1
            elif is_lost[name, seq] and fill_hole(self._db, name, seq, row["body"]):
                self._gained[name] += 1
        if new:
            self._db.execute(schema.messages.insert(), new)
