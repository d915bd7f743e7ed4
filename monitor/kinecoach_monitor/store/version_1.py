"""Making learners of the bare names that version 1 of the database and of backups held."""

from collections import Counter, defaultdict
from hashlib import sha256
from typing import Any

from sqlalchemy import RowMapping

from kinecoach.learners.names import name_key, spelling_hash, tidy
from kinecoach_monitor.store.prescriptions import merged_text

Row = dict[str, Any]


class Names:
    """This gathers every mention of a name from the rows of version 1."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._first_seen: dict[str, float] = {}
        self._prescriptions: dict[str, str] = {}
        self._deleted: dict[str, float] = {}  # when, by the hash of the spelling

    def note(self, table: str, row: Row | RowMapping) -> None:
        """Take in one row of any table."""
        if table == "erased" and row["key"].startswith("#"):
            self._deleted[row["key"]] = row["at"]
        elif table == "prescriptions":
            self._prescriptions[row["learner"]] = row["text"]
            self._uses[row["learner"]] += 0
        elif table == "streams" and (name := row["learner"]):
            self._uses[name] += 1
            self._first_seen[name] = min(row["started"], self._first_seen.get(name, float("inf")))

    def learners(self) -> dict[str, Row]:
        """Return a row of `learners` for each spelling; those of one name share their row."""
        spellings: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(self._uses, key=lambda name: (-self._uses[name], name)):
            if key := name_key(name):
                spellings[key].append(name)
        rows: dict[str, Row] = {}
        for key, names in spellings.items():
            rows |= dict.fromkeys(names, self._learner(key, names))
        return rows

    def aliases(self) -> list[Row]:
        """Return a row of `aliases` for each deleted spelling."""
        return [{"key": key, "until": at, "learner": None} for key, at in self._deleted.items()]

    def _learner(self, key: str, names: list[str]) -> Row:
        """The spelling with the most sessions comes first, and is the one that stays."""
        # Deleting removed all rows of a name, so these are of somebody who came afterwards.
        reused = max(self._deleted.get(spelling_hash(name), 0.0) for name in names)
        seen = min((self._first_seen[one] for one in names if one in self._first_seen), default=0.0)
        texts = [self._prescriptions[name] for name in names if name in self._prescriptions]
        return {
            # The same id comes of a database and of its backups.
            "id": sha256(f"{key} {reused!r}".encode()).hexdigest()[:32],
            "name": tidy(names[0]),
            "key": key,
            "created": max(reused, seen),
            "prescription": merged_text(texts),
            "prescribed": 0.0,
        }
