"""Make the files in this folder. It was run once, with kinecoach 0.1.0 (commit beaa5f5).

    python make.py FOLDER

Do not run it with a later version: the files stand for what users of 0.1.0 have on their disks.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kinecoach.formats.writing import write_recording
from kinecoach.lesson.file import BUILT_IN, load_lesson
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.scripts import worker

TASK = """
name = "task"
zones = { gripper = {}, lid = {}, box = {}, arm = { center = [0, 1.1, 1.5], radius = 0.3 } }
steps = [
  { name = "nudge", zone = "gripper", hand = "left" },
  { name = "take the lid", zone = "lid", hand = "right" },
  { name = "close the box", zone = "box", hand = "right", dwell = 0.3 },
]
dangers = [{ zone = "arm", while = "robot_moving" }]
"""
MARKS = "--pose squat@3 --pose arms_out@7.6"
COMMANDS = (
    "train . --kind attention --steps 300 --hold-out none -o tiny.safetensors",
    "export model tiny.safetensors -o tiny.onnx",
    f"teach anna.csv {MARKS} --any-order -o poses.lesson",
    f"teach anna.csv {MARKS} --model tiny.onnx -o tiny.lesson",
    "teach --rhythm anna=run.csv -o rhythm.lesson",
    "teach --task task.toml work.csv -o task.lesson",
    "lesson join tiny.lesson rhythm.lesson -o joined.lesson",
)
LESSONS = ("poses.lesson", "rhythm.lesson", "task.lesson", "joined.lesson")


def write_inputs(folder):
    rows = ["recording,person,pose,time,mark"]
    for seed, name in enumerate(("anna", "ben", "cem")):
        learner = SimulatedLearner(height=1.6 + seed / 10, facing=50 * seed, seed=seed)
        for pose in ("squat", "arms_out") * 3:
            learner.stand(1.5).exercise(pose, hold=1.3, depth=1 - 0.03 * seed)
        write_recording(learner.stand(1).record(), folder / f"{name}.csv")
        rows += [f"{name}.csv,{name},{one.pose},{one.reached},onset" for one in learner.repetitions]
    (folder / "labels.csv").write_text("\n".join(rows) + "\n")
    write_recording(SimulatedLearner(seed=1).run(10).record(), folder / "run.csv")
    write_recording(worker(), folder / "work.csv")
    (folder / "task.toml").write_text(TASK)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    with TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        for command in COMMANDS:
            arguments = [sys.executable, "-m", "kinecoach", *command.split()]
            subprocess.run(arguments, cwd=folder, check=True)
        for kept in (*LESSONS, "tiny.safetensors", "tiny.onnx"):
            shutil.copy(folder / kept, target)
    checksums = {name: load_lesson(target / name).checksum for name in LESSONS}
    checksums |= {name: load_lesson(name).checksum for name in BUILT_IN}
    (target / "checksums.json").write_text(json.dumps(checksums, indent=2) + "\n")
