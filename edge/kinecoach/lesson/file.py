"""The lesson, and its file: a fixed header with a checksum, then MessagePack."""

import struct
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from kinecoach.errors import InputError
from kinecoach.exercises.poses.keyframes import Example
from kinecoach.exercises.poses.model import shipped_model
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.teaching import key_frames_of
from kinecoach.exercises.rhythms.rhythm import Rhythm, with_ankles_zeroed
from kinecoach.exercises.tasks.spec import Task
from kinecoach.files import reading, replacing
from kinecoach.lesson.built_in import BUILT_IN
from kinecoach.lesson.plan import Plan
from kinecoach.motion.figure import Figure

VERSION = 2
LARGEST_FILE = 256 << 20  # bytes; some 50,000 experts
MOST_POSES, MOST_RHYTHMS, MOST_EXAMPLES = 500, 20, 5000


_SHIPPED_WITH_FORMAT_1 = "ca0e36032487f4280921b4a78ca5c4c84c350a330945ef53b0555b2aeda4e02f"
_MAGIC = b"KINECOACH-LESSON"
_HEADER = struct.Struct("<16sIQ32s")  # magic, version, length and SHA-256 of the rest
_NUMBER_TYPES = ("<f4", "<f8", "<i8", "<c16")
# Encoding a lesson again would add the fields of later versions, and so change its checksum.
# Its file is therefore kept under this key of its `__dict__`, which `replace` does not copy.
_STORED = "stored"


class Lesson(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    """A lesson holds a plan and all that is needed to coach it.

    Edit one with `msgspec.structs.replace`, never in place: the copy gets its own checksum.
    """

    plan: Plan
    tracker: str  # what recorded the teacher
    poses: list[Pose] = []  # names can repeat
    examples: list[Example] = []  # repetitions of the poses; format 1 has none
    model: bytes = b""  # ONNX; empty for the one that ships
    rhythms: list[Rhythm] = []
    task: Task | None = None
    workplace: Figure = {}  # the task's teacher in the room, for a picture of its zones

    def __post_init__(self) -> None:
        if len(self.poses) > MOST_POSES or len(self.rhythms) > MOST_RHYTHMS:
            raise InputError(f"a lesson holds up to {MOST_POSES} poses and {MOST_RHYTHMS} rhythms")
        if len(self.examples) > MOST_EXAMPLES:
            raise InputError(f"a lesson holds up to {MOST_EXAMPLES} repetitions")
        if not (self.plan.routine or self.task):
            raise InputError("the routine is empty")
        if self.task and not all(zone.center for zone in self.task.zones.values()):
            raise InputError("a zone of the task has no centre")
        if self.task and {aim.pose for aim in self.task.steps} - {None, *self.plan.practised}:
            raise InputError("the task needs its poses in the routine, under their taught names")
        names = [*{pose.name for pose in self.poses}, *(rhythm.name for rhythm in self.rhythms)]
        if len(names) > len({*names}):
            raise InputError("a rhythm needs a name of its own")
        if not {one.pose for one in self.examples} <= {pose.name for pose in self.poses}:
            raise InputError("the lesson has a repetition of a pose that it lacks")
        if {*names} != {*self.plan.movements} or not {*names} >= {*self.plan.practised}:
            raise InputError("the lesson's plan does not match its movements")

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def pose_model(self) -> bytes:
        """The model that notices the poses."""
        return self.own_model or shipped_model()

    @property
    def own_model(self) -> bytes:
        """The model that the teacher chose, if any. Format 1 kept a copy of the shipped one."""
        return b"" if sha256(self.model).hexdigest() == _SHIPPED_WITH_FORMAT_1 else self.model

    @property
    def pose_examples(self) -> list[Example]:
        """The examples. A pose that has no right one is judged against its demonstrations."""
        shown = {one.pose for one in self.examples if not one.mistake}
        bare = (pose for pose in self.poses if pose.name not in shown)
        return [Example(pose.name, key_frames_of(pose)) for pose in bare] + self.examples

    @property
    def checksum(self) -> str:
        """The SHA-256 in the header of the lesson's file, which is the lesson's identity."""
        digest: bytes = _HEADER.unpack_from(lesson_bytes(self))[-1]
        return digest.hex()


def lesson_bytes(lesson: Lesson) -> bytes:
    """Return the lesson's file. A lesson that was read from one gives back those very bytes."""
    stored: bytes | None = vars(lesson).get(_STORED)
    if stored:
        return stored
    body = _encoded(lesson)
    return _HEADER.pack(_MAGIC, VERSION, len(body), sha256(body).digest()) + body


def save_lesson(lesson: Lesson, path: str | Path) -> None:
    """Write a lesson's file, whole or not at all."""
    with replacing(Path(path)) as file:
        file.write(lesson_bytes(lesson))


def load_lesson(path_or_name: str | Path) -> Lesson:
    """Read a lesson's file, or the built-in lesson of that name."""
    path = Path(path_or_name)
    if not path.is_file():
        path = BUILT_IN.get(str(path_or_name), path)
    with reading(path):
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"larger than the {LARGEST_FILE >> 20} MB that a lesson can be")
        return lesson_in(path.read_bytes())


def lesson_in(content: bytes) -> Lesson:
    """Decode the content of a lesson's file, after checking that it is whole."""
    if not _MAGIC.startswith(content[: len(_MAGIC)]):
        raise InputError("not a lesson; `kinecoach teach` makes one from a recording")
    if len(content) < _HEADER.size:
        raise InputError("the lesson is cut off")
    _, version, length, digest = _HEADER.unpack_from(content)
    body = content[_HEADER.size :]
    if version > VERSION:
        raise InputError(f"a lesson of format {version}, which needs a newer kinecoach")
    if len(body) < length:
        raise InputError(f"the lesson is cut off after {len(body)} of {length} bytes")
    if not version or len(body) > length or sha256(body).digest() != digest:
        raise InputError("the lesson is damaged: its checksum does not match")
    try:
        lesson = msgspec.msgpack.decode(body, type=Lesson, dec_hook=_array_from)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"not a valid lesson: {error}") from error
    if version < 2:
        rhythms = [with_ankles_zeroed(rhythm) for rhythm in lesson.rhythms]
        lesson = msgspec.structs.replace(lesson, rhythms=rhythms)
    vars(lesson)[_STORED] = content
    return lesson


def _encoded(lesson: Lesson) -> bytes:
    return msgspec.msgpack.encode(lesson, enc_hook=lambda a: (a.dtype.str, a.shape, a.tobytes()))


def _array_from(_: type, fields: Any) -> np.ndarray:
    number_type, shape, content = fields
    if number_type not in _NUMBER_TYPES:
        raise ValueError("unknown number type")
    return np.frombuffer(content, number_type).reshape(shape)
