"""How far each tracker errs, by joint and view, so that no cue claims more than it can see."""

from dataclasses import dataclass
from functools import cached_property
from math import asin, degrees, hypot

import numpy as np

from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.skeleton import Array, Joint, floor_place

# Degrees of error that do not average out, beyond a depth camera's. On an upright person the
# video tracker reads some 20° of knee flexion; with depth it has not been measured on a person.
ROUGHNESS = {"blazepose": 20.0, "blazepose-depth": 15.0}
_EXACT = {"mocap": 0.5, "simulated": 0.5}  # the share of a depth camera's error that these have

# A Kinect's degrees against Vicon's, from `python -m benchmarks.trackers`: seen from the front,
# and from the side for the near and the far limb. Any tracker that is not named above has these.
_DEPTH_CAMERA = {
    "trunk_flexion": (3, 4, 4),
    "trunk_side_bend": (2, 4, 4),
    "trunk_rotation": (6, 12, 12),
    "pelvis_obliquity": (4, 9, 9),
    "hip_flexion": (6, 9, 9),
    "hip_abduction": (6, 6, 9),
    "hip_rotation": (10, 10, 17),
    "knee_flexion": (5, 10, 10),
    "ankle_dorsiflexion": (10, 15, 15),
    "shoulder_flexion": (6, 6, 7),
    "shoulder_abduction": (5, 9, 45),
    "shoulder_elevation": (5, 8, 33),
    "shoulder_rotation": (11, 11, 24),
    "elbow_flexion": (6, 6, 22),
}
_FRONT, _NEAR, _FAR = np.array([_DEPTH_CAMERA[side_and_rest(a)[1]] for a in ANGLE_NAMES]).T
_IS_LEFT = np.array([name.startswith("left") for name in ANGLE_NAMES])
_SIDE_VIEW = 20.0, 40.0  # degrees turned away, between which the front view becomes the side's
_LEAST_DISTANCE = 1.0  # metres; nearer than this, the origin is no camera


@dataclass(frozen=True)
class TrackerProfile:
    """The trackers that saw the teacher and the learner."""

    teacher: str = "unknown"
    learner: str = "unknown"

    @cached_property
    def roughness(self) -> float:
        """One rough tracker errs alike for both; against another, all of its error shows."""
        errors = ROUGHNESS.get(self.teacher, 0.0), ROUGHNESS.get(self.learner, 0.0)
        return errors[0] if self.teacher == self.learner else 1.5 * hypot(*errors)

    def error(self, teacher_view: float, learner_view: float) -> Array:
        """Return the degrees by which each of ANGLE_NAMES can differ through tracking alone."""
        error: Array = np.hypot(
            _error(self.teacher, teacher_view), _error(self.learner, learner_view)
        )
        return error


def view_of(joints: Array) -> float:
    """Return the degrees by which a skeleton has turned its left side to a camera at the origin."""
    left, place = (joints[Joint.HIP_LEFT] - joints[Joint.HIP_RIGHT])[::2], floor_place(joints)
    if not np.hypot(*place) > _LEAST_DISTANCE or not left.any():
        return 0.0
    return degrees(asin(np.clip(-left @ place / np.hypot(*left) / np.hypot(*place), -1, 1)))


def roughest(trackers: set[str]) -> str:
    """Return the name for a lesson that several trackers have recorded."""
    worst = max(sorted(trackers), key=lambda name: ROUGHNESS.get(name, 0.0))
    return worst if len(trackers) == 1 or worst in ROUGHNESS else "mixed"


def _error(tracker: str, view: float) -> Array:
    side = _FRONT if tracker in _EXACT else np.where((view > 0) == _IS_LEFT, _NEAR, _FAR)
    error: Array = _FRONT + np.interp(abs(view), _SIDE_VIEW, (0, 1)) * (side - _FRONT)
    return error * _EXACT.get(tracker, 1.0)
