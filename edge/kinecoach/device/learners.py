"""The learners that a device keeps, so that their limits hold with no network."""

import threading
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.files import reading, replacing
from kinecoach.learners.merging import merged
from kinecoach.learners.names import name_key, tidy
from kinecoach.learners.roster import Directory, Learner, LearnerId, Roster
from kinecoach.lesson.prescription import Prescription

VERSION = 2


class KnownLearner(msgspec.Struct, frozen=True, omit_defaults=True):
    """A device knows a learner from the monitor's roster, from a command, or from both."""

    name: str
    id: LearnerId | None = None
    central: Prescription | None = None  # the monitor's
    prescribed: float = 0.0  # when that was saved, by the monitor's clock
    local: Prescription | None = None  # given to this device alone, by a command
    given: float = 0.0  # when, by this device's clock; 0 if that is not known

    @property
    def prescription(self) -> Prescription | None:
        """This is what holds: a command can tighten the monitor's limits, but not loosen them."""
        return merged(self.local, self.central)


class _File(msgspec.Struct):
    version: int = 1
    learners: list[KnownLearner] = []
    prescriptions: dict[str, Prescription] = {}  # version 1 had only this, by name


class _Version(msgspec.Struct):
    version: int = 1


class LearnerStore:
    """This is `<state>/learners.json`. Any thread may use it.

    A change holds in memory even if writing it raises OSError or InputError.
    """

    def __init__(self, state: Path) -> None:
        self._path, self._lock = state / "learners.json", threading.Lock()
        self._known: dict[str, KnownLearner] = {}  # by the key of the name
        self._stored: bytes | None = None  # the file as it was last read or written

    def load(self) -> None:
        """Read the file if it has changed, or raise InputError with what is wrong with it."""
        with self._lock:
            self._read()

    @property
    def offered(self) -> list[str]:
        """These are the names of the learners who have a prescription."""
        return [one.name for one in self._known.values() if one.local or one.central]

    def find(self, name: str) -> KnownLearner:
        """Return the learner of this name, however it is typed, or else a new one."""
        if name:
            self.load()
        return self._known_as(name)

    def prescribe(self, name: str, prescription: Prescription) -> None:
        """Keep a prescription that a command gave, in place of the last such one."""
        with self._lock:
            self._read()
            known = self._known_as(name)
            local = None if prescription == known.central else prescription
            known = replace(known, local=local, given=time.time() if local else 0.0)
            self._write(self._known | {name_key(name): known})

    def forget(self, name: str) -> None:
        """Remove a learner. One whom the monitor still has returns with its next roster."""
        with self._lock:
            self._read()
            self._write({key: one for key, one in self._known.items() if key != name_key(name)})

    def reconcile(self, roster: Roster) -> None:
        """Take over the monitor's learners, renamings and deletions.

        A learner or a prescription that the monitor knows nothing of is kept: its database may
        have been replaced.
        """
        directory, ahead = Directory(roster.learners, roster.aliases), roster.clock - time.time()
        listed = [
            KnownLearner(one.name, one.id, one.prescription, one.prescribed)
            for one in roster.learners
        ]
        with self._lock:
            self._read()
            kept = [_surviving(one, directory, ahead) for one in self._known.values()]
            self._write(_by_name([*listed, *filter(None, kept)]))

    def _known_as(self, name: str) -> KnownLearner:
        return self._known.get(name_key(name)) or KnownLearner(tidy(name))

    def _read(self) -> None:
        """Another process may share the folder, so the file is read again before each change."""
        if not self._path.exists():
            return
        with reading(self._path):
            if (content := self._path.read_bytes()) == self._stored:
                return
            try:
                if msgspec.json.decode(content, type=_Version).version > VERSION:
                    raise InputError("these learners need a newer kinecoach")
                stored = msgspec.json.decode(content, type=_File)
            except msgspec.DecodeError as error:  # going on would drop somebody's limits
                raise InputError(str(error)) from error
        old = [KnownLearner(tidy(name), local=one) for name, one in stored.prescriptions.items()]
        self._known, self._stored = _by_name(stored.learners + old), content

    def _write(self, known: dict[str, KnownLearner]) -> None:
        self._known = known
        content = msgspec.json.encode({"version": VERSION, "learners": list(known.values())})
        if content != self._stored and (known or self._stored):
            with replacing(self._path) as file:
                file.write(content)
            self._stored = content


def _by_name(learners: list[KnownLearner]) -> dict[str, KnownLearner]:
    """Where names match, the first one stands, with the local prescriptions of all."""
    known: dict[str, KnownLearner] = {}
    for one in learners:
        first = known.setdefault(name_key(one.name), one)
        if first is not one:
            local, given = merged(first.local, one.local), max(first.given, one.given)
            known[name_key(one.name)] = replace(first, local=local, given=given)
    return known


def _surviving(known: KnownLearner, directory: Directory, ahead: float) -> KnownLearner | None:
    """Return what is left of a learner beside the roster, whose clock is `ahead` of ours."""
    given = known.given and known.given + ahead
    found = directory.who(known.name, max(given, known.prescribed), known.id)
    if found == "deleted":
        return None
    if directory.with_id(known.id) == "deleted":  # the name was enrolled here after the deletion
        known = KnownLearner(known.name, local=known.local, given=known.given)
    if not isinstance(found, Learner):
        return known
    # What the coach has saved since replaces what was here; anything else still holds.
    local = known.local if given >= found.prescribed else None
    if known.central and (known.prescribed > found.prescribed or not found.prescription):
        local, given = merged(local, known.central), max(given, known.prescribed)
    if local in (None, found.prescription):
        return None
    return KnownLearner(found.name, local=local, given=given and given - ahead)
