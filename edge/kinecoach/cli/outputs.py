"""What a command may write over: only a file that it can make again, unless given `--force`.

Files are told by their content, since a name or a suffix may be a slip of the hand.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from itertools import takewhile
from math import inf
from pathlib import Path

import click

from kinecoach.errors import InputError
from kinecoach.formats import ReadOptions
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.plan import Movement, Rules
from kinecoach.sources import open_source

# Says of an existing file whether writing over it loses nothing.
Replaceable = Callable[[Path], bool]

FORCE = "kinecoach.force"  # the key of `--force` in click's context
_LOOKED_AT = 8 << 20  # bytes at the start of a file


def protect(output: Path, is_replaceable: Replaceable, *inputs: Path | None) -> None:
    """Refuse to go on if writing `output` would lose something. Not even force costs an input."""
    if not output.is_file():
        return
    if any(path.exists() and output.samefile(path) for path in filter(None, inputs)):
        raise InputError(f"{output} is an input; choose another name for the output")
    is_forced = click.get_current_context().meta.get(FORCE)
    if not (is_forced or output.stat().st_size == 0 or is_replaceable(output)):
        raise InputError(
            f"{output} holds something that this command cannot make again; "
            "choose another name, or replace it with --force"
        )


def protect_lesson(output: Path, *inputs: Path | None, is_taught: bool = False) -> None:
    """Protect a lesson and its picture. Teaching anew would not bring a coach's rules back."""
    protect(output, _is_unedited_lesson if is_taught else LESSON, *inputs)
    protect(picture_of(output), _LESSON_PICTURE, *inputs)


def picture_of(lesson: Path) -> Path:
    """Return the path of the picture that goes beside a lesson."""
    return lesson.with_name(f"{lesson.name}.svg")


def matching(pattern: bytes) -> Replaceable:
    """Tell a kind of file by a regular expression for its start."""
    return lambda path: bool(re.match(pattern, _start_of(path), re.DOTALL))


def repeated_in(lines: Callable[[], Iterable[str]]) -> Replaceable:
    """Accept a file only if the lines that are about to be written hold all of it again."""

    def is_repeated(path: Path) -> bool:
        with path.open("rb") as file:
            for line in map(str.encode, lines()):
                if not line.startswith(old := file.read(len(line))):
                    return False
                if not old:
                    break
            return not file.read(1)

    return is_repeated


def recorded_from(
    name: str,
    options: ReadOptions,
    layout: Callable[[str], SkeletonCsv],
    is_task: bool = False,
    seconds: float = inf,
) -> Replaceable:
    """Accept an earlier recording of this same file or simulation; never one of a camera."""

    def lines() -> Iterable[str]:
        if name not in ("kinect", "webcam"):
            with closing(open_source(name, options, True, is_task)) as source:
                table = layout(source.tracker())
                yield table.header
                frames = takewhile(lambda frame: frame.time < seconds, source.frames(bool))
                yield from map(table.line, frames)

    return repeated_in(lines)


def is_backup(path: Path) -> bool:
    """Say whether a file is a monitor's backup, which a newer one may take the place of."""
    with suppress(zlib.error):
        gzip = zlib.decompressobj(wbits=31)
        return gzip.decompress(_start_of(path), 64).startswith(b'["kinecoach-backup"')
    return False


def _is_unedited_lesson(path: Path) -> bool:
    try:
        plan = load_lesson(path).plan
    except InputError:
        return False
    has_rules = any(one != Movement(name=one.name) for one in plan.movements.values())
    return not has_rules and plan.everywhere == Rules() and plan.strictness == 1


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LOOKED_AT)


LESSON = matching(rb"KINECOACH-LESSON")
TRAINED_MODEL = matching(rb'.{8}\{"__metadata__":\{"kinecoach":')
CHECKPOINT = matching(rb'.{8}\{"__metadata__":\{"(run|done)":')
ONNX_MODEL = matching(rb"\x08.*kinecoach\.version")
TRACKER_NOTICE = matching(rb"These networks are BlazePose")
REPORT = matching(rb"\s*<!doctype html>.{,400}: report</title>")
REPORT_TABLE = matching(
    rb"session,(time,(pose,side|rhythm,period|trunk_flexion)|pose,angle,attempts),"
)
SKELETON_CSV = matching(rb"time,")
OPENSIM_EXPORT = matching(
    rb"PathFileType\t4\t\(X/Y/Z\)\tkinecoach\.trc\n"
    rb"|Coordinates\nversion=1\nnRows=\d+\nnColumns=\d+\ninDegrees=yes\nendheader\n"
)
EVALUATION = matching(
    rb"model,(pose,|person,)?recall,|model,other,score,|representation,k=1|run,runner,period,angle,"
    rb"|\x89PNG.{,100}Matplotlib"
)
_LESSON_PICTURE = matching(rb'<svg xmlns=[^>]* stroke-linecap="round" style="background:#fff">')
