"""Ranges of motion in a report and in the printed summary, read as a clinician reads them."""

import csv
import re
from html import unescape
from statistics import fmean

import pytest

from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.lesson.file import save_lesson
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.reports import Session, report_page
from tests.monitoring import alternating, figures, table_rows
from tests.support import pose_lesson, repeating, saved


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_side_has_its_own_range_on_the_page_and_in_the_tables(kinecoach, tmp_path):
    save_lesson(pose_lesson("knee_lift", either_side=True), lesson := tmp_path / "x.lesson")
    takes = saved(alternating(), tmp_path / "a.csv"), saved(alternating(), tmp_path / "b.csv")
    for _ in range(2):  # it may write over its own files
        kinecoach("report", lesson, *takes, "-o", report := tmp_path / "out.html")
    page = report.read_text(encoding="utf-8")

    knees = {row[0]: figures(row[1:]) for row in table_rows(page, "ranges") if "knee" in row[0]}
    # Attempts; typical start, peak and range; best peak and range; the teacher's three.
    assert knees["left knee flexion"] == pytest.approx([2, 4, 90, 86, 90, 86, 4, 90, 86], abs=3)
    assert knees["right knee flexion"] == pytest.approx([2, 4, 65, 61, 65, 61, 4, 90, 86], abs=3)
    assert all(own[2] - own[1] == own[3] for own in knees.values())
    left, right = (knees[f"{side} knee flexion"][3] for side in ("left", "right"))
    assert f"left {left}° and right {right}°: right is {left - right}° less" in page
    assert "knee_lift, recording by recording" in page

    ranges = {row["angle"]: row for row in rows(tmp_path / "out.ranges.csv")[:4]}
    assert int(ranges["right_knee_flexion"]["range"]) == right
    assert int(ranges["left_knee_flexion"]["left_minus_right"]) == left - right
    first, second, *_ = rows(tmp_path / "out.attempts.csv")
    old = ["session", "time", "pose", "side", "hold", "score", "worst_angle", "worst_degrees"]
    assert list(first)[: len(old) + len(ANGLE_NAMES)] == [*old, *ANGLE_NAMES]
    assert float(first["start"]) < float(first["time"]) < float(first["end"])
    assert float(first["left_knee_flexion_range"]) == pytest.approx(86, abs=3)
    assert float(second["right_knee_flexion_peak"]) == pytest.approx(65, abs=3)
    assert first["right_knee_flexion_range"] == second["left_knee_flexion_range"] == ""


def test_sides_that_were_taught_as_two_poses_are_compared():
    teacher = alternating(right=90, rounds=1)
    lesson = lesson_of_poses("x", cleaned(teacher), [("l", 2.1), ("r", 5.3)], any_order=True)
    printed = describe(Coach(lesson, "a").replay(alternating())[-1])
    assert re.search(r"left knee flexion: typically \d° to (89|9\d)°.*teacher \d° to", printed)
    assert re.search(r"range of knee flexion, left 8\d° and right [56]\d°: right is 2", printed)


def test_a_patients_range_is_given_though_nothing_is_counted():
    events = Coach(pose_lesson("arms_out"), "a").replay(repeating("arms_out", 2, depth=0.1))
    page = report_page("x", [Session("a", events)])
    assert "No attempt was counted" in page
    for row in table_rows(page, "ranges"):
        assert figures(row[1:])[:4] == pytest.approx([0, 6, 16, 10], abs=3)
    assert "right shoulder abduction: at most" in describe(events[-1])


def test_a_side_too_weak_to_be_counted_has_its_range_too():
    events = Coach(pose_lesson("knee_lift", either_side=True), "a").replay(alternating(right=14))
    page = report_page("x", [Session("a", events)])
    knees = {row[0]: figures(row[1:]) for row in table_rows(page, "ranges")}
    assert knees["left knee flexion"][:4] == pytest.approx([2, 4, 90, 86], abs=3)
    assert knees["right knee flexion"][:4] == pytest.approx([0, 4, 14, 10], abs=3)
    assert "(not all counted): right is 7" in page


def test_a_single_failed_attempt_says_why():
    take = repeating("arms_out", 1, faults={"trunk_side_bend": 25})
    page = report_page("x", [Session("a", Coach(pose_lesson("arms_out"), "a").replay(take))])
    assert re.fullmatch(r"trunk side bend 2\d° \(\+2\d°\)", table_rows(page, "attempts")[0][-1])


def test_a_working_limb_that_was_never_seen_is_said_to_be():
    events = Coach(pose_lesson("squat"), "a").replay(repeating("squat", 2))
    pose = events[-1].poses["squat"]
    del pose.ranges["left_knee_flexion"], pose.angles["left_knee_flexion"]
    assert "nor scored: left knee flexion." in report_page("x", [Session("a", events)])


def uneven():
    learner = SimulatedLearner().stand(1)
    for degrees in (-50, 0, -40, 0, -45):
        learner.exercise("arms_out", faults={"right_shoulder_abduction": degrees}).stand(0.5)
    return learner.record()


@pytest.mark.parametrize(
    ("take", "given", "against"),
    [
        (uneven(), {}, "the teacher's"),
        (repeating("arms_out", 3, depth=0.4), {"goals": {"shoulder_abduction": 80}}, "the goal of"),
        (uneven(), {"limits": {"left_shoulder_abduction": Limit(max=60)}}, "the limit of"),
    ],
)
def test_a_faults_figures_follow_from_the_attempts_beside_it(take, given, against):
    coach = Coach(pose_lesson("arms_out"), "a", prescription=Prescription(**given))
    page = unescape(report_page("x", [Session("a", coach.replay(take))]))
    said = rf"In attempts ([\d, and]+), (\w+) shoulder abduction was on average (.*?{against} \d+)°"
    which, side, sentence = re.search(said, page).groups()
    mean, difference, asked = figures([sentence])
    assert abs(mean - asked) == difference > 15
    attempts = table_rows(page, "attempts")
    peaks = [figures([attempts[n - 1][3 + (side == "right")]])[1] for n in figures([which])]
    assert (len(peaks) >= 3, fmean(peaks)) == (True, pytest.approx(mean, abs=1))


def test_a_real_patients_report(kinecoach, data, unpacked, tmp_path):
    teacher, *patients = (
        unpacked(data / "intellirehab" / f"{name}.csv.gz")
        for name in ("101_g4_stand_1", "201_g4_wheelchair_1", "211_g4_stand_1", "215_g4_stand_1")
    )
    kinecoach("teach", teacher, "-o", lesson := tmp_path / "x.lesson")
    kinecoach("report", lesson, *patients, "-o", tmp_path / "out.html")
    half, little, _ = rows(tmp_path / "out.ranges.csv")
    assert half["angle"] == little["angle"] == "right_shoulder_abduction"
    assert 5 < int(little["range"]) < 30 < int(half["range"]) < 80 < int(half["teacher_range"])
    for section in (tmp_path / "out.html").read_text(encoding="utf-8").split("<h2>")[1::2]:
        attempts = table_rows(section, "attempts")
        assert [bool(row[-1]) for row in attempts] == [int(row[2]) < 75 for row in attempts]
