"""A second journal in another place, for what the first cannot take."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_data_path

from kinecoach.errors import InputError
from kinecoach.link.journal import Journal, Message, StreamRow

_MEGABYTES = 100


def spare_for(path: Path) -> Path:
    """Return the place of a journal's spare, in the user's own data folder."""
    name = sha256(bytes(path.absolute())).hexdigest()[:16]
    return user_data_path("kinecoach") / "spare" / f"{name}.journal"


def open_spare(path: Path) -> Journal:
    """Open or make the spare of the journal at `path`."""
    spare = spare_for(path)
    spare.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Journal(spare, _MEGABYTES)


class JournalWithSpare(Journal):
    """This journal writes to its spare when it is full or read-only, and reads from both."""

    def __init__(self, path: Path, megabytes: float) -> None:
        super().__init__(path, megabytes)
        self._path, self._spare = path, None
        if spare_for(path).exists():
            with suppress(OSError, sqlite3.Error, InputError):  # it can wait for a later run
                self._spare = open_spare(path)

    def streams(self) -> list[tuple[StreamRow, int | None]]:
        """List the streams of both; one that is in both counts as far as either has it."""
        found: dict[str, tuple[StreamRow, int | None]] = {}
        for row, first in super().streams() + (self._spare.streams() if self._spare else []):
            other, other_first = found.get(row.id, (row, first))
            latest = max(row, other, key=lambda one: (one.last, one.closing is None, one.sent))
            found[row.id] = latest, min(filter(None, (first, other_first)), default=None)
        return list(found.values())

    def read(self, stream: str, after: int, until: int) -> list[Message]:
        """Return the messages that either has."""
        spared = self._spare.read(stream, after, until) if self._spare else []
        return super().read(stream, after, until) + spared

    def write(self, streams: Sequence[StreamRow], messages: Sequence[Message]) -> None:
        """Write to the journal, or else to the spare; raise the first error if both fail."""
        try:
            super().write(streams, messages)
        except sqlite3.Error as error:
            try:
                self._spare = self._spare or open_spare(self._path)
                self._spare.write(streams, messages)
            except (OSError, sqlite3.Error, InputError):
                raise error from None
            self.problem = f"the journal cannot be written ({error}), so a spare one is in use"
        else:
            self.problem = ""

    def delete(self, acknowledged: dict[str, int], finished: Sequence[str]) -> None:
        """Delete from both."""
        if self._spare:
            self._spare.delete(acknowledged, finished)
        with suppress(sqlite3.Error):  # what stays is offered again, and stored only once
            super().delete(acknowledged, finished)

    def close(self) -> None:
        """Close both, and remove a spare that is empty."""
        if self._spare:
            is_empty = not self._spare.streams()
            self._spare.close()
            if is_empty:
                spare_for(self._path).unlink(missing_ok=True)
        super().close()
