"""How one angle compares with the teacher's."""

from math import hypot
from typing import NamedTuple


class Finding(NamedTuple):
    angle: str  # one of ANGLE_NAMES
    degrees: float  # learner minus reference
    tolerance: float  # degrees that pass
    moment: str = ""  # for a rhythm, when in the cycle: a part in coaching/phrases.toml
    phase: float | None = None  # and the same in turns
    doubt: float = 0.0  # degrees that rough tracking could account for

    @property
    def severity(self) -> float:
        """Above 1 it is a fault."""
        return abs(self.degrees) / hypot(self.tolerance, self.doubt)
