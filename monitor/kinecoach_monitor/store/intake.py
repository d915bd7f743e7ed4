"""Storing what devices send: each message once, whatever order and however often it comes."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from kinecoach.coaching.lines import printable
from kinecoach.learners.names import tidy
from kinecoach.learners.roster import Directory, Learner
from kinecoach.link.messages import Ack, Id, Opening, Sync
from kinecoach_monitor.store import learners
from kinecoach_monitor.store.database import insert
from kinecoach_monitor.store.erasing import erase_streams
from kinecoach_monitor.store.schema import devices, erased, messages, streams
from kinecoach_monitor.store.settling import fill_hole, settle


class Envelope(msgspec.Struct):
    """The envelope is all that a message needs to be stored. Its type may be a newer one."""

    type: str
    session: Id
    seq: Annotated[int, msgspec.Meta(ge=1, lt=(1 << 31) - 1)]
    t: Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)] | None = None
    is_last: bool = False
    learner: str | None = None

    def __post_init__(self) -> None:
        if self.t is None and self.type != "chunk":
            raise ValueError("an event needs its time")


class Numbered(NamedTuple):
    """This is one of a stream's messages, with its JSON text."""

    envelope: Envelope
    body: str
    is_live: bool = False  # not sent as history, so its time tells when its stream began


class _Claim(NamedTuple):
    """A device says whose a stream is."""

    name: str
    id: str | None
    began: float
    is_dated: bool  # otherwise it began at any time up to then


Item = Opening | Numbered | Sync


