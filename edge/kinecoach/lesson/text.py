"""Plans and prescriptions as TOML."""

from pathlib import Path
from typing import TypeVar

import msgspec

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.lesson.plan import Plan

T = TypeVar("T")

_LARGEST = 1 << 20  # bytes
_GUIDE = """\
# A lesson's plan. To rename a movement, change only its `name`.
# side:       "shown", "left", "right" or "either"
# ignore:     angles, such as ["arms", "left_knee_flexion"]
# watch:      angles that must stay steady even if they do no work
# tolerances: degrees by angle, such as knee_flexion = 10
# wording:    your own cues, such as "knee_flexion more" = "Sit deeper"

"""


def plan_as_text(plan: Plan) -> str:
    return _GUIDE + msgspec.toml.encode(plan).decode()


def from_text(text: str, kind: type[T]) -> T:
    try:
        return msgspec.toml.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(str(error).replace("`$.", "`")) from error


def read_toml(path: Path, kind: type[T]) -> T:
    with reading(path):
        if path.stat().st_size > _LARGEST:
            raise InputError("larger than the 1 MB that such a file can be")
        return from_text(path.read_text(encoding="utf-8-sig"), kind)
