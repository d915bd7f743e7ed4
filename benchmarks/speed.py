"""Every command and the Python API, on a small and a ten times larger input, against yardsticks."""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace as with_fields
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from dtaidistance import dtw_ndim
from msgspec.structs import replace

from benchmarks.baselines import Convolving
from benchmarks.common import microseconds
from harness.processes import KINECOACH
from kinecoach import api
from kinecoach.formats.writing import write_recording
from kinecoach.lesson.editing import joined
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.angles import joint_angles
from kinecoach.motion.directions import paper_angles
from kinecoach.motion.recording import Recording
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach.sources.simulated.movements import EXERCISES
from kinecoach_train.keypose.paper import JOINTS, KERNEL
from kinecoach_train.rhythm import paper_dmp

IMPORTS = [sys.executable, "-c", "import numpy, onnxruntime, paho.mqtt.client"]
# The peak of a child counts its parent's memory at the fork, so a small process starts each one.
STARTER = """import os, subprocess, sys, time
start, child = time.perf_counter(), subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, status)"""


def a_minute(seed=0):
    """Half of it poses, and half running."""
    learner = SimulatedLearner(seed=seed, height=1.68).stand(2)
    for pose in [*EXERCISES] * 3:
        learner.exercise(pose).stand(0.2)
    return learner.run(60 - learner.seconds).record()


def repeated(recording, times, seconds=60):
    parts = [with_fields(recording, times=recording.times + seconds * n) for n in range(times)]
    return Recording.joined(parts)


def a_large_lesson():
    """25 poses and 1,000 expert cycles."""
    random, teacher = np.random.default_rng(1), SimulatedLearner(seed=1).stand(1)
    for number in range(25):
        faults = {
            f"{side}_shoulder_abduction": random.uniform(0, 120) * (number > 3)
            for side in ("left", "right")
        }
        teacher.exercise([*EXERCISES][number % 4], faults=faults).stand(1)
    marks = [(f"pose {n}", one.reached + 0.2) for n, one in enumerate(teacher.repetitions)]
    (rhythm,) = (running := api.load_lesson("running")).rhythms
    takes = [
        replace(one, expert=str(n), mean=one.mean * random.normal(1, 0.05, one.mean.shape))
        for n, one in enumerate(rhythm.takes[n % len(rhythm.takes)] for n in range(1000))
    ]
    poses = lesson_of_poses("poses", api.cleaned(teacher.record()), marks, any_order=True)
    return joined("large", [poses, replace(running, rhythms=[replace(rhythm, takes=takes)])])


@torch.inference_mode()
def frame_loop():
    torch.set_num_threads(1)
    lesson, minute, net = a_large_lesson(), a_minute(), Convolving().eval()
    window, prototypes = (
        torch.randn(1, KERNEL, 2 * JOINTS),
        net.prototypes(torch.randn(25, 106, 2 * JOINTS)),
    )
    experts = np.random.default_rng(0).normal(0, 20, (1001, 22, 8))

    def plainly():
        """The papers' pipeline, with no cleaning and no cues, and the strides given for free."""
        frames, angles = window.clone(), []
        for number, frame in enumerate(minute):
            latest = torch.from_numpy(paper_angles(frame.joints).reshape(1, 1, -1)).float()
            frames = torch.cat([frames[:, 1:], latest], dim=1)
            net.squared_distances(net.represent(frames), *prototypes).tolist()
            angles.append(joint_angles(frame.joints)[[4, 5, 7, 8, 14, 15, 17, 18]])
            if frame.time > 31 and number % 22 == 0:
                paper_dmp.fit_weights(
                    recent := np.array(angles[-44:]), paper_dmp.period_of(recent, 30)
                )
                experts[0] = recent[-22:]
                dtw_ndim.distance_matrix(
                    experts, block=((0, 1), (1, 1001)), compact=True, use_c=True
                )

    steps, nets, ours, theirs = [], [], [], []
    for _ in range(5):
        coach, taken = api.Coach(lesson, "x"), []
        for frame in minute:
            start = time.perf_counter()
            coach.step(frame)
            taken.append(time.perf_counter() - start)
        steps.append(1e6 * np.percentile(taken, [50, 99]))
        ours.append(sum(taken))
        nets.append(
            microseconds(
                lambda: net.squared_distances(net.represent(window), *prototypes).tolist()
            )[0][0]
        )
        start = time.perf_counter()
        plainly()
        theirs.append(time.perf_counter() - start)
    (median, worst), alone = np.median(steps, axis=0), np.median(nets)
    print(f"Coach.step: median {median:.0f} µs, {median / alone:.2f} times the paper's net alone;")
    print(f"  99th percentile {worst / median:.1f} times its median")
    saving = np.median(theirs) / np.median(ours)
    print(f"  CPU for a minute: {saving:.2f} times less than the plain pipeline")


