"""Proposing poses and checking them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from harness.ui_prmd import joined_movements
from kinecoach.lesson.checks import problems_of
from kinecoach.lesson.poses import lesson_of_poses, propose_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.posing import skeletons
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import EXERCISES, STANDING
from kinecoach_train.datasets.ui_prmd import read_ui_prmd
from tests.support import pose_lesson, repeating, taught


def test_repeats_are_merged_and_order_and_holds_kept():
    teacher = SimulatedLearner().stand(1)
    for pose, hold in [("squat", 0.2)] * 3 + [("arms_out", 4), ("knee_lift", 0.2), ("squat", 0.2)]:
        teacher.exercise(pose, hold=hold).stand(0.5)
    lesson = taught(teacher.record())
    routine = lesson.plan.routine
    assert [(one.do[-1], one.repetitions) for one in routine] == [
        ("1", 3),
        ("2", 1),
        ("3", 1),
        ("1", 1),
    ]
    assert [one.hold for one in routine] == pytest.approx([0.6, 4.4, 0.6, 0.6], abs=0.3)
    assert problems_of(lesson) == []


def test_poses_that_flow_into_each_other():
    keys = [
        STANDING | EXERCISES.get(name, {}) for name in ("", "arms_out", "side_bend", "squat", "")
    ]
    times, knots = np.arange(0, 11.5, 1 / 30), np.add.outer(2.5 * np.arange(5), (0, 1.5)).ravel()
    angles = {
        name: np.interp(times, knots, np.repeat([key.get(name, 0) for key in keys], 2))
        for name in {name for key in keys for name in key}
    }
    marks = propose_poses(Recording.from_joints(times, skeletons(angles)))
    assert [name for name, _ in marks] == ["pose_1", "pose_2", "pose_3"]
    assert [time for _, time in marks] == pytest.approx([3.25, 5.75, 8.25], abs=0.5)


@pytest.mark.parametrize("person", ["s01", "s03"])
def test_ten_joined_real_movements(data, person):
    series = [one for one in read_ui_prmd(data / "ui-prmd", f"*_{person}_*") if one.correct]
    take, ends = joined_movements(series, 2, 3)
    lesson = taught(take)
    found = Counter(
        dict.fromkeys((ends.searchsorted(pose.time), pose.name) for pose in lesson.poses)
    )
    assert {movement for movement, _ in found} == set(range(10))
    assert 10 <= len(lesson.plan.movements) <= 11


def test_a_badly_tracked_pose_is_reported():
    take = repeating("squat", 1)
    hidden = np.where(np.arange(32) == Joint.ANKLE_LEFT, 0.5, take.confidence)
    (problem,) = problems_of(taught(replace(take, confidence=hidden)))
    assert "badly tracked, so its left shank" in problem


def test_a_slight_pose_is_reported():
    take = cleaned(repeating("knee_lift", 1, depth=0.3))
    (problem,) = problems_of(lesson_of_poses("x", take, [("twitch", 2.1)]))
    assert "twitch is close to standing" in problem


def test_alike_poses_are_reported():
    take = cleaned(
        SimulatedLearner().stand(1).exercise("squat").exercise("squat", depth=0.9).record()
    )
    (problem,) = problems_of(lesson_of_poses("x", take, [("deep", 2.1), ("less deep", 4.3)]))
    assert "deep and less deep are easily confused" in problem
    assert problems_of(pose_lesson(*EXERCISES)) == []
