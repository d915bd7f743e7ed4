"""The coach's lessons. Every edit is kept; the latest of a name is the one in use."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, true

from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach.lesson.built_in import BUILT_IN
from kinecoach.lesson.file import Lesson, lesson_bytes, load_lesson
from kinecoach.link.messages import LARGEST_LESSON
from kinecoach_monitor.store import erasing
from kinecoach_monitor.store.database import Database, insert
from kinecoach_monitor.store.history import Stream
from kinecoach_monitor.store.schema import erased, learners, lessons


class Entry(NamedTuple):
    """An entry is one version of a lesson."""

    checksum: str
    name: str
    added: float
    source: str | None  # the recording that it was taught from
    taught_by: str | None  # the id of the learner in that recording


class Library:
    """A library never lets one lesson take another's place unasked."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, lesson: Lesson, source: Stream | None = None, replace: bool = False) -> str:
        """Add a lesson and return its checksum. A name in use is refused, except to `replace`."""
        _check(lesson)
        with self._database.writing() as db:
            if not replace and _is_name_taken(db, lesson):
                raise InputError(
                    f"there is a lesson called {lesson.name} already; choose another name, or "
                    "tick “Replace a lesson of the same name”"
                )
            return _store(db, lesson, source and source.id, source and source.learner_id)

    def edit(self, lesson: Lesson, edited: str, latest: str) -> str:
        """Add an edit of the version `edited`, and return its checksum.

        It is refused unless `latest`, which the editor saw in use, still is.
        """
        _check(lesson)
        with self._database.writing() as db:
            if not (found := _entries(db, lessons.c.checksum == edited)):
                raise InputError("this lesson has been deleted")
            (before,) = found
            if printable(lesson.name) != before.name:
                if _is_name_taken(db, lesson):
                    raise InputError(f"there is a lesson called {lesson.name} already")
            elif _in_use(db, before.name) not in (latest, lesson.checksum):
                raise InputError(
                    f"{before.name} has been changed since you opened it, so nothing was saved; "
                    "open it again from the list of lessons, and make your change there"
                )
            return _store(db, lesson, before.source, before.taught_by)

    def erase(self, checksums: Collection[str]) -> None:
        """Delete these versions for good."""
        with self._database.writing() as db:
            erasing.erase_lessons(db, checksums)
        self._database.scrub()

    def versions(self) -> list[Entry]:
        """Return every version of every lesson, the latest first."""
        with self._database.reading() as db:
            return _entries(db, true())

    def latest(self) -> dict[str, Entry]:
        """Return the version in use of each lesson, by name."""
        by_name = {entry.name: entry for entry in reversed(self.versions())}
        return dict(sorted(by_name.items(), key=lambda pair: pair[0].casefold()))

    def of_deleted_learners(self) -> dict[str, list[Entry]]:
        """Return the versions that were taught from or named after a deleted learner, by name."""
        is_left = lessons.c.taught_by.is_not(None) & lessons.c.taught_by.not_in(
            select(learners.c.id)
        )
        by_name: dict[str, list[Entry]] = {}
        with self._database.reading() as db:
            for entry in _entries(db, is_left):
                by_name.setdefault(entry.name, []).append(entry)
        return by_name

    def content(self, checksum: str) -> bytes | None:
        """Return the file of one version, byte for byte as it was added."""
        with self._database.reading() as db:
            content: bytes | None = db.scalar(
                select(lessons.c.content).where(lessons.c.checksum == checksum)
            )
        return content


def _check(lesson: Lesson) -> None:
    if len(lesson_bytes(lesson)) > LARGEST_LESSON:
        raise InputError(f"a lesson that is sent to devices can be {LARGEST_LESSON >> 20} MB")
    Coach(lesson, "trial")


def _entries(db: Connection, wanted: ColumnElement[bool]) -> list[Entry]:
    query = select(*(lessons.c[field] for field in Entry._fields)).where(wanted)
    return [Entry(*row) for row in db.execute(query.order_by(lessons.c.added.desc()))]


def _in_use(db: Connection, name: str) -> str | None:
    """On a device, a lesson would also take the place of a built-in one of its name."""
    if versions := _entries(db, lessons.c.name == name):
        return versions[0].checksum
    built_in = map(load_lesson, BUILT_IN.values())
    return next((one.checksum for one in built_in if one.name == name), None)


def _is_name_taken(db: Connection, lesson: Lesson) -> bool:
    return _in_use(db, printable(lesson.name)) not in (None, lesson.checksum)


def _store(db: Connection, lesson: Lesson, source: str | None, taught_by: str | None) -> str:
    name, checksum = printable(lesson.name), lesson.checksum
    # It must be the latest, even if the clock has been put back.
    added = max([time.time(), *(one.added + 0.001 for one in _entries(db, lessons.c.name == name))])
    new = insert(db, lessons).values(
        checksum=checksum,
        name=name,
        added=added,
        content=lesson_bytes(lesson),
        source=source,
        taught_by=taught_by,
    )
    db.execute(new.on_conflict_do_update(index_elements=["checksum"], set_={"added": added}))
    db.execute(delete(erased).where(erased.c.key == erasing.LESSON + checksum))
    return checksum
