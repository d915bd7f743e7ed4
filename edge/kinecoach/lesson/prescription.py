"""What a coach lays over any lesson for one learner."""

from math import inf
from typing import Annotated, Any, Literal

from msgspec import Meta, to_builtins
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.lesson.plan import Count, Editable, Plan
from kinecoach.motion.parts import angles_named

_Degrees = Annotated[float, Meta(ge=-180, le=180)]


class Limit(Editable, frozen=True, omit_defaults=True):
    min: _Degrees | None = None
    max: _Degrees | None = None


class Prescription(Editable, frozen=True, kw_only=True, omit_defaults=True):
    version: Literal[1] = 1
    side: Literal["left", "right"] | None = None  # for all one-sided poses
    sets: Count | None = None  # times through the routine
    repetitions: Count | None = None  # of each pose, in place of the lesson's
    limits: dict[str, Limit] = {}
    measure_only: bool = False

    def __post_init__(self) -> None:
        for name, limit in self.limits.items():
            if limit.min is None and limit.max is None:
                raise InputError(f"the limit on {name} needs a `min` or a `max`")
        for angle, (least, most) in self.bounds().items():
            if least >= most:
                raise InputError(f"the limits on {angle} leave it no room")

    def bounds(self) -> dict[str, tuple[float, float]]:
        """The least and most degrees by angle; where two limits overlap, the tighter holds."""
        bounds: dict[str, tuple[float, float]] = {}
        for name, limit in self.limits.items():
            for angle in angles_named(name):
                least, most = bounds.get(angle, (-inf, inf))
                bounds[angle] = (
                    least if limit.min is None else max(least, limit.min),
                    most if limit.max is None else min(most, limit.max),
                )
        return bounds

    def as_builtins(self) -> dict[str, Any]:
        fields: dict[str, Any] = to_builtins(self)
        return fields

    def laid_over(self, plan: Plan, poses: set[str]) -> Plan:
        routine = [
            replace(
                one, side=self.side or one.side, repetitions=self.repetitions or one.repetitions
            )
            if one.do in poses
            else one
            for one in plan.routine
        ]
        return replace(plan, routine=routine)
