"""The part of a lesson that a coach can edit as text. docs/teaching.md describes each field."""

from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kinecoach.errors import InputError
from kinecoach.exercises.poses.tracks import Asked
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
    watch: list[str] = []  # these must stay steady, even if they seem free
    tolerances: dict[str, Annotated[float, Meta(ge=1, le=180)]] = {}  # degrees
    # By "ANGLE more" or "ANGLE less": what the learner should do.
    wording: dict[str, Annotated[str, Meta(pattern=r"\S", max_length=200)]] = {}

    def __post_init__(self) -> None:
        for name in (*self.ignore, *self.watch, *self.tolerances):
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

    def rules_of(self, movement: str) -> tuple[Rules, Rules]:
        """Return the rules that hold for a movement; the later ones take precedence."""
        return self.everywhere, self.movements[movement]

    def angles_to(self, verb: Literal["ignore", "watch"], movement: str) -> set[str]:
        """Return the angles that the coach has asked to ignore, or to watch."""
        names = (name for rules in self.rules_of(movement) for name in getattr(rules, verb))
        return {angle for name in names for angle in angles_named(name)}

    def tolerances_of(self, movement: str) -> dict[str, float]:
        """Return the coach's own tolerances, by angle."""
        pairs = (pair for rules in self.rules_of(movement) for pair in rules.tolerances.items())
        return {angle: degrees for name, degrees in pairs for angle in angles_named(name)}

    @property
    def practised(self) -> list[str]:
        """The movements that the routine uses, in order of their first use."""
        return list(dict.fromkeys(element.do for element in self.routine))


def asked_of(plan: Plan, poses: set[str]) -> dict[str, Asked]:
    """Return the sides and the shortest hold that the routine asks of each of these poses."""
    elements = {name: [one for one in plan.routine if one.do == name] for name in plan.practised}
    return {
        name: Asked(frozenset(one.side for one in own), min(one.hold for one in own))
        for name, own in elements.items()
        if name in poses
    }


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
