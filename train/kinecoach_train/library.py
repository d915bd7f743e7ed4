"""Fitting the built-in physiotherapy lessons to UI-PRMD: `python -m kinecoach_train.library`.

A lesson keeps no frame of a recording. Each person's ten repetitions are turned to face one way,
scaled to one height and averaged; the people's averages then give the mean and the spread.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.features import MARK
from kinecoach.exercises.poses.keyframes import FULLEST, Example, KeyFrames
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.lesson.built_in import BUILT_IN, PHYSIOTHERAPY
from kinecoach.lesson.file import Lesson, save_lesson
from kinecoach.lesson.plan import Element, Rules, plan_of
from kinecoach.motion.averages import mean_of
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.directions import limb_lengths
from kinecoach.motion.figure import ADULT
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import Array, Joint, floor_place
from kinecoach_train.datasets.ui_prmd import MOVEMENTS, Series, read_vicon


def library_lesson(name: str, people: Sequence[Series]) -> Lesson:
    """Fit one lesson to each person's correct series of its movement."""
    averages = [_average(name, series) for series in people]
    shown = _mean([pose.demonstration for pose, _ in averages])
    pose = Pose(name, shown, _confidence(shown[MARK]), 0.0)
    plan = plan_of(name, [Element(name, side="either")], any_order=True)
    if not Excursion.of(pose).is_arm_work:  # these people hold a rod, which a learner need not
        plan = replace(plan, everywhere=Rules(ignore=["arms"]))
    examples = [Example(name, frames, person) for person, (_, frames) in enumerate(averages)]
    return Lesson(plan=plan, tracker="mocap", poses=[pose], examples=examples)


def _average(name: str, series: Series) -> tuple[Pose, KeyFrames]:
    """On the right side."""
    take, goes = cleaned(series.recording), []
    for mark, span in zip(series.marks, series.spans, strict=True):
        pose, frames = teach_pose(take.between(*span), name, mark.time)
        is_left = Excursion.of(pose).side == "left"
        goes.append((pose.mirrored(), frames.mirrored()) if is_left else (pose, frames))
    shown = _mean([_standardised(pose.demonstration) for pose, _ in goes])
    joints = _mean([_standardised(frames.joints) for _, frames in goes])
    times = _mean([frames.times - frames.times[FULLEST] for _, frames in goes])
    jitter, hold = _mean([f.jitter for _, f in goes]), float(np.mean([f.hold for _, f in goes]))
    frames = KeyFrames(times, joints, _confidence(joints), jitter, hold)
    return Pose(name, shown, _confidence(shown[MARK]), 0.0), frames


def _standardised(joints: Array) -> Array:
    """Skeletons (T, 32, 3) that begin over the origin, facing +z, with an adult's legs."""
    first = joints[
        np.isfinite(joints[:, [Joint.HIP_LEFT, Joint.HIP_RIGHT], 0]).all(axis=1).argmax()
    ]
    x, _, z = first[Joint.HIP_LEFT] - first[Joint.HIP_RIGHT]
    moved = joints - np.insert(floor_place(first), 1, 0.0)
    scale = ADULT[6:].sum() / limb_lengths(joints)[:, 6:].max(axis=0).sum()
    turned: Array = scale * moved @ about("y", np.degrees(np.arctan2(z, x))).T
    return turned


def _mean(arrays: list[Array]) -> Array:
    return mean_of(np.array(arrays)).round(3).astype(np.float32)


def _confidence(joints: Array) -> Array:
    return np.asarray(np.isfinite(joints[..., 0]), dtype=np.float32)


def main(folder: Path) -> None:
    """Write all ten lessons where they ship, from the folder of the Vicon recordings."""
    series = [one for one in read_vicon(folder) if one.correct]
    for name, movement in zip(PHYSIOTHERAPY, MOVEMENTS, strict=True):
        people = [one for one in series if one.marks[0].pose == movement]
        save_lesson(library_lesson(name, people), BUILT_IN[name])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
