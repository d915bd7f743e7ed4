"""Saving changes to a recording's marks into the table as it is now.

The page sends what changed, never a whole list, so what another tab or an editor has put into the
table meanwhile stays. Applying a change twice does no more than applying it once.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec

from kinecoach_train.datasets.label_table import Entry, read_label_table, write_label_table
from kinecoach_train.datasets.labelled import Mark, MarkKind, person_of

_Name = Annotated[str, msgspec.Meta(pattern=r"^\S(.{0,98}\S)?\Z")]
_Seconds = Annotated[float, msgspec.Meta(ge=0, lt=1e7)]
_SAME_TIME = 0.002  # seconds; the table rounds times


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """One action on the page. What it leaves out stays as it is."""

    add: list[tuple[_Name, _Seconds, MarkKind]] = []
    remove: list[tuple[str, float, MarkKind]] = []
    person: _Name | None = None
    is_empty: bool | None = None

    def applied_to(self, entry: Entry) -> Entry:
        """Return the entry with this change made."""
        removed = [Mark(*mark) for mark in self.remove]
        marks = [mark for mark in entry.marks if not _is_among(mark, removed)]
        for mark in (Mark(*added) for added in self.add):
            marks += [] if _is_among(mark, marks) else [mark]
        is_empty = entry.is_empty if self.is_empty is None else self.is_empty
        return Entry(self.person or entry.person, marks, is_empty and not marks)


def entries_in(table: Path) -> dict[str, Entry]:
    """Read a table that is about to be added to, and need not exist yet."""
    return read_label_table(table, to_rewrite=True) if table.exists() else {}


def unlabelled(name: str) -> Entry:
    """Return the entry of a recording that has no row in the table."""
    return Entry(person_of(Path(name)), [])


def save_changes(table: Path, name: str, changes: list[Change]) -> Entry:
    """Make the changes to one recording's rows, and return these as the table then has them."""
    with _locked(table.parent):
        entries = entries_in(table)
        entry = before = entries.get(name, unlabelled(name))
        for change in changes:
            entry = change.applied_to(entry)
        if entry == before:
            return entry
        entries[name] = entry
        if entry == unlabelled(name):
            del entries[name]
        write_label_table(entries, table)
        return entries_in(table).get(name, entry)


def _is_among(mark: Mark, marks: list[Mark]) -> bool:
    pose = mark.pose.casefold()
    return any(
        pose == one.pose.casefold() and abs(mark.time - one.time) < _SAME_TIME for one in marks
    )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other threads and other `label` commands out. The table itself is replaced on saving."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
