"""How one angle compares with the teacher's."""

from typing import Literal, NamedTuple

# What an angle is to a movement, in the order in which a coach takes them up.
Role = Literal["limit", "mistake", "purpose", "steady", "free"]
Direction = tuple[str, bool]  # an angle, and whether it is too large


class Finding(NamedTuple):
    """One angle's difference from the reference. Above a severity of 1 it is a fault."""

    angle: str  # one of ANGLE_NAMES
    degrees: float  # learner minus reference
    severity: float  # in tolerances
    moment: str = ""  # when, or in which posture: a part of coaching/phrases.toml
    phase: float | None = None  # where in a cycle, in turns
    role: Role = "steady"
    words: str = ""  # the teacher's own

    @property
    def direction(self) -> Direction:
        """The angle's name, and whether the learner's is too large."""
        return self.angle, self.degrees > 0