class Intake:
    """Making an intake stores one transaction's worth of messages, from any number of devices."""

    def __init__(self, connection: Connection, items: list[tuple[str, Item]]) -> None:
        self.acks: dict[str, Ack] = {}  # by device
        self.new: list[tuple[str, Numbered]] = []
        self.refused = 0
        self._db, self._now = connection, time.time()
        names = {name for _, item in items for name in _streams_in(item)}
        found = connection.execute(select(streams).where(streams.c.id.in_(names))).mappings()
        self._rows: dict[str, dict[str, Any]] = {row["id"]: dict(row) for row in found}
        self._erased = set(connection.scalars(select(erased.c.key).where(erased.c.key.in_(names))))
        self._ahead: dict[str, set[int]] = {}  # the seqs stored beyond the unbroken ones
        self._bodies: list[dict[str, Any]] = []
        self._repeats: list[tuple[str, int, str]] = []  # those that may fill a hole
        self._changed: set[str] = set()
        self._unsettled: set[str] = set()
        for device, item in items:
            if isinstance(item, Sync):
                self._answer(device, item)
            elif isinstance(item, Opening):
                self._open(device, item)
            else:
                self._add(device, item)
        self._save({device for device, _ in items})

    def _answer(self, device: str, sync: Sync) -> None:
        ack = self.acks.setdefault(device, Ack({}, []))
        for name, sent in sync.sent.items():
            stored = sent if name in self._erased else self._rows.get(name, {}).get("stored", 0)
            ack.stored[name] = stored
            if stored < sent and name not in ack.missing:
                ack.missing.append(name)

    def _open(self, device: str, opening: Opening) -> None:
        row = self._row(device, opening.session, opening.age)
        if row is None:
            return
        row |= {"kind": opening.kind, "title": printable(opening.title), "shows": opening.of}
        row["checksum"] = printable(opening.checksum)
        row["started"] = min(row["started"], self._now - opening.age)
        if opening.of and self._db.scalar(select(erased.c.at).where(erased.c.key == opening.of)):
            self._erase(opening.session)
        elif opening.learner:
            began = self._now - opening.age
            self._assign(row, _Claim(opening.learner, opening.learner_id, began, opening.is_dated))

    def _add(self, device: str, item: Numbered) -> None:
        name, seq = item.envelope.session, item.envelope.seq
        if (row := self._row(device, name, max(item.envelope.t or 0.0, 0.0))) is not None:
            seq = self._keep(row, item)
        if row is not None or name in self._erased:
            stored = seq if row is None or name in self._erased else row["stored"]
            self.acks.setdefault(device, Ack({}, [])).stored[name] = stored

    def _keep(self, row: dict[str, Any], item: Numbered) -> int:
        """Return the seq that the message is stored under."""
        envelope, body, name, seq = item.envelope, item.body, row["id"], item.envelope.seq
        if name not in self._ahead:
            beyond = (messages.c.stream == name) & (messages.c.seq > row["stored"])
            self._ahead[name] = set(self._db.scalars(select(messages.c.seq).where(beyond)))
        ahead = self._ahead[name]
        if envelope.type == "chunk":
            row["kind"] = "recording"
        if is_end := (envelope.type == "summary" or envelope.is_last) and row["last"] is None:
            # A device whose disk was full can, after a crash, have sent more than it remembers.
            if seq <= row["stored"] or seq in ahead:
                seq = max(row["stored"], *ahead, 0) + 1
                body = msgspec.json.encode(msgspec.json.decode(body) | {"seq": seq}).decode()
            row["last"] = seq
        if seq > row["stored"] and seq not in ahead:
            ahead.add(seq)
            self._bodies.append({"stream": name, "seq": seq, "body": body})
            self.new.append((row["device"], item))
            while row["stored"] + 1 in ahead:
                row["stored"] += 1
            if row["last"] is not None or envelope.type == "lost":
                self._unsettled.add(name)
        elif row["lost"] or name in self._unsettled:
            self._repeats.append((name, seq, body))
        if is_end and envelope.learner:
            self._assign_unopened(row, envelope.learner, item.is_live)
        return seq

    def _assign_unopened(self, row: dict[str, Any], name: str, is_live: bool) -> None:
        """Go by the summary's name, in case the opening has gone astray."""
        if row["learner_id"] or row["is_moved"]:
            return
        # A gap will bring the opening again, and that knows better if the name has changed hands.
        is_clear = self._directory.who(name, 0.0) == self._directory.who(name, self._now)
        if is_clear or row["stored"] >= row["last"]:
            self._assign(row, _Claim(name, None, row["started"], is_live))

    def _assign(self, row: dict[str, Any], claim: _Claim) -> None:
        name, id, began, is_dated = claim
        if row["learner_id"] or row["is_moved"] or not tidy(name):
            return
        found = self._directory.who(name, began, id)
        earliest = found if is_dated else self._directory.who(name, 0.0, id)
        if found == "unknown":
            found = earliest
        if found == "deleted":
            self._erase(row["id"])
            return
        if found != earliest:  # it may be either's, so it is kept under nobody, to be moved
            row["is_moved"] = True
        elif isinstance(found, Learner):
            row["learner_id"] = found.id
        else:
            # After a database was replaced, the device's id lets a restore find the learner.
            own = id if self._directory.with_id(id) == "unknown" else None
            record = learners.add(self._db, name, own, began)
            self._directory.add(Learner(record.id, record.name))
            row["learner_id"] = record.id
        if row["last"] is not None:
            self._unsettled.add(row["id"])

    @cached_property
    def _directory(self) -> Directory:
        return learners.directory(self._db)

    def _erase(self, name: str) -> None:
        erase_streams(self._db, [name])
        self._erased.add(name)
        self._changed.discard(name)
        self._bodies = [body for body in self._bodies if body["stream"] != name]
        self.new = [pair for pair in self.new if pair[1].envelope.session != name]

    def _row(self, device: str, name: str, age: float) -> dict[str, Any] | None:
        """None for a stream that was deleted, or is another device's."""
        if name in self._erased:
            return None
        if name not in self._rows:
            self._rows[name] = dict.fromkeys(streams.c.keys()) | {
                "id": name,
                "device": device,
                "kind": "session",
                "started": self._now - age,
                "title": "",
                "checksum": "",
                "is_moved": False,
                "stored": 0,
                "lost": 0,
            }
            self._db.execute(streams.insert(), self._rows[name])
        if self._rows[name]["device"] != device:
            self.refused += 1
            return None
        self._changed.add(name)
        return self._rows[name]

    def _save(self, seen: set[str]) -> None:
        if self._bodies:
            self._db.execute(messages.insert(), self._bodies)
        if self._changed:
            rows = [self._rows[name] | {"key": name} for name in self._changed]
            self._db.execute(update(streams).where(streams.c.id == bindparam("key")), rows)
        self._unsettled |= {repeat[0] for repeat in self._repeats if fill_hole(self._db, *repeat)}
        for name in self._unsettled - self._erased:
            settle(self._db, name)
        _note_devices(self._db, seen)


def _note_devices(connection: Connection, seen: Iterable[str]) -> None:
    if rows := [{"id": device, "seen": time.time()} for device in seen]:
        new = insert(connection, devices)
        connection.execute(
            new.on_conflict_do_update(index_elements=["id"], set_={"seen": new.excluded.seen}), rows
        )


def _streams_in(item: Item) -> Iterable[str]:
    if isinstance(item, Sync):
        return item.sent
    return [item.session if isinstance(item, Opening) else item.envelope.session]
