"""What is corrected and what is left alone, for bodies whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.sessions import coached
from kinecoach.coaching.personal import personalised
from kinecoach.coaching.profile import profile_of
from kinecoach.events import Attempt, Feedback
from kinecoach.exercises.judge import PASSING, Verdict, judge
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.keyframes import COUNT, FULLEST, Example, KeyFrames
from kinecoach.exercises.poses.reference import PoseStandard
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.lesson.editing import with_plan
from kinecoach.lesson.plan import Element, Plan, plan_of
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.lesson.text import from_text, plan_as_text
from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, joint_angles
from kinecoach.motion.findings import Finding
from kinecoach.motion.posing import skeletons
from kinecoach.motion.trackers import TrackerProfile
from kinecoach.sources.simulated.movements import both_sides
from tests.edge.exercises.poses import postures as do
from tests.support import exercising, taught

ARM, SQUAT = taught(exercising({}, do.ARM_RAISE, 2)), taught(exercising({}, do.SQUAT, 2))
HEIGHT = "right_shoulder_abduction"


def said(lesson, take, **options):
    return [one.text for one in coached(lesson, take, Feedback, tracker="simulated", **options)]


def test_somebody_seated_hears_only_of_the_arm():
    assert said(ARM, exercising(do.SEATED | {"trunk_flexion": -18}, do.ARM_RAISE)) == []
    low = exercising(do.SEATED, do.ARM_RAISE, 3, depth=0.5)
    assert said(ARM, low) == ["Raise your right arm higher"]


def test_the_purpose_comes_first_and_then_the_compensation():
    leaning = do.ARM_RAISE | {"trunk_side_bend": 16}
    take = exercising({}, [leaning | {HEIGHT: 110}] * 3 + [leaning] * 5)
    assert said(ARM, take) == [
        "Raise your right arm higher",
        "Good, keep your right arm like that",
        "Keep your upper body still, don't lean to your left",
    ]


def test_a_free_arm_is_left_alone_unless_the_plan_watches_it():
    take = exercising({}, do.ARM_RAISE | {"left_elbow_flexion": 45})
    assert said(ARM, take) == []
    text = plan_as_text(ARM.plan).replace("watch = []", 'watch = ["left_arm"]', 1)
    assert said(with_plan(ARM, from_text(text, Plan)), take) == ["Straighten your left elbow more"]


@pytest.mark.parametrize(
    ("exercise", "fault", "words"),
    [
        (do.SIT_UP, {"trunk_flexion": -55} | both_sides(hip_flexion=83), "Curl up higher"),
        (do.BRIDGE, {"trunk_flexion": -101} | both_sides(hip_flexion=29), "Lift your hips higher"),
        (do.PUSH_UP, both_sides(hip_flexion=-24), "Lift your hips a little"),
    ],
)
def test_the_words_fit_the_posture(exercise, fault, words):
    rest, pose = exercise
    assert said(taught(exercising(rest, pose, 2)), exercising(rest, pose | fault, 4))[0] == words


def test_a_fault_that_grows_is_said_though_it_would_pass_from_the_start():
    other_build = both_sides(hip_abduction=10, elbow_flexion=35, shoulder_abduction=20)
    other_build |= {"trunk_flexion": 6, "trunk_rotation": 8, "trunk_side_bend": 5}
    deep = do.SQUAT | both_sides(shoulder_flexion=80)
    assert said(SQUAT, exercising(other_build, deep, 9, depth=0.76)) == []
    assert said(SQUAT, exercising(other_build, deep, 9, depth=[1] * 3 + [0.76] * 6))


def test_an_unknown_tracker_is_not_an_exact_one():
    exact, unknown = (TrackerProfile(name, name).error(0, 0) for name in ("mocap", "some camera"))
    assert (unknown > 1.5 * exact).all()
    from_the_left = TrackerProfile().error(0, 80)
    assert (
        from_the_left[ANGLE_INDEX[HEIGHT]]
        > 3 * from_the_left[ANGLE_INDEX["left_shoulder_abduction"]]
    )


@given(st.lists(st.floats(0, 6), min_size=1, max_size=20), st.floats(0, 3))
def test_the_score_is_below_passing_exactly_when_there_is_a_fault(severities, distance):
    findings = [
        Finding(a, 1, s) for a, s in zip(ANGLE_NAMES, sorted(severities)[::-1], strict=False)
    ]
    verdict = Verdict(findings, distance)
    assert 0 < verdict.score <= 100
    assert verdict.score <= PASSING if verdict.faults else verdict.score >= PASSING


def test_little_range_gets_a_goal_that_moves_up_and_stays_inside_the_limit():
    improving = exercising(
        {}, do.ARM_RAISE, 16, depth=[0.35] * 6 + list(np.linspace(0.4, 0.55, 10))
    )
    events = coached(ARM, improving, Attempt | Feedback)
    goals = [one.goal[HEIGHT] for one in events if isinstance(one, Attempt) and one.goal]
    assert goals == sorted(goals)
    assert (goals[0], goals[-1]) == (pytest.approx(62, abs=3), pytest.approx(84, abs=5))
    assert [one.text for one in events if getattr(one, "angle", None)] == [
        "Raise your right arm higher"
    ]
    limited = Prescription(limits={HEIGHT: Limit(max=88)}, goals={HEIGHT: 60})
    attempts = coached(ARM, improving, Attempt, prescription=limited)
    assert (attempts[0].goal[HEIGHT], attempts[-1].goal[HEIGHT]) == (60, 78)


def test_personalising_works_with_little_range():
    take = exercising(do.SEATED, do.ARM_RAISE, depth=0.3)
    lesson, _ = personalised(ARM, take, "Anna")
    assert [one.score > 90 for one in coached(lesson, take, Attempt | Feedback)] == [True] * 5


def test_passing_a_limit_fails_the_attempt():
    limited = Prescription(limits={"left_knee_flexion": Limit(max=60)})
    (attempt,) = coached(SQUAT, exercising({}, do.SQUAT, 1), Attempt, prescription=limited)
    assert attempt.score < 40
    assert attempt.deviations[0].degrees == pytest.approx(40, abs=3)


def test_an_arm_with_a_limit_on_its_height_is_not_urged_further_back():
    lesson = taught(exercising({}, {"left_shoulder_flexion": -55}, 2))
    short = exercising({}, {"left_shoulder_flexion": -25}, 14)
    assert said(lesson, short)[0] == "Bring your left arm further back"
    assert (
        said(lesson, short, prescription=Prescription(limits={"shoulder_elevation": Limit(max=35)}))
        == []
    )


POSED = {
    "trunk_flexion": (-10, 45),
    "trunk_side_bend": (-25, 25),
    "left_shoulder_flexion": (-50, 120),
    "left_shoulder_abduction": (0, 120),
    "left_elbow_flexion": (0, 120),
    "left_hip_flexion": (-20, 100),
    "left_hip_abduction": (-10, 40),
    "left_knee_flexion": (0, 110),
}
poses = st.fixed_dictionaries(
    {name: st.sampled_from([0, *ends, ends[1] // 2]) for name, ends in POSED.items()}
)


@settings(max_examples=80)
@given(poses, poses, st.sampled_from([*POSED, "left_shoulder_elevation"]), st.booleans())
def test_no_cue_leads_toward_any_limit(shown, done, limited, is_upper):
    """The learner is at the limit, and follows each fault by five degrees."""
    shown = shown if any(shown.values()) else {"left_hip_flexion": 50}
    body = skeletons({n: np.sin(np.linspace(0, np.pi, COUNT)) * done[n] for n in POSED})
    frames = KeyFrames(
        np.arange(COUNT) / 4, body, np.ones((COUNT, 32)), np.zeros(len(ANGLE_NAMES)), 0
    )
    now = joint_angles(body)[FULLEST, ANGLE_INDEX[limited]]
    limit = Limit(max=min(now + 1, 180)) if is_upper else Limit(min=now - 1)
    pose, taught_frames = teach_pose(exercising({}, shown, 1), "x", 2.45)
    standard = PoseStandard([Example("x", taught_frames)], Excursion.of(pose))
    prescription = Prescription(limits={limited: limit})
    profile = profile_of(plan_of("x", [Element("x")]), prescription, "x", standard.extremes)
    verdict = judge(
        frames.repetition(), standard.reference, replace(profile, strictness=5), TrackerProfile()
    )
    for fault in (
        one for one in verdict.faults.values() if one.role != "limit" and one.angle in POSED
    ):
        followed = done | {fault.angle: done[fault.angle] - 5 * np.sign(fault.degrees)}
        way = skeletons({n: np.linspace(0, 1, 5) * degrees for n, degrees in followed.items()})
        change = joint_angles(way)[-1, ANGLE_INDEX[limited]] - now
        assert (change if is_upper else -change) < 1, fault
