"""Dangers and aims on frames whose answers are known, and teaching a task."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.sessions import coached
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.scene import Scene
from kinecoach.events import Feedback, Step
from kinecoach.exercises.tasks.spec import Task
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.tasks import lesson_of_task
from kinecoach.lesson.text import from_text
from kinecoach.motion.recording import Frame, Recording
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import worker
from kinecoach_train.datasets.ui_prmd import read_ui_prmd
from tests.support import events_in, saved

HEAD = 'name = "x"\nzones.arm = { center = [0, 1, 0], radius = 0.1 }\n'
GUARDED = lesson_of_task(
    from_text(
        HEAD
        + 'steps = [{ name = "s", signal = "s" }]\ndangers = [{ zone = "arm", while = "moving" }]',
        Task,
    )
)


def dangers(xs, joint=Joint.WRIST_LEFT, signals=None):
    """The frames on which danger is called, for one joint that goes through the places `xs`."""
    joints = np.full((len(xs), 32, 3), np.nan)
    joints[:, joint] = np.column_stack([xs, np.ones(len(xs)), np.zeros(len(xs))])
    recording = Recording.from_joints(np.arange(len(xs)) / 30, joints)
    joints[np.isnan(xs)] = np.nan
    cues = coached(GUARDED, replace(recording, signals=signals or {}), Feedback)
    return [round(30 * cue.t) for cue in cues if cue.kind == "danger" and not cue.unwatched]


@given(st.floats(0.05, 12), st.sampled_from(Joint))
def test_any_joint_at_any_speed_is_called_no_later_than_it_enters(speed, joint):
    xs = 1.0 - speed * np.arange(int(60 / speed) + 3) / 30
    first = dangers(xs, joint)[0]
    assert first <= np.argmax(xs <= 0.1)
    assert xs[first] < 0.1 + 0.26 * speed + 1e-9


def test_a_hand_that_crosses_between_two_frames():
    assert dangers([0.4] * 5 + [-0.4] * 5) == [5]


def test_a_bone_counts_and_not_only_its_joints():
    joints = np.full((32, 3), np.nan)
    joints[[Joint.ELBOW_LEFT, Joint.WRIST_LEFT]] = (-0.13, 1, 0), (0.13, 1, 0)
    events = Coach(GUARDED, "x").step(Frame(0.0, joints, np.isfinite(joints[:, 0]) * 1.0))
    assert events[0].kind == "danger"


def test_standing_near_with_jitter_is_no_danger():
    assert dangers(0.2 + np.random.default_rng(0).normal(0, 0.008, 900)) == []


def test_a_stale_signal_counts_as_moving():
    moving = np.where(np.arange(90) < 30, 0.0, np.nan)
    assert dangers([0.0] * 90, signals={"moving": moving}) == [60]


def test_a_zone_that_moves_onto_the_learner():
    assert dangers([1.0] * 60, signals={"arm.x": np.arange(60) / 30})[0] < 27


def test_losing_sight_is_a_warning_only_near_an_active_zone():
    assert dangers([0.4] * 10 + [np.nan] * 90) == [14]
    assert dangers([1.4] * 10 + [np.nan] * 90) == []
    assert dangers([0.4] * 10 + [np.nan] * 90, signals={"moving": np.zeros(100)}) == []


def test_the_mirror_has_the_zones_and_the_aim():
    coach = Coach(load_lesson("lid-and-box"), "x")
    coach.step(next(iter(worker())))
    live = Scene(coach).view()
    assert (live.doing, live.count, live.goal) == ("nudge the arm", 0, 4)
    assert [zone.role for zone in live.zones] == ["aim", "other", "other", "danger"]


def test_zones_are_taught_and_a_group_has_no_order(kinecoach, tmp_path):
    (task := tmp_path / "task.toml").write_text("""name = "x"
        zones = { gripper = {}, lid = {}, box = { at = 8.7 } }
        steps = [
          { name = "a", zone = "gripper", hand = "left", group = "g" },
          { name = "b", zone = "lid", group = "g" },
          { name = "c", zone = "box", pose = "reach" },
        ]""")
    take, lesson = saved(worker(), tmp_path / "take.csv"), tmp_path / "x.lesson"
    kinecoach("teach", "--task", task, take, "--pose", "reach@8.7", "-o", lesson)
    taught, truth = load_lesson(lesson).task.zones, load_lesson("lid-and-box").task.zones
    for name, zone in taught.items():
        assert zone.center == pytest.approx(truth[name].center, abs=0.03)
    assert {text.text for text in ElementTree.parse(f"{lesson}.svg").iterfind(".//{*}text")} == {
        *taught
    }

    learner = SimulatedLearner().stand(1)
    for reach in ("right to the lid", "left to the arm", "right to the box"):
        learner.exercise(reach, hold=0.8)
    events = coached(load_lesson(lesson), learner.record())
    assert [one.step for one in events if isinstance(one, Step) and one.state == "done"] == [
        "b",
        "a",
        "c",
    ]
    assert [one for one in events if isinstance(one, Feedback) and one.kind != "reinforcing"] == []


def test_a_task_of_real_arm_movements(kinecoach, data, tmp_path):
    """Taught from one repetition each of raising the arm overhead and of turning the forearm up."""
    raising, turning = (
        next(one for one in read_ui_prmd(data / "ui-prmd", f"{movement}_s03*") if one.correct)
        for movement in ("m07", "m09")
    )

    def take(name, *parts):
        joints = np.concatenate(
            [one.recording.between(*one.spans[index]).joints for one, index in parts]
        )
        return saved(Recording.from_joints(np.arange(len(joints)) / 30, joints), tmp_path / name)

    (task := tmp_path / "task.toml").write_text(f"""name = "x"
        zones.top = {{ at = {raising.marks[0].time}, radius = 0.2 }}
        steps = [{{ name = "up", hand = "right", zone = "top" }},
                 {{ name = "turn", pose = "turn" }}]""")
    mark, lesson = f"turn@{raising.spans[0][1] + turning.marks[0].time}", tmp_path / "x.lesson"
    kinecoach(
        "teach",
        "--task",
        task,
        take("t.csv", (raising, 0), (turning, 0)),
        "--pose",
        mark,
        "-o",
        lesson,
    )
    learner = take("l.csv", (turning, 5), (raising, 6), (turning, 7))
    events = events_in(kinecoach("run", lesson, "--source", learner, "--fast", "--json").stdout)
    assert [(aim["is_met"], aim["mistakes"]) for aim in events[-1]["task"]["aims"]] == [
        (True, {"wrong_order": 1}),
        (True, {}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('steps = [{ name = "a", zone = "lid" }]', "`steps[0].zone`: there is no zone 'lid'"),
        ('steps = [{ name = "a" }]', "`steps[0]`: it needs a zone, a pose or a signal"),
        ('steps = [{ name = "a", zone = "arm", hand = "both" }]', "steps[0].hand"),
        ('steps = [{ name = "a", zone = "arm" }]\ndanger = []', "unknown field `danger`"),
        ('steps = [{ name = "a", zone = "arm" }]\ndangers = [{ zone = "x" }]', "`dangers[0].zone`"),
        ('steps = [{ name = "a", pose = "wave" }]', "--pose 'wave@SECONDS'"),
        ('zones.b = { radius = -1 }\nsteps = [{ name = "a", zone = "b" }]', "radius"),
        ('zones.b = { center = [0, nan, 0] }\nsteps = [{ name = "a", zone = "b" }]', "center"),
        ('zones.b = {}\nsteps = [{ name = "a", zone = "b" }]', "`zones.b.center` is missing"),
        ("steps = [", "end of document"),
    ],
)
def test_a_faulty_task_file(kinecoach, tmp_path, text, cause):
    (task := tmp_path / "task.toml").write_text(HEAD + text)
    (line,) = kinecoach("teach", "--task", task, "-o", tmp_path / "x", status=2).stderr.splitlines()
    assert cause in line
