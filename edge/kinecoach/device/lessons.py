"""The lessons that a device keeps, so that it can work with no network."""

import logging
import threading
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.events import LessonId
from kinecoach.files import replacing
from kinecoach.lesson.built_in import BUILT_IN
from kinecoach.lesson.file import Lesson, lesson_in, load_lesson


class LessonStore:
    """This holds the built-in lessons, and those that were installed under `<state>/lessons`."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "lessons"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._lessons, self._changing = self._read(), threading.Lock()

    @property
    def lessons(self) -> list[LessonId]:
        """Every lesson is listed with its name and checksum."""
        return [lesson for lesson, _ in self._lessons.values()]

    def lesson(self, name: str) -> Lesson:
        """Read the lesson of this name."""
        if name not in self._lessons:
            raise InputError(f"this device has no lesson {name!r}")
        return load_lesson(self._lessons[name][1])

    def install(self, content: bytes) -> None:
        """Keep a lesson's file in place of any of the same name, once a coach can be made of it."""
        lesson = lesson_in(content)
        Coach(lesson, "trial")
        path = self._folder / f"{sha256(lesson.name.encode()).hexdigest()[:16]}.lesson"
        with self._changing:
            with replacing(path) as file:
                file.write(content)
            # The screen's thread may be going through the old dictionary.
            listed = LessonId(lesson.name, lesson.checksum), path
            self._lessons = self._lessons | {lesson.name: listed}

    def remove(self, checksums: Collection[str]) -> bool:
        """Delete the installed lessons that have these checksums, and tell whether any did."""
        with self._changing:
            paths = [
                path
                for lesson, path in self._lessons.values()
                if lesson.checksum in checksums and path.parent == self._folder
            ]
            for path in paths:
                path.unlink(missing_ok=True)
            if paths:
                self._lessons = self._read()
        return bool(paths)

    def _read(self) -> dict[str, tuple[LessonId, Path]]:
        lessons = {}
        files = sorted(self._folder.glob("*.lesson"), key=lambda path: path.stat().st_mtime)
        for path in [*BUILT_IN.values(), *files]:
            try:
                lesson = load_lesson(path)
            except InputError as error:
                logging.getLogger(__name__).warning("%s; left out", error)
            else:
                lessons[lesson.name] = LessonId(lesson.name, lesson.checksum), path
        return lessons
