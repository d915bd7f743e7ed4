"""Labelled recordings made ready for training and evaluation, with the device's own cleaning."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from tqdm import tqdm

from kinecoach.errors import InputError
from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, RATE, features_of
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach_train.datasets.labelled import Labelled, Mark
from kinecoach_train.keypose.labels import frame_labels, fullest_time

_DEMONSTRATED = 2  # a teacher's third attempt, by when they have settled in


@dataclass(frozen=True)
class Take(Labelled):
    """A labelled recording, cleaned and on the models' even clock, with a label for each frame.

    In a gap, the nearest frame that shows the person is held.
    """

    labels: NDArray[np.int8]  # (T, poses)
    _features: dict[str, NDArray[np.float32]] = field(default_factory=dict)

    def features(self, kind: str) -> NDArray[np.float32]:
        """Return every frame's features (T, F) of one kind, which are computed only once."""
        if kind not in self._features:
            self._features[kind] = features_of(kind, self.recording.joints).astype(np.float32)
        return self._features[kind]

    def pose_at(self, mark: Mark) -> Pose:
        """Make a pose as `teach` does, from the few seconds around the mark."""
        time = fullest_time(mark)
        clip = self.recording.between(*time + DEMONSTRATION_TIMES[[0, -1]])
        return teach_pose(clip, mark.pose, min(time, clip.times[-1])).pose


@dataclass(frozen=True)
class Corpus:
    """Takes that share one list of poses, which orders the columns of their labels."""

    poses: list[str]
    takes: list[Take]

    @classmethod
    def of(cls, labelled: list[Labelled]) -> Self:
        """Clean and label recordings, in parallel if they are long."""
        poses = sorted({mark.pose for one in labelled for mark in one.marks})
        jobs = (delayed(_prepared)(one, poses) for one in labelled)
        is_large = sum(len(one.recording) for one in labelled) > 50_000
        takes = Parallel(n_jobs=-1 if is_large else 1, return_as="generator")(jobs)
        return cls(poses, list(tqdm(takes, "cleaning", len(labelled), disable=None)))

    @property
    def people(self) -> list[str]:
        return sorted({take.person for take in self.takes})

    @property
    def teachers(self) -> list[str]:
        """The people who show every pose."""
        shown = {(take.person, mark.pose) for take in self.takes for mark in take.marks}
        return [one for one in self.people if all((one, pose) in shown for pose in self.poses)]

    def only(self, people: list[str]) -> Self:
        """Keep these people's takes. An unknown name raises InputError."""
        if unknown := set(people) - set(self.people):
            raise InputError(f"there is no {min(unknown)} among {', '.join(self.people)}")
        return replace(self, takes=[take for take in self.takes if take.person in people])

    def demonstrations(self, teacher: str) -> list[Pose]:
        """Teach one of each pose, from the teacher's first recording of it."""
        poses = []
        for pose in self.poses:
            for take in self.only([teacher]).takes:
                if marks := [mark for mark in take.marks if mark.pose == pose]:
                    poses.append(take.pose_at(marks[min(_DEMONSTRATED, len(marks) - 1)]))
                    break
            else:
                raise InputError(f"{teacher} cannot be the teacher: they never show {pose}")
        return poses


def _prepared(one: Labelled, poses: list[str]) -> Take:
    recording = cleaned(one.recording)
    times = np.arange(int(recording.times[-1] * RATE + 1.5)) / RATE
    even = Recording.from_joints(times, recording.while_seen().nearest(times), recording.tracker)
    return Take(one.name, one.person, even, one.marks, frame_labels(one.marks, poses, even.joints))
