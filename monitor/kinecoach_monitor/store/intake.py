"""Storing what devices send: each message once, whatever order and however often it comes."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from kinecoach.coaching.lines import printable
from kinecoach.events import Summary
from kinecoach.link.messages import Ack, Id, Opening, Sync
from kinecoach_monitor.store import learners
from kinecoach_monitor.store.brief import Brief, brief_of
from kinecoach_monitor.store.database import insert
from kinecoach_monitor.store.schema import devices, erased, messages, streams


class Envelope(msgspec.Struct):
    """All that a message needs to be stored. A newer device may send unknown types."""

    type: str
    session: Id
    seq: Annotated[int, msgspec.Meta(ge=1, lt=(1 << 31) - 1)]
    t: Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)] | None = None
    is_last: bool = False
    interrupted: bool = False
    learner: str | None = None

    def __post_init__(self) -> None:
        if self.t is None and self.type != "chunk":
            raise ValueError("an event needs its time")


class Numbered(NamedTuple):
    envelope: Envelope
    body: str


Item = Opening | Numbered | Sync


class Intake:
    """One transaction's worth, from any number of devices."""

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
        self._changed: set[str] = set()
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
        is_new = opening.session not in self._rows
        row = self._row(device, opening.session, opening.age)
        if row is None:
            return
        row |= {"kind": opening.kind, "title": printable(opening.title), "shows": opening.of}
        row["checksum"] = printable(opening.checksum)
        row["started"] = min(row["started"], self._now - opening.age)
        began = row["started"] if opening.is_dated else None
        if opening.of and self._db.scalar(select(erased.c.at).where(erased.c.key == opening.of)):
            self._erase(opening.session)
        elif is_new or row["learner"] is None:
            self._assign(row, opening.learner, began)

    def _add(self, device: str, item: Numbered) -> None:
        envelope, body = item
        name, seq = envelope.session, envelope.seq
        row = self._row(device, name, max(envelope.t or 0.0, 0.0))
        if row is not None:
            if name not in self._ahead:
                beyond = (messages.c.stream == name) & (messages.c.seq > row["stored"])
                self._ahead[name] = set(self._db.scalars(select(messages.c.seq).where(beyond)))
            ahead = self._ahead[name]
            if envelope.type == "chunk":
                row["kind"] = "recording"
            is_end = envelope.type == "summary" or envelope.is_last
            if is_end and row["last"] is None:
                # A device whose disk was full can, after a crash, have sent more than it remembers.
                if seq <= row["stored"] or seq in ahead:
                    seq = max(row["stored"], *ahead, 0) + 1
                    body = msgspec.json.encode(msgspec.json.decode(body) | {"seq": seq}).decode()
                row["last"] = seq
                body = self._conclude(row, envelope, body) if envelope.type == "summary" else body
            if name not in self._erased and seq > row["stored"] and seq not in ahead:
                ahead.add(seq)
                self._bodies.append({"stream": name, "seq": seq, "body": body})
                self.new.append((device, item))
                while row["stored"] + 1 in ahead:
                    row["stored"] += 1
        if name in self._erased or row is not None:
            stored = seq if name in self._erased or row is None else row["stored"]
            self.acks.setdefault(device, Ack({}, [])).stored[name] = stored

    def _conclude(self, row: dict[str, Any], envelope: Envelope, body: str) -> str:
        brief = Brief(envelope.t or 0.0, envelope.interrupted)
        with suppress(msgspec.ValidationError):
            summary = msgspec.json.decode(body, type=Summary)
            brief = brief_of(summary)
            row |= {
                "title": printable(summary.lesson.name),
                "checksum": printable(summary.lesson.checksum),
            }
        row["brief"] = msgspec.json.encode(brief).decode()
        if row["is_moved"]:
            return learners.renamed(body, row["learner"])
        if row["learner"] is None:  # the opening went astray, so its age is not known
            self._assign(row, envelope.learner, None)
        return body

    def _assign(self, row: dict[str, Any], learner: str | None, began: float | None) -> None:
        if row["is_moved"] or not learner:
            return
        row["learner"] = learners.tidy(learner)
        erased_at = learners.erased_at(self._db, row["learner"])
        if erased_at and (began is None or began < erased_at):
            self._erase(row["id"])

    def _erase(self, name: str) -> None:
        learners.erase_streams(self._db, [name])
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
        note_devices(self._db, seen)


def note_devices(connection: Connection, seen: Iterable[str]) -> None:
    if rows := [{"id": device, "seen": time.time()} for device in seen]:
        new = insert(connection, devices)
        connection.execute(
            new.on_conflict_do_update(index_elements=["id"], set_={"seen": new.excluded.seen}), rows
        )


def _streams_in(item: Item) -> Iterable[str]:
    if isinstance(item, Sync):
        return item.sent
    return [item.session if isinstance(item, Opening) else item.envelope.session]
