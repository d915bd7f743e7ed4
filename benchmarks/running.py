"""Strides, style and faults on the treadmill runners; matching speed; cost over time."""

import json
import time
import tracemalloc
from collections import Counter
from functools import cache

import numpy as np
from dtaidistance import dtw_ndim
from msgspec.structs import replace

from benchmarks.common import arguments, microseconds
from harness.sessions import coached
from harness.treadmill import FAULTS, noisy, period_errors, ramped, runs, with_fault
from kinecoach.coaching.coach import Coach
from kinecoach.events import Cycle, Feedback
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.cycles import curves
from kinecoach.exercises.rhythms.dmp import TURN
from kinecoach.exercises.rhythms.experts import Experts
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner

runs = cache(runs)


def lesson_from(data, wanted):
    chosen = {key: run for key, run in runs(data).items() if wanted(*key)}
    return lesson_of_rhythm(
        "running",
        (Demonstration(key[0], "", noisy(run, ("expert", key))) for key, run in chosen.items()),
    )


def with_takes(lesson, takes):
    return replace(lesson, rhythms=[replace(lesson.rhythms[0], takes=takes)])


def thigh_crossings(run):
    """The baseline: when the right knee passes the left one, going forward."""
    hips = (run.joints[:, Joint.HIP_LEFT] - run.joints[:, Joint.HIP_RIGHT]).mean(axis=0)
    lead = (run.joints[:, Joint.KNEE_RIGHT] - run.joints[:, Joint.KNEE_LEFT]) @ np.cross(
        hips, (0, 1, 0)
    )
    before = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    return np.interp(
        before + lead[before] / (lead[before] - lead[before + 1]), range(len(run)), run.times
    )


def followed(lesson, run):
    """The cycle events, and (time, phase) as the DMP had it on each frame."""
    coach, cycles, phases = Coach(lesson, "benchmark"), [], []
    tracker = coach.exercises[0].practices[lesson.name].tracker
    for frame in run:
        cycles += [event for event in coach.step(frame) if isinstance(event, Cycle)]
        if tracker.dmp:
            phases.append((coach.frame.time, tracker.dmp.phase / TURN))
    cycles += [event for event in coach.finish() if isinstance(event, Cycle)]
    return cycles, np.array(phases)


def strides(data):
    truths = json.loads((data / "treadmill" / "strides.json").read_text())
    print("Strides; the lesson is one other runner at 3.5 m/s. Errors are mean absolute.")
    teachers = [
        lesson_from(data, lambda *key, r=r: key == (r, "35")) for r in ("runner01", "runner02")
    ]
    for change in (0.0, 0.1, -0.1):
        miscounts, ours, baseline, phase_errors = [], [], [], []
        for key, run in runs(data).items():
            run, truth = ramped(run, truths["_".join(key)], change)
            run = noisy(run, key)
            cycles, phases = followed(teachers[key[0] == "runner01"], run)
            miscounts.append(abs(len(cycles) - (len(truth) - 1)))
            ends, periods = np.array([(cycle.t, cycle.period) for cycle in cycles]).T
            ours.append(np.nanmean(period_errors(ends, periods, truth)))
            crossings = thigh_crossings(run)
            baseline.append(np.nanmean(period_errors(crossings[1:], np.diff(crossings), truth)))
            times, phases = phases[(phases[:, 0] >= truth[0]) & (phases[:, 0] <= truth[-1])].T
            turns = np.exp(2j * np.pi * (phases - np.interp(times, truth, range(len(truth)))))
            phase_errors.append(np.abs(np.angle(turns / turns.mean())).mean() / (2 * np.pi))
        print(
            f"  tempo ramp {change:+.0%}: missed or added {np.mean(miscounts):.2f} "
            f"(worst {max(miscounts)}); "
            f"period {np.mean(ours):.2f}% (thigh crossings {np.mean(baseline):.2f}%); "
            f"phase {np.mean(phase_errors):.2%} (worst run {max(phase_errors):.2%})"
        )


