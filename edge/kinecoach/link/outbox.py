"""Which messages still have to reach a monitor, and which to send next.

Each message goes out once by itself. It goes again only when a monitor says that it is missing,
so a broker with no monitor sees no repeats.
"""

import logging
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from kinecoach.link.journal import Journal, Message, StreamRow
from kinecoach.link.messages import REPLAYED, Ack, Opening

_FRESH = 2.0  # seconds after which a message is history
_REPEAT_WINDOW = 200  # repeats ahead of the monitor; a broker drops what piles up beyond 1,000
_MOST_UNWRITTEN = 50 << 20  # bytes kept in memory while the journal is full
_RETRY = 1.0  # seconds between attempts to write to a full journal
_OLDEST = 366 * 86_400  # seconds; an older age comes from a clock that was wrong
_MOST_IN_SYNC = 20

_log = logging.getLogger(__name__)


@dataclass
class _Stream:
    row: StreamRow
    born: float  # on the monotonic clock
    is_dated: bool = True  # otherwise `born` only keeps the streams in order
    acknowledged: int = 0
    cursor: int = 0  # the seq sent last
    sent: int = 0  # the highest ever
    is_announced: bool = False
    fresh: deque[tuple[int, float]] = field(default_factory=deque)  # seq, and when it was added


def _births(rows: list[StreamRow]) -> list[tuple[float, bool]]:
    """When streams of earlier runs began, and whether the wall clock can be believed about it.

    One that it dates implausibly, or after a later stream, is put just before that later stream.
    """
    births, now, least = [], time.time(), 0.0
    for row in reversed(rows):
        is_dated = least <= now - row.began < _OLDEST
        least = now - row.began if is_dated else least + 1
        births.append((time.monotonic() - least, is_dated))
    return births[::-1]


