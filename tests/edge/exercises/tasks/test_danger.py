"""No danger goes unsaid: whatever the robot sends, whoever reaches in, and whatever is hidden."""

import json
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest

from harness.processes import KINECOACH
from harness.sessions import coached
from kinecoach.device.signals import SignalInbox
from kinecoach.events import Feedback
from kinecoach.exercises.tasks.spec import Task
from kinecoach.lesson.file import save_lesson
from kinecoach.lesson.tasks import lesson_of_task
from kinecoach.lesson.text import from_text
from kinecoach.link.messages import signals_in
from kinecoach.motion.skeleton import JOINT_NAMES, Joint
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import events_in, impatient, listening, saved

BOX, AWAY = [-0.1, 1.06, 0.62], [3.0, 1.0, 3.0]
RIGHT_HAND = [Joint.HAND_RIGHT, Joint.HANDTIP_RIGHT, Joint.THUMB_RIGHT]


def guarding(centre, radius=0.15):
    text = f"""name = "x"
        zones.arm = {{ center = {list(centre)}, radius = {radius} }}
        steps = [{{ name = "s", signal = "done" }}]
        dangers = [{{ zone = "arm", while = "moving" }}]"""
    return lesson_of_task(from_text(text, Task))


def reaching():
    return SimulatedLearner().stand(1).exercise("right to the box").stand(0.3).record()


def told(lesson, *payloads):
    """The events for a learner who reaches to the box, with a message before each frame."""
    inbox, take = SignalInbox(lesson.task.signals), reaching()

    def frames():
        for frame, payload in zip(take, [*payloads, *payloads[-1:] * len(take)], strict=False):
            text = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
            inbox.put(signals_in(text) if payload else {})
            yield frame

    return coached(lesson, inbox.attached_to(frames()))


def warnings_in(events):
    return [one for one in events if isinstance(one, Feedback) and one.kind == "danger"]


@pytest.mark.parametrize(
    "extra",
    ["running", None, {"a": [1]}, [1, "b"], float("nan"), 10**400, [0.1] * 6],
    ids=lambda one: type(one).__name__,
)
def test_an_extra_field_costs_nothing(extra):
    (warning, *_) = warnings_in(told(guarding(AWAY), {"moving": True, "arm": BOX, "x": extra}))
    assert (warning.text, warning.limb) == ("Stop! Keep clear: arm", "right_arm")
    assert warnings_in(told(guarding(AWAY), {"moving": False, "arm": BOX, "x": extra})) == []


@pytest.mark.parametrize(
    "place",
    [[*BOX, 0, 3.1, 0], [-100, 1060, 620], [-10, 106, 62], BOX[:2], None, "home", 1, [0, None, 1]],
    ids=str,
)
def test_a_place_that_makes_no_sense_is_said_and_the_last_one_watched(place):
    events = told(guarding(AWAY), {"moving": True, "arm": BOX}, {"moving": True, "arm": place})
    notice, warning = warnings_in(events)[:2]
    assert (notice.t < 0.1, notice.unwatched, notice.text[:16]) == (True, "arm", "Not guarded: arm")
    assert warning.text == "Stop! Keep clear: arm"
    assert events[-1].task.unguarded == {"arm": pytest.approx(3.45, abs=0.1)}


@pytest.mark.parametrize("payload", [b'{"moving": fal', b"[1]", b"\xff", b"[" * 10**5], ids=len)
def test_a_garbled_message_is_said_until_a_good_one_comes(payload):
    events = told(guarding(AWAY), *[payload] * 30, {"moving": True})
    assert [one.unwatched for one in warnings_in(events)] == ["arm"]
    assert events[-1].task.unguarded == {"arm": pytest.approx(1, abs=0.1)}


def test_a_robot_that_moved_its_zone_and_fell_silent():
    events = told(guarding(AWAY), {"arm": AWAY}, {"arm": [3.2, 1, 3]}, None)
    assert [(round(one.t), one.unwatched) for one in warnings_in(events)] == [(1, "arm")]


@pytest.mark.parametrize("value", ["no", None, []], ids=str)
def test_a_switch_that_makes_no_sense_counts_as_moving(value):
    events = told(guarding(BOX), *[{"moving": False}] * 55, {"moving": value})
    assert round(30 * warnings_in(events)[0].t) == 55