def measured(command, repeats=3):
    """The median of seconds, and of peak kilobytes."""
    runs = [
        subprocess.check_output([sys.executable, "-c", STARTER, *map(str, command)]).split()
        for _ in range(repeats)
    ]
    assert all(run[2] == b"0" for run in runs), command
    return np.median(np.array(runs, float)[:, :2], axis=0)


def commands():
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = folder
        minute = a_minute()
        for name, recording in (
            ("0", minute.between(0, 0.1)),
            *((str(n), repeated(minute, n)) for n in (1, 10, 60)),
        ):
            write_recording(recording, Path(f"{name}.csv"))
        for count in (1, 10):
            write_recording(
                repeated(SimulatedLearner().run(60).record(), count), Path(f"run{count}.csv")
            )
            poses = repeated(minute.between(0, 29.99), 2 * count, 30)
            write_recording(poses, Path(f"poses{count}.csv"))
            Path(f"class{count}").mkdir()
            rows = ["recording,person,pose,time,mark"]
            for person in range(3):
                write_recording(
                    repeated(a_minute(person), count), Path(f"class{count}/{person}.csv")
                )
                rows += [
                    f"{person}.csv,p{person},squat,{60 * n + t},climax"
                    for n in range(count)
                    for t in (3.1, 12.7, 22.3)
                ]
            Path(f"class{count}/labels.csv").write_text("\n".join(rows))
        subprocess.run(
            [*KINECOACH, "teach", "poses1.csv", "--any-order", "-o", "poses"],
            check=True,
            capture_output=True,
        )
        api.save_lesson(
            joined("x", [api.load_lesson("poses"), api.load_lesson("running")]), Path("x")
        )

        unit = measured(IMPORTS, 7)
        print(f"Importing numpy, onnxruntime and paho: {unit[0]:.2f} s, {unit[1] / 1000:.0f} MB")
        print("As multiples of that (time, peak memory), for 1 and for 10 minutes of motion:")
        script = (
            "from kinecoach import api; "
            "api.Coach(api.load_lesson('x'), 's').replay(api.read_recording('{}.csv'))"
        )
        for text, repeats in (
            ("convert {}.csv -o out.csv --force", 3),
            ("teach poses{}.csv -o out", 3),
            ("teach --rhythm run{}.csv -o out", 3),
            ("lesson personalise x {}.csv -o out", 3),
            ("run x --fast --source {}.csv", 3),
            ("run x --fast --json --state state --record out.csv --force --source {}.csv", 3),
            ("report x {}.csv -o out.html", 1),
            ("train class{} --steps 100 -o out.safetensors --force", 1),
            ("evaluate class{} -o results", 1),
            (script, 3),
        ):
            lines = [
                [sys.executable, "-c", text.format(n)]
                if text is script
                else [*KINECOACH, *text.format(n).split()]
                for n in (1, 10)
            ]
            cells = "".join(
                "{:7.1f}{:5.1f}".format(*measured(line, repeats) / unit) for line in lines
            )
            print(f"{cells}  {'the Python API, as run' if text is script else text.format('N')}")
        for text in (
            "run x --fast --source 0.csv",
            "lesson show x",
            "doctor --source simulated",
            "export model default -o out",
        ):
            print(
                "{:7.1f}{:5.1f}{:12}  {}".format(
                    *measured([*KINECOACH, *text.split()]) / unit, "", text
                )
            )
        seconds, memory = (
            measured([*KINECOACH, "run", "x", "--fast", "--source", "60.csv"], 1) / unit
        )
        print(f"run --fast on an hour: {seconds / 60:.2f} a minute, at a peak of {memory:.2f}")


if __name__ == "__main__":
    known = {f.__name__: f for f in (frame_loop, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(known), default=list(known))
    for section in parser.parse_args().only:
        known[section]()
