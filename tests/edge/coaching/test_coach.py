import msgspec
import numpy as np
import pytest

from harness.sessions import coached
from kinecoach.coaching.coach import NO_FRAMES, NOBODY
from kinecoach.coaching.lines import describe
from kinecoach.events import AnyEvent, Attempt, Step, Summary, Tracking
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import learner_with_mistakes
from tests.support import pose_lesson


def test_only_a_lesson_with_an_order_has_steps():
    learner = SimulatedLearner().stand(1).exercise("squat").exercise("arms_out").record()
    steps = coached(pose_lesson("squat", "arms_out"), learner, Step)
    assert [step.step for step in steps if step.state == "done"] == ["squat", "arms_out"]
    assert coached(pose_lesson("squat", "arms_out", any_order=True), learner, Step) == []


def test_events_are_numbered_repeatable_and_survive_json():
    lesson, learner = pose_lesson("squat", "arms_out"), learner_with_mistakes()
    events = coached(lesson, learner)
    assert events == coached(lesson, learner)
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    assert msgspec.json.decode(msgspec.json.encode(events), type=list[AnyEvent]) == events
    assert events[-1].lesson.checksum == lesson.checksum
    assert events[-1].poses["arms_out"].attempts == 4


def test_long_gaps_are_reported_with_their_reason():
    recording = SimulatedLearner().stand(4).leave(2).stand(8).record()
    events = coached(pose_lesson("squat"), recording.where(np.abs(recording.times - 10) > 0.5))
    tracking = [(round(event.t), event.reason) for event in events if isinstance(event, Tracking)]
    assert tracking[:3] == [(0, None), (4, NOBODY), (6, None)]
    assert [reason for _, reason in tracking[3:]] == [NO_FRAMES, None]
    assert events[-1].untracked == pytest.approx(3.1, abs=0.1)


def test_a_pose_still_held_at_the_end_counts():
    recording = SimulatedLearner().stand(1).exercise("squat", hold=5).record().between(0, 4)
    assert [type(event) for event in coached(pose_lesson("squat"), recording)][-2:] == [
        Attempt,
        Summary,
    ]


def test_names_cannot_steer_the_terminal():
    assert "\x1b" not in describe(Step(t=0, step="\x1b[2Jsquat", state="done", number=1, set=1))
