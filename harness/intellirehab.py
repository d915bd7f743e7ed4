"""IntelliRehab as protocol F uses it."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from kinecoach.lesson.poses import lesson_of_poses, propose_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach_train.datasets.gzipped import read_gzipped

HEALTHY = ("101", "102", "103", "104", "301", "302", "303")
ARM_GESTURES, LEG_GESTURES = range(7), (7, 8)


class Series(NamedTuple):
    name: str
    gesture: int
    is_seated: bool
    recording: Recording
    starts: list[float]
    is_correct: list[bool]

    def repetition_at(self, time):
        """The last that started before it."""
        return max(int(np.searchsorted(self.starts, time, "right")) - 1, 0)

    def counts(self, times):
        """How many of the times belong to each repetition."""
        return np.bincount([*map(self.repetition_at, times)], minlength=len(self.starts))


@cache
def _repetitions(data):
    return json.loads((data / "intellirehab/repetitions.json").read_text())


def series(data, name):
    _, gesture, position, _ = name.split("_")
    starts, _, labels = zip(*_repetitions(data)[name], strict=True)
    recording = read_gzipped(data / f"intellirehab/{name}.csv.gz")
    is_correct = [label == 1 for label in labels]
    return Series(name, int(gesture[1:]), position != "stand", recording, starts, is_correct)


def patients(data, gestures):
    names = (name for name in _repetitions(data) if name.startswith("2"))
    return [series(data, name) for name in names if int(name.split("_")[1][1:]) in gestures]


def lesson_by(data, teacher, gesture, **options):
    """Taught standing, with no marks."""
    take = cleaned(series(data, f"{teacher}_g{gesture}_stand_1").recording)
    return lesson_of_poses(f"g{gesture}", take, propose_poses(take), **options)
