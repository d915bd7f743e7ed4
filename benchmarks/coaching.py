"""Named faults and proposed poses on UI-PRMD."""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.common import arguments
from harness.sessions import coached
from harness.ui_prmd import by_movement, joined_movements, lesson_from
from kinecoach.events import Attempt
from kinecoach.lesson.overview import standards_of
from kinecoach.lesson.poses import propose_poses
from kinecoach.motion.angles import ANGLE_INDEX, SIDES, joint_angles
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.rotations import from_vector
from kinecoach.motion.skeleton import PARENTS, Joint
from kinecoach_train.datasets.ui_prmd import MOVEMENTS, read_ui_prmd

TURNED = ["trunk_flexion", "trunk_side_bend"] + [
    f"{side}_{name}"
    for side in SIDES
    for name in [
        "knee_flexion",
        "hip_flexion",
        "hip_abduction",
        "elbow_flexion",
        "shoulder_flexion",
        "shoulder_abduction",
    ]
]


def turned(recording, angle, degrees, at):
    """One joint, with all beyond it, turned about a fixed axis of the body.

    None where the posture at time `at` does not let that change `angle` by about `degrees`.
    """
    side, part = angle.split("_")[:2]
    pivot = Joint.PELVIS if side == "trunk" else Joint[f"{part}_{side}".upper()]
    beyond = [Joint.SPINE_NAVEL] if side == "trunk" else [pivot]
    for joint, parent in enumerate(PARENTS):
        beyond += [joint] * (parent in beyond)
    joints, row = recording.joints, recording.times.searchsorted(at)
    ends = "SHOULDER" if part in ("shoulder", "elbow") else "HIP"
    left = joints[:, Joint[f"{ends}_LEFT"]] - joints[:, Joint[f"{ends}_RIGHT"]]
    up = (
        joints[:, Joint.NECK] - joints[:, Joint.PELVIS]
        if side != "trunk"
        else np.array([0.0, 1, 0])
    )
    axis = left if angle.endswith("flexion") else np.cross(left, up)
    if part in ("knee", "elbow"):
        bones = np.diff(joints[row, pivot - 1 : pivot + 2], axis=0)
        axis = np.broadcast_to(np.cross(*bones), left.shape)
    axis = axis / np.linalg.norm(axis, axis=1, keepdims=True)
    before = joint_angles(joints[row])[ANGLE_INDEX[angle]]
    for sign in (1, -1):
        result, turns = joints.copy(), from_vector(sign * degrees * axis)
        result[:, beyond] = joints[:, [pivot]] + (joints[:, beyond] - joints[:, [pivot]]) @ turns.mT
        if abs(joint_angles(result[row])[ANGLE_INDEX[angle]] - before - degrees) < 3:
            return replace(recording, joints=result)
    return None


def _named(series):
    counts, random = Counter(), np.random.default_rng(MOVEMENTS.index(series[0].marks[0].pose))
    for own in (one for one in series if one.correct):
        lesson = lesson_from(own)
        (standard,) = standards_of(lesson).values()
        points = standard.reference.checkpoints.points
        watched = {point.angle for point in points if point.role != "free"}
        for angle in TURNED:
            number, degrees = random.choice([0, 1, 3, 4, 5, 6, 7, 8, 9]), random.choice([-20, 20])
            clip = own.recording.between(*own.spans[number])
            if angle in watched and (
                faulty := turned(clip, angle, degrees, own.marks[number].time)
            ):
                found = [
                    d
                    for one in coached(lesson, faulty, Attempt)[:1]
                    for d in [*one.deviations, None]
                ]
                first = found[0] if found else None
                counts[angle.split("_", 1)[1], "all"] += 1
                counts[
                    angle.split("_", 1)[1],
                    "unnoticed"
                    if not found
                    else "silent"
                    if not first
                    else "named"
                    if first.angle == angle and first.degrees * degrees > 0
                    else "other",
                ] += 1
    return counts


def named(data):
    counts = sum(by_movement(data, _named), Counter())
    totals = Counter()
    for (_, outcome), count in counts.items():
        totals[outcome] += count
    print(f"A working or steady joint turned by 20° (semi-synthetic), of {totals['all']}:")
    print("   ", {outcome: round(count / totals["all"], 3) for outcome, count in totals.items()})
    print(
        "   ",
        {a: round(counts[a, "named"] / n, 2) for (a, kind), n in counts.items() if kind == "all"},
    )


def proposed(data):
    print("Poses proposed in ten joined movements, as (movements found, extra poses) by person:")
    series = read_ui_prmd(data / "ui-prmd")
    people = sorted({one.person for one in series})
    for first, count in ((0, 1), (4, 1), (2, 3), (0, 10)):
        results = []
        for person in people:
            own = [one for one in series if one.person == person and one.correct]
            take, ends = joined_movements(own, first, count)
            shown = {}
            for name, time in propose_poses(cleaned(take)):
                shown.setdefault(name, Counter())[int(ends.searchsorted(time))] += 1
            found = len({counts.most_common(1)[0][0] for counts in shown.values()})
            results.append((found, len(shown) - found))
        print(f"  {count} of each, from the {first + 1}.: {results}")


if __name__ == "__main__":
    folder, sections = arguments(__doc__, {f.__name__: f for f in (named, proposed)})
    for section in sections:
        section(folder)
