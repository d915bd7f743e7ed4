"""A learner's progress and goals, through the monitor's pages."""

import csv
import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from msgspec.structs import replace

from kinecoach.coaching.coach import Coach
from kinecoach.events import Attempt
from kinecoach.learners.merging import merged
from kinecoach.lesson.editing import with_plan
from kinecoach.lesson.file import lesson_bytes
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import from_text
from kinecoach.link.messages import Install
from kinecoach_monitor.store.prescriptions import with_goals
from tests.monitoring import (
    alternating,
    device_on,
    figures,
    monitor_on,
    store_session,
    table_rows,
)
from tests.support import pose_lesson, repeating

RELEASED = Path(__file__).parents[1] / "released" / "monitor" / "poses.jsonl"
ARMS, LIFT = pose_lesson("arms_out"), pose_lesson("knee_lift", either_side=True)


@pytest.fixture
def pages(mosquitto, tmp_path):
    with monitor_on(mosquitto.start(), tmp_path / "db") as pages:
        yield pages


@pytest.fixture
def practise(pages, tmp_path):
    """practise(name, lesson, take) stores a session of Anna's."""

    def store(name, lesson, take, days_ago=0.0):
        store_session(tmp_path / "db", Coach(lesson, name).replay(take), days_ago=days_ago)

    return store


def edited(lesson, name, pose, **changes):
    ((old, movement),) = lesson.plan.movements.items()
    movements = {old: replace(movement, name=pose)}
    return with_plan(lesson, replace(lesson.plan, name=name, movements=movements, **changes))


def charts(pages):
    """The title and the picture of each chart on Anna's page."""
    shown = r'<h2>(.*)</h2>\n<figure><img .* src="(/learner/chart.svg)\?(.*)"'
    found = re.findall(shown, pages.text("/learner", name="Anna"))
    return [(title, pages.text(path, **dict(parse_qsl(query)))) for title, path, query in found]


def test_a_chart_is_of_one_lesson_through_its_edits(pages, practise):
    arms, lift = repeating("arms_out", 1), repeating("knee_lift", 1)
    practise("a", edited(ARMS, "shoulder", "pose_1"), arms, 20)
    practise("b", edited(ARMS, "<i>$other$", "pose_1"), arms, 19)
    practise("c", edited(ARMS, "shoulder", "pose_1", strictness=2), arms, 10)
    practise("d", edited(ARMS, "shoulder", "raise"), arms, 9)
    practise("e", edited(LIFT, "<i>$other$", "pose_1"), lift)  # taught anew, under the old names
    titles, drawn = zip(*charts(pages), strict=True)
    assert titles == ("shoulder: raise", "<i>$other$: pose_1", "<i>$other$: pose_1")
    assert ["knee" in svg for svg in drawn] == [False, False, True]
    assert b"<i>" not in pages.get("/learner", name="Anna")
    assert "lesson changed" in drawn[0]
    weeks = table_rows(pages.text("/learner", name="Anna"), "weeks")
    assert sum(int(week[1]) for week in weeks) == 3


def test_a_week_weighs_sessions_by_repetitions_and_shows_uncounted_range(pages, practise):
    practise("little", ARMS, repeating("arms_out", 1, depth=0.1), 14)
    practise("few", ARMS, repeating("arms_out", 1, depth=0.5))
    practise("many", ARMS, repeating("arms_out", 4))
    practise("none", ARMS, repeating("arms_out", 1, depth=0.1))
    events = [one for name in ("few", "many") for one in pages.events(name)]
    attempts = [one for one in events if one["type"] == "attempt"]
    latest, earlier = table_rows(pages.text("/learner", name="Anna"), "weeks")
    score = sum(one["score"] for one in attempts) / 5
    assert figures(latest[1:4]) == pytest.approx([3, 5, score], abs=0.51)
    typical, *_, best, peak = figures(latest[4:5])
    assert (typical, best, peak) == pytest.approx((75, 83, 82), abs=3)  # 1 of 42° and 4 of 83°
    assert (earlier[2:4], "not counted" in earlier[4]) == (["0", "–"], True)
    assert figures(earlier[4:5])[0] == pytest.approx(10, abs=3)
    assert "not counted" in charts(pages)[0][1]
    table = csv.DictReader(pages.text("/learner/progress.csv", name="Anna").splitlines())
    first = next(row for row in table if row["angle"] == "left_shoulder_abduction")
    assert (first["session"], first["score"], first["angle_version"]) == ("little", "", "2")
    assert float(first["range"]) == figures(earlier[4:5])[0]


