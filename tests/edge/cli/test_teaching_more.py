"""Several takes, shown mistakes and the built-in lessons, through the commands."""

import pytest

from kinecoach.lesson.built_in import BUILT_IN, PHYSIOTHERAPY
from kinecoach.lesson.file import load_lesson
from kinecoach.sources.simulated.movements import both_sides
from tests.edge.exercises.poses import postures as do
from tests.support import events_in, exercising, saved

KNEES_IN = do.SQUAT | both_sides(hip_abduction=-20)


@pytest.fixture
def take(tmp_path):
    return lambda name, *given, **manner: saved(exercising({}, *given, **manner), tmp_path / name)


@pytest.fixture
def coach(kinecoach):
    def run(lesson, source, kind):
        return events_in(
            kinecoach("run", lesson, "--source", source, "--fast", "--json").stdout, kind
        )

    return run


def test_several_people_give_a_mean_and_a_spread(kinecoach, take, coach, tmp_path):
    takes = [take(f"{n}.csv", do.SQUAT, 3, depth=depth) for n, depth in enumerate((1.2, 1, 0.8))]
    kinecoach("teach", takes[0], "--pose", "squat@2.4", "-o", one := tmp_path / "one.lesson")
    printed = kinecoach(
        "teach", *takes, "--pose", "squat@2.4", "-o", three := tmp_path / "3.lesson"
    )
    assert "from 7 repetitions in 3 takes" in printed.stdout
    assert coach(one, takes[2], "feedback")
    assert [coach(three, own, "feedback") for own in takes] == [[]] * 3
    (summary,) = coach(three, takes[1], "summary")
    assert summary["poses"]["squat"]["teacher_angles"]["left_knee_flexion"] == pytest.approx(
        100, abs=2
    )


def test_a_take_of_something_else_is_refused(kinecoach, take, tmp_path):
    takes = take("squat.csv", do.SQUAT, 2), take("arm.csv", do.ARM_RAISE, 2)
    refusal = kinecoach("teach", *takes, "-o", tmp_path / "x.lesson", status=2).stderr
    assert "arm.csv: none of the first take's poses" in refusal


def test_teaching_says_what_it_watches_and_points_out_uneven_repeats(kinecoach, take, tmp_path):
    uneven = take("arm.csv", do.ARM_RAISE, 4, depth=[1, 0.95, 0.68, 0.9])
    printed = kinecoach("teach", uneven, "-o", tmp_path / "x.lesson").stdout
    for words in (
        "works: right shoulder abduction",
        "steady: trunk",
        "far off: left arm",
        "uneven",
    ):
        assert words in printed


@pytest.mark.parametrize("is_apart", [False, True])
def test_a_mistake_shown_once_is_said_in_the_teachers_words(
    kinecoach, take, coach, tmp_path, is_apart
):
    words, lesson = "Knees out = happy knees", tmp_path / "x.lesson"
    shown = take("teacher.csv", [do.SQUAT] * 2 + [KNEES_IN] * (not is_apart))
    where = f"={take('wrong.csv', KNEES_IN, 1)}" if is_apart else "@8.2"
    printed = kinecoach("teach", shown, "--mistake", words + where, "-o", lesson).stdout
    assert "Routine: pose_1 ×2" in printed
    learner = take("learner.csv", [do.SQUAT] * 2 + [KNEES_IN] * 3, seed=1)
    assert [one["mistake"] for one in coach(lesson, learner, "attempt")] == [None] * 2 + [words] * 3
    assert [one["text"] for one in coach(lesson, learner, "feedback")] == [words]


@pytest.mark.parametrize(
    ("mistake", "cause"), [("Too low", "a time or a take"), ("Low@0.1", "no attempt")]
)
def test_a_mistake_that_cannot_be_found_is_refused(kinecoach, take, tmp_path, mistake, cause):
    given = take("teacher.csv", do.SQUAT, 2), "--mistake", mistake, "-o", tmp_path / "x.lesson"
    assert cause in kinecoach("teach", *given, status=2).stderr


def test_the_library_is_listed_with_its_credit_and_needs_no_teaching(kinecoach, take, coach):
    listed = kinecoach("lesson", "list").stdout
    assert [name for name in BUILT_IN if f"\n{name} " not in f"\n{listed}"] == []
    assert "Vakanski" in listed
    assert [load_lesson(name).name for name in PHYSIOTHERAPY] == list(PHYSIOTHERAPY)
    squats = take("squats.csv", do.SQUAT | both_sides(shoulder_flexion=0), 3, depth=1.15)
    assert (len(coach("squat", squats, "attempt")), coach("squat", squats, "feedback")) == (3, [])
