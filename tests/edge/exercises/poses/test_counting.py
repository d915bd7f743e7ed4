"""Counting on the floor, on a chair, quickly and with little range; first made up, then real."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.intellirehab import lesson_by, series
from harness.sessions import coached
from harness.ui_prmd import lesson_from
from kinecoach.coaching.coach import Coach
from kinecoach.events import Attempt, Feedback, Step, Summary
from kinecoach.exercises.poses.peaks import PeakFinder
from kinecoach.formats import read_recording
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_train.datasets.gzipped import read_gzipped
from kinecoach_train.datasets.ui_prmd import read_ui_prmd
from tests.edge.exercises.poses import postures as do
from tests.support import exercising, pose_lesson, taught

ARM_LESSON = taught(exercising({}, do.ARM_RAISE, 2))


@pytest.mark.parametrize(
    ("exercise", "manner", "working"),
    [
        (do.SIT_UP, {}, "trunk_flexion"),
        (do.BRIDGE, {}, "left_hip_flexion"),
        (do.PUSH_UP, {}, "left_elbow_flexion"),
        (do.PUSH_UP, {"hidden": do.RIGHT_ARM}, "left_elbow_flexion"),
        (do.GETTING_UP, {}, "left_knee_flexion"),
        (do.JACK, {"move": 0.25, "hold": 0, "pause": 0}, "left_shoulder_abduction"),
        (({}, do.SQUAT), {"move": 4}, "left_knee_flexion"),
    ],
    ids=["sit-up", "bridge", "push-up", "from the side", "getting up", "two a second", "slow"],
)
def test_an_unmarked_take_teaches_the_far_end_and_passes_itself(exercise, manner, working):
    rest, pose = exercise
    lesson = taught(take := exercising(rest, pose, **manner))
    assert [one.repetitions for one in lesson.plan.routine] == [5]
    events = coached(lesson, take)
    attempts = [one for one in events if isinstance(one, Attempt)]
    assert [one.ranges[working].peak for one in attempts] == pytest.approx(
        [pose[working]] * 5, abs=9
    )
    assert min(one.score for one in attempts) > 90
    assert not [one for one in events if isinstance(one, Feedback)]


def test_a_push_up_seen_from_the_other_side_is_counted_and_measured():
    lesson = taught(exercising(*do.PUSH_UP, hidden=do.RIGHT_ARM))
    events = coached(lesson, exercising(*do.PUSH_UP, 4, hidden=do.LEFT_ARM), Attempt | Feedback)
    assert [round(one.ranges["right_elbow_flexion"].range, -1) for one in events] == [90] * 4


@pytest.mark.parametrize("seconds", [20, 90])
def test_a_hold_is_timed_from_entering_to_leaving(seconds):
    lesson = taught(take := exercising(*do.PLANK, 1, hold=seconds))
    (attempt,) = coached(lesson, take, Attempt | Feedback)
    assert attempt.hold == pytest.approx(seconds + 0.5, abs=0.7)
    assert attempt.score > 90


def test_getting_down_and_up_again_is_no_sit_up():
    lying = exercising({}, do.ON_THE_BACK, 1, move=2, hold=14, pause=2)
    sit_ups = exercising(*do.SIT_UP, 4)
    lying.joints[105 : 105 + len(sit_ups)] = sit_ups.joints
    lesson = lesson_of_poses("x", cleaned(lying), [("up", 5.95)])
    assert [type(one) for one in coached(lesson, lying, Attempt | Feedback)] == [Attempt] * 4


def test_an_attempt_comes_after_the_return_and_the_mirror_reacts_before():
    coach, given_at, in_pose = Coach(ARM_LESSON, "x"), [], []
    for frame in exercising({}, do.ARM_RAISE, 3):
        given_at += [(frame.time, one) for one in coach.step(frame) if isinstance(one, Attempt)]
        in_pose += [frame.time] * bool(coach.exercises[0].in_pose)
    now, last = given_at[-1]  # it leaves at 7.1 s, is up from 8.1 to 8.4 s, and is back at 9.4 s
    assert (last.start, last.t, last.end) == pytest.approx((7.25, 8.25, 9.2), abs=0.15)
    assert last.end <= now < last.end + 0.3
    assert min(time for time in in_pose if time > last.start) < 8.2
    moved = last.ranges["right_shoulder_abduction"]
    assert (moved.start, moved.peak, moved.range) == pytest.approx((7, 150, 143), abs=4)


def test_a_wobble_on_the_way_down_is_not_the_fullest_moment():
    smooth = exercising({}, do.SQUAT, 1, move=2)
    hesitant = np.interp(smooth.times, [0, 2.3, 2.7, 3.1, 3.6, 9], [0, 2.3, 2.2, 2.3, 3.3, 8.7])
    smooth.joints[:] = smooth.nearest(hesitant)
    (attempt,) = coached(pose_lesson("squat"), smooth, Attempt)
    assert attempt.angles["left_knee_flexion"] == pytest.approx(100, abs=3)


@pytest.mark.parametrize(
    "rest",
    [{}, do.SEATED, {"left_shoulder_flexion": 90, "left_elbow_flexion": 100, "trunk_flexion": -20}],
    ids=["standing", "seated", "leaning, with the other arm up"],
)
@pytest.mark.parametrize(("depth", "count"), [(1, 4), (0.26, 4), (0.08, 0)])
def test_a_quarter_of_the_range_counts_whatever_the_rest_of_the_body_does(rest, depth, count):
    if rest == do.SEATED:
        depth *= 1.2  # the arm starts from the lap, so it rises as far only by going further
    take = exercising(rest, do.ARM_RAISE, 4, depth=depth)
    assert len(coached(ARM_LESSON, take, Attempt)) == count


def test_range_is_reported_though_nothing_is_counted():
    (summary,) = coached(ARM_LESSON, exercising({}, do.ARM_RAISE, 3, depth=0.1), Summary)
    moved = summary.poses["pose_1"].ranges["right_shoulder_abduction"]
    assert (moved.attempts, moved.best_range) == (0, pytest.approx(14, abs=4))


def test_the_wrong_side_is_told_so_and_not_counted():
    left = {name.replace("right", "left"): degrees for name, degrees in do.ARM_RAISE.items()}
    (cue,) = coached(ARM_LESSON, exercising({}, left, 3), Attempt | Feedback)
    assert cue.text == "Use your right side for this one"


def test_a_treadmill_is_no_knee_lift():
    gait = SimulatedLearner().stand(1).run(6).stand(1).walk(8, speed=0).stand(1).record()
    assert coached(pose_lesson("knee_lift"), gait, Attempt) == []


@given(
    st.lists(st.floats(0.3, 1.5), min_size=1, max_size=8), st.floats(-0.3, 0.5), st.integers(8, 90)
)
def test_each_bump_is_one_peak_whatever_its_height_offset_and_speed(heights, offset, frames):
    bumps = [height * np.sin(np.linspace(0, np.pi, frames)) ** 2 for height in heights]
    finder, progress = PeakFinder(90), offset + np.concatenate([*bumps, np.zeros(20)])
    peaks = [finder.step(row / 30, 1 / 30, level) for row, level in enumerate(progress)]
    assert [peak.top - offset for peak in peaks if peak] == pytest.approx(heights, rel=0.06)


@pytest.mark.parametrize(
    ("name", "count", "hold"),
    [
        ("pushups_4_side", 4, (0, 2)),
        ("pushups_2_10hz", 2, (0, 2)),
        ("plank_side", 1, (29, 33)),
        ("downward_dog", 1, (4, 7)),
    ],
)
def test_real_floor_exercises(data, name, count, hold):
    take = read_gzipped(data / f"floor/{name}.csv.gz")
    events = coached(taught(take), take, Attempt | Feedback, tracker=take.tracker)
    assert [hold[0] < one.hold < hold[1] for one in events] == [True] * count


def test_real_squats_by_any_teacher_are_judged_at_their_deepest(data):
    take = read_recording(data / "azure-kinect/squats_12.csv")
    people = [one for one in read_ui_prmd(data / "ui-prmd", "m01_*") if one.correct]
    for lesson in (pose_lesson("squat"), load_lesson("squat"), *map(lesson_from, people)):
        attempts = coached(lesson, take, Attempt)
        assert 11 <= len(attempts) <= 13
        assert min(one.angles["left_knee_flexion"] for one in attempts[1:-1]) > 78


@pytest.mark.parametrize("name", ["cmu/86/86_01.amc", "formats/rokoko_jesse_dance.bvh"])
def test_a_lively_teacher_passes_their_own_lesson(data, name):
    lesson = taught(take := read_recording(data / name))
    events = coached(lesson, take, Step | Feedback)
    ends = [one.state for one in events if one.state != "started"]
    assert ends == ["done"] * len(lesson.plan.routine)


@pytest.mark.parametrize(
    "name", ["209_g5_wheelchair_1", "217_g0_wheelchair_2", "204_g2_chair_1", "215_g6_stand_2"]
)
def test_real_patients_are_counted_and_hear_nothing_of_their_legs(data, name):
    patient = series(data, name)
    events = coached(lesson_by(data, "303", patient.gesture), patient.recording)
    counts = patient.counts([one.t for one in events if isinstance(one, Attempt)])
    assert counts.tolist() == [1] * len(patient.starts)
    cues = [one for one in events if isinstance(one, Feedback) and one.angle]
    assert {one.limb for one in cues} <= {"left_arm", "right_arm", "both_arms"}


def test_a_side_that_was_not_tried_has_no_range():
    lesson = taught(take := exercising({}, do.ARM_RAISE, 2), either_side=True)
    (summary,) = coached(lesson, take, Summary)
    assert list(summary.poses["pose_1"].ranges) == ["right_shoulder_abduction"]
