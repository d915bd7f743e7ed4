"""A limit is warned of when passed, and never looks kept when it could not be watched."""

import msgspec
import numpy as np
import pytest

from harness.sessions import coached
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.device.learners import LearnerStore
from kinecoach.events import Feedback, Summary
from kinecoach.lesson.file import save_lesson
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.reports import Session, report_page
from tests.support import events_in, pose_lesson, repeating, saved

SQUAT, KNEE = pose_lesson("squat"), "left_knee_flexion"


def limited(take, most=60, angle=KNEE, **more):
    """The warnings, the notices and the limit's summary."""
    given = Prescription(limits={angle: Limit(max=most)}, **more)
    *events, summary = coached(SQUAT, take, prescription=given)
    said = [one for one in events if isinstance(one, Feedback)]
    warnings = [one for one in said if one.kind == "danger"]
    return warnings, [one for one in said if one.unwatched], summary.limits.get(angle)


def knee_of(take):
    return np.array([joint_angles(joints)[ANGLE_INDEX[KNEE]] for joints in take.joints])


def hidden(take, joints, rows=slice(None)):
    for joint in joints:
        take.joints[rows, joint], take.confidence[rows, joint] = np.nan, 0
    return take


@pytest.fixture
def inputs(tmp_path):
    save_lesson(SQUAT, lesson := tmp_path / "x.lesson")
    (given := tmp_path / "given.toml").write_text(f"sets = 2\nlimits.{KNEE}.max = 60")
    return lesson, "--prescription", given


def test_an_excess_is_measured_in_degrees_and_seconds():
    take = repeating("squat", 3)
    warnings, notices, summary = limited(take)
    assert (len(warnings), notices, summary.times_passed, summary.max) == (3, [], 3, 60)
    assert summary.worst_excess == pytest.approx(knee_of(take).max() - 60, abs=3)
    assert summary.seconds_past == pytest.approx((knee_of(take) > 60).sum() / 30, abs=0.15)
    assert summary.seconds_unwatched == 0


def test_a_warning_does_not_wait_for_the_cleaning():
    coach = Coach(SQUAT, "x", prescription=Prescription(limits={KNEE: Limit(max=20)}))
    take = SimulatedLearner().exercise("squat").record()
    warned = next(
        frame.time
        for frame in take
        if any(isinstance(one, Feedback) and one.kind == "danger" for one in coach.step(frame))
    )
    assert warned - take.times[np.argmax(knee_of(take) > 20)] < 0.11


def test_a_guessed_ankle_past_the_limit_warns_every_time(kinecoach, inputs, tmp_path):
    take = repeating("squat", 6)
    take.confidence[knee_of(take) > 50, Joint.ANKLE_LEFT] = 0.5
    source = "--source", saved(take, tmp_path / "take.csv"), "--fast", "--json"
    events = events_in(kinecoach("run", *inputs, *source, "--measure-only").stdout)
    assert [one["angle"] for one in events if one.get("kind") == "danger"] == [KNEE] * 6
    assert events[-1]["limits_passed"] == {KNEE: 6}
    unwatched = events[-1]["limits"][KNEE]["seconds_unwatched"]
    assert unwatched == pytest.approx((knee_of(take) > 50).sum() / 30, abs=0.1)


def test_a_flickering_ankle_past_the_limit_warns():
    take = hidden(repeating("squat", 2), [Joint.ANKLE_LEFT], slice(None, None, 2))
    assert len(limited(take)[0]) == 2


def test_one_wild_frame_is_no_excess():
    take = SimulatedLearner().stand(3).record()
    take.joints[40, Joint.ANKLE_LEFT] += (0, 0.5, -0.5)
    assert limited(take)[:2] == ([], [])


@pytest.mark.parametrize(
    ("angle", "joints"),
    [
        (KNEE, [Joint.ANKLE_LEFT]),
        (KNEE, list(Joint)),
        ("left_hip_flexion", [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]),
    ],
)
@pytest.mark.parametrize("measure_only", [False, True])
def test_a_limit_out_of_view_is_said_at_once(angle, joints, measure_only):
    take = hidden(SimulatedLearner().stand(6).record(), joints, slice(60, 150))
    warnings, (notice,), summary = limited(take, angle=angle, measure_only=measure_only)
    assert (warnings, notice.unwatched, 2 < notice.t < 2.3) == ([], angle, True)
    assert "can't watch" in notice.text
    assert summary.seconds_unwatched == pytest.approx(3, abs=0.05)


