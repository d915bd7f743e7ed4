"""Every tolerance, in degrees. They are priors: teachers who differ among themselves widen them.

Those of poses say how people who do a movement well differ, and were chosen on UI-PRMD by
`python -m benchmarks.corrections`. A tracker's error comes on top; see motion/trackers.py.
"""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from kinecoach.exercises.repetition import Reading


@dataclass(frozen=True)
class PoseTolerances:
    """By an angle's role. A pair is for too little and too much."""

    # The purpose: by how much a working angle may fall short, by joint.
    shortfall: dict[str, float] = field(
        default_factory=lambda: {"trunk": 12, "hip": 32, "knee": 33, "shoulder": 21, "elbow": 28}
    )
    rotation: float = 40.0  # the same for a rotation
    of_range: float = 0.5  # and never more than this share of the teacher's range,
    least: float = 6.0  # down to this
    excess: float = 2.0  # times as much, for going further than the teacher
    # What must stay steady: the trunk, a supporting leg, and the rest of a working limb.
    steady: dict[str, tuple[float, float]] = field(
        default_factory=lambda: {
            "trunk_flexion": (9, 4),
            "trunk_side_bend": (4.5, 4.5),
            "trunk_rotation": (14, 14),
            "hip_flexion": (24, 15),
            "hip_abduction": (26, 30),
            "hip_rotation": (50, 55),
            "knee_flexion": (24, 18),
            "shoulder_flexion": (30, 30),
            "shoulder_abduction": (30, 30),
            "shoulder_elevation": (21, 28),
            "shoulder_rotation": (45, 45),
            "elbow_flexion": (26, 26),
        }
    )
    seated: tuple[float, float] = (4.0, 25.0)  # what a chair adds, for the trunk and for the arms
    straight_body: float = 11.0  # of hips and knees, in a plank or a push-up
    moving_along: float = 0.45  # the share of the teacher's own change that a steady angle gains,
    stiller: float = 0.4  # and this much more toward moving less than the teacher
    between_planes: float = 45.0  # more for an arm raised on a slant, where its angles change fast
    unbelievable: float = 110.0  # a larger difference, other than in the purpose, is a tracker's
    free: float = 80.0  # a limb that does no work
    # A difference that was already there at rest may be build, habit or the camera's tilt.
    alone: tuple[float, float] = (14.0, 1.4)  # it passes up to degrees plus times the tolerance
    at_rest: float = 0.25  # and otherwise counts by this share
    growth: float = 0.6  # the share of a tolerance that passes as a change from the first goes
    spreads: float = 2.0  # standard deviations between teachers that pass
    tracking: float = 0.7  # the share of the trackers' error that is allowed for
    jitter: float = 12.0  # times the jitter; a tracker that jitters also errs for longer
    # Whoever matches the teacher this closely in most angles, as they do themselves, can be held
    # to so small a share of the tolerances. From the second number of degrees on, to all of them.
    likeness: tuple[float, float] = (1.5, 4.0)
    tightest: float = 0.45
    own_alone: float = 12.0  # and a difference that was there at rest, to this
    limit: float = 5.0  # degrees past a prescribed limit that count as one more tolerance


class RhythmTolerance(NamedTuple):
    """What a depth camera and a healthy body can both produce at one point of a cycle."""

    angle: str
    reading: Reading
    moment: str
    least: float
    least_asymmetry: float = inf  # the same between the two sides
    weakness: int = 0  # the sign of the usual fault


@dataclass(frozen=True)
class RhythmTolerances:
    """How the least tolerances of a rhythm grow."""

    spreads: tuple[float, float] = (3.0, 2.2)  # deviations between experts: angle, and asymmetry
    few_experts: float = 0.25  # the least grows by this share, divided by the number of experts,
    off_pace: float = 1.0  # and by this times the share by which the pace is outside theirs
    benefit_of_doubt: float = 0.6  # in tolerances, for the side that errs toward strength


POSES, RHYTHMS = PoseTolerances(), RhythmTolerances()
GAIT_LIMBS = (
    RhythmTolerance("knee_flexion", "peak", "swing", 15, 11.5, -1),
    RhythmTolerance("knee_flexion", "stance", "stance", 15, 14, 1),
    RhythmTolerance("hip_flexion", "peak", "forward", 11, 8.5, -1),
    RhythmTolerance("hip_flexion", "trough", "push_off", 11, 8.5, 1),
    RhythmTolerance("hip_abduction", "stance", "stance", 6.5, 7.5, -1),
    # A runner's foot is seldom flat, so only its movement about its own mean is compared.
    RhythmTolerance("ankle_dorsiflexion", "dip", "push_off", 22),
    RhythmTolerance("shoulder_flexion", "peak", "forward", 25),
    RhythmTolerance("shoulder_flexion", "trough", "back", 25),
    RhythmTolerance("shoulder_abduction", "mean", "", 20),
    RhythmTolerance("elbow_flexion", "mean", "", 30),
)
GAIT_TRUNK = (
    RhythmTolerance("trunk_flexion", "mean", "", 12),
    RhythmTolerance("trunk_side_bend", "mean", "", 9),
)
ANY_RHYTHM = {"trunk": 12, "hip": 13, "knee": 15, "shoulder": 17, "elbow": 20}  # at both turns
