"""Saying exactly what a restore added, and what it left out."""

from collections import Counter
from dataclasses import dataclass, field

from kinecoach.coaching.prescribed import counted


@dataclass
class Report:
    """The counters are by kind of thing, such as "session" or "learner"."""

    added: Counter[str] = field(default_factory=Counter)
    already_here: Counter[str] = field(default_factory=Counter)
    deleted_here: Counter[str] = field(default_factory=Counter)
    undeleted: int = 0  # things that the backup has as deleted, and that stay here
    notes: list[str] = field(default_factory=list)

    def count(self, kind: str, is_here: bool, is_deleted: bool) -> bool:
        """Count one thing of the backup, and tell whether it is to be added."""
        counter = self.already_here if is_here else self.deleted_here if is_deleted else self.added
        counter[kind] += 1
        return counter is self.added

    def note_completed(self, messages: int, streams: int) -> None:
        """Note that streams which were here have gained messages."""
        self.notes.append(
            f"Filled in {counted(messages, 'message')} that {streams} of the sessions and "
            "recordings here lacked"
        )

    def lines(self) -> list[str]:
        """Return the report as sentences."""
        lines = [f"Restored {_listed(self.added) or 'nothing new'}"]
        if self.already_here:
            lines.append(f"Left out, as already here: {_listed(self.already_here)}")
        if self.deleted_here:
            lines.append(f"Left out, as deleted here: {_listed(self.deleted_here)}")
        if self.undeleted:
            lines.append(
                f"Left out {counted(self.undeleted, 'deletion')} of what is here: "
                "a restore deletes nothing"
            )
        return [f"{line}." for line in lines + self.notes]


def _listed(counts: Counter[str]) -> str:
    kinds = "session", "recording", "learner", "prescription", "lesson version"
    return ", ".join(counted(counts[kind], kind) for kind in kinds if counts[kind])