def test_an_undefined_angle_and_a_jump_in_time_are_unwatched():
    take = SimulatedLearner().stand(6).record()
    _, (notice,), summary = limited(take, 30, "left_hip_rotation")  # of a straight leg
    assert (notice.t < 0.3, summary.seconds_unwatched > 5.9) == (True, True)
    _, (notice,), summary = limited(take.where((take.times < 2) | (take.times > 4)))
    assert summary.seconds_unwatched == pytest.approx(2, abs=0.1)


def test_an_arm_raised_overhead_is_watched_all_the_way():
    take = repeating("arms_out", 2, faults={"left_shoulder_abduction": 88})
    warnings, notices, summary = limited(take, 150, "left_shoulder_abduction")
    assert (len(warnings), notices, summary.seconds_unwatched) == (2, [], 0)
    assert summary.worst_excess > 20


def test_an_overextended_knee_passes_a_least_angle():
    take = repeating("arms_out", 2, faults={KNEE: -25})
    cues = coached(SQUAT, take, Feedback, prescription=Prescription(limits={KNEE: Limit(min=-8)}))
    assert [(one.angle, one.degrees < 0) for one in cues if one.kind == "danger"] == [
        (KNEE, True)
    ] * 2


def test_both_knees_share_a_warning():
    assert len(limited(repeating("squat", 3), angle="knee_flexion")[0]) == 3


@pytest.mark.parametrize(
    "limit",
    [
        "elbow_flexion = { min = 0, max = 90 }",
        "shoulder_elevation.min = -10",
        "knee_flexion.max = 180",
        "ankle_dorsiflexion.max = 120",
    ],
)
def test_a_limit_that_can_never_act_is_refused(kinecoach, tmp_path, limit):
    (given := tmp_path / "given.toml").write_text(f"[limits]\n{limit}")
    options = "--source", "simulated", "--fast", "--prescription", given
    (line,) = kinecoach("run", "running", *options, status=2).stderr.splitlines()
    assert "can never act" in line


def test_a_stored_limit_that_can_never_act_opens_and_is_said(tmp_path):
    stored = '{"version":1,"prescriptions":{"Anna":{"limits":{"left_elbow":{"min":0.0}}}}}'
    (tmp_path / "learners.json").write_text(stored)
    given = LearnerStore(tmp_path).find("Anna").prescription
    first, *_, summary = coached(SQUAT, repeating("squat", 1), prescription=given)
    assert (first.unwatched, "cannot work" in first.text) == ("left_elbow_flexion", True)
    assert "can never pass" in describe(summary)


def test_the_summary_and_the_report_begin_with_a_passed_limit(kinecoach, inputs, tmp_path):
    take = saved(repeating("squat", 3), tmp_path / "take.csv")
    printed = kinecoach("run", *inputs, "--source", take, "--fast").stdout
    kinecoach("report", inputs[0], take, *inputs[1:], "-o", report := tmp_path / "report.html")
    page, passed = (
        report.read_text(),
        "on left knee flexion was passed 3 times, by up to 4",
    )
    assert passed in printed.partition("Summary of")[2].splitlines()[1]
    assert page.index(passed) < page.index("To practise") < page.index("mean score")
    assert all("left knee flexion at most 60°; 2 sets" in text for text in (printed, page))
    assert "No fault recurred" not in page
    assert "left knee" not in page.partition("Went well")[2].partition("</li>")[0]


def test_an_unwatched_limit_gives_no_clean_report():
    take = hidden(repeating("squat", 2), [Joint.ANKLE_LEFT])
    events = coached(SQUAT, take, prescription=Prescription(limits={KNEE: Limit(max=60)}))
    page = report_page("x", [Session("x", events)])
    assert all("not be watched for 6.2 s" in text for text in (page, describe(events[-1])))
    assert "No fault recurred" not in page


def test_a_summary_from_before_limits_were_measured_still_shows():
    given = Prescription(limits={KNEE: Limit(max=60)})
    *events, summary = coached(SQUAT, repeating("squat", 2), prescription=given)
    fields = msgspec.to_builtins(summary)
    del fields["limits"]
    page = report_page("x", [Session("x", [*events, msgspec.convert(fields, Summary)])])
    assert "The limit on left knee flexion was passed 2 times" in page
    assert "No fault recurred" not in page
