"""The part of a lesson that a coach can edit as text. docs/teaching.md describes each field."""

from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kinecoach.errors import InputError
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.parts import angles_named

MOST_ELEMENTS = 500

Name = Annotated[str, Meta(pattern=r"\S", max_length=100)]
Count = Annotated[int, Meta(ge=1, le=10_000)]
Side = Literal["shown", "left", "right", "either"]


class Editable(Struct, frozen=True, forbid_unknown_fields=True):
    """A mistyped key must not pass for a setting."""


class Rules(Editable, frozen=True, kw_only=True):
    """Angles are named as `angles_named` takes them."""

    ignore: list[str] = []
    tolerances: dict[str, Annotated[float, Meta(ge=1, le=180)]] = {}  # degrees
    # By "ANGLE more" or "ANGLE less": what the learner should do.
    wording: dict[str, Annotated[str, Meta(pattern=r"\S", max_length=200)]] = {}

    def __post_init__(self) -> None:
        for name in (*self.ignore, *self.tolerances):
            angles_named(name)
        self.own_words()

    def own_words(self) -> dict[tuple[str, bool], str]:
        """By the angle, and whether it is too large."""
        words: dict[tuple[str, bool], str] = {}
        for key, text in self.wording.items():
            name, _, way = key.strip().lower().rpartition(" ")
            if way not in ("more", "less"):
                raise InputError(f"wording for {key!r} must end in `more` or `less`")
            words |= {(angle, way == "less"): text for angle in angles_named(name)}
        return words


class Movement(Rules, frozen=True, kw_only=True):
    name: Name


class Element(Editable, frozen=True):
    do: Name
    repetitions: Count = 1  # attempts, or cycles
    hold: Annotated[float, Meta(ge=0, le=3600)] = 0.0  # seconds
    side: Side = "shown"

    def accepts(self, movement: str, side: str) -> bool:
        return movement == self.do and (self.side in (side, "shown", "either") or side == "both")


class Plan(Editable, frozen=True, kw_only=True):
    name: Name
    strictness: Annotated[float, Meta(ge=0.1, le=10)] = 1.0  # all tolerances are divided by it
    any_order: bool = False
    routine: Annotated[list[Element], Meta(max_length=MOST_ELEMENTS)]
    everywhere: Rules = field(default_factory=Rules)
    movements: dict[str, Movement]

    def __post_init__(self) -> None:
        known = {*self.movements, *(movement.name for movement in self.movements.values())}
        if unknown := [element.do for element in self.routine if element.do not in known]:
            raise InputError(f"the routine has {unknown[0]!r}, which is none of the movements")

    @property
    def practised(self) -> list[str]:
        """The movements that the routine uses, in order of their first use."""
        return list(dict.fromkeys(element.do for element in self.routine))


def watched_poses(poses: list[Pose], routine: list[Element]) -> list[Pose]:
    """Those that the routine uses, with their mirror images where it names a side."""
    used, sided = {one.do for one in routine}, {one.do for one in routine if one.side != "shown"}
    return [p for p in poses if p.name in used] + [p.mirrored() for p in poses if p.name in sided]


def plan_of(name: str, shown: list[Element], *, any_order: bool = False) -> Plan:
    """For what a teacher showed; repeats in a row become one element, with the shortest hold."""
    if not all(text.strip() and len(text) <= 100 for text in (name, *(one.do for one in shown))):
        raise InputError("a name needs 1 to 100 characters")
    routine = []
    for (movement, side), group in groupby(shown, lambda element: (element.do, element.side)):
        repeats = list(group)
        count, hold = sum(one.repetitions for one in repeats), min(one.hold for one in repeats)
        routine.append(Element(movement, count, hold, side))
    if len(routine) > MOST_ELEMENTS:
        raise InputError(f"a routine can have at most {MOST_ELEMENTS} elements")
    movements = {element.do: Movement(name=element.do) for element in routine}
    return Plan(name=name, any_order=any_order, routine=routine, movements=movements)
