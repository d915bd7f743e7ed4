"""Matching a backup's learners with those of the database."""

import time
from itertools import count

from sqlalchemy import Connection, update

from kinecoach.learners.names import LONGEST_NAME, name_hash, spelling_hash
from kinecoach.learners.roster import Alias, Learner
from kinecoach_monitor.store import learners, schema
from kinecoach_monitor.store.learners import Record
from kinecoach_monitor.store.prescriptions import merged_text, prescription_in
from kinecoach_monitor.store.restoring.report import Report
from kinecoach_monitor.store.version_1 import Row


class LearnerMerge:
    """Two learners are one if they have the same id, or else the same name.

    A name does not count where either side knows the two apart, or the one here was deleted.
    """

    def __init__(self, db: Connection, report: Report) -> None:
        self._db, self._report, self._here = db, report, learners.directory(db)
        self._names_here = list(learners.all_learners(db))
        self._records: list[Record] = []
        self._aliases: list[Alias] = []
        self._ids: dict[str, str] | None = None  # ours, by the backup's; made once all are read

    def take(self, table: str, rows: list[Row]) -> None:
        """Take in the backup's rows of `learners` or `aliases`."""
        if table == "learners":
            self._records += (Record(**row) for row in rows)
        else:
            self._aliases += (Alias(**row) for row in rows)

    def id_here(self, id: str | None) -> str | None:
        """Return the id that a learner of the backup has here, or None if they were deleted."""
        return self._merged().get(id) if id else None

    def finish(self) -> None:
        """Add the backup's former ids and names, except those that would shut out somebody here."""
        ours = set(self._merged().values())
        strangers = {
            key
            for name in self._names_here
            if (learner := self._here.named(name)) and learner.id not in ours
            for key in (name_hash(name), spelling_hash(name))
        }
        for alias in self._aliases:
            found = self._here.with_id(alias.key)
            if isinstance(found, Learner):
                self._report.undeleted += alias.learner is None
            elif found == "unknown" and alias.key not in strangers:
                meant = self.id_here(alias.learner)
                learners.add_alias(self._db, Alias(alias.key, alias.until, meant))

    def _merged(self) -> dict[str, str]:
        if self._ids is None:
            known = {one.id for one in self._records}
            known |= {one.key for one in self._aliases if one.learner is None}
            merged = {one.id: self._merge(one, known) for one in self._records}
            self._ids = {theirs: ours for theirs, ours in merged.items() if ours}
        return self._ids

    def _merge(self, record: Record, known: set[str]) -> str | None:
        """`known` has the ids of everybody whom the backup tells apart from this learner."""
        prescription_in(record.prescription)
        found = self._here.with_id(record.id)
        if is_by_name := found == "unknown":
            found = self._here.who(record.name, record.created)
            found = "unknown" if isinstance(found, Learner) and found.id in known else found
        if not self._report.count("learner", isinstance(found, Learner), found == "deleted"):
            if not isinstance(found, Learner):
                self._report.deleted_here["prescription"] += record.prescription is not None
                return None
            if is_by_name:
                learners.add_alias(self._db, Alias(record.id, time.time(), found.id))
        here = learners.with_id(self._db, found.id) if isinstance(found, Learner) else None
        here = here or learners.add(self._db, self._free_name(record), record.id, record.created)
        if record.prescription is not None:
            self._prescribe(here, record, is_by_name)
        return here.id

    def _free_name(self, record: Record) -> str:
        if not learners.named(self._db, record.name):
            return record.name
        taken = {name_hash(one.name) for one in self._records}
        names = (f"{record.name[: LONGEST_NAME - 10]} ({number})" for number in count(2))
        name = next(n for n in names if not (name_hash(n) in taken or learners.named(self._db, n)))
        self._report.notes.append(
            f"The backup's {record.name} is not the learner of that name here, and is now {name}"
        )
        return name

    def _prescribe(self, here: Record, record: Record, is_by_name: bool) -> None:
        """A prescription here stays. It gains the backup's limits, unless it is the later one."""
        text, prescribed = record.prescription, record.prescribed
        if here.prescription is None:
            self._report.added["prescription"] += 1
        else:
            text = merged_text([here.prescription, record.prescription or ""])
            if prescription_in(text) == prescription_in(here.prescription):
                self._report.already_here["prescription"] += 1
                return
            if not is_by_name and record.prescribed <= here.prescribed:
                self._report.notes.append(f"Left out an earlier prescription for {here.name}")
                return
            prescribed = max(record.prescribed, here.prescribed + 0.001)
            self._report.notes.append(
                f"Merged two prescriptions for {here.name}; the stricter limits hold"
            )
        change = update(schema.learners).where(schema.learners.c.id == here.id)
        self._db.execute(change.values(prescription=text, prescribed=prescribed))
