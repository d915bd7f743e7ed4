"""Judging the fullest moment of an attempt against the teacher's, in anatomical degrees."""

from math import isfinite

import numpy as np

from kinecoach.exercises.poses.features import MARK
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, SIDES, joint_angles, well_tracked
from kinecoach.motion.averages import mean_of
from kinecoach.motion.directions import LIMBS, limb_directions, mean_direction
from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import limb_of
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
_SWINGS = [
    i for i, name in enumerate(ANGLE_NAMES) if limb_of(name).endswith(("upper_arm", "thigh"))
]
_SWUNG_LIMBS = [list(LIMBS).index(limb_of(ANGLE_NAMES[i])) for i in _SWINGS]
_DOUBT = 9.0  # times the jitter; a tracker that jitters also errs for longer
_MOVES = 0.4  # of the largest movement of any angle

# A limb that stays put in the room while the trunk leans has a new angle, through no fault of its
# own: (cause, consequence, degrees of the one for each of the other).
_CONSEQUENCES = [
    (ANGLE_INDEX[cause], ANGLE_INDEX[f"{side}_{consequence}"], sign if is_sided else 1)
    for side, sign in zip(SIDES, (1, -1), strict=True)
    for cause, consequence, is_sided in (
        ("trunk_flexion", "hip_flexion", False),
        ("trunk_flexion", "shoulder_flexion", False),
        ("trunk_side_bend", "shoulder_abduction", True),
    )
]


class PoseJudge:
    def __init__(self, pose: Pose) -> None:
        skeletons = pose.demonstration[MARK - 1 : MARK + 2]
        self._references = {upright: _typical(skeletons, upright) for upright in (False, True)}
        self._limbs = mean_direction(limb_directions(skeletons))
        self._trusted = well_tracked(pose.confidence)
        self._jitter = _jitter(pose.demonstration[MARK - 9 : MARK + 10])
        self.angles = self._references[False]
        self.named = _named(self.angles)
        before = np.array([joint_angles(joints) for joints in pose.demonstration[::8]])
        travel = np.nan_to_num(np.abs(before - self.angles)).max(axis=0) * np.isfinite(_TOLERANCE)
        travel[[name.endswith(("hip_rotation", "elevation")) for name in ANGLE_NAMES]] = 0
        working = (i for i in np.argsort(-travel) if travel[i] > _MOVES * travel.max())
        self.moving = [ANGLE_NAMES[i] for i in working]  # the largest movement first

    def compare(
        self, frames: list[Frame], latest: list[Frame]
    ) -> tuple[dict[str, float], list[Finding]]:
        """The learner's angles in these frames, and how the well-tracked ones compare.

        `latest` are frames in a row from about then; an angle that jitters in them is doubted.
        """
        skeletons = np.array([frame.joints for frame in frames[:: 1 + len(frames) // 8]])
        angles = compared = _typical(skeletons, upright=False)
        reference = self._references[False]
        if not isfinite(angles[_TRUNK] + reference[_TRUNK]):
            compared, reference = _typical(skeletons, upright=True), self._references[True]
        trusted = well_tracked(np.array([frame.confidence for frame in frames])).mean(axis=0) > 0.5
        degrees = np.where(trusted & self._trusted, compared - reference, np.nan)
        raised = {_settle_arm(side, degrees, compared, reference) for side in SIDES}
        # Between two planes, a limb's angles change faster than the limb itself turns.
        cosines = np.vecdot(mean_direction(limb_directions(skeletons)), self._limbs)
        turns = np.degrees(np.arccos(cosines.clip(-1, 1))) * (cosines != 0)
        most = turns[_SWUNG_LIMBS] + turns[:2].sum()  # it is measured against the trunk
        degrees[_SWINGS] = degrees[_SWINGS].clip(-most, most)
        for cause, consequence, sign in _CONSEQUENCES:
            if abs(degrees[cause]) > _TOLERANCE[cause]:
                low, high = sorted((0.0, sign * degrees[cause]))
                degrees[consequence] -= np.clip(degrees[consequence], low, high)
        doubts = _DOUBT * np.hypot(self._jitter, _jitter(np.array([one.joints for one in latest])))
        columns = ANGLE_NAMES, degrees.tolist(), _TOLERANCE.tolist(), doubts.tolist()
        return _named(angles), [
            Finding(name, size, tolerance, "raised" if name in raised else "", doubt=doubt)
            for name, size, tolerance, doubt in zip(*columns, strict=True)
            if isfinite(size + tolerance)
        ]


def _jitter(skeletons: Array) -> Array:
    """Degrees of noise in each angle. Third differences leave out the movement itself."""
    steps = np.nan_to_num(np.diff(skeletons, axis=0, prepend=skeletons[:1] + 1))
    fresh = skeletons[steps.any(axis=(1, 2))]  # a slow camera's frames come repeated
    angles = np.array([joint_angles(joints) for joints in fresh]).reshape(-1, len(ANGLE_NAMES))
    squares = np.nan_to_num(mean_of(np.diff(angles, 3, axis=0) ** 2))
    jitter: Array = np.sqrt(squares / 20)
    return jitter


def _named(angles: Array) -> dict[str, float]:
    rounded = zip(ANGLE_NAMES, angles.round(1).tolist(), strict=True)
    return {name: degrees for name, degrees in rounded if isfinite(degrees)}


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
