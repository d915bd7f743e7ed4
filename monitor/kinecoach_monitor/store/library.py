"""The coach's lessons. Every edit is kept; the latest of a name is the one in use."""

import time
from typing import NamedTuple

from sqlalchemy import select

from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach.lesson.file import Lesson, lesson_bytes
from kinecoach.link.messages import LARGEST_LESSON
from kinecoach_monitor.store.database import Database, insert
from kinecoach_monitor.store.schema import lessons


class Entry(NamedTuple):
    checksum: str
    name: str
    added: float


class Library:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, lesson: Lesson) -> str:
        """Its checksum."""
        content, checksum, now = lesson_bytes(lesson), lesson.checksum, time.time()
        if len(content) > LARGEST_LESSON:
            raise InputError(f"a lesson that is sent to devices can be {LARGEST_LESSON >> 20} MB")
        Coach(lesson, "trial")
        with self._database.writing() as db:
            new = insert(db, lessons).values(
                checksum=checksum, name=printable(lesson.name), added=now, content=content
            )
            db.execute(new.on_conflict_do_update(index_elements=["checksum"], set_={"added": now}))
        return checksum

    def versions(self) -> list[Entry]:
        """The latest first."""
        query = select(lessons.c.checksum, lessons.c.name, lessons.c.added)
        with self._database.reading() as db:
            return [Entry(*row) for row in db.execute(query.order_by(lessons.c.added.desc()))]

    def latest(self) -> dict[str, Entry]:
        by_name = {entry.name: entry for entry in reversed(self.versions())}
        return dict(sorted(by_name.items(), key=lambda pair: pair[0].casefold()))

    def content(self, checksum: str) -> bytes | None:
        with self._database.reading() as db:
            content: bytes | None = db.scalar(
                select(lessons.c.content).where(lessons.c.checksum == checksum)
            )
        return content
