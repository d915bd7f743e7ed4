"""The shipped key-pose model from one demonstration: MSRC-12, UI-PRMD, idling, delay and speed."""

from dataclasses import replace

import numpy as np
import torch
from joblib import Parallel, delayed

from benchmarks import msrc12
from benchmarks.baselines import Convolving, LimbDirections
from benchmarks.common import arguments, microseconds
from harness.sessions import coached
from harness.ui_prmd import lesson_from, ui_prmd
from kinecoach.coaching.coach import Coach
from kinecoach.events import Attempt
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, features_of
from kinecoach.exercises.poses.model import PoseModel, shipped_model
from kinecoach.formats import read_recording
from kinecoach.lesson.editing import joined
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import EXERCISES
from kinecoach_train.datasets.ui_prmd import MOVEMENTS
from kinecoach_train.evaluation.scoring import EventTally, Noticed
from kinecoach_train.evaluation.scoring import noticed as noticed_at
from kinecoach_train.keypose.paper import JOINTS, KERNEL, PrototypeAttentionNet
from kinecoach_train.keypose.saved import load_model

CMU_WALKS = ("02_01", "07_01", "07_02", "16_15", "16_21", "35_01", "35_02", "35_03")


def attempts(detector, recording):
    """The attempts in cleaned frames, each with the time at which it was given."""
    found = [one for f in recording.while_seen() for one in noticed_at(detector.step(f), f.time)]
    return found + noticed_at(detector.finder.finish(), recording.times[-1])


def onnx_event_f1(poses, students):
    """By pose, through the exported model and the device's detector."""
    detector, tally = Detector(PoseModel(shipped_model()), poses), EventTally(students.poses)
    start = 0.0
    for take in students.takes:
        found = attempts(detector, replace(take.recording, times=take.recording.times + start))
        tally.add(take, [Noticed(pose, time - start, at - start) for pose, time, at in found])
        start += 1000  # a gap so long that the detector starts afresh
    return tally.scores()[:, 0]


def b2(data):
    corpus = msrc12.corpus(data)
    print("B2, event F1; each of a group teaches the other nine")
    for name, people in (("development", msrc12.DEVELOPMENT), ("untouched", msrc12.UNTOUCHED)):
        group = corpus.only(people)
        scores = Parallel(n_jobs=2)(
            delayed(onnx_event_f1)(group.demonstrations(one), group.only(sorted({*people} - {one})))
            for one in group.teachers
        )
        print(
            f"  {name} people: {np.mean(scores):.3f}; teachers {np.mean(scores, axis=1).round(2)}"
        )
        print(
            "   ", dict(zip(corpus.poses, np.mean(scores, axis=0).round(2).tolist(), strict=True))
        )
    msrc12.show("ours, four teachers", load_model("default").model, corpus, msrc12.UNTOUCHED)
    for limit in (0.7, 1.0, 1.3, 1.6):
        msrc12.show(
            f"limb directions within {limit}", LimbDirections(limit), corpus, msrc12.UNTOUCHED
        )


def noticed(data):
    counts = np.zeros((len(MOVEMENTS), 2, 3))
    for teacher in (one for one in ui_prmd(data) if one.correct):
        (pose,) = lesson_from(teacher).poses
        for learner in ui_prmd(data):
            if learner.marks[0].pose == pose.name and learner.person != teacher.person:
                detector = Detector(PoseModel(shipped_model()), [pose, pose.mirrored()])
                found = attempts(detector, learner.recording)
                hits = sum(any(a <= one.time < b for one in found) for a, b in learner.spans)
                row = counts[MOVEMENTS.index(pose.name), 1 - learner.correct]
                row += hits, len(found) - hits, len(learner.spans)
    shares = counts[..., 0] / counts[..., 2]
    print(
        "UI-PRMD repetitions noticed, all 7 teachers: correct {:.3f}, incorrect {:.3f}".format(
            *shares.mean(0)
        )
    )
    print("   ", dict(zip(MOVEMENTS, shares.round(2).tolist(), strict=True)))
    print(
        f"  extra attempts for each repetition: {counts[..., 1].sum() / counts[..., 2].sum():.3f}"
    )


