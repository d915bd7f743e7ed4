"""`kinecoach report`, opened in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from kinecoach.lesson.editing import joined
from kinecoach.lesson.file import load_lesson, save_lesson
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import learner_with_mistakes
from tests.support import pose_lesson, saved

NAME = "=1+<img src=x onerror=alert(1)>.csv"


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_report_is_one_printable_page_with_tidy_tables(kinecoach, page, tmp_path):
    lesson = joined(
        "mixed", [pose_lesson("squat", "arms_out", any_order=True), load_lesson("running")]
    )
    save_lesson(lesson, tmp_path / "x.lesson")
    learner = learner_with_mistakes()
    takes = (
        saved(learner, tmp_path / NAME),
        saved(SimulatedLearner().stand(2).record(), tmp_path / "idle.csv"),
    )
    kinecoach("report", tmp_path / "x.lesson", *takes, "-o", report := tmp_path / "out.html")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    expect(page.locator("h2")).to_have_text([NAME, "idle.csv"])
    expect(page.locator(".practise")).to_contain_text("Raise your right arm higher")
    expect(page.locator(".session").last).to_contain_text("No attempt and no whole cycle")
    widths = page.eval_on_selector_all("img", "all => all.map((one) => one.naturalWidth)")
    assert len(widths) == 8  # a trend and two overlays for each pose, the scores, and the curves
    assert all(widths)
    assert page.pdf().startswith(b"%PDF")

    attempts, cycles, angles = (
        rows(tmp_path / f"out.{kind}.csv") for kind in ("attempts", "cycles", "angles")
    )
    assert [row["pose"] for row in attempts] == ["squat", *["arms_out"] * 4, "squat"]
    assert attempts[1]["worst_angle"] == "right_shoulder_abduction"
    assert attempts[0]["session"] == f"'{NAME}"
    assert float(cycles[3]["period"]) == pytest.approx(0.7, abs=0.02)
    assert len(angles) == len(learner) + 60
    assert max(float(row["left_knee_flexion"] or 0) for row in angles) == pytest.approx(100, abs=6)
