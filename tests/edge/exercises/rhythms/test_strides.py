import gc
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from harness.sessions import coached
from harness.treadmill import noisy, period_errors, ramped
from kinecoach.coaching.coach import Coach
from kinecoach.events import Cycle, Feedback, Summary
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.formats import read_recording
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.motion.recording import Frame
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import rhythm_lesson

LESSON = rhythm_lesson(teacher=SimulatedLearner(seed=100).run(10).record())


@pytest.mark.parametrize(
    ("body", "manner"),
    [
        ({}, {"period": 0.7}),
        ({"height": 1.15, "facing": -110}, {"period": 0.56, "speed": 3}),
        ({"rate": 15}, {"period": 0.8}),
        ({"rate": 120}, {"period": 0.7}),
        ({"dropouts": 0.2, "noise": 0.01}, {"period": 0.7}),
        ({}, {"period": 1.5, "gait": "walking", "speed": 0.7}),
    ],
    ids=str,
)
def test_strides_are_counted_and_timed(body, manner):
    period = manner["period"]
    cycles = coached(LESSON, SimulatedLearner(**body).run(20 * period, **manner).record(), Cycle)
    assert 17 <= len(cycles) <= 20
    assert np.mean([abs(cycle.period / period - 1) for cycle in cycles[1:-1]]) < 0.007


def test_an_uneven_clock_with_dropped_frames():
    recording = SimulatedLearner(rate=120).run(14, period=0.7).record()
    kept = np.isin(
        np.arange(len(recording)), np.cumsum(np.random.default_rng(0).integers(2, 10, 900))
    )
    cycles = coached(LESSON, recording.where(kept), Cycle)
    assert len(cycles) >= 17
    assert np.mean([abs(cycle.period / 0.7 - 1) for cycle in cycles[1:-1]]) < 0.007


@pytest.mark.parametrize("pause", [0.1, 1.0, 12.0])
def test_no_cycle_spans_a_stop_or_a_loss_of_tracking(pause):
    learner = (
        SimulatedLearner(noise=0.01).stand(5).run(6).stand(pause).run(6).leave(2).run(6).stand(5)
    )
    cycles = coached(LESSON, learner.record(), Cycle)
    assert len(cycles) >= 17
    assert all(cycle.period == pytest.approx(0.74, rel=0.12) for cycle in cycles)


def test_standing_and_squatting_are_no_strides():
    learner = SimulatedLearner(noise=0.015).stand(30)
    for _ in range(6):
        learner.exercise("squat", hold=0)
    assert coached(LESSON, learner.record(), Cycle) == []


def test_any_repeated_movement_can_be_a_rhythm():
    def squats(seed, **manner):
        learner = SimulatedLearner(seed=seed).stand(1)
        for _ in range(10):
            learner.exercise("squat", hold=0.1, **manner)
        return learner.stand(1).record()

    lesson = rhythm_lesson(teacher=squats(1))
    events = coached(lesson, squats(2, move=0.7, faults={"trunk_flexion": 25}))
    cycles = [event for event in events if isinstance(event, Cycle)]
    assert len(cycles) >= 8
    assert np.median([cycle.period for cycle in cycles]) == pytest.approx(1.5, rel=0.01)
    assert cycles[3].measures.cadence == pytest.approx(40, rel=0.02)
    assert "trunk_flexion" in {deviation.angle for deviation in cycles[3].deviations}


def test_the_summary_has_what_a_gait_lab_reports():
    run = SimulatedLearner().run(20, period=0.75, faults={"right_knee_flexion": -20}).record()
    rhythm = coached(LESSON, run.between(2, 18), Summary)[0].rhythms["rhythm"]
    assert rhythm.cadence == pytest.approx(160, abs=0.5)
    assert rhythm.period_cv < 1
    left, right = (rhythm.angles[f"{side}_knee_flexion"] for side in ("left", "right"))
    assert left.peak - right.peak == pytest.approx(20, abs=1.5)
    assert rhythm.symmetry["knee_flexion"] == pytest.approx(right.range / left.range, abs=0.01)
    assert rhythm.symmetry["hip_flexion"] > 0.97
    assert rhythm.foot_lift["left"] > rhythm.foot_lift["right"] + 0.05
    curve = rhythm.curves["left_knee_flexion"]
    assert max(curve.mean) == pytest.approx(left.peak, abs=2)
    assert 0 < np.mean(curve.sd) < 2
    assert max(rhythm.expert_curves["right_knee_flexion"].mean) == pytest.approx(left.peak, abs=3)


