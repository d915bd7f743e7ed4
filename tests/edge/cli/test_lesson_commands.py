"""A coach's way from a demonstration to an edited lesson, through the commands."""

import tomllib
from xml.etree import ElementTree

import pytest
import tomli_w

from kinecoach.sources.simulated import SimulatedLearner
from tests.support import events_in, repeating, saved

LOW_ARM = {"right_shoulder_abduction": -26}


@pytest.fixture
def lesson(kinecoach, tmp_path):
    take = saved(repeating("arms_out", 2), tmp_path / "teacher.csv")
    shown = kinecoach("teach", take, "-o", tmp_path / "arms.lesson").stdout
    assert "pose_1 ×2" in shown
    return tmp_path / "arms.lesson"


@pytest.fixture
def edited(kinecoach, lesson, tmp_path):
    def edit(change, status=0):
        plan = tomllib.loads(kinecoach("lesson", "show", lesson).stdout)
        change(plan)
        (path := tmp_path / "plan.toml").write_text(tomli_w.dumps(plan), encoding="utf-8-sig")
        return kinecoach("lesson", "edit", lesson, path, status=status)

    return edit


@pytest.fixture
def run(kinecoach, lesson, tmp_path):
    take = saved(repeating("arms_out", 3, faults=LOW_ARM), tmp_path / "learner.csv")

    def events(kind, *options, lesson=lesson):
        result = kinecoach("run", lesson, "--source", take, "--fast", "--json", *options)
        return events_in(result.stdout, kind)

    return events


def test_names_and_words_are_the_coachs_own(edited, run, lesson):
    def change(plan):
        plan["movements"]["pose_1"] |= {
            "name": "<T> & {x}",
            "wording": {"Shoulder Abduction more": "Up {0}!"},
        }
        plan["routine"][0]["repetitions"] = 3

    assert "<T> & {x} ×3" in edited(change).stdout
    assert [one["text"] for one in run("feedback")] == ["Up {0}!"]
    assert [(one["step"], one["state"]) for one in run("step")][1] == ("<T> & {x}", "done")
    picture = ElementTree.parse(f"{lesson}.svg")
    assert picture.find(".//{*}text").text == "<T> & {x}"


@pytest.mark.parametrize(
    "change",
    [
        lambda plan: plan.update(strictness=0.5),
        lambda plan: plan["everywhere"].update(ignore=["Right arm"]),
        lambda plan: plan["movements"]["pose_1"].update(tolerances={"shoulder_abduction": 35}),
    ],
)
def test_a_lesson_can_be_made_more_lenient(edited, run, change):
    assert [one["angle"] for one in run("feedback")] == ["right_shoulder_abduction"]
    edited(change)
    assert run("feedback") == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda plan: plan.update(strictnes=2), "unknown field `strictnes`"),
        (lambda plan: plan["everywhere"].update(ignore=["nose"]), "'nose' is no angle"),
        (lambda plan: plan["routine"][0].update(do="jump"), "'jump'"),
        (lambda plan: plan["routine"][0].update(repetitions=0), "routine[0].repetitions"),
        (lambda plan: plan["movements"].update(new={"name": "new"}), "no movement 'new'"),
    ],
)
def test_a_mistake_in_a_plan_is_named_and_loses_nothing(edited, lesson, change, cause):
    before = lesson.read_bytes()
    (line,) = edited(change, status=2).stderr.splitlines()
    assert cause in line
    assert lesson.read_bytes() == before


def test_editing_in_an_editor(kinecoach, lesson, monkeypatch):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", """sed -i.old 's/name = "pose_1"/name = "wings"/'""")
    kinecoach("lesson", "edit", lesson)
    assert "wings ×2" in kinecoach("lesson", "check", lesson).stdout


def test_a_prescription_german_and_measuring_only(run, tmp_path):
    (path := tmp_path / "anna.toml").write_text(
        "sets = 1\n[limits]\nleft_shoulder_abduction.max = 70"
    )
    texts = [one["text"] for one in run("feedback", "--prescription", path, "--language", "de")]
    assert texts[0] == "Stopp, du hast deinen linken Arm über deine Grenze bewegt"
    assert "Das war der letzte Satz, gut gemacht" in texts
    quiet = run("feedback", "--prescription", path, "--measure-only")
    assert {one["kind"] for one in quiet} == {"danger"}


def test_a_patients_best_repetition_becomes_the_reference(kinecoach, lesson, run, tmp_path):
    patient = SimulatedLearner(seed=3).stand(1)
    for degrees in (-40, -25, -35):
        patient.exercise("arms_out", faults={"right_shoulder_abduction": degrees}).stand(0.4)
    take, own = saved(patient.record(), tmp_path / "anna.csv"), tmp_path / "anna.lesson"
    assert "best at 4." in kinecoach("lesson", "personalise", lesson, take, "-o", own).stdout
    assert run("feedback", lesson=own) == []
    assert min(one["score"] for one in run("attempt", lesson=own)) > 95


def test_lessons_are_joined(kinecoach, lesson, tmp_path):
    joined = kinecoach("lesson", "join", lesson, "running", "-o", tmp_path / "both.lesson")
    assert "Routine: pose_1 ×2, running ×10" in joined.stdout
    assert (
        "rename"
        in kinecoach("lesson", "join", lesson, lesson, "-o", tmp_path / "x", status=2).stderr
    )
