"""The recordings being labelled, their marks, and the model's proposals."""

from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from kinecoach.errors import InputError
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.model import PoseModel, shipped_model
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.formats import read_recording
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.poses import attempts_in, lesson_of_poses, propose_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach_train.datasets.label_table import Entry
from kinecoach_train.datasets.labelled import Mark, MarkKind, recordings_in
from kinecoach_train.keypose.labels import fullest_time
from kinecoach_train.labelling.changes import entries_in, unlabelled


class Labeller:
    """Serves recordings and their marks. It keeps no marks, since others may edit the table."""

    def __init__(self, data: Path, table: Path, kind: MarkKind, lesson: Lesson | None) -> None:
        """`data` is a folder of recordings, or one recording."""
        self._folder = data if data.is_dir() else data.parent
        paths = (
            [p for p in recordings_in(data) if p.resolve() != table.resolve()]
            if data.is_dir()
            else [data]
        )
        if not paths:
            raise InputError(f"{data} holds no recording")
        if not table.parent.is_dir():
            raise InputError(f"cannot write {table}: there is no such folder")
        self.names = [path.relative_to(self._folder).as_posix() for path in paths]
        self.table, self.kind, self._lesson = table, kind, lesson
        self.poses()  # a faulty table belongs on the command line
        # A page that is left open must not save into the table of a later command on its port.
        self.id = sha256(bytes(self._folder.resolve()) + bytes(table.resolve())).hexdigest()[:16]
        self.recording = lru_cache(maxsize=16)(self._read)
        if not data.is_dir():
            self.recording(self.names[0])  # its faults belong on the command line

    def poses(self) -> list[str]:
        """List the lesson's poses, and then those that are marked."""
        taught = [pose.name for pose in self._lesson.poses] if self._lesson else []
        marked = [mark.pose for entry in entries_in(self.table).values() for mark in entry.marks]
        return list(dict.fromkeys(taught + marked))

    def entry(self, name: str) -> Entry:
        """Return a recording's rows as the table has them now."""
        return entries_in(self.table).get(name, unlabelled(name))

    def proposals(self, name: str) -> list[Mark]:
        """Propose attempts at the lesson's poses, else at those marked, else at what stands out."""
        recording = self.recording(name)
        try:
            if self._lesson:
                found = attempts_in(self._lesson, recording) if self._lesson.poses else []
            elif poses := self._marked_poses():
                attempts = Detector(PoseModel(shipped_model()), poses).replay(recording)
                found = [(poses[track].name, frames) for track, frames in attempts]
            else:
                found = attempts_in(
                    lesson_of_poses("found", recording, propose_poses(recording)), recording
                )
        except InputError:
            return []
        early = 0.5 if self.kind == "onset" else 0.0
        return [
            Mark(pose, round(max(float(one.times[FULLEST]) - early * one.hold, 0.0), 3), self.kind)
            for pose, one in found
        ]

    def _marked_poses(self) -> list[Pose]:
        """The first usable mark of each pose is its demonstration."""
        poses: dict[str, Pose] = {}
        for name, entry in entries_in(self.table).items():
            for mark in entry.marks:
                if mark.pose not in poses:
                    with suppress(InputError):
                        poses[mark.pose] = teach_pose(
                            self.recording(name), mark.pose, fullest_time(mark)
                        ).pose
        return list(poses.values())

    def _read(self, name: str) -> Recording:
        return cleaned(read_recording(self._folder / name))
