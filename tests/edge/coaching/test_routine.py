import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.sessions import coached
from kinecoach.coaching.cues import Cues
from kinecoach.coaching.routine import Routine
from kinecoach.coaching.wording import Wording
from kinecoach.events import Attempt, Cycle, Feedback, Step
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.lesson.editing import joined
from kinecoach.lesson.plan import Element, plan_of
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import EXERCISES
from tests.support import pose_lesson

LONG = "abcdabefghijcdklmnopabqrs"  # 25 elements, some of them repeated


def followed(elements, shown, sets=None, **options):
    plan = plan_of("x", [Element(name) for name in elements], **options)
    routine = Routine(plan, sets, Cues(Wording()))
    return [e for name in shown for e in routine.count(name, "both", 90, 0)] + routine.finish(0)


def numbers(events, state):
    return sorted(one.number for one in events if isinstance(one, Step) and one.state == state)


@pytest.mark.parametrize("place", range(len(LONG) - 1))
def test_a_long_routine_survives_a_skip_a_repeat_and_a_swap(place):
    everything = list(range(1, 26))
    before, (this, following), after = LONG[:place], LONG[place : place + 2], LONG[place + 2 :]
    skipped = followed(LONG, before + following + after)
    assert numbers(skipped, "skipped") == [place + 1]
    assert numbers(skipped, "done") == [n for n in everything if n != place + 1]
    for shown in (this + this + following, following + this):
        events = followed(LONG, before + shown + after)
        assert (numbers(events, "done"), numbers(events, "skipped")) == (everything, [])


def test_one_stray_pose_does_not_jump_far_but_two_in_order_do():
    assert numbers(followed(LONG, "abqcd"), "done") == [1, 2, 3, 4]
    events = followed(LONG, "abklm")
    assert numbers(events, "done") == [1, 2, 15, 16, 17]
    assert numbers(events, "skipped") == list(range(3, 15))


@given(st.text("abcd", min_size=2, max_size=8), st.text("abcde", max_size=40), st.booleans())
def test_no_element_of_a_set_ends_twice(elements, shown, any_order):
    events = followed(elements, shown, sets=3, any_order=any_order)
    ends = [(e.set, e.number) for e in events if isinstance(e, Step) and e.state != "started"]
    assert len(ends) == len(set(ends))
    assert all(count <= 3 for count, _ in ends)


@pytest.mark.parametrize(("shown", "any_order"), [("aabaabaa", False), ("abababaa", True)])
def test_sets_are_counted_and_end(shown, any_order):
    events = followed("aab", shown, sets=2, any_order=any_order)
    assert [one.text for one in events if isinstance(one, Feedback)] == [
        "Set 1 of 2 done",
        "That was the last set, well done",
    ]
    assert numbers(events, "done") == [1, 1, 2, 2]


def test_a_performed_routine_of_25_elements():
    names = [list(EXERCISES)[i] for i in np.cumsum(np.random.default_rng(0).integers(1, 4, 25)) % 4]
    learner = SimulatedLearner(height=1.5).stand(1)
    for name in names[:9] + names[10:]:
        learner.exercise(name).stand(0.3)
    summary = coached(pose_lesson(*names), learner.record())[-1]
    assert len(summary.steps) == 25
    assert sum(step.done for step in summary.steps) >= 23
    assert summary.steps[-1].done == 1


def test_one_lesson_mixes_poses_and_rhythms():
    walking, running = (
        lesson_of_rhythm(name, [Demonstration("teacher", "", take.record())])
        for name, take in (
            ("walking", SimulatedLearner().walk(8)),
            ("running", SimulatedLearner().run(6)),
        )
    )
    lesson = joined("circuit", [pose_lesson("knee_lift"), running, walking])
    routine = [replace(one, repetitions=min(one.repetitions, 5)) for one in lesson.plan.routine]
    lesson = replace(lesson, plan=replace(lesson.plan, routine=routine))
    learner = SimulatedLearner(seed=5).stand(1).exercise("knee_lift").run(8).stand(2).walk(10)
    events = coached(lesson, learner.record())
    done = [one.step for one in events if isinstance(one, Step) and one.state == "done"]
    assert done == ["knee_lift", "running", "walking"]
    assert [one.pose for one in events if isinstance(one, Attempt)] == ["knee_lift"]
    assert all(
        (one.rhythm == "running") == (one.t < 12) for one in events if isinstance(one, Cycle)
    )