def style(data):
    lesson = lesson_from(data, lambda _, speed: speed != "35")
    unblended = [
        replace(t, expert=f"{t.expert}/{i}") for i, t in enumerate(lesson.rhythms[0].takes)
    ]
    baseline = with_takes(lesson, unblended)
    for name, taught in (("ours", lesson), ("nearest single take", baseline)):
        named = [
            cycle.expert.partition("/")[0] == key[0]
            for key, run in runs(data).items()
            if key[1] == "35"
            for cycle in coached(taught, noisy(run, key), Cycle)
        ]
        print(
            f"Runner named from one cycle at 3.5 m/s, {name}: {np.mean(named):.3f} of {len(named)}"
        )


def faults(data):
    everyone = lesson_from(data, lambda *_: True)
    named, unasked, minutes = Counter(), Counter(), 0.0
    for key, run in runs(data).items():
        others = [take for take in everyone.rhythms[0].takes if take.expert != key[0]]
        lesson = with_takes(everyone, others)
        minutes += run.times[-1] / 60
        unasked.update((key[0], cue.angle) for cue in corrections(lesson, noisy(run, key)))
        for fault, (angle, degrees) in FAULTS.items():
            for side in ("left", "right"):
                cues = corrections(lesson, noisy(with_fault(run.between(0, 6), side, fault), key))
                named[fault] += any(
                    cue.angle == f"{side}_{angle}" and cue.degrees * degrees > 0 for cue in cues[:1]
                )
    print("Faults named first within 6 s; the experts are the other runners:")
    for fault in FAULTS:
        print(f"  {fault}: {named[fault] / (2 * len(runs(data))):.2f}")
    print(f"  all: {named.total() / (2 * len(FAULTS) * len(runs(data))):.3f}")
    print(
        f"  corrections to unaltered runs: {unasked.total() / minutes:.2f} a minute", dict(unasked)
    )


def corrections(lesson, run):
    return [cue for cue in coached(lesson, run, Feedback) if cue.kind == "corrective"]


def matching(data):
    lesson, random = lesson_from(data, lambda _, speed: speed == "35"), np.random.default_rng(0)
    known = lesson.rhythms[0].takes
    takes = [
        replace(one, expert=str(i), mean=one.mean * random.normal(1, 0.05, one.mean.shape))
        for i, one in enumerate(known[i % len(known)] for i in range(1000))
    ]
    experts, cycle = Experts(with_takes(lesson, takes).rhythms[0]), known[0].mean
    seen = np.flatnonzero(np.isfinite(cycle[: len(CHANNELS), 0]))
    series = np.array([curves(one[seen], 24).T for one in (cycle, *experts.means)], order="C")
    block = (0, 1), (1, len(series))
    ours, theirs = microseconds(
        lambda: experts.match(cycle, 3.5),
        lambda: dtw_ndim.distance_matrix(series, block=block, compact=True, use_c=True),
        repeats=300,
    )
    print(
        f"One cycle against 1,000, µs (median, 99%): ours {ours.round()}, dtaidistance's C DTW "
        f"{theirs.round()}; {theirs[0] / ours[0]:.0f} times faster"
    )


def endurance(_):
    """Minutes are timed in turns on two coaches, one fresh and one an hour old."""
    run = SimulatedLearner().run(60).record()
    lesson = lesson_of_rhythm("running", [Demonstration("a", "", run)])

    def minute(coach, number):
        start = time.process_time()
        for frame in run:
            coach.step(frame._replace(time=frame.time + 60 * number))
        return time.process_time() - start

    old, sizes = Coach(lesson, "old"), []
    for number in range(60):
        if number == 50:
            tracemalloc.start()
        minute(old, number)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    ratios = [minute(old, 60 + n) / minute(Coach(lesson, "new"), 0) for n in range(5)]
    print(f"After an hour a frame costs {np.median(ratios):.2f} times what it first did;")
    print(f"  memory changed by {(sizes[-1] - sizes[51]) / 1000:+.0f} kB over its last 8 minutes")


if __name__ == "__main__":
    known = {f.__name__: f for f in (strides, style, faults, matching, endurance)}
    folder, sections = arguments(__doc__, known)
    for section in sections:
        section(folder)
