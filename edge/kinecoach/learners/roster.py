"""The monitor's list of learners, and finding out whom an id or a name means.

A name can pass from one person to another, so it means somebody only at a given time. All times
here are Unix time by the monitor's clock.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinecoach.learners.names import name_hash, name_key, spelling_hash
from kinecoach.lesson.plan import Name
from kinecoach.lesson.prescription import Prescription

LearnerId = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]


class Learner(Struct, frozen=True, omit_defaults=True):
    """A learner keeps one id for life, whatever they are called."""

    id: LearnerId
    name: Name
    prescription: Prescription | None = None
    prescribed: float = 0.0  # when the prescription was saved; 0 if that is not known


class Alias(Struct, frozen=True):
    """An alias is an id or a name's hash that stopped being in use at the time `until`."""

    key: str
    until: float
    learner: LearnerId | None  # whom it meant; None if they were deleted


class Roster(Struct, kw_only=True):
    """The roster is what a monitor tells each device about learners and deletions."""

    learners: list[Learner]
    aliases: list[Alias]
    deleted_lessons: list[str]  # checksums
    digest: Annotated[str, Meta(max_length=64)] = ""  # of the above; a device's health echoes it
    clock: float = 0.0  # when it was sent


Identity = Learner | Literal["deleted", "unknown"]


class Directory:
    """A directory finds learners by their ids and names, present and former."""

    def __init__(self, learners: Iterable[Learner], aliases: Iterable[Alias]) -> None:
        self._by_id: dict[str, Learner] = {}
        self._by_name: dict[str, Learner] = {}
        for learner in learners:
            self.add(learner)
        self._aliases: defaultdict[str, list[Alias]] = defaultdict(list)
        for alias in aliases:
            self._aliases[alias.key].append(alias)

    def add(self, learner: Learner) -> None:
        """Take in a new learner."""
        self._by_id[learner.id] = self._by_name[name_key(learner.name)] = learner

    def named(self, name: str) -> Learner | None:
        """Return the learner who has this name now."""
        return self._by_name.get(name_key(name))

    def with_id(self, id: str | None) -> Identity:
        """Return the learner who has this id, or into whom its owner was merged."""
        if id in self._by_id:
            return self._by_id[id]
        return self._earliest(self._aliases.get(id or "", [])) or "unknown"

    def who(self, name: str, at: float, id: str | None = None) -> Identity:
        """Return whom a device or a backup meant by this name and id at the time `at`.

        The id decides. But whoever practises under a deleted learner's name after the deletion, on
        a device that has not heard of it, is taken for somebody else of that name.
        """
        if isinstance(found := self.with_id(id), Learner):
            return found
        keys = id or "", name_hash(name), spelling_hash(name)
        later = [[one for one in self._aliases.get(key, []) if one.until > at] for key in keys]
        return self._earliest(later[0] or later[1] + later[2]) or self.named(name) or "unknown"

    def _earliest(self, aliases: list[Alias]) -> Identity | None:
        if not aliases:
            return None
        return self._by_id.get(min(aliases, key=lambda one: one.until).learner or "", "deleted")
