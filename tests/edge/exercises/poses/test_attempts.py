"""The shipped model and the attempt logic, on a simulated learner whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from harness.sessions import coached
from kinecoach.events import Attempt
from kinecoach.motion.skeleton import Joint, mirrored
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import EXERCISES
from tests.support import pose_lesson

LESSON = pose_lesson(*EXERCISES, any_order=True)


def performing(poses, body=None, **manner):
    learner = SimulatedLearner(**body or {}).stand(1)
    for pose in poses:
        learner.exercise(pose, **manner).stand(0.4)
    return learner


@pytest.mark.parametrize(
    ("body", "manner"),
    [
        ({}, {}),
        ({"height": 1.1, "facing": 160}, {}),
        ({"rate": 15}, {}),
        ({"rate": 120}, {}),
        ({"noise": 0.012, "dropouts": 0.1}, {}),
        ({}, {"move": 0.4, "hold": 0}),
        ({}, {"move": 2.2}),
        ({}, {"hold": 8}),
        ({}, {"depth": 0.5}),
    ],
    ids=str,
)
def test_each_repetition_gives_one_attempt(body, manner):
    learner = performing([*EXERCISES, *EXERCISES], body, **manner)
    attempts = coached(LESSON, learner.record(), Attempt)
    assert [attempt.pose for attempt in attempts] == [one.pose for one in learner.repetitions]
    for attempt, truth in zip(attempts, learner.repetitions, strict=True):
        assert truth.reached - 0.4 < attempt.t < truth.left + 0.4


def test_the_hold_and_the_angles_are_measured():
    (attempt,) = coached(LESSON, performing(["squat"], hold=3).record(), Attempt)
    assert attempt.hold == pytest.approx(3, abs=0.7)
    assert attempt.angles["left_knee_flexion"] == pytest.approx(100, abs=3)
    assert (attempt.side, attempt.deviations) == ("both", [])


def test_a_mark_in_the_middle_of_a_long_hold_teaches_the_pose():
    lesson = pose_lesson("arms_out", hold=9)
    assert len(coached(lesson, performing(["arms_out"] * 3).record(), Attempt)) == 3


def test_standing_walking_and_other_poses_give_none():
    learner = performing(["side_bend", "knee_lift"]).walk(10).stand(10).leave(2).walk(5, period=0.9)
    assert coached(pose_lesson("squat", "arms_out"), learner.record(), Attempt) == []


def test_the_mirror_image_counts_only_with_either_side():
    left = performing(["knee_lift"] * 2).record()
    right = replace(left, joints=mirrored(left.joints))
    assert coached(LESSON, right, Attempt) == []
    either = pose_lesson("knee_lift", either_side=True)
    assert [attempt.side for attempt in coached(either, left, Attempt)] == ["left"] * 2
    assert [(a.side, a.deviations) for a in coached(either, right, Attempt)] == [("right", [])] * 2


@pytest.mark.parametrize(
    ("pose", "hidden"),
    [("squat", slice(Joint.SPINE_NAVEL, Joint.HIP_LEFT)), ("arms_out", [19, 20, 21, 23, 24, 25])],
)
def test_limbs_that_do_no_work_may_be_out_of_sight(pose, hidden):
    recording = performing([pose] * 3).record()
    recording.joints[:, hidden], recording.confidence[:, hidden] = np.nan, 0
    assert [(a.pose, a.deviations) for a in coached(LESSON, recording, Attempt)] == [(pose, [])] * 3


@pytest.mark.parametrize(
    ("pose", "angle", "degrees"),
    [
        ("squat", "left_knee_flexion", -22),
        ("squat", "trunk_side_bend", 20),
        ("arms_out", "right_shoulder_abduction", -22),
        ("arms_out", "left_shoulder_flexion", 35),
        ("knee_lift", "left_hip_flexion", -25),
        ("side_bend", "trunk_side_bend", -15),
    ],
)
def test_a_fault_is_named_first(pose, angle, degrees):
    (attempt,) = coached(LESSON, performing([pose], faults={angle: degrees}).record(), Attempt)
    assert attempt.deviations[0].angle == angle
    assert 0.6 < attempt.deviations[0].degrees / degrees < 1.2
    assert attempt.score < 90
