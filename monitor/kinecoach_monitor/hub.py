"""The monitor's end of the link: it stores, acknowledges, and passes on what is live."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import Literal
from uuid import uuid4

import msgspec
from msgspec.structs import replace
from paho.mqtt.client import MQTTMessage
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from kinecoach.errors import InputError
from kinecoach.events import Event
from kinecoach.events.live import Live
from kinecoach.link.address import ROOT, checked_id, topic
from kinecoach.link.client import Connection
from kinecoach.link.messages import (
    LARGEST_MESSAGE,
    REPLAYED,
    Ack,
    Command,
    Health,
    Info,
    Opening,
    Reply,
    Sync,
)
from kinecoach_monitor.fleet import MOST_DEVICES, Device
from kinecoach_monitor.rosters import Rosters
from kinecoach_monitor.store import history, schema
from kinecoach_monitor.store.database import Database
from kinecoach_monitor.store.intake import Envelope, Intake, Item, Numbered

Watcher = Callable[[str, object], None]  # takes "live", "event" or "history", and the thing

_LEAVES = ("opening", "events", "summary", "upload", "sync", "status", "info", "health", "reply")
_BATCH = 1000
_MOST_WAITING = 256 << 20  # bytes; beyond this, messages are dropped and devices send them again
_PATIENCE = 10.0  # seconds for a reply, and until a command expires

_log = logging.getLogger(__name__)


class Hub:
    """A hub listens to all devices on one broker, and commands them."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self.connection, self._database = connection, database
        self.dropped = 0  # malformed or oversized messages
        self.problem = ""
        self.observers: list[Callable[[str, Event], None]] = []  # of each newly stored event
        with database.reading() as db:
            self.devices = {
                name: Device(name, seen) for name, seen in db.execute(select(schema.devices))
            }
        self._inbox: Queue[tuple[str, Item, bool] | None] = Queue()
        self._received = self._taken = 0  # bytes; each has one thread that writes it
        self._watchers: dict[str, list[Watcher]] = {}
        self._replies: dict[tuple[str, str], Future[Reply]] = {}
        self._listening = threading.Event()
        self.rosters = Rosters(database, self._acknowledge)
        self._roster_work = ThreadPoolExecutor(1)  # a backlog of events must not delay a limit

    @contextmanager
    def running(self) -> Iterator[None]:
        """Listen and store until the block ends."""
        thread = threading.Thread(target=self._store_all, daemon=True)
        thread.start()
        self.connection.client.on_subscribe = lambda *_: self._listening.set()
        self.connection.start(self._subscribe, self._receive)
        self._listening.wait(1)
        try:
            yield
        finally:
            self._inbox.put(None)
            thread.join()
            self._roster_work.shutdown(cancel_futures=True)
            self.connection.close()

    @contextmanager
    def watching(self, device: str, watcher: Watcher) -> Iterator[None]:
        """Pass a device's pictures and events to a watcher. Only one thread may use this.

        The pictures of a device that nobody watches go no further than the broker.
        """
        self._watchers[device] = [*self._watchers.get(device, []), watcher]
        self.connection.client.subscribe(topic(device, "live"))
        try:
            yield
        finally:
            self._watchers[device] = [one for one in self._watchers[device] if one is not watcher]
            if not self._watchers[device]:
                del self._watchers[device]
                self.connection.client.unsubscribe(topic(device, "live"))

    def command(self, name: str, command: Command) -> None:
        """Return once the device has done it, or raise InputError with the reason why not."""
        device = self.devices.get(name)
        if not (device and device.is_online and self.connection.client.is_connected()):
            raise InputError(f"{name} is not connected; check its power and its network")
        if device.has_twin:
            raise InputError(f"two devices call themselves {name}; give one another id first")
        if not (device.info and device.info.takes_commands):
            raise InputError(f"{name} takes no commands; start it with `kinecoach serve`")
        command = replace(command, id=uuid4().hex, expires=device.clock + _PATIENCE)
        reply = self._replies[name, command.id] = Future()
        try:
            self.connection.client.publish(topic(name, "cmd"), msgspec.json.encode(command), 1)
            if error := reply.result(_PATIENCE).error:
                raise InputError(f"{name} refuses: {error}")
        except TimeoutError:
            raise InputError(f"{name} did not answer; look at its state, and try again") from None
        finally:
            del self._replies[name, command.id]

    def share_roster(self) -> list[str]:
        """Tell all devices of a change to learners or lessons, and return those not reached."""
        return self.rosters.share(list(self.devices.values()))

    def _subscribe(self) -> None:
        watched = [(topic(device, "live"), 0) for device in list(self._watchers)]
        self.connection.client.subscribe([(f"{ROOT}/+/{leaf}", 1) for leaf in _LEAVES] + watched)

    def _receive(self, message: MQTTMessage) -> None:
        try:
            _, _, name, leaf = message.topic.split("/")
            is_welcome = name in self.devices or len(self.devices) < MOST_DEVICES
            if len(message.payload) > LARGEST_MESSAGE or not is_welcome:
                raise ValueError("too much")
            self._route(checked_id(name), leaf, message)
        except (ValueError, RecursionError, InputError):
            self.dropped += 1

    def _route(self, name: str, leaf: str, message: MQTTMessage) -> None:
        payload, decode = bytes(message.payload), msgspec.json.decode
        device = self.devices.get(name) or Device(name)
        if leaf == "status":
            device.note_status(msgspec.convert(payload.decode(), _Status))
        elif leaf == "info":
            device.info = decode(payload, type=Info)
        elif leaf == "health":
            device.note_health(decode(payload, type=Health))
            if device.health.roster is not None:
                with suppress(RuntimeError):  # shutting down
                    self._roster_work.submit(self.rosters.answer, device)
        elif leaf == "live":
            self._tell(name, "live", decode(payload, type=Live))
        elif leaf == "reply":
            reply = decode(payload, type=Reply)
            if (waiting := self._replies.get((name, reply.id))) and not waiting.done():
                waiting.set_result(reply)
        else:
            is_history = message.retain or payload.endswith(REPLAYED)
            item = _item(leaf, payload, is_history)
            if self._received - self._taken < _MOST_WAITING:
                self._received += _size(item)
                self._inbox.put((name, item, is_history))
        if name not in self.devices:
            self.devices = self.devices | {name: device}  # pages may be going through the old one
            self._inbox.put((name, Sync({}), False))

    def _store_all(self) -> None:
        is_running = True
        while is_running:
            batch = [self._inbox.get()]
            with suppress(Empty):
                while len(batch) < _BATCH:
                    batch.append(self._inbox.get_nowait())
            is_running = None not in batch
            self._store([one for one in batch if one])

    def _store(self, batch: list[tuple[str, Item, bool]]) -> None:
        self._taken += sum(_size(item) for _, item, _ in batch)
        try:
            with self._database.writing() as db:
                intake = Intake(db, [(name, item) for name, item, _ in batch])
        except SQLAlchemyError as error:  # nothing is acknowledged, so devices keep it all
            problem = f"the database cannot be written: {getattr(error, 'orig', error)}"
            if problem != self.problem:
                _log.warning("%s", problem)
            self.problem = problem
            time.sleep(0.5)
            return
        self.problem = ""
        self.dropped += intake.refused
        old = {id(item) for _, item, is_history in batch if is_history}
        for name, item in intake.new:
            if (self.observers or name in self._watchers) and (
                event := history.event_in(item.body)
            ):
                self._tell(name, "history" if id(item) in old else "event", event)
                for observer in self.observers:
                    observer(name, event)
        for name, ack in intake.acks.items():
            if ack.stored:  # one that is lost is made good by the device's next Sync
                self._acknowledge(name, ack)

    def _acknowledge(self, device: str, ack: Ack) -> None:
        self.connection.client.publish(topic(device, "ack"), msgspec.json.encode(ack))

    def _tell(self, device: str, kind: str, thing: object) -> None:
        for watcher in self._watchers.get(device, []):
            watcher(kind, thing)


_Status = Literal["online", "stopped", "offline"]


def _item(leaf: str, payload: bytes, is_history: bool) -> Item:
    if leaf == "opening":
        return msgspec.json.decode(payload, type=Opening)
    if leaf == "sync":
        return msgspec.json.decode(payload, type=Sync)
    if payload.endswith(REPLAYED):
        payload = payload.removesuffix(REPLAYED) + b"}"
    msgspec.json.decode(payload)  # all of it must be JSON, with finite numbers
    return Numbered(msgspec.json.decode(payload, type=Envelope), payload.decode(), not is_history)


def _size(item: Item) -> int:
    return len(item.body) + 500 if isinstance(item, Numbered) else 0