def test_poses_by_0_1_0_show_by_side_and_no_trend_crosses_what_changed(pages, practise, tmp_path):
    old = [json.loads(line) for line in RELEASED.read_text(encoding="utf-8").splitlines()]
    assert old[-1]["poses"]["knee_lift"]["angles"]["left_knee_flexion"] == 47.4
    store_session(tmp_path / "db", old, days_ago=0.0001)
    assert pages.events("old") == old
    page = pages.text("/sessions/old")
    knees = [figures(row) for row in table_rows(page, "ranges") if "knee" in row[0]]
    assert knees == [pytest.approx([90, 90], abs=2)] * 2
    assert "In attempts 1 and 2, right shoulder abduction was on average 62°, 27° less" in page

    practise("lift", LIFT, alternating())
    practise("arms", ARMS, repeating("arms_out", 1))
    new, mark, before = table_rows(pages.text("/learner", name="Anna"), "weeks")
    assert "redefined" in mark[0]
    assert figures(before[4:6]) == pytest.approx([90, 90], abs=2)
    left, right = (figures([cell])[0] for cell in new[4:6])
    assert (left - right, right) == pytest.approx((25, 61), abs=3)
    assert f"{left - right}° less than left" in new[5]
    lift, arms = (svg for _, svg in charts(pages))
    assert "angles and scores redefined" in lift
    # A line of two points, in an angle's colour or in the scores' black.
    joined = r'<path d="M [^LM"]*L [^LM"]*" clip-path="[^"]*" '
    joined += r'style="fill: none; stroke: (#\w+); stroke-l'
    assert len(re.findall(joined, lift)) == 4
    assert "#000000" not in re.findall(joined, lift)
    assert re.findall(joined, arms) == []


@pytest.mark.parametrize("seen", [0, 1])
def test_an_interrupted_sessions_ranges_come_from_its_events(pages, tmp_path, seen):
    coach, events, checkpoint = Coach(LIFT, "cut"), [], None
    for frame in alternating():
        if not checkpoint and sum(isinstance(one, Attempt) for one in events) == seen:
            checkpoint = coach.summary()
        events += coach.step(frame)
    store_session(
        tmp_path / "db", [*events, replace(checkpoint, interrupted=True, seq=len(events) + 1)]
    )
    table = table_rows(pages.text("/sessions/cut"), "ranges")
    knees = {row[0]: figures(row[1:]) for row in table}
    teacher = [4, 90, 86] * seen
    assert knees["left knee flexion"] == pytest.approx([2, 4, 90, 86, 90, 86, *teacher], abs=3)
    assert knees["right knee flexion"] == pytest.approx([2, 4, 65, 61, 65, 61, *teacher], abs=3)
    assert pages.events("cut")[-1]["poses"]["knee_lift"]["angles"]["left_knee_flexion"] > 85
    assert "right_knee_flexion,2," in pages.text("/sessions/cut/ranges.csv")


def test_the_last_goal_is_copied_and_the_next_session_starts_there(
    pages, mosquitto, page, tmp_path
):
    take = repeating("arms_out", 6, depth=0.45, move=0.6)
    pages.about("Anna", "prescribe", prescription="# gently\n[limits]\ntrunk_flexion.max = 40")
    with device_on(mosquitto.address, tmp_path / "state", take=take) as gym:
        gym.station.obey(Install(lesson=lesson_bytes(ARMS)))
        first = gym.practise("Anna", "poses")
        ((angle, goal),) = first.poses["arms_out"].goals.items()
        pages.whole(first.session)
        assert (
            f"goal {goal:g}°"
            in table_rows(pages.text("/learner", name="Anna"), "weeks")[0][4 + ("right" in angle)]
        )
        page.goto(f"{pages.address}/learner?name=Anna")
        page.get_by_role("button", name="Copy into the prescription").click()
        text = page.get_by_label("Prescription").input_value()
        assert text == f"goals.{angle} = {goal:g}\n# gently\n[limits]\ntrunk_flexion.max = 40"
        assert page.locator(".goals").count() == 0
        second = gym.practise("Anna", "poses", prescription=Prescription(sets=2)).session
        assert f"goal from {goal:g}°" in pages.whole(second)["prescription"]
    attempt = next(one for one in pages.events(second) if one["type"] == "attempt")
    assert attempt["goal"] == {angle: goal}


@pytest.mark.parametrize(
    "text",
    [
        "goals.left_knee_flexion = 30\ngoals.knee = 20",
        "[goals]\nleft_knee_flexion = 30\nknee = 20 # x",
    ],
)
def test_a_copied_goal_wins_and_loses_nothing(text):
    copied = from_text(with_goals(f"sets = 2\n{text}", {"left_knee_flexion": 45}), Prescription)
    assert (copied.sets, [*copied.goals.items()]) == (2, [("knee", 20), ("left_knee_flexion", 45)])
    assert [*merged(Prescription(goals={"knee": 50}), copied).goals.values()] == [45, 50]


def test_a_lessons_page_says_what_it_watches(pages):
    pages.post("/lessons/upload", 303, lesson_bytes(ARMS))
    page = pages.text(f"/lessons/{ARMS.checksum}")
    assert re.search(r"<li>works: \w+ shoulder abduction from \d° to (89|9\d)°", page)
    assert "<li>stays steady: trunk" in page
