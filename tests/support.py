"""Helpers for tests."""

import json
import queue
import threading
from contextlib import contextmanager

from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.formats.writing import write_recording
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.link.client import Connection
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner


def saved(recording, path):
    write_recording(recording, path)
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


@contextmanager
def listening(broker, *leaves):
    """A plain MQTT client, and a queue of the (topic, payload) that it gets under these leaves."""
    connection, received, is_ready = Connection(broker), queue.Queue(), threading.Event()
    connection.client.on_subscribe = lambda *_: is_ready.set()
    connection.start(
        lambda: connection.client.subscribe([(f"kinecoach/v1/+/{leaf}", 1) for leaf in leaves]),
        lambda message: received.put((message.topic, bytes(message.payload))),
    )
    assert is_ready.wait(10)
    try:
        yield connection.client, received
    finally:
        connection.close()


def impatient(folder, more=""):
    """Options for a `run` that does not wait long for a monitor."""
    (path := folder / "impatient.toml").write_text(f"[device]\nwait_seconds = 1.5\n{more}")
    return "--settings", path, "--state", folder / "state"
