import msgspec
import numpy as np
import pytest

from benchmarks.common import coached
from kinecoach.coaching import wording
from kinecoach.coaching.cues import Cues
from kinecoach.coaching.lines import describe
from kinecoach.coaching.routine import Routine
from kinecoach.events import AnyEvent, Attempt, Step, Summary, Tracking
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.faults import Fault, Verdict
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import learner_with_mistakes
from tests.support import pose_lesson

KNEE, TRUNK = Fault("left_knee_flexion", -30, 15), Fault("trunk_flexion", 15, 12)


def said(repetitions, seconds=3):
    cues = Cues()
    return [
        (count, cue.angle or cue.kind)
        for count, faults in enumerate(repetitions)
        for passed in [{KNEE.angle, TRUNK.angle} - {fault.angle for fault in faults}]
        for cue in cues.after_repetition("squat", count * seconds, Verdict(50, faults, passed))
    ]


def test_a_single_slip_is_left_alone():
    assert said([[KNEE], [], [TRUNK], [], [KNEE]]) == []


def test_one_thing_at_a_time_then_praise_then_the_next():
    cues = said([[TRUNK, KNEE]] * 3 + [[TRUNK]] * 4)
    assert cues == [(1, KNEE.angle), (4, "reinforcing"), (6, TRUNK.angle)]


def test_reminders_grow_rarer():
    assert [count for count, _ in said([[KNEE]] * 40)] == [1, 5, 13, 29]


@pytest.mark.parametrize("angle", [name for name in ANGLE_NAMES if name != "pelvis_obliquity"])
def test_every_correction_has_words_that_name_its_side(angle):
    for moment in wording.MOMENTS:
        more, less = (wording.correction(Fault(angle, d, 1, moment)) for d in (-9, 9))
        assert more != less
        assert angle.startswith("trunk") or all(
            angle.split("_")[0] in text for text in (more, less)
        )


def test_a_routine_survives_a_repeat_and_a_skip():
    routine = Routine(["a", "b", "c"])
    steps = [(s.step, s.state) for pose in "aac" for s in routine.after_attempt(pose, 0)]
    assert steps == [
        ("a", "done"),
        ("b", "started"),
        ("b", "skipped"),
        ("c", "done"),
        ("a", "started"),
    ]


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
    assert tracking[:3] == [(0, None), (4, wording.NOBODY), (6, None)]
    assert [reason for _, reason in tracking[3:]] == [wording.NO_FRAMES, None]
    assert events[-1].untracked == pytest.approx(3.1, abs=0.1)


def test_a_pose_still_held_at_the_end_counts():
    recording = SimulatedLearner().stand(1).exercise("squat", hold=5).record().between(0, 4)
    assert [type(event) for event in coached(pose_lesson("squat"), recording)][-2:] == [
        Attempt,
        Summary,
    ]


def test_names_cannot_steer_the_terminal():
    assert "\x1b" not in describe(Step(t=0, step="\x1b[2Jsquat", state="done"))
