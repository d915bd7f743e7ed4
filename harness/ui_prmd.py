"""UI-PRMD as the benchmarks use it."""

from dataclasses import replace
from functools import cache

import numpy as np

from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach_train.datasets.ui_prmd import RATE, read_ui_prmd

TAUGHT = 2  # the repetition that a teacher shows


@cache
def ui_prmd(data):
    return [
        replace(one, recording=cleaned(one.recording)) for one in read_ui_prmd(data / "ui-prmd")
    ]


def lesson_from(series):
    take = series.recording.between(*series.spans[TAUGHT])
    return lesson_of_poses("x", take, [series.marks[TAUGHT][:2]], either_side=True, any_order=True)


def joined_movements(series, first, count):
    """Some repetitions of each series, cut together; and the time at which each series ends."""
    parts = [
        one.recording.between(one.spans[first][0], one.spans[first + count - 1][1] - 0.01).joints
        for one in series
    ]
    joints = np.concatenate(parts)
    ends = np.cumsum([len(part) for part in parts]) / RATE
    return Recording.from_joints(np.arange(len(joints)) / RATE, joints), ends
