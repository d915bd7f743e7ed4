"""What a teacher should know about a lesson before a learner meets it."""

from itertools import combinations

import numpy as np

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.features import MARK, features_of
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.poses import chords
from kinecoach.motion.directions import LIMBS, limb_directions
from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.trackers import ROUGHNESS

_SLIGHT = 0.6  # a chord over all limbs: one limb moved by 35°
_ALIKE = 0.9
_FEW_CYCLES = 3


def problems_of(lesson: Lesson) -> list[str]:
    """Each with what to do about it."""
    firsts = {pose.name: pose for pose in reversed(lesson.poses)}
    poses = [firsts[name] for name in lesson.plan.practised if name in firsts]
    problems = [problem for pose in poses for problem in _problems_of_pose(pose)]
    problems += [
        f"{a.name} and {b.name} are easily confused: make them more different, "
        "or give them one name if they are one pose"
        for a, b in _confused(lesson, poses)
    ]
    if lesson.tracker in ROUGHNESS:
        problems.append(
            f"it was taught from video ({lesson.tracker}), whose angles are rough: repetitions are "
            "counted, but only gross faults corrected; teach with a depth camera for finer ones"
        )
    return problems + [
        f"{rhythm.name} rests on only {cycles} cycle{'s' * (cycles > 1)}: "
        "record a longer demonstration, or add more takes"
        for rhythm in lesson.rhythms
        if (cycles := sum(take.cycles for take in rhythm.takes)) < _FEW_CYCLES
    ]


def _problems_of_pose(pose: Pose) -> list[str]:
    problems = []
    limbs = limb_directions(pose.demonstration)
    poor = [
        name.replace("_", " ")
        for (name, ends), is_ever_seen in zip(
            LIMBS.items(), np.count_nonzero(limbs, axis=(0, 2)), strict=True
        )
        if is_ever_seen and pose.confidence[[*ends[0], *ends[1]]].min() <= PREDICTED
    ]
    if poor:
        problems.append(
            f"{pose.name} is badly tracked, so its {', '.join(poor)} cannot be corrected: "
            "show it again, wholly in view and turned so that no limb hides another"
        )
    if Excursion.of(limbs).size < _SLIGHT:
        problems.append(
            f"{pose.name} is close to standing, so fidgeting may count as an attempt: "
            "show a larger movement, or check its time"
        )
    return problems


def _confused(lesson: Lesson, poses: list[Pose]) -> list[tuple[Pose, Pose]]:
    """Pairs that end alike, and of which the model takes one for the other."""
    limbs = [limb_directions(pose.demonstration[MARK]) for pose in poses]
    alike = [
        (a, b) for a, b in combinations(range(len(poses)), 2) if chords(limbs[a], limbs[b]) < _ALIKE
    ]
    if not alike:
        return []
    model = PoseModel(lesson.model)
    features = [features_of(model.features, pose.demonstration) for pose in poses]
    stream, nearest = model.watch_for(features), []
    for frames in features:
        stream.restart(frames[0])
        nearest.append(
            np.min([stream.step(frame) for frame in frames][MARK - 6 : MARK + 7], axis=0)
        )
    return [(poses[a], poses[b]) for a, b in alike if min(nearest[a][b], nearest[b][a]) < 1]
