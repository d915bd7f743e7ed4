"""What is asked of this learner in one movement: the lesson's rules under their prescription."""

from math import isfinite

from kinecoach.exercises.exercise import Extremes
from kinecoach.exercises.learner import LearnerProfile
from kinecoach.lesson.plan import Plan
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.findings import Direction
from kinecoach.motion.parts import angles_named, region_of, side_and_rest

# With the feet on the floor, the trunk and both legs bend together.
_WHOLE_BODY = [n for n in ANGLE_NAMES if n.endswith("flexion") and "arm" not in region_of(n)]


def profile_of(
    plan: Plan, prescription: Prescription, movement: str, shown: Extremes
) -> LearnerProfile:
    """Combine the rules for one movement, given the least and most degrees its teacher shows."""
    everywhere, own = plan.rules_of(movement)
    tolerances, spared = plan.tolerances_of(movement), plan.angles_to("ignore", movement)
    unasked = {(angle, is_large) for angle in spared for is_large in (False, True)}

    bounds = prescription.bounds()
    for angle, (least, most) in bounds.items():
        low, high = shown.get(angle, (-180, 180))
        for is_upper, bound, is_passed in ((True, most, high > most), (False, least, low < least)):
            if isfinite(bound):
                unasked |= _leading_toward(angle, is_upper)
                # Where the teacher goes past the limit, the mirror must not invite it either.
                spared |= {one for one, _ in _leading_toward(angle, is_upper) if is_passed}
    return LearnerProfile(
        strictness=plan.strictness,
        tolerances=tolerances,
        watched=frozenset(plan.angles_to("watch", movement) | tolerances.keys()),
        unasked=frozenset(unasked),
        spared=frozenset(spared),
        words=everywhere.own_words() | own.own_words(),
        bounds=bounds,
        goals={a: n for name, n in prescription.goals.items() for a in angles_named(name)},
    )


def _leading_toward(angle: str, is_upper: bool) -> set[Direction]:
    """The faults whose mending could take this angle toward its bound.

    A cue says which way and not how far, so none is safe merely because the teacher stays inside.
    """
    faults = {(one, not is_upper) for one in (_WHOLE_BODY if angle in _WHOLE_BODY else [angle])}
    side, rest = side_and_rest(angle)
    joint = rest.partition("_")[0]
    # At a ball joint any one angle can change the others, and the trunk carries the hips.
    same_joint = {"shoulder": [f"{side}_shoulder"], "hip": [f"{side}_hip"], "trunk": ["trunk"]}
    same_joint["pelvis"] = ["trunk", "left_hip", "right_hip"]
    others = [
        n for n in ANGLE_NAMES if n.startswith(tuple(same_joint.get(joint, ()))) and n != angle
    ]
    if rest == "hip_abduction":
        others.append("trunk_side_bend")
    return faults | {(one, is_large) for one in others for is_large in (False, True)}
