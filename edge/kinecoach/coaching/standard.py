"""What is asked of this learner in one movement: the lesson's rules under their prescription."""

from collections.abc import Mapping
from math import hypot
from typing import NamedTuple

import numpy as np

from kinecoach.lesson.plan import Plan
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.directions import LIMBS
from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import angles_named, limb_of, region_of

Way = tuple[str, bool]  # an angle, and whether it is too large

_CLEARLY_WITHIN = 0.8  # the severity below which a fault counts as mended
_WHOLE_BODY = [n for n in ANGLE_NAMES if n.endswith("flexion") and "arm" not in region_of(n)]


class Verdict(NamedTuple):
    """On one attempt, one moment of a hold, or one cycle."""

    findings: list[Finding]  # the most severe for each angle that was judged

    @property
    def faults(self) -> dict[Way, Finding]:
        return {(one.angle, one.degrees > 0): one for one in self.findings if one.severity > 1}

    def has_passed(self, angle: str) -> bool:
        return any(one.angle == angle and one.severity < _CLEARLY_WITHIN for one in self.findings)


class Demands(NamedTuple):
    plan: Plan
    prescription: Prescription
    doubt: float = 0.0  # degrees that the trackers cannot resolve


class Standard:
    def __init__(
        self, demands: Demands, movement: str, ranges: Mapping[str, tuple[float, float]]
    ) -> None:
        """`ranges` are the least and most degrees that the teacher shows, by angle."""
        plan, prescription, self._doubt = demands
        self.movement, self.strictness = movement, plan.strictness
        self.own_words: dict[Way, str] = {}
        self._tolerances: dict[str, float] = {}
        self._unasked: set[Way] = set()
        spared = set()
        for rules in (plan.everywhere, plan.movements[movement]):
            self.own_words |= rules.own_words()
            for name, degrees in rules.tolerances.items():
                self._tolerances |= dict.fromkeys(angles_named(name), degrees)
            spared |= {angle for name in rules.ignore for angle in angles_named(name)}
        self._unasked |= {(angle, way) for angle in spared for way in (False, True)}
        if self._doubt:
            guessed = [
                angle for angle in ANGLE_NAMES if angle.endswith(("rotation", "dorsiflexion"))
            ]
            self._unasked |= {(angle, way) for angle in guessed for way in (False, True)}

        for angle, (least, most) in prescription.bounds().items():
            low, high = ranges.get(angle, (-180, 180))
            for is_upper, bound, is_passed in (
                (True, most, high > most),
                (False, least, low < least),
            ):
                if np.isfinite(bound):
                    # Where the teacher goes past the limit, so would following them in a neighbour.
                    angles = _moving_with(angle) if is_passed else [angle]
                    self._unasked |= {(one, not is_upper) for one in angles}
                    spared |= {*angles} if is_passed else set()
        spared_limbs = {
            limb_of(a) for a in spared if not a.endswith(("hip_rotation", "dorsiflexion"))
        }
        # (10,): the limbs that count in a score, and on which the mirror shows the teacher.
        self.limbs = np.array([limb not in spared_limbs for limb in LIMBS])

    def verdict(self, findings: list[Finding]) -> Verdict:
        worst: dict[str, Finding] = {}
        for found in findings:
            if (found.angle, found.degrees > 0) not in self._unasked:
                tolerance = self._tolerances.get(found.angle, found.tolerance) / self.strictness
                one = found._replace(tolerance=tolerance, doubt=hypot(found.doubt, self._doubt))
                if one.severity >= worst.get(one.angle, one).severity:
                    worst[one.angle] = one
        return Verdict(list(worst.values()))


def _moving_with(angle: str) -> list[str]:
    """With the feet on the floor, both legs and the trunk bend together. An arm rises as one."""
    if angle in _WHOLE_BODY:
        return _WHOLE_BODY
    return [one for one in ANGLE_NAMES if limb_of(one) == limb_of(angle)]