@pytest.mark.parametrize("confidence", [0.0, 0.5])
@pytest.mark.parametrize("first", [Joint.WRIST_RIGHT, Joint.ELBOW_RIGHT, Joint.SHOULDER_RIGHT])
def test_a_reaching_hand_that_is_lost_or_guessed_to_hang(first, confidence):
    take, arm = reaching(), slice(first, Joint.THUMB_RIGHT + 1)
    take.joints[30:, arm] = take.joints[0, arm] if confidence else np.nan
    take.confidence[30:, arm] = confidence
    warning = warnings_in(coached(guarding(BOX), take))[0]
    assert (warning.text, warning.t < 1.8) == ("I can't see your right hand. Keep clear: arm", True)
    assert warnings_in(coached(guarding(AWAY), take)) == []


def test_an_untracked_hand_reaches_beyond_its_wrist():
    take = reaching()
    lesson = guarding(take.joints[60, Joint.HANDTIP_RIGHT].tolist(), radius=0.06)
    slow = take.between(1.95, 2.25)
    slow.joints[:, RIGHT_HAND], slow.confidence[:, RIGHT_HAND] = np.nan, 0
    assert [one.limb for one in warnings_in(coached(lesson, slow))] == ["right_arm"]


def test_measuring_only_still_calls_danger(kinecoach, tmp_path):
    save_lesson(guarding(BOX), lesson := tmp_path / "x.lesson")
    source = "--source", saved(reaching(), tmp_path / "take.csv")
    output = kinecoach("run", lesson, *source, "--fast", "--json", "--measure-only").stdout
    assert {one["kind"] for one in events_in(output, "feedback")} == {"danger"}


def test_bystanders_who_change_order_and_keep_clear_draw_no_warning():
    take = SimulatedLearner().stand(3).record()
    sides = np.array([[[-1.3, 0, 0.6]], [[1.1, 0, 0.6]]])
    others = [joints + sides[:: (-1) ** row] for row, joints in enumerate(take.joints)]
    assert warnings_in(coached(guarding(BOX), replace(take, others=others))) == []


def test_a_second_person_is_warned_of_and_recorded(kinecoach, tmp_path):
    take, visitor = SimulatedLearner().stand(3.5).record(), reaching().joints + np.array([2, 0, 0])
    columns = [f"{name}_{axis}" for name in JOINT_NAMES for axis in "xyz"]
    rows = [
        ",".join(map(str, [at, body, *joints.ravel().round(4)]))
        for at, *bodies in zip(take.times, take.joints, visitor, strict=True)
        for body, joints in enumerate(bodies)
    ]
    (both := tmp_path / "both.csv").write_text(
        "\n".join([",".join(["time,body", *columns]), *rows])
    )
    save_lesson(guarding([1.9, 1.06, 0.62]), lesson := tmp_path / "x.lesson")

    def run(source, *options):
        output = kinecoach("run", lesson, "--source", source, "--fast", "--json", *options).stdout
        return [one | {"session": "", "tracker": ""} for one in events_in(output)]

    events = run(both, "--up", "y", "--record", record := tmp_path / "record.csv")
    texts = {one["text"] for one in events if one.get("kind") == "danger"}
    assert texts == {"Stop! Somebody else is too close: arm"}
    assert (events[-1]["task"]["dangers"], events[-1]["task"]["dangers_to_others"]) == (0, 1)
    assert run(record) == events
    kinecoach("convert", record, "-o", clean := tmp_path / "clean.csv")
    assert run(clean)[-1]["task"]["dangers_to_others"] == 1


def test_millimetres_and_a_text_field_over_a_real_broker(kinecoach, mosquitto, tmp_path):
    save_lesson(guarding(AWAY), lesson := tmp_path / "x.lesson")
    broker, record = mosquitto.start(), tmp_path / "record.csv"
    take = saved(
        SimulatedLearner().stand(2).exercise("right to the box").record(), tmp_path / "t.csv"
    )
    options = "--broker", str(broker), "--device", "cell", "--record", record, *impatient(tmp_path)
    command = [*KINECOACH, "run", lesson, "--source", take, "--json", "--mute", *options]
    with (
        listening(broker, "events") as (robot, heard),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as device,
    ):
        place = [1000 * metres for metres in BOX]
        while device.poll() is None:
            place = BOX if not heard.empty() and b"unwatched" in heard.get()[1] else place
            message = {"moving": True, "arm": place, "mode": "auto", "error": None}
            robot.publish("kinecoach/v1/cell/signals", json.dumps(message))
            time.sleep(0.03)
        events = events_in(device.stdout.read())
    texts = [one["text"][:11] for one in events if one.get("kind") == "danger"]
    assert texts[:2] == ["Not guarded", "Stop! Keep "]
    replay = events_in(kinecoach("run", lesson, "--source", record, "--fast", "--json").stdout)
    assert [one | {"session": ""} for one in replay] == [one | {"session": ""} for one in events]