class Outbox:
    """An outbox is for one thread. It ends any stream that a crash left open."""

    def __init__(self, journal: Journal) -> None:
        self.problem = journal.problem
        self._journal, self._reported = journal, {journal.problem}
        self._streams: dict[str, _Stream] = {}
        self._changed: set[str] = set()
        self._unwritten: dict[tuple[str, int], Message] = {}
        self._acknowledged: dict[str, int] = {}  # to be deleted
        self._finished: list[str] = []
        self._dropped: set[str] = set()  # streams of which not even memory could hold everything
        self._retry_at = 0.0
        earlier = journal.streams()
        for (row, first), (born, is_dated) in zip(
            earlier, _births([r for r, _ in earlier]), strict=True
        ):
            stored = (first or row.last + 1) - 1
            sent = max(row.sent, stored)
            self._streams[row.id] = _Stream(row, born, is_dated, stored, sent, sent)
            if row.closing:  # a crash cut it off
                closing = msgspec.json.decode(row.closing) | {"seq": row.last + 1}
                leaf = "summary" if closing["type"] == "summary" else "upload"
                self.add(Message(row.id, row.last + 1, leaf, msgspec.json.encode(closing)), True)
                self._streams[row.id].fresh.clear()

    @property
    def backlog(self) -> int:
        """This many messages have not been acknowledged by a monitor."""
        return sum(one.row.last - one.acknowledged for one in self._streams.values())

    @property
    def unsaved(self) -> int:
        """This many messages of the backlog are in no file, and end with this process."""
        if not self._journal.is_durable:
            return self.backlog
        return sum(
            stream.row.last - stream.acknowledged - len(self._saved(name))
            for name, stream in self._streams.items()
            if name in self._changed or name in self._dropped
        )

    def open(self, opening: Opening, closing: bytes) -> None:
        """Begin a stream, with the message that ends it after a crash."""
        row = StreamRow(opening.session, msgspec.json.encode(opening), time.time(), closing, 0, 0)
        self._streams[row.id] = _Stream(row, time.monotonic())
        self._changed.add(row.id)

    def checkpoint(self, stream: str, closing: bytes) -> None:
        """Replace the message that ends a stream after a crash."""
        self._update(stream, closing=closing)

    def add(self, message: Message, is_last: bool) -> None:
        """Queue the next message of a stream."""
        stream = self._streams[message.stream]
        self._update(
            message.stream, last=message.seq, closing=None if is_last else stream.row.closing
        )
        self._unwritten[message.stream, message.seq] = message
        stream.fresh.append((message.seq, time.monotonic()))
        self._forget_stale(stream)

    def acknowledge(self, ack: Ack) -> None:
        """Note what a monitor has stored, and what it wants again."""
        for name, stored in ack.stored.items():
            if (stream := self._streams.get(name)) is None:
                continue
            # A monitor that was restored from a backup can have less than it once acknowledged.
            is_missing = name in ack.missing
            if is_missing:
                stream.cursor, stream.is_announced = min(stored, stream.cursor), False
            stored = min(stored, stream.row.last)
            stream.acknowledged = stored if is_missing else max(stored, stream.acknowledged)
            stream.cursor = max(stream.cursor, stream.acknowledged)
            # A stream is kept whole until it ends, in case the monitor's database is replaced.
            is_finished = stream.row.closing is None and stream.acknowledged == stream.row.last
            if is_finished or self.problem:
                self._acknowledged[name] = stream.acknowledged
            if is_finished:
                del self._streams[name]
                self._changed.discard(name)
                self._finished.append(name)

    def note_delivered(self) -> None:
        """Note that the broker has taken all that was sent, so no later run sends it unasked."""
        for name, stream in self._streams.items():
            if stream.sent > stream.row.sent:
                self._update(name, sent=stream.sent)

    def save(self, is_last_chance: bool = False) -> None:
        """Write what has changed. If the journal is full, it waits in memory and still goes out."""
        if time.monotonic() < self._retry_at and not is_last_chance:
            return
        try:
            if self._acknowledged:
                acknowledged = self._acknowledged
                self._unwritten = {
                    key: one
                    for key, one in self._unwritten.items()
                    if key[1] > acknowledged.get(key[0], 0)
                }
                self._journal.delete(acknowledged, self._finished)
                self._acknowledged, self._finished = {}, []
            if self._changed:
                rows = [one.row for name, one in self._streams.items() if name in self._changed]
                self._journal.write(rows, list(self._unwritten.values()))
                self._changed, self._unwritten = set(), {}
                self._note(self._journal.problem)
        except sqlite3.Error as error:
            self._note(f"the journal cannot be written ({error})")
            self._retry_at = time.monotonic() + _RETRY
            excess = sum(len(one.payload) for one in self._unwritten.values()) - _MOST_UNWRITTEN
            while excess > 0:
                dropped = self._unwritten.pop(next(iter(self._unwritten)))
                self._dropped.add(dropped.stream)
                excess -= len(dropped.payload)

    def due(self, room: int) -> Iterator[tuple[str, bytes]]:
        """Yield up to about `room` topic leaves and payloads; what is happening now goes first."""
        repeats = _REPEAT_WINDOW
        for stream in sorted(self._streams.values(), key=lambda one: not self._forget_stale(one)):
            until = min(stream.row.last, stream.cursor + room)
            if stream.cursor < stream.sent:
                until = min(until, stream.acknowledged + repeats)
                repeats -= max(until, stream.cursor) - stream.acknowledged
            if until <= stream.cursor:
                continue
            if not stream.is_announced:
                stream.is_announced = True
                opening = msgspec.json.decode(stream.row.opening) | {"is_dated": stream.is_dated}
                yield (
                    "opening",
                    msgspec.json.encode(opening | {"age": time.monotonic() - stream.born}),
                )
            room -= until - stream.cursor
            fresh_from = max(stream.fresh[0][0] if stream.fresh else until + 1, stream.sent + 1)
            for _, seq, leaf, payload in self._messages(stream, until):
                yield leaf, payload if seq >= fresh_from else payload[:-1] + REPLAYED
            stream.cursor, stream.sent = until, max(stream.sent, until)

    def awaited(self) -> dict[str, int]:
        """Name the oldest and the newest streams that were sent and not acknowledged."""
        waiting = [
            (n, one.cursor) for n, one in self._streams.items() if one.cursor > one.acknowledged
        ]
        return dict(waiting[:_MOST_IN_SYNC] + waiting[-2:])

    def _messages(self, stream: _Stream, until: int) -> Iterator[Message]:
        """What a full disk has cost is named as lost, so that the rest can be acknowledged."""
        name = stream.row.id
        written = {one.seq: one for one in self._journal.read(name, stream.cursor, until)}
        for seq in range(stream.cursor + 1, until + 1):
            lost = {"type": "lost", "session": name, "seq": seq, "t": 0}
            found = written.get(seq) or self._unwritten.get((name, seq))
            yield found or Message(name, seq, "events", msgspec.json.encode(lost))

    def _saved(self, name: str) -> list[Message]:
        stream = self._streams[name]
        return self._journal.read(name, stream.acknowledged, stream.row.last)

    def _note(self, problem: str) -> None:
        if problem and problem not in self._reported:
            self._reported.add(problem)
            _log.warning("%s; coaching goes on", problem)
        self.problem = problem

    def _update(self, name: str, **changes: object) -> None:
        stream = self._streams[name]
        stream.row = StreamRow._make((stream.row._asdict() | changes).values())
        self._changed.add(name)

    @staticmethod
    def _forget_stale(stream: _Stream) -> bool:
        """Whether anything fresh is left."""
        while stream.fresh and stream.fresh[0][1] < time.monotonic() - _FRESH:
            stream.fresh.popleft()
        return bool(stream.fresh)
