"""An angle that differs from the teacher's by more than people normally do."""

from typing import NamedTuple


class Fault(NamedTuple):
    angle: str  # one of ANGLE_NAMES
    degrees: float  # learner minus reference
    tolerance: float  # degrees that would have passed
    moment: str = ""  # for a rhythm, when in the cycle: a key of coaching.wording.MOMENTS

    @property
    def severity(self) -> float:
        """Above 1 for every fault; the cue goes to the most severe."""
        return abs(self.degrees) / self.tolerance
