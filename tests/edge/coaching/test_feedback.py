"""What a learner is told, from a simulated body whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest

from harness.sessions import coached
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.scene import Scene
from kinecoach.events import Attempt, Feedback, Summary
from kinecoach.formats import read_recording
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Joint, mirrored
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import both_sides
from tests.support import pose_lesson, repeating, rhythm_lesson

SQUAT, ARMS = pose_lesson("squat"), pose_lesson("arms_out")
RUNNING = rhythm_lesson(teacher=SimulatedLearner(seed=100).run(10).record())
KNEE_LIMIT = Prescription(limits={"left_knee_flexion": Limit(max=60)})


def test_a_held_pose_is_corrected_and_confirmed_while_it_is_held():
    low, right = (
        SimulatedLearner().stand(1).exercise("arms_out", faults=faults, hold=9).record()
        for faults in ({"right_shoulder_abduction": -30}, {})
    )
    share = np.clip(low.times - 5, 0, 1)[:, None, None]
    mending = replace(low, joints=low.joints + share * (right.joints - low.joints))
    told, confirmed = coached(ARMS, mending, Feedback)
    assert (told.text, confirmed.kind) == ("Raise your right arm higher", "reinforcing")
    assert 2 < told.t < 3.6
    assert 6 < confirmed.t < 8


def test_a_hold_that_is_cut_short_is_asked_for():
    lesson = pose_lesson("arms_out", hold=4.5)
    (cue,) = coached(lesson, repeating("arms_out", 3), Feedback)
    assert cue.text == "Hold it for 5 seconds"
    assert coached(lesson, repeating("arms_out", 3, hold=4), Feedback) == []


def test_the_lean_is_named_and_not_the_hips_and_arms_that_follow_from_it():
    faults = {"trunk_flexion": 24} | both_sides(hip_flexion=24, shoulder_flexion=24)
    events = coached(SQUAT, repeating("squat", 3, faults=faults))
    assert {d.angle for e in events if isinstance(e, Attempt) for d in e.deviations} == {
        "trunk_flexion"
    }
    assert [one.angle for one in events if isinstance(one, Feedback)] == ["trunk_flexion"]


def test_feet_that_are_not_lifted_enough():
    shuffle = SimulatedLearner().run(8, faults=both_sides(knee_flexion=-28)).record()
    assert coached(RUNNING, shuffle, Feedback)[0].text.endswith("to lift your feet")


def test_unseen_feet_get_advice_and_no_correction():
    squats = repeating("squat", 4, faults=both_sides(knee_flexion=-25))
    feet = [Joint.ANKLE_LEFT, Joint.FOOT_LEFT, Joint.ANKLE_RIGHT, Joint.FOOT_RIGHT]
    squats.joints[:, feet], squats.confidence[:, feet] = np.nan, 0
    assert [one.text for one in coached(SQUAT, squats, Feedback)] == [
        "Step back, I can't see your feet"
    ]


def test_nobody_is_urged_past_a_limit():
    shallow = repeating("squat", 8, depth=0.5, faults={"trunk_side_bend": 30})
    urged = coached(SQUAT, shallow, Feedback)
    assert urged[0].text.startswith(("Bend", "Raise"))
    events = coached(SQUAT, shallow, prescription=KNEE_LIMIT)
    said = [one.angle for one in events if isinstance(one, Feedback)]
    advised = [fault.angle for fault in events[-1].poses["squat"].faults]
    assert "trunk_side_bend" in advised
    assert said
    assert not [angle for angle in said + advised if "knee" in angle or "hip_flexion" in angle]


def test_a_runner_with_a_limit_is_not_told_to_bend_further():
    stiff = SimulatedLearner().run(10, faults={"left_knee_flexion": -42}).record()
    assert coached(RUNNING, stiff, Feedback)[0].angle == "left_knee_flexion"
    assert coached(RUNNING, stiff, Feedback, prescription=KNEE_LIMIT) == []


def test_passing_a_limit_draws_a_warning_at_once():
    events = coached(SQUAT, repeating("squat", 3), prescription=KNEE_LIMIT)
    warnings = [one for one in events if isinstance(one, Feedback)]
    assert [(one.kind, one.angle) for one in warnings] == [("danger", "left_knee_flexion")] * 3
    assert 1.45 < warnings[0].t < 1.65  # the knee passes 60° at 1.49 s
    assert events[-1].limits_passed == {"left_knee_flexion": 3}


def test_measuring_only_says_nothing_but_a_warning():
    quiet = Prescription(limits=KNEE_LIMIT.limits, sets=1, measure_only=True)
    events = coached(
        SQUAT, repeating("squat", 4, faults={"trunk_side_bend": 20}), prescription=quiet
    )
    assert [one.kind for one in events if isinstance(one, Feedback)] == ["danger"] * 4
    assert (events[-1].poses["squat"].attempts, events[-1].corrections) == (4, {})
    assert events[-1].limits_passed == {"left_knee_flexion": 4}


def test_the_prescribed_side_is_the_one_that_counts():
    lesson, left = pose_lesson("knee_lift"), repeating("knee_lift", 2)
    right_only = {"prescription": Prescription(side="right")}
    assert [one.text for one in coached(lesson, left, Feedback, **right_only)] == [
        "Use your right side for this one"
    ]
    assert coached(lesson, left, Attempt, **right_only) == []
    right = replace(left, joints=mirrored(left.joints))
    assert [one.side for one in coached(lesson, right, Attempt, **right_only)] == ["right"] * 2


def test_the_summary_tells_faults_drift_and_what_went_well():
    learner = SimulatedLearner().stand(1)
    for count in range(10):
        faults = {"right_shoulder_abduction": -3.5 * count, "left_elbow_flexion": 25}
        learner.exercise("arms_out", faults=faults).stand(0.4)
    (summary,) = coached(ARMS, learner.record(), Summary)
    review = summary.poses["arms_out"]
    assert review.went_well == ["left_shoulder_abduction"]
    assert {fault.angle: fault.count for fault in review.faults} == {
        "left_elbow_flexion": 10,
        "right_shoulder_abduction": pytest.approx(5, abs=1),
    }
    assert review.drift["right_shoulder_abduction"] == pytest.approx(-31.5, abs=4)
    assert "left_elbow_flexion" not in review.drift
    assert review.score_drift < -5
    assert [one.text for one in summary.practise] == [
        "Straighten your left elbow more",
        "Raise your right arm higher",
    ]


def test_the_teacher_is_fitted_to_the_learners_size_and_facing():
    child = repeating("squat", 1, body={"height": 1.1, "facing": 130, "noise": 0}, hold=2)
    coach = Coach(SQUAT, "x")
    scene = Scene(coach)
    for frame in child.between(0, 3):
        coach.step(frame)
        live = scene.view()
    for limb, ends in live.learner.items():
        assert np.allclose(ends, live.teacher[limb], atol=0.03)
    assert np.linalg.norm(np.diff(live.teacher["left_thigh"], axis=0)) == pytest.approx(
        0.27, abs=0.01
    )


@pytest.mark.parametrize(
    "name",
    ["tpose", "tpose_15fps", "turning_15fps", "walk_a", "walk_b", "walk_empty_frames",
     "walk_flips", "walk_side_view"],
)  # fmt: skip
def test_tracking_errors_in_real_recordings_draw_no_correction(data, name):
    teacher, other = (read_recording(data / f"azure-kinect/{n}.json") for n in ("walk_b", name))
    cues = coached(rhythm_lesson(teacher=teacher), other, Feedback)
    assert [one.text for one in cues if one.kind == "corrective"] == []


def test_a_real_crouched_walk_is_told_from_an_upright_one(data):
    """Model-labelled from its plotted angles: both knees stay bent by 30° and more."""
    teacher, other = (
        read_recording(data / f"azure-kinect/walk_{n}.json") for n in ("b", "second_body")
    )
    (summary,) = coached(rhythm_lesson(teacher=teacher), other, Summary)
    assert {(one.angle.split("_")[1], one.degrees > 0) for one in summary.practise} == {
        ("knee", True),
        ("hip", True),
    }


def test_an_empty_view_is_drawn_as_nobody():
    coach = Coach(RUNNING, "x")
    coach.replay(Recording.from_joints(np.arange(30) / 30, np.full((30, 32, 3), np.nan)))
    live = Scene(coach).view()
    assert (live.learner, live.cue) == ({}, "Step into view")
    assert "left_thigh" in live.teacher
