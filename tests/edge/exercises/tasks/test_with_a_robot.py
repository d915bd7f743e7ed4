"""The built-in task in real time, over a real Mosquitto, with the example robot as a client."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from harness.processes import KINECOACH
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import worker
from tests.support import events_in, impatient, listening, saved

ROBOT = Path(__file__).parents[4] / "examples/robot.py"
STEPS = ["nudge the arm", "wait for the box", "take the lid", "close the box"]
NUDGE, LID, BOX = "left to the arm", "right to the lid", "right to the box"


def doing(*script):
    learner = SimulatedLearner(seed=7).stand(1.5)
    for part in script:
        learner.exercise(part, move=0.6, hold=0.8) if isinstance(part, str) else learner.stand(part)
    return learner.record()


@pytest.fixture
def session(mosquitto, tmp_path):
    def run(recording, *options, robot_fails_at=None):
        broker, events = mosquitto.start(), []
        source = "--source", saved(recording, tmp_path / "take.csv"), "--broker", str(broker)
        command = [
            *KINECOACH,
            "run",
            "lid-and-box",
            *source,
            "--device",
            "cell",
            "--json",
            "--mute",
        ]
        streams = {"stdout": subprocess.PIPE}
        with (
            listening(broker, "signals") as (_, signals),
            subprocess.Popen(
                [sys.executable, ROBOT, broker.host, str(broker.port), "cell"]
            ) as robot,
        ):
            try:
                signals.get(timeout=20)
                with subprocess.Popen(
                    [*command, *impatient(tmp_path), *options], **streams
                ) as device:
                    for event in map(json.loads, device.stdout):
                        events.append(event)
                        if (event.get("step"), event.get("state")) == (robot_fails_at, "started"):
                            robot.kill()
            finally:
                robot.kill()
        return events

    return run


def outcome(events):
    """The steps done, and the mistakes and dangers called."""
    done = [one["step"] for one in events if one["type"] == "step" and one["state"] == "done"]
    cues = [one for one in events if one["type"] == "feedback" and one["kind"] != "reinforcing"]
    return done, [one.get("mistake", one["kind"]) for one in cues]


def test_done_well_and_replayed(session, kinecoach, tmp_path):
    events = session(worker(), "--record", record := tmp_path / "record.csv")
    assert outcome(events) == (STEPS, [])
    assert [one["kind"] for one in events if one["type"] == "feedback"] == ["reinforcing"] * 4
    task = events[-1]["task"]
    assert [(s["met"], s["mistakes"]) for s in task["skills"].values()] == [(2, 0), (2, 0)]
    assert task["aims"][1]["seconds"] == pytest.approx(2.1, abs=0.4)
    replay = events_in(
        kinecoach("run", "lid-and-box", "--source", record, "--fast", "--json").stdout
    )
    assert [one | {"session": ""} for one in replay] == [one | {"session": ""} for one in events]


@pytest.mark.parametrize(
    ("script", "mistake", "aim"),
    [
        ((LID, NUDGE, 1.5, LID, BOX), "wrong_order", 0),
        ((NUDGE, 1.5, LID, "left to the box", BOX), "wrong_hand", 3),
        ((9.5, NUDGE, 1.5, LID, BOX), "stuck", 0),
    ],
)
def test_a_mistake_is_told_and_the_learner_may_try_again(session, script, mistake, aim):
    events = session(doing(*script))
    assert outcome(events) == (STEPS, [mistake])
    assert events[-1]["task"]["aims"][aim]["mistakes"] == {mistake: 1}
    text = next(one["text"] for one in events if one.get("mistake"))
    assert text.startswith(
        {"wrong_order": "Not yet", "wrong_hand": "Use your right", "stuck": "Touch"}[mistake]
    )


def test_reaching_into_the_moving_robot(session):
    learner = SimulatedLearner().stand(1.5).exercise(NUDGE, move=0.4, hold=0.1)
    learner.exercise(BOX, move=0.4, hold=0.7).stand(1.5)
    events = session(learner.record())
    done, called = outcome(events)
    assert (done, called[0], "not_waiting" in called) == (STEPS[:2], "danger", True)
    danger = next(one for one in events if one.get("kind") == "danger")
    assert (danger["zone"], danger["limb"]) == ("arm", "right_arm")
    assert events[-1]["task"]["skills"]["cooperation"]["mistakes"] >= 2
    assert [one["step"] for one in events if one.get("state") == "skipped"] == STEPS[2:]


def test_a_robot_gone_silent_counts_as_moving(session):
    events = session(doing(NUDGE, 6, BOX), robot_fails_at=STEPS[1])
    done, called = outcome(events)
    assert (done, called[0]) == (STEPS[:1], "danger")
    assert any("not answering" in one.get("text", "") for one in events)
    assert not events[-1]["task"]["aims"][1]["is_met"]