def test_memory_stays_flat():
    stride = SimulatedLearner().run(6, period=0.8).record().between(2, 2.79)
    coach = Coach(LESSON, "long")

    def memory_after(start, strides):
        for count in range(start, start + strides):
            for time, joints, confidence, *_ in stride:
                coach.step(Frame(time + 0.8 * count, joints, confidence))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = memory_after(0, 40), memory_after(40, 120)
    tracemalloc.stop()
    assert late - early < 20_000
    assert coach.finish()[-1].rhythms["rhythm"].cycles >= 157


@pytest.mark.parametrize("change", [0, 0.1, -0.1])
def test_a_real_runner_with_a_changing_tempo(data, change):
    truth = json.loads((data / "treadmill/strides.json").read_text())["runner05_35"]
    run, truth = ramped(read_recording(data / "treadmill/runner05_35.csv"), truth, change)
    cycles = coached(load_lesson("running"), noisy(run, 0), Cycle)
    assert abs(len(cycles) - (len(truth) - 1)) <= 2
    ends, periods = np.array([(cycle.t, cycle.period) for cycle in cycles]).T
    assert np.nanmean(period_errors(ends, periods, truth)) < 0.9


def test_an_expert_is_recognised_between_their_paces(data):
    def take(runner, speed):
        return read_recording(data / f"treadmill/runner{runner}_{speed}.csv").between(0, 12)

    runners = ["02", "03", "04", "05", "08"]
    lesson = lesson_of_rhythm(
        "x", [Demonstration(r, "", take(r, s)) for r in runners for s in (25, 45)]
    )
    named = [c.expert == r for r in runners for c in coached(lesson, noisy(take(r, 35), r), Cycle)]
    assert np.mean(named) > 0.95


def test_the_nearest_expert_does_not_excuse_a_fault():
    stiff = {"left_knee_flexion": -25, "right_knee_flexion": -25}
    experts = {f"sound {i}": SimulatedLearner(seed=i).run(5).record() for i in range(24)}
    lesson = rhythm_lesson(**experts, stiff=SimulatedLearner().run(5, faults=stiff).record())
    cycle = coached(lesson, SimulatedLearner(seed=50).run(8, faults=stiff).record(), Cycle)[4]
    assert cycle.expert == "stiff"
    assert {deviation.angle for deviation in cycle.deviations} == set(stiff)


@pytest.mark.parametrize(
    ("name", "least", "period"),
    [("a", 1, 1.4), ("b", 2, 1.15), ("b_stiff_right_knee", 3, 1.5), ("empty_frames", 1, 1.1),
     ("flips", 1, 1.2), ("second_body", 5, 1.25), ("side_view", 1, 1.15)],
)  # fmt: skip
def test_real_kinect_walks_are_measured_and_not_corrected(data, name, least, period):
    walk = read_recording(data / f"azure-kinect/walk_{name}.json")
    events = coached(load_lesson("running"), walk)
    cycles = [event for event in events if isinstance(event, Cycle)]
    assert len(cycles) >= least
    assert all(cycle.period == pytest.approx(period, rel=0.2) for cycle in cycles)
    assert not any(cycle.deviations for cycle in cycles)
    (told,) = [event for event in events if isinstance(event, Feedback)]
    assert told.kind != "corrective"
    assert "slower" in told.text
    assert coached(rhythm_lesson(self=walk), walk, Cycle)


def test_a_stiff_knee_in_a_real_walk(data):
    teacher, stiff = (
        read_recording(data / f"azure-kinect/walk_b{n}.json") for n in ("", "_stiff_right_knee")
    )
    cue = coached(rhythm_lesson(teacher=teacher), stiff, Feedback)[0]
    assert (cue.angle, cue.degrees < 0) == ("right_knee_flexion", True)


def test_a_badly_tracked_knee_is_not_corrected():
    run = SimulatedLearner().run(10, faults={"left_knee_flexion": -25}).record()
    assert coached(LESSON, run, Feedback)[0].angle == "left_knee_flexion"
    guessed = np.where(np.arange(32) == 20, 0.5, run.confidence)
    cues = coached(LESSON, replace(run, confidence=guessed), Feedback)
    assert [(cue.angle, cue.text) for cue in cues] == [
        (None, "Turn toward the camera, I can hardly see your left leg")
    ]


def test_a_run_that_cannot_be_judged_is_said_to_be_so():
    run = SimulatedLearner().stand(1).run(8).record()
    run.confidence[45:] = np.minimum(run.confidence[45:], 0.5)
    said = [one.text for one in coached(load_lesson("running"), run, Feedback)]
    assert sum("can't judge" in text for text in said) == 1
