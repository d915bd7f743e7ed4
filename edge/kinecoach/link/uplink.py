"""A device's end of the link. What a session calls only leaves work for the link's thread."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from queue import Empty, SimpleQueue

import msgspec
from msgspec.structs import replace
from paho.mqtt.client import MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import MQTTErrorCode

from kinecoach.errors import InputError
from kinecoach.events import Event, LessonId, Summary
from kinecoach.events.live import Live
from kinecoach.learners.roster import Roster
from kinecoach.link import messages
from kinecoach.link.address import topic
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal, Message
from kinecoach.link.messages import (
    Ack,
    AnyCommand,
    Chunk,
    Command,
    Health,
    Info,
    Opening,
    Reply,
    Sync,
)
from kinecoach.link.outbox import Outbox

_IN_FLIGHT = 80  # messages that the broker has not confirmed
_HEALTH_EVERY, _LIVE_EVERY = 2.0, 0.06  # seconds
_SYNC_AFTER = 1.0  # seconds without a word from a monitor
_LONGEST_EXPIRY = 86_400.0
_encode = msgspec.json.encode


class Uplink:
    """An uplink journals and sends a device's messages, and receives what is meant for it."""

    def __init__(self, device: str, journal: Journal, connection: Connection | None) -> None:
        """Prepare the link. With no connection, everything waits in the journal for a later run."""
        self.health: Callable[[], Health] = Health  # these three are called from the link's thread
        self.on_signals: Callable[[messages.Signals], object] = bool
        self.problem: Callable[[], str] = str
        self._prefix, self._journal, self._connection = topic(device, ""), journal, connection
        self._outbox, self._obeyed = Outbox(journal), journal.commands()
        self._work: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._in_flight: deque[MQTTMessageInfo] = deque()
        self._info = b""
        self._on_command: Callable[[Command], None] | None = None
        self._on_roster: Callable[[Roster], None] | None = None
        self._roster = ""  # the digest of the one that was taken over since connecting
        self._roster_problem, self._has_roster = "", threading.Event()
        self._live: Live | None = None
        self._health_at = self._sync_at = self._live_at = 0.0
        self._deadline: float | None = None
        self._lost = 0
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def lost(self) -> int:
        """After closing, this many messages have reached neither a monitor nor a journal."""
        return self._lost

    def start(
        self,
        lessons: list[LessonId],
        on_command: Callable[[Command], None] | None = None,
        on_roster: Callable[[Roster], None] | None = None,
    ) -> None:
        """Connect, and go on reconnecting. Both callbacks are called from the link's thread.

        With `on_roster`, each connection asks the monitor for its learners.
        """
        self._on_command, self._on_roster = on_command, on_roster
        self.announce(lessons)
        self._thread.start()
        if self._connection:
            client = self._connection.client
            client.will_set(f"{self._prefix}status", "offline", qos=1, retain=True)
            client.on_publish = lambda *_: self._work.put(bool)  # wakes the thread
            self._connection.start(
                lambda: self._work.put(self._greet),
                lambda message: self._work.put(partial(self._receive, message)),
            )

    def wait_for_roster(self, patience: float) -> bool:
        """Tell whether a roster came within `patience` seconds. A refusing broker ends the wait."""
        deadline = time.monotonic() + patience
        while self._connection and not self._connection.problem and time.monotonic() < deadline:
            if self._has_roster.wait(0.02):
                break
        return self._has_roster.is_set()

    def announce(self, lessons: list[LessonId]) -> None:
        """Publish the device's lessons."""
        self._info = _encode(Info(version("kinecoach"), lessons, bool(self._on_command)))
        self._work.put(lambda: self._publish("info", self._info, retain=True))

    def open(self, opening: Opening, closing: Summary | Chunk) -> None:
        """Begin a stream. After a crash, the next start ends it with `closing`."""
        self._work.put(lambda: self._outbox.open(opening, _encode(closing)))

    def checkpoint(self, closing: Summary) -> None:
        """Replace the summary that ends a session after a crash."""
        self._work.put(lambda: self._outbox.checkpoint(closing.session, _encode(closing)))

    def send(self, message: Event | Chunk) -> None:
        """Journal and send the next message of an open stream."""
        if isinstance(message, Chunk):
            leaf, is_last = "upload", message.is_last
        else:
            leaf, is_last = ("summary", True) if isinstance(message, Summary) else ("events", False)
        self._work.put(
            lambda: self._outbox.add(
                Message(message.session, message.seq, leaf, _encode(message)), is_last
            )
        )

    def show(self, live: Live) -> None:
        """Offer the latest picture; one that has not gone out yet is dropped."""
        self._live = live

    def reply(self, reply: Reply) -> None:
        """Answer a command."""
        self._health_at = 0.0  # its state has probably changed
        self._work.put(lambda: self._publish("reply", _encode(reply)))

    def close(self, patience: float) -> int:
        """Wait up to `patience` seconds for a monitor; return how many messages it still lacks."""
        deadline = time.monotonic() + patience * bool(self._connection)
        self._work.put(partial(setattr, self, "_deadline", deadline))
        self._thread.join()
        if self._connection:
            self._publish("status", b"stopped", retain=True)
            if self._connection.client.is_connected():
                self._in_flight[-1].wait_for_publish(0.5)
            self._connection.close()
        self._journal.close()
        return self._outbox.backlog

    def _run(self) -> None:
        while self._deadline is None or (
            self._outbox.backlog and time.monotonic() < self._deadline
        ):
            with suppress(Empty):
                self._work.get(timeout=_LIVE_EVERY / 2)()
            for _ in range(self._work.qsize()):
                self._work.get()()
            self._outbox.save()  # first, so that a monitor never has what a crash could take back
            if self._connection and self._connection.client.is_connected():
                self._transmit(self._connection)
        self._outbox.save(is_last_chance=True)
        self._lost = self._outbox.unsaved

    def _transmit(self, connection: Connection) -> None:
        was_waiting = bool(self._in_flight)
        while self._in_flight and self._in_flight[0].is_published():
            self._in_flight.popleft()
        if was_waiting and not self._in_flight:
            self._outbox.note_delivered()
        now = time.monotonic()
        for leaf, payload in self._outbox.due(_IN_FLIGHT - len(self._in_flight)):
            self._publish(leaf, payload)
        if now > self._sync_at and not self._in_flight and (awaited := self._outbox.awaited()):
            self._sync_at = now + _SYNC_AFTER
            self._publish("sync", _encode(Sync(awaited)))
        if connection.client.want_write():  # paho would queue these without end
            return
        if now > self._health_at:
            self._health_at, health = now + _HEALTH_EVERY, self.health()
            health.backlog, health.problem = (
                self._outbox.backlog,
                (self._outbox.problem or self._roster_problem or self.problem())[:500],
            )
            health = replace(health, instance=self._journal.instance, clock=time.time())
            health.roster = self._roster if self._on_roster else None
            connection.client.publish(f"{self._prefix}health", _encode(health))
        if now > self._live_at and (live := self._live):
            self._live, self._live_at = None, now + _LIVE_EVERY
            connection.client.publish(f"{self._prefix}live", _encode(live))

    def _publish(self, leaf: str, payload: bytes, retain: bool = False) -> None:
        if self._connection and self._connection.client.is_connected():
            sent = self._connection.client.publish(self._prefix + leaf, payload, 1, retain)
            sent.rc = MQTTErrorCode.MQTT_ERR_SUCCESS  # if the line has just gone, paho keeps it
            self._in_flight.append(sent)

    def _greet(self) -> None:
        assert self._connection
        leaves = ("ack", "signals", "cmd") if self._on_command else ("ack", "signals")
        self._connection.client.subscribe([(self._prefix + leaf, 1) for leaf in leaves])
        self._publish("status", b"online", retain=True)
        self._publish("info", self._info, retain=True)
        self._health_at, self._roster = 0.0, ""

    def _receive(self, message: MQTTMessage) -> None:
        if message.retain or len(message.payload) > 2 * messages.LARGEST_LESSON:
            return
        with suppress(ValueError, RecursionError, InputError):  # not ours to answer
            if message.topic.endswith("/cmd"):
                self._take_command(bytes(message.payload))
            elif message.topic.endswith("/signals"):
                self.on_signals(messages.signals_in(bytes(message.payload)))
            else:
                ack = msgspec.json.decode(message.payload, type=Ack)
                before = self._outbox.backlog
                self._outbox.acknowledge(ack)
                if self._outbox.backlog < before:
                    self._sync_at = time.monotonic() + _SYNC_AFTER / 4
                if ack.roster and self._on_roster:
                    self._take_roster(ack.roster, self._on_roster)

    def _take_roster(self, roster: Roster, on_roster: Callable[[Roster], None]) -> None:
        """A roster that cannot be kept is not confirmed, so the monitor goes on sending it."""
        try:
            on_roster(roster)
        except (InputError, OSError) as error:
            if not self._roster_problem:
                logging.getLogger(__name__).warning("the learners cannot be kept: %s", error)
            self._roster_problem = f"the learners cannot be kept: {error}"
        else:
            self._roster, self._roster_problem, self._health_at = roster.digest, "", 0.0
        self._has_roster.set()

    def _take_command(self, payload: bytes) -> None:
        name = msgspec.json.decode(payload, type=_Identified).id
        try:
            command: Command = msgspec.json.decode(payload, type=AnyCommand)
        except (ValueError, InputError) as error:
            return self.reply(Reply(name, str(error)))
        now = time.time()
        if name in self._obeyed:
            return self.reply(Reply(name, "this id was used before"))
        if not now < command.expires < now + _LONGEST_EXPIRY:
            return self.reply(Reply(name, "expired, or not due to expire within a day"))
        self._obeyed = {key: until for key, until in self._obeyed.items() if until > now}
        self._obeyed[name] = command.expires
        with suppress(sqlite3.Error):  # a full disk must not keep a session from starting
            self._journal.note_commands(self._obeyed)
        assert self._on_command
        return self._on_command(command)


class _Identified(msgspec.Struct):
    id: messages.Id
