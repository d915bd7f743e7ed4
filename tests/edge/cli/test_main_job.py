"""Teaching and coaching on real recordings, through the commands that users type."""

import json
import signal
import subprocess
import sys

import pytest

from harness.treadmill import with_fault
from kinecoach.formats import read_recording
from kinecoach_train.datasets.ui_prmd import read_ui_prmd
from tests.support import events_in, saved


def run(kinecoach, lesson, source, kind):
    return events_in(kinecoach("run", lesson, "--source", source, "--fast", "--json").stdout, kind)


def test_one_persons_squat_counts_anothers_ten(data, kinecoach, tmp_path):
    teacher, *learners = (s for s in read_ui_prmd(data / "ui-prmd", "m01_s0[1-4]*") if s.correct)
    take = saved(teacher.recording.between(*teacher.spans[0]), tmp_path / "one.csv")
    lesson = tmp_path / "squat.lesson"
    kinecoach("teach", take, "--pose", f"squat@{teacher.marks[0].time}", "-o", lesson)
    for learner in learners:
        attempts = run(kinecoach, lesson, saved(learner.recording, tmp_path / "ten.csv"), "attempt")
        assert len(attempts) == 10
        assert all(a <= one["t"] < b for one, (a, b) in zip(attempts, learner.spans, strict=True))
    assert 11 <= len(run(kinecoach, lesson, data / "azure-kinect/squats_12.csv", "attempt")) <= 13


@pytest.mark.parametrize(
    "marks", [[], *(["--pose", f"pose_1@{t}"] for t in (4.2, 5.6, 6, 7.5, 20))], ids=str
)
def test_the_real_kinect_squats_are_counted(data, kinecoach, tmp_path, marks):
    squats, lesson = data / "azure-kinect/squats_12.csv", tmp_path / "squat.lesson"
    kinecoach("teach", squats, *marks, "-o", lesson)
    assert (
        11
        <= [one["pose"] for one in run(kinecoach, lesson, squats, "attempt")].count("pose_1")
        <= 13
    )


@pytest.mark.parametrize(("runner", "side"), [("02", "left"), ("03", "right"), ("04", "left")])
def test_another_runners_strides_and_stiff_knee(data, kinecoach, tmp_path, runner, side):
    lesson, source = tmp_path / "run.lesson", data / f"treadmill/runner{runner}_35.csv"
    kinecoach("teach", "--rhythm", f"anna={data}/treadmill/runner01_35.csv", "-o", lesson)
    cycles = run(kinecoach, lesson, source, "cycle")
    strides = len(json.loads((data / "treadmill/strides.json").read_text())[source.stem]) - 1
    assert abs(len(cycles) - strides) <= 2
    assert {cycle["expert"] for cycle in cycles} == {"anna"}

    stiff = saved(with_fault(read_recording(source), side, "stiff knee"), tmp_path / "stiff.csv")
    cue = run(kinecoach, lesson, stiff, "feedback")[0]
    assert (cue["kind"], cue["angle"]) == ("corrective", f"{side}_knee_flexion")
    assert cue["degrees"] < 0
    assert f"{side} knee" in cue["text"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_still_gives_the_summary(stop):
    command = [
        sys.executable,
        "-m",
        "kinecoach",
        "run",
        "running",
        "--source",
        "simulated",
        "--json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline()
        process.send_signal(stop)
        summary = events_in(first + process.stdout.read())[-1]
    assert process.returncode == 0
    assert summary["type"] == "summary"
    assert summary["t"] < 20


def test_the_demo_shows_what_its_subscriber_receives(kinecoach):
    result = kinecoach("demo", "--seconds", 20, "--no-browser")
    assert result.stderr == ""
    for words in (
        "simulated",
        "Raise your right arm",
        "Bend your left knee",
        "arms_out: 4 attempts",
    ):
        assert words in result.stdout
