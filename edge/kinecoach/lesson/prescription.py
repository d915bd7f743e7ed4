"""What a coach lays over any lesson for one learner."""

from collections.abc import Iterator
from math import inf
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, to_builtins
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.lesson.plan import Count, Editable, Plan
from kinecoach.motion.parts import angles_named, side_and_rest

_Degrees = Annotated[float, Meta(ge=-180, le=180)]
# The degrees that an angle can read at all, where that is less than from −180 to 180.
_READABLE = {
    "elbow_flexion": (0, 180),
    "shoulder_elevation": (0, 180),
    "knee_flexion": (-90, 180),
    "ankle_dorsiflexion": (-90, 90),
    "pelvis_obliquity": (-90, 90),
    "hip_rotation": (-150, 150),
    "shoulder_rotation": (-150, 150),
}


class Limit(Editable, frozen=True, omit_defaults=True):
    """The least and the most degrees that an angle may have."""

    min: _Degrees | None = None
    max: _Degrees | None = None


class Prescription(Editable, frozen=True, kw_only=True, omit_defaults=True):
    """One learner's side, amounts and limits.

    Call `checked` where somebody enters one. One that is already stored must open as it is.
    """

    version: Literal[1] = 1
    side: Literal["left", "right"] | None = None  # for all one-sided poses
    sets: Count | None = None  # times through the routine
    repetitions: Count | None = None  # of each pose, in place of the lesson's
    limits: dict[str, Limit] = {}
    goals: dict[str, _Degrees] = {}  # by working angle: the degrees to reach for at first
    measure_only: bool = False

    def __post_init__(self) -> None:
        for name in self.goals:
            angles_named(name)
        for name, limit in self.limits.items():
            if limit.min is None and limit.max is None:
                raise InputError(f"the limit on {name} needs a `min` or a `max`")
        for angle, (least, most) in self.bounds().items():
            if least >= most:
                raise InputError(f"the limits on {angle} leave it no room")

    def bounds(self) -> dict[str, tuple[float, float]]:
        """Return the least and most degrees by angle; of two limits, the tighter holds."""
        bounds: dict[str, tuple[float, float]] = {}
        for name, limit in self.limits.items():
            for angle in angles_named(name):
                least, most = bounds.get(angle, (-inf, inf))
                bounds[angle] = (
                    least if limit.min is None else max(least, limit.min),
                    most if limit.max is None else min(most, limit.max),
                )
        return bounds

    def checked(self) -> Self:
        """Return this prescription, unless a limit has a bound that can never act."""
        for name, key, degrees in self._unusable_bounds():
            least, most = _readable(angles_named(name)[0])
            raise InputError(
                f"`{key} = {degrees:g}` on {name} can never act, as that angle only reads from "
                f"{least}° to {most}°; give a value between those, or leave `{key}` out"
            )
        return self

    def unusable_angles(self) -> list[str]:
        """List the angles with a bound that `checked` would refuse."""
        names = (angle for name, _, _ in self._unusable_bounds() for angle in angles_named(name))
        return list(dict.fromkeys(names))

    def _unusable_bounds(self) -> Iterator[tuple[str, str, float]]:
        for name, limit in self.limits.items():
            ranges = [_readable(angle) for angle in angles_named(name)]
            for key, degrees in (("min", limit.min), ("max", limit.max)):
                if degrees is not None and not any(low < degrees < high for low, high in ranges):
                    yield name, key, degrees

    def as_builtins(self) -> dict[str, Any]:
        """Return the fields that are set, as a summary carries them."""
        fields: dict[str, Any] = to_builtins(self)
        return fields

    def laid_over(self, plan: Plan, poses: set[str]) -> Plan:
        """Return the plan with this side and these repetitions for each of the `poses`."""
        routine = [
            replace(
                one, side=self.side or one.side, repetitions=self.repetitions or one.repetitions
            )
            if one.do in poses
            else one
            for one in plan.routine
        ]
        return replace(plan, routine=routine)


def _readable(angle: str) -> tuple[int, int]:
    return _READABLE.get(side_and_rest(angle)[1], (-180, 180))
