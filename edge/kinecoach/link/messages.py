"""What travels over MQTT besides events. docs/messages.md describes the exchange.

A stream is a session's events or a recording's chunks: messages numbered from 1 under one id.
"""

import json
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kinecoach.events import LessonId
from kinecoach.learners.roster import LearnerId, Roster
from kinecoach.lesson.plan import Name
from kinecoach.lesson.prescription import Prescription

REPLAYED = b',"replayed":true}'  # ends a message that is history, in place of its last brace
LARGEST_MESSAGE = 4 << 20  # bytes
LARGEST_LESSON = 32 << 20

Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}\Z")]
Seq = Annotated[int, Meta(ge=0, lt=1 << 31)]
Signals = dict[str, object] | None  # a robot's message; None if it is no JSON object


def signals_in(payload: bytes) -> Signals:
    """Decode a robot's message. Unlike msgspec, `json` takes the NaN that Python programs send."""
    try:
        fields = json.loads(payload) if len(payload) <= LARGEST_MESSAGE else None
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


class Opening(Struct, kw_only=True):
    """An opening precedes a stream, and each repeat of it."""

    session: Id
    kind: Literal["session", "recording"] = "session"
    title: Name  # the lesson's or the demonstration's name
    checksum: Annotated[str, Meta(max_length=64)] = ""
    learner: Name | None = None
    learner_id: LearnerId | None = None  # if the device has it from a monitor
    of: Id | None = None  # the session that a recording shows
    age: Annotated[float, Meta(ge=0, le=1e9)] = 0.0  # seconds since it began
    is_dated: bool = True  # False if the clock was wrong, and the age is only a least one


class Chunk(Struct, tag_field="type", tag="chunk", kw_only=True):
    """A chunk is one numbered piece of a recording."""

    session: str
    seq: int = 0
    text: str = ""  # lines of skeleton CSV
    is_last: bool = False


class Sync(Struct):
    """A device asks what a monitor has, by naming the highest seq sent of each stream."""

    sent: Annotated[dict[Id, Seq], Meta(max_length=100)]


class Ack(Struct):
    """A monitor tells a device what it has stored, or gives it the roster."""

    stored: dict[str, Seq]  # the highest unbroken seq
    missing: list[str] = []  # the streams to send again from there
    roster: Roster | None = None


class Info(Struct):
    """A device names its version and its lessons."""

    kinecoach: Annotated[str, Meta(max_length=100)]
    lessons: Annotated[list[LessonId], Meta(max_length=1000)]
    takes_commands: bool = False


class Health(Struct, kw_only=True):
    """A device reports what it is doing, every two seconds."""

    state: Literal["idle", "coaching", "recording"] = "idle"
    session: Id | None = None
    tracker: Annotated[str, Meta(max_length=100)] = ""
    fps: float = 0.0
    drops: int = 0  # frames, in this session
    step_ms: float = 0.0
    backlog: int = 0  # messages that no monitor has acknowledged
    problem: Annotated[str, Meta(max_length=500)] = ""
    instance: Annotated[str, Meta(max_length=64)] = ""  # tells two devices of one id apart
    clock: float = 0.0  # the device's Unix time
    # The digest of the roster that it holds: empty to ask for one, and None if it takes none.
    roster: Annotated[str, Meta(max_length=64)] | None = None


class Command(Struct, tag_field="do", tag=str.lower, kw_only=True):
    """A command is carried out once, and only until it expires."""

    id: Id = "local"
    expires: float = 0.0  # Unix time, by the device's clock


class Start(Command, kw_only=True):
    """This command starts a session."""

    lesson: str
    learner: Name | None = None
    prescription: Prescription | None = None  # with none, the learner's last one holds
    record: bool = False


class Stop(Command):
    """This command ends the session or the recording that is under way."""


class Record(Command, kw_only=True):
    """This command records a demonstration for the monitor."""

    title: Name = "demonstration"


class Install(Command, kw_only=True):
    """This command gives a device a lesson, in place of any of the same name."""

    lesson: bytes  # the file, in base64


class Enrol(Command, kw_only=True):
    """This command offers a learner, with a prescription, on the device's own screen."""

    learner: Name
    prescription: Prescription = field(default_factory=Prescription)


class Forget(Command, kw_only=True):
    """This command removes a learner from the device."""

    learner: str


AnyCommand = Start | Stop | Record | Install | Enrol | Forget


class Reply(Struct):
    """A reply echoes a command's id, with the reason if the command was refused."""

    id: str
    error: str | None = None
