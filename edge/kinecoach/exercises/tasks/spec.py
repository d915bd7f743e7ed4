"""A task, as its file and a lesson hold it. docs/robots.md describes each field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kinecoach.errors import InputError

# Ends the name of a signal that came in no usable form. Alone, it stands for a whole message.
UNREADABLE = ".unreadable"

Skill = Literal["cooperation", "task"]
_Key = Annotated[str, Meta(pattern=r"^\w[\w -]{0,63}\Z")]  # it becomes a column of a recording
_Text = Annotated[str, Meta(pattern=r"\S", max_length=100)]
_Metres = Annotated[float, Meta(ge=-100, le=100)]
_Seconds = Annotated[float, Meta(ge=0, le=86_400)]


class Zone(Struct, frozen=True, forbid_unknown_fields=True):
    """A sphere in the room, in metres."""

    center: tuple[_Metres, _Metres, _Metres] | None = None  # until it is taught
    radius: Annotated[float, Meta(gt=0, le=10)] = 0.15
    at: _Seconds | None = None  # when, in the demonstration, a hand rests there


class Aim(Struct, frozen=True, forbid_unknown_fields=True):
    """One step of a task. It is met when all that it names holds at once."""

    name: _Text
    hand: Literal["left", "right", "either"] = "either"
    zone: _Key | None = None
    dwell: _Seconds = 0.0
    pose: _Text | None = None
    signal: _Key | None = None
    limit: Annotated[float, Meta(ge=0.5, le=86_400)] = 30.0  # seconds until the learner is stuck
    hint: Annotated[str, Meta(max_length=200)] = ""
    group: _Text | None = None  # aims in a row that share one can be met in any order
    skill: Skill | None = None

    @property
    def counts_toward(self) -> Skill:
        """The skill that this aim trains."""
        return self.skill or ("cooperation" if self.signal else "task")

    @property
    def hands(self) -> tuple[str, ...]:
        """The hands that may meet it."""
        return ("left", "right") if self.hand == "either" else (self.hand,)


class Danger(Struct, frozen=True, forbid_unknown_fields=True):
    """A zone to keep out of, always or while the robot gives a signal."""

    zone: _Key
    signal: _Key | None = field(default=None, name="while")


class Task(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The zones, steps and dangers of one piece of work."""

    version: Literal[1] = 1
    name: _Text
    zones: Annotated[dict[_Key, Zone], Meta(max_length=100)] = {}
    steps: Annotated[list[Aim], Meta(min_length=1, max_length=500)]
    dangers: Annotated[list[Danger], Meta(max_length=100)] = []
    stale_after: Annotated[float, Meta(ge=0.1, le=60)] = 1.0  # seconds

    def __post_init__(self) -> None:
        for kind, users in (("steps", self.steps), ("dangers", self.dangers)):
            for index, zone in enumerate(user.zone for user in users):
                if zone and zone not in self.zones:
                    raise InputError(f"`{kind}[{index}].zone`: there is no zone {zone!r}")
        for index, aim in enumerate(self.steps):
            if not (aim.zone or aim.pose or aim.signal):
                raise InputError(f"`steps[{index}]`: it needs a zone, a pose or a signal")
            if not aim.zone and (aim.dwell or aim.hand != "either"):
                raise InputError(f"`steps[{index}].zone`: a hand or a dwell needs one")
            if aim.dwell >= aim.limit:
                raise InputError(f"`steps[{index}].limit`: it must be longer than the dwell")

    @property
    def signals(self) -> list[str]:
        """The names of all that a robot can say. A zone that it moves comes as three."""
        named = [one.signal for one in self.steps] + [one.signal for one in self.dangers]
        switches = list(filter(None, named))
        moved = [f"{zone}.{axis}" for zone in self.zones for axis in "xyz"]
        unreadable = [name + UNREADABLE for name in (*switches, *self.zones, "")]
        return list(dict.fromkeys(switches + moved + unreadable))
