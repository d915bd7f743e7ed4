"""What a teacher should know about a lesson before a learner meets it."""

from itertools import combinations, compress

import numpy as np

from kinecoach.exercises.mistakes import MISTAKES, pattern_of
from kinecoach.exercises.poses.features import MARK, features_of
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.reference import PoseStandard
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.overview import standards_of
from kinecoach.motion.angles import ANGLE_INDEX
from kinecoach.motion.directions import (
    LIMBS,
    OTHER_LIMB,
    limb_confidence,
    limb_directions,
    limb_distance,
)
from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.trackers import ROUGHNESS

_SLIGHT = 28.0  # degrees that the working limbs move
_UNEVEN = 0.25  # of the range, and at least 15°, between the repeats of one pose
_ALIKE = 0.9  # the `limb_distance` within which two poses are easily confused
_FEW_CYCLES = 3


def problems_of(lesson: Lesson) -> list[str]:
    """Return each problem, with what to do about it."""
    firsts = {pose.name: pose for pose in reversed(lesson.poses)}
    poses = [firsts[name] for name in lesson.plan.practised if name in firsts]
    standards = standards_of(lesson)
    problems = [one for pose in poses for one in _problems_of_pose(pose, standards[pose.name])]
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


def _problems_of_pose(pose: Pose, standard: PoseStandard) -> list[str]:
    problems = []
    is_ever_seen = limb_directions(pose.demonstration).any(axis=(0, 2))
    is_poor = is_ever_seen & (limb_confidence(pose.confidence) <= PREDICTED)
    if standard.posture:  # somebody lying is seen from the side, and the near limbs are enough
        is_poor &= is_poor[OTHER_LIMB]
    if poor := [name.replace("_", " ") for name in compress(LIMBS, is_poor)]:
        problems.append(
            f"{pose.name} is badly tracked, so its {', '.join(poor)} cannot be corrected: "
            "show it again, wholly in view and turned so that no limb hides another"
        )
    if standard.excursion.size < _SLIGHT and not standard.posture:
        problems.append(
            f"{pose.name} is close to standing, so fidgeting may count as an attempt: "
            "show a larger movement, or check its time"
        )
    for point in standard.working[:1]:
        column = ANGLE_INDEX[point.source or point.angle]
        peaks = np.array([go.angles[FULLEST, column] for go in standard.shown])
        # People differ, and that is the spread; one person's repeats should agree.
        peaks = max((peaks[standard.people == one] for one in standard.people), key=np.ptp)
        low, high = peaks.min(), peaks.max()
        if high - low > max(_UNEVEN * abs(np.ptp(standard.angles[[0, FULLEST], column])), 15):
            problems.append(
                f"the repeats of {pose.name} are uneven, from {low:.0f}° to {high:.0f}° of "
                f"{point.angle.replace('_', ' ')}, and all of that will pass: to ask for more, "
                "mark only the ones that you mean"
            )
    return problems + [
        f"the mistake {words!r} hardly differs from {pose.name} done right, and will not be "
        "recognised: show it more plainly"
        for words, difference in standard.reference.mistakes
        if np.linalg.norm(pattern_of(standard.reference, difference, 0.0)[0]) < MISTAKES.distinct
    ]


def _confused(lesson: Lesson, poses: list[Pose]) -> list[tuple[Pose, Pose]]:
    """Pairs that end alike, and of which the model takes one for the other."""
    limbs = [limb_directions(pose.demonstration[MARK]) for pose in poses]
    alike = [
        (a, b)
        for a, b in combinations(range(len(poses)), 2)
        if limb_distance(limbs[a], limbs[b]) < _ALIKE
    ]
    if not alike:
        return []
    model = PoseModel(lesson.pose_model)
    features = [features_of(model.features, pose.demonstration) for pose in poses]
    stream, nearest = model.watch_for(features), []
    for frames in features:
        stream.restart(frames[0])
        nearest.append(
            np.min([stream.step(frame) for frame in frames][MARK - 6 : MARK + 7], axis=0)
        )
    return [(poses[a], poses[b]) for a, b in alike if min(nearest[a][b], nearest[b][a]) < 1]