def squats(data):
    take = read_recording(data / "azure-kinect/squats_12.csv")
    shown = SimulatedLearner(seed=1).stand(1).exercise("squat").stand(1).record()
    lessons = [lesson_of_poses("x", cleaned(shown), [("squat", 2.1)]), load_lesson("squat")]
    lessons += [lesson_from(one) for one in ui_prmd(data) if one.name[:-4] == "deep_squat"]
    counts = [len(coached(lesson, take, Attempt)) for lesson in lessons]
    print(f"squats_12.csv by the simulated teacher, the built-in lesson and UI-PRMD's: {counts}")


def false_attempts(data):
    walks = [read_recording(data / "cmu" / name[:2] / f"{name}.amc") for name in CMU_WALKS]
    idler, random = SimulatedLearner(noise=0.008, dropouts=0.02), np.random.default_rng(0)
    while idler.seconds < 600:
        idler.stand(random.uniform(2, 20))
        idler.walk(
            random.uniform(3, 15), period=random.uniform(0.9, 1.5), speed=random.uniform(0.5, 1.5)
        )
    idling, on_walks, idle_rates = idler.record(), [], []
    for person in sorted({one.person for one in ui_prmd(data)}):
        lessons = [
            lesson_from(one) for one in ui_prmd(data) if one.correct and one.person == person
        ]
        lesson = joined("ten", lessons)
        on_walks.append([one.pose for walk in walks for one in coached(lesson, walk, Attempt)])
        idle_rates.append(len(coached(lesson, idling, Attempt)) / idler.seconds * 60)
    print("False attempts with the ten UI-PRMD poses, either side, for each teacher:")
    print(f"  on the CMU walks {on_walks}; a minute of simulated idling {np.round(idle_rates, 2)}")


def delay(_):
    teacher = SimulatedLearner(seed=1).stand(1)
    for pose in EXERCISES:
        teacher.exercise(pose).stand(1)
    marks = [(one.pose, one.reached + 0.2) for one in teacher.repetitions]
    lesson = lesson_of_poses("x", cleaned(teacher.record()), marks, any_order=True)
    learner, random = SimulatedLearner(height=1.6).stand(4), np.random.default_rng(0)
    for pose in [*EXERCISES] * 25:
        learner.exercise(pose, move=random.uniform(0.5, 1.4), hold=random.uniform(0, 2)).stand(0.5)
    coach, ends, holding = Coach(lesson, "x"), [], []
    for frame in learner.record():
        ends += [frame.time - one.end for one in coach.step(frame) if isinstance(one, Attempt)]
        holding += [frame.time] * bool(coach.exercises[0].in_pose)
    reached = np.array([one.reached for one in learner.repetitions])
    reactions = np.array(holding)[np.searchsorted(holding, reached - 0.7)] - reached
    print(
        f"Simulated learner, {len(ends)} attempts of {len(reached)}, medians: the mirror reacts "
        f"{1000 * np.median(reactions):+.0f} ms from the pose, and the event comes "
        f"{1000 * np.median(ends):.0f} ms after the end"
    )


def speed(_):
    torch.set_num_threads(1)
    joints = (
        SimulatedLearner().exercise("squat", move=2).record().joints[: len(DEMONSTRATION_TIMES)]
    )
    features = features_of("limbs", joints)
    stream = PoseModel(shipped_model()).watch_for([features] * 25)
    window = torch.randn(1, KERNEL, 2 * JOINTS)
    for name, paper in (
        ("with Conv1d", Convolving()),
        ("as a matrix product", PrototypeAttentionNet()),
    ):
        with torch.inference_mode():
            prototypes = paper.prototypes(torch.randn(25, len(joints), 2 * JOINTS))
            ours, theirs = microseconds(
                lambda: stream.step(features[50]),
                lambda p=paper, k=prototypes: p.squared_distances(p.represent(window), *k).tolist(),
            )
        print(
            f"Model step, 25 poses, µs (median, 99%): ours {ours.round(1)}; the paper's net in "
            f"eager PyTorch, {name}, {theirs.round(1)}; {theirs[0] / ours[0]:.1f} times faster"
        )


if __name__ == "__main__":
    known = {f.__name__: f for f in (b2, noticed, squats, false_attempts, delay, speed)}
    folder, sections = arguments(__doc__, known)
    for section in sections:
        section(folder)
