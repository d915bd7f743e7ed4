"""UI-PRMD as the benchmarks use it."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from joblib import Parallel, delayed

from kinecoach.lesson.poses import OtherTake, attempts_in, lesson_of_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach_train.datasets.ui_prmd import MOVEMENTS, RATE, read_ui_prmd

TAUGHT = 2  # the repetition that a teacher shows


@cache
def ui_prmd(data):
    return [
        replace(one, recording=cleaned(one.recording)) for one in read_ui_prmd(data / "ui-prmd")
    ]


def by_movement(data, work):
    """`work` is given all series of one movement, as read."""
    series = read_ui_prmd(data / "ui-prmd")
    groups = ([one for one in series if one.marks[0].pose == name] for name in MOVEMENTS)
    return Parallel(n_jobs=2)(map(delayed(work), groups))


def panels(series, size):
    """Each person, with the next but one and so on, as teachers."""
    teachers = [one for one in series if one.correct]
    return [
        [teachers[(first + 2 * step) % len(teachers)] for step in range(size)]
        for first in range(len(teachers))
    ]


def clip_of(series, number):
    """One repetition, cleaned."""
    return cleaned(series.recording.between(*series.spans[number]))


def lesson_from(series, *others, mistakes=()):
    """From one repetition of each. What is not noticed in the others' is left out."""
    take, marks = clip_of(series, TAUGHT), [series.marks[TAUGHT][:2]]
    teach = partial(lesson_of_poses, "x", take, marks, either_side=True, any_order=True)
    lesson = teach()
    further = [OtherTake(one.name, clip_of(one, TAUGHT)) for one in others]
    return teach(
        others=[one for one in further if attempts_in(lesson, one.take)],
        mistakes=[one for one in mistakes if attempts_in(lesson, one.take)],
    )


def joined_movements(series, first, count):
    """Some repetitions of each series, cut together; and the time at which each series ends."""
    parts = [
        one.recording.between(one.spans[first][0], one.spans[first + count - 1][1] - 0.01).joints
        for one in series
    ]
    joints = np.concatenate(parts)
    ends = np.cumsum([len(part) for part in parts]) / RATE
    return Recording.from_joints(np.arange(len(joints)) / RATE, joints), ends
