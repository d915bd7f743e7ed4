"""The session stays the learner's, whoever else comes into view."""

import json

import numpy as np
import pytest

from kinecoach.formats import read_recording
from kinecoach.lesson.file import save_lesson
from kinecoach.motion.following import Body, Follower
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import events_in, pose_lesson

HOME, ASIDE = (0.0, -2.5), (1.2, -3.0)


def person(height, place, number=0):
    joints = SimulatedLearner(height=height, noise=0).stand(0.1).record().joints[0]
    return Body(number, joints + np.array([place[0], -1, place[1]]), np.ones(32))


def followed(*scenes):
    """For each (seconds, bodies), the index of the body followed at its end; None for nobody."""
    follower, time, found = Follower(), 0.0, []
    for seconds, bodies in scenes:
        for _ in range(round(10 * seconds)):
            frame = follower.step(time := time + 0.1, bodies)
        found.append(next((i for i, one in enumerate(bodies) if one.joints is frame.joints), None))
        assert len(frame.others) == len(bodies) - (found[-1] is not None)
    return found


@pytest.mark.parametrize("height", [1.55, 1.75, 1.95])
@pytest.mark.parametrize("is_there_before", [True, False])
def test_a_bystander_is_not_taken_even_under_the_learners_id(height, is_there_before):
    before = [person(1.75, HOME)] + [person(height, ASIDE, 1)] * is_there_before
    after = [person(height, ASIDE), person(1.75, (0.3, -2.6), 1)]
    assert followed((5, before), (5, after[:1]), (0.1, after)) == [0, None, 1]


def test_somebody_of_another_build_in_the_learners_place_is_not_taken():
    scenes = (10, [person(1.75, HOME)]), (1, []), (30, [person(1.58, HOME)]), (1, [])
    assert followed(*scenes, (0.1, [person(1.72, HOME, 7)])) == [0, None, None, None, 0]


def test_a_known_bystander_of_the_same_build_who_walks_into_the_place_is_not_taken():
    walk = [(0.1, [person(1.75, (x, -2.5), 1)]) for x in np.linspace(1.2, 0, 20)]
    both = 10, [person(1.75, HOME), person(1.75, ASIDE, 1)]
    assert followed(both, (1, [person(1.75, ASIDE, 1)]), *walk) == [0] + [None] * 21


def test_the_same_build_elsewhere_is_taken_late_and_gives_way():
    alone, elsewhere = [person(1.75, HOME)], [person(1.75, ASIDE, 1)]
    scenes = (10, alone), (9, elsewhere), (5, elsewhere), (0.1, elsewhere + alone)
    assert followed(*scenes) == [0, None, 0, 1]


def test_a_passer_by_does_not_block_the_session():
    assert followed((0.5, [person(1.9, ASIDE)]), (3, [person(1.6, HOME, 1)])) == [0, 0]


def test_two_people_whom_the_tracker_exchanges():
    before, after = ([person(a, HOME), person(b, ASIDE, 1)] for a, b in ((1.9, 1.5), (1.5, 1.9)))
    assert followed((5, before), (2, after)) == [0, 1]


def test_only_the_learners_squats_count(kinecoach, tmp_path):
    learner = SimulatedLearner().stand(1).exercise("squat").exercise("squat").leave(6.6)
    learner.stand(1).exercise("squat").stand(1)
    bystander = SimulatedLearner(height=1.6, seed=1)
    while bystander.seconds < learner.seconds:
        bystander.exercise("squat")
    frames = []
    for own, other in zip(learner.record(), bystander.record(), strict=False):
        bodies = {2: other.joints + np.array([1.2, -1, -3])}
        if own.confidence.any():
            bodies[1 if own.time < 6 else 3] = own.joints + np.array([0, -1, -2.5])
        listed = [
            {"body_id": key, "joint_positions": (joints * (1000, -1000, -1000)).tolist()}
            for key, joints in bodies.items()
        ]
        frames.append({"timestamp_usec": round(1e6 * own.time), "bodies": listed})
    (take := tmp_path / "two.json").write_text(json.dumps({"frames": frames}))
    save_lesson(pose_lesson("squat"), lesson := tmp_path / "x.lesson")
    output = kinecoach("run", lesson, "--source", take, "--fast", "--json").stdout
    times = [one["t"] for one in events_in(output, "attempt")]
    assert times == pytest.approx([one.reached + 0.2 for one in learner.repetitions], abs=0.4)
    reasons = [one.get("reason") for one in events_in(output, "tracking")]
    assert reasons == [None, "only somebody else is in view", None]


def test_a_real_walker_is_known_again_after_a_gap_under_a_new_id(data, tmp_path):
    """They are hidden for a second of their walk, and a taller person is in view all along."""
    walk, other = (
        json.loads((data / f"azure-kinect/{name}.json").read_text())["frames"]
        for name in ("walk_b", "standing_right_knee_bend")
    )
    for row, (frame, standing) in enumerate(zip(walk, other, strict=False)):
        aside = np.add(standing["bodies"][0]["joint_positions"], (1500, 0, 2500)).tolist()
        own = [one | {"body_id": 1 + (row > 90)} for one in frame["bodies"]] * (not 90 < row < 120)
        frame["bodies"] = [{"body_id": 9, "joint_positions": aside}, *own]
    (take := tmp_path / "two.json").write_text(json.dumps({"frames": walk}))
    recording = read_recording(take)
    assert np.flatnonzero(recording.confidence[:, Joint.PELVIS] == 0).tolist() == [*range(91, 120)]
    assert {len(others) for others in recording.others} == {1}
