"""Helpers for tests."""

import json

from kinecoach.formats.joint_table import write_skeleton_csv
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner


def saved(recording, path):
    write_skeleton_csv(recording, path)
    return path


def events_in(output, kind=None):
    events = [json.loads(line) for line in output.splitlines()]
    return [event for event in events if kind in (None, event["type"])]


def pose_lesson(*poses, hold=0.4, **options):
    teacher = SimulatedLearner(seed=100).stand(1)
    for pose in poses:
        teacher.exercise(pose, hold=hold).stand(1)
    marks = [(one.pose, (one.reached + one.left) / 2) for one in teacher.repetitions]
    return lesson_of_poses("poses", cleaned(teacher.record()), marks, **options)


def rhythm_lesson(**experts):
    return lesson_of_rhythm("rhythm", [Demonstration(n, n, take) for n, take in experts.items()])


def repeating(pose, count, body=None, **manner):
    learner = SimulatedLearner(**body or {}).stand(1)
    for _ in range(count):
        learner.exercise(pose, **manner).stand(0.4)
    return learner.record()
