"""Judging the fullest moment of an attempt against the teacher's, in anatomical degrees."""

from math import isfinite

import numpy as np

from kinecoach.keypose.features import MARK
from kinecoach.keypose.pose import Pose
from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, SIDES, joint_angles, well_tracked
from kinecoach.motion.faults import CLEARLY_WITHIN, Fault, Verdict, score_of
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

# Degrees. Ankles and the pelvis are left out: in a single frame a depth camera mostly guesses them.
_TOLERANCES = {
    "trunk_flexion": 12,
    "trunk_side_bend": 10,
    "trunk_rotation": 17,
    "hip_flexion": 16,
    "hip_abduction": 13,
    "hip_rotation": 28,
    "knee_flexion": 14,
    "shoulder_flexion": 16,
    "shoulder_abduction": 16,
    "shoulder_elevation": 16,
    "shoulder_rotation": 28,
    "elbow_flexion": 18,
}
_TOLERANCE = np.array(
    [
        _TOLERANCES.get(name.removeprefix("left_").removeprefix("right_"), np.nan)
        for name in ANGLE_NAMES
    ]
)
_RAISED = 45.0  # degrees of elevation from which moving in an arm's own plane is raising it
_HIGH = 130.0  # and from which a small move across that plane changes the angles a lot
_TRUNK = ANGLE_INDEX["trunk_flexion"]


class PoseJudge:
    def __init__(self, pose: Pose) -> None:
        skeletons = pose.demonstration[MARK - 1 : MARK + 2]
        self._references = {upright: _typical(skeletons, upright) for upright in (False, True)}
        self._trusted = well_tracked(pose.confidence)

    def judge(self, frames: list[Frame]) -> tuple[dict[str, float], Verdict]:
        """The learner's angles in these frames, and how they compare."""
        skeletons = np.array([frame.joints for frame in frames])
        angles = compared = _typical(skeletons, upright=False)
        reference = self._references[False]
        if not isfinite(angles[_TRUNK] + reference[_TRUNK]):
            compared, reference = _typical(skeletons, upright=True), self._references[True]
        trusted = well_tracked(np.array([frame.confidence for frame in frames])).mean(axis=0) > 0.5
        degrees = np.where(trusted & self._trusted, compared - reference, np.nan)
        raised = {_settle_arm(side, degrees, compared, reference) for side in SIDES}

        ratios = np.abs(degrees) / _TOLERANCE
        faults = [
            Fault(name, float(degrees[i]), float(_TOLERANCE[i]), "raised" if name in raised else "")
            for i, name in enumerate(ANGLE_NAMES)
            if ratios[i] > 1
        ]
        passed = {ANGLE_NAMES[i] for i in np.flatnonzero(ratios < CLEARLY_WITHIN)}
        named = zip(ANGLE_NAMES, angles.round(1).tolist(), strict=True)
        return {n: a for n, a in named if isfinite(a)}, Verdict(score_of(ratios), faults, passed)


def _typical(skeletons: Array, upright: bool) -> Array:
    """The median of each angle over a few skeletons, among those that show it."""
    angles = np.sort([joint_angles(joints, upright=upright) for joints in skeletons], axis=0)
    shown, columns = np.isfinite(angles).sum(axis=0), np.arange(len(ANGLE_NAMES))
    middle: Array = (angles[(shown - 1) // 2, columns] + angles[shown // 2, columns]) / 2
    return middle


def _settle_arm(side: str, degrees: Array, learner: Array, reference: Array) -> str | None:
    """Keep one account of where the arm is in `degrees`; name the angle that means its height."""
    flexion, abduction, rotation, elevation = (
        ANGLE_INDEX[f"{side}_shoulder_{name}"]
        for name in ("flexion", "abduction", "rotation", "elevation")
    )
    lower, higher = sorted((learner, reference), key=lambda angles: angles[elevation])
    plane = max(flexion, abduction, key=lambda index: abs(lower[index]))
    if not lower[plane] > 0:  # overhead, behind the back or across the body
        plane = elevation
    height, degrees[elevation] = degrees[elevation], np.nan
    if higher[elevation] > _HIGH:
        degrees[[flexion, abduction, rotation]] = np.nan
        degrees[plane] = height
    return ANGLE_NAMES[plane] if reference[elevation] > _RAISED else None
