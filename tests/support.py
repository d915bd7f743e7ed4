"""Helpers for tests."""

import json
import queue
import threading
from contextlib import contextmanager

import numpy as np

from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.formats.writing import write_recording
from kinecoach.lesson.poses import lesson_of_poses, propose_poses
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.link.client import Connection
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.posing import skeletons
from kinecoach.motion.recording import Recording
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import STANDING, ease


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


def exercising(rest, pose, count=5, *, move=1.0, hold=0.3, pause=0.6, depth=1.0, hidden=(), seed=0):
    """A body that goes from any posture into another and back. `pose` may be a list, one a go."""
    poses = pose if isinstance(pose, list) else [pose] * count
    period = 2 * move + hold + pause
    times = np.arange(0, 2 + len(poses) * period, 1 / 30)
    angles = {
        name: np.full(len(times), float(degrees)) for name, degrees in (STANDING | rest).items()
    }
    for number, (one, share) in enumerate(zip(poses, np.resize(depth, len(poses)), strict=True)):
        since = times - 1.3 - number * period
        extent = share * (ease(since / move) - ease((since - move - hold) / move))
        for name, degrees in one.items():
            start = (STANDING | rest).get(name, 0.0)
            angles[name] = angles.get(name, 0.0) + extent * (degrees - start)
    joints = skeletons(angles) + np.random.default_rng(seed).normal(0, 0.004, (len(times), 32, 3))
    joints[:, list(hidden)] = np.nan
    return Recording.from_joints(times, joints, "simulated")


def taught(take, **options):
    """A lesson from a take with no marks."""
    take = cleaned(take)
    return lesson_of_poses("x", take, propose_poses(take), **options)
