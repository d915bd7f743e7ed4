"""The lessons and models that 0.1.0 wrote still open, keep their identity and work."""

import json
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from harness.sessions import coached
from kinecoach.device.lessons import LessonStore
from kinecoach.events import Attempt, Cycle, Feedback, Step
from kinecoach.lesson.file import lesson_bytes, lesson_in, load_lesson, save_lesson
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import worker
from tests.support import events_in, saved

HERE = Path(__file__).parent
CHECKSUMS = json.loads((HERE / "checksums.json").read_text())
FILES = [name for name in CHECKSUMS if name.endswith(".lesson")]
POSES = ["squat", "arms_out"] * 2


def released(name):
    return load_lesson(HERE / name if name in FILES else name)


def exercising():
    learner = SimulatedLearner(height=1.7, facing=20, seed=9)
    for pose in POSES:
        learner.stand(1.5).exercise(pose, hold=1.3)
    return learner.stand(1)


@pytest.mark.parametrize("name", CHECKSUMS)
def test_a_lesson_keeps_its_checksum_when_saved_or_installed(name, tmp_path):
    save_lesson(lesson := released(name), copy := tmp_path / "copy.lesson")
    LessonStore(tmp_path).install(lesson_bytes(lesson))
    installed = LessonStore(tmp_path).lesson(lesson.name)
    assert {lesson.checksum, load_lesson(copy).checksum, installed.checksum} == {CHECKSUMS[name]}
    assert name not in FILES or copy.read_bytes() == (HERE / name).read_bytes()


def test_a_file_that_lacks_later_fields_keeps_its_checksum():
    content = (HERE / "rhythm.lesson").read_bytes()
    fields = msgspec.msgpack.decode(content[60:])
    del fields["workplace"]
    body = msgspec.msgpack.encode(fields)
    older = content[:20] + len(body).to_bytes(8, "little") + sha256(body).digest() + body
    assert lesson_in(older).checksum == sha256(body).hexdigest()
    assert lesson_bytes(lesson_in(older)) == older


def test_only_an_edit_changes_the_checksum(kinecoach, tmp_path):
    plan, copy = tmp_path / "plan.toml", tmp_path / "copy.lesson"
    plan.write_text(kinecoach("lesson", "show", HERE / "joined.lesson").stdout)
    kinecoach("lesson", "edit", HERE / "joined.lesson", plan, "-o", copy)
    lesson = load_lesson(copy)
    assert lesson.checksum == CHECKSUMS["joined.lesson"]
    edited = replace(lesson, plan=replace(lesson.plan, strictness=2.0))
    assert lesson_in(lesson_bytes(edited)).checksum == edited.checksum != lesson.checksum


def test_a_lesson_of_poses_counts_them(kinecoach, tmp_path):
    take = saved(exercising().record(), tmp_path / "take.csv")
    output = kinecoach("run", HERE / "poses.lesson", "--source", take, "--fast", "--json").stdout
    assert [one["pose"] for one in events_in(output, "attempt")] == POSES
    assert events_in(output)[-1]["lesson"]["checksum"] == CHECKSUMS["poses.lesson"]


def test_a_lesson_of_a_rhythm_counts_strides():
    cycles = coached(released("rhythm.lesson"), SimulatedLearner(seed=9).run(12).record(), Cycle)
    assert 12 <= len(cycles) <= 16
    assert {cycle.expert for cycle in cycles} == {"anna"}
    assert cycles[5].period == pytest.approx(0.74, abs=0.03)


def test_a_task_follows_its_steps_and_guards_its_zone():
    steps = coached(released("task.lesson"), worker(), Step)
    done = [one.step for one in steps if one.state == "done"]
    assert done == ["nudge", "take the lid", "close the box"]
    cues = coached(released("task.lesson"), SimulatedLearner().walk(3).record(), Feedback)
    assert {cue.zone for cue in cues if cue.kind == "danger"} == {"arm"}


def test_a_joined_lesson_counts_poses_and_strides():
    lesson = released("joined.lesson")
    assert [one.pose for one in coached(lesson, exercising().record(), Attempt)] == POSES
    assert 12 <= len(coached(lesson, exercising().run(12).record(), Cycle)) <= 16


@pytest.mark.parametrize("name", ["tiny.onnx", "tiny.safetensors"])
def test_a_trained_model_teaches(kinecoach, tmp_path, name):
    model, lesson = HERE / name, tmp_path / "x.lesson"
    if model.suffix == ".safetensors":
        kinecoach("export", "model", model, "-o", model := tmp_path / "tiny.onnx")
    take = saved(exercising().record(), tmp_path / "take.csv")
    marks = "--pose", "squat@3", "--pose", "arms_out@7.6"
    kinecoach("teach", take, *marks, "--model", model, "-o", lesson)
    attempts = coached(load_lesson(lesson), exercising().record(), Attempt)
    assert [one.pose for one in attempts] == POSES
