"""What a device keeps for working alone: its lessons, and its learners' prescriptions."""

import logging
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.events import LessonId
from kinecoach.files import reading, replacing
from kinecoach.lesson.file import BUILT_IN, Lesson, lesson_in, load_lesson, save_lesson
from kinecoach.lesson.prescription import Prescription


class _Learners(msgspec.Struct):
    version: Literal[1] = 1
    prescriptions: dict[str, Prescription] = {}


class Shelf:
    def __init__(self, state: Path) -> None:
        self._folder, self._learner_file = state / "lessons", state / "learners.json"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._lessons: dict[str, tuple[LessonId, Path]] = {}
        files = sorted(self._folder.glob("*.lesson"), key=lambda path: path.stat().st_mtime)
        for path in [*BUILT_IN.values(), *files]:
            try:
                self._list(load_lesson(path), path)
            except InputError as error:
                logging.getLogger(__name__).warning("%s; left out", error)
        self.prescriptions: dict[str, Prescription] = {}
        if self._learner_file.exists():
            with reading(self._learner_file):
                try:
                    stored = msgspec.json.decode(self._learner_file.read_bytes(), type=_Learners)
                except msgspec.DecodeError as error:  # going on would drop somebody's limits
                    raise InputError(str(error)) from error
            self.prescriptions = stored.prescriptions

    @property
    def lessons(self) -> list[LessonId]:
        return [lesson for lesson, _ in self._lessons.values()]

    def lesson(self, name: str) -> Lesson:
        if name not in self._lessons:
            raise InputError(f"this device has no lesson {name!r}")
        return load_lesson(self._lessons[name][1])

    def install(self, content: bytes) -> None:
        """In place of any lesson of the same name, and only once a coach has been made from it."""
        lesson = lesson_in(content)
        Coach(lesson, "trial")
        path = self._folder / f"{sha256(lesson.name.encode()).hexdigest()[:16]}.lesson"
        save_lesson(lesson, path)
        self._list(lesson, path)

    def prescribe(self, learner: str, prescription: Prescription | None) -> None:
        """With None, the learner is forgotten."""
        if self.prescriptions.get(learner) == prescription:
            return
        others = {name: one for name, one in self.prescriptions.items() if name != learner}
        self.prescriptions = others if prescription is None else others | {learner: prescription}
        with replacing(self._learner_file) as file:
            file.write(msgspec.json.encode(_Learners(prescriptions=self.prescriptions)))

    def _list(self, lesson: Lesson, path: Path) -> None:
        self._lessons = self._lessons | {
            lesson.name: (LessonId(lesson.name, lesson.checksum), path)
        }
