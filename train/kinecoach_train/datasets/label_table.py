"""The table of marks: recording, person, pose, time and mark, with a row for each attempt."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.formats import read_recording
from kinecoach.formats.table import number, table_rows
from kinecoach.tables import text_of, write_table
from kinecoach_train.datasets.labelled import Labelled, Mark

COLUMNS = ("recording", "person", "pose", "time", "mark")
_NONE = "none"
_SPELLINGS = {"time (s)": "time", "time_s": "time", "seconds": "time", "file": "recording"}


class Entry(NamedTuple):
    """One recording's rows. With no marks it has one row without a pose, to name its person."""

    person: str
    marks: list[Mark]
    is_empty: bool = False  # somebody has said that it holds no attempt; its `mark` is `none`


def read_label_table(path: Path, *, to_rewrite: bool = False) -> dict[str, Entry]:
    """Read a table's entries, keyed by each recording's path from the data folder."""
    entries: dict[str, Entry] = {}
    spellings: dict[tuple[int, str], str] = {}  # Anna and ANNA are one person
    with reading(path):
        rows = table_rows(
            path, lambda cells: set(COLUMNS[:4]) <= set(_names(cells)), ", ".join(COLUMNS)
        )
        names = _names(next(rows)[1])
        if "mark" not in names:
            raise InputError("add a column `mark` that says `onset` or `climax` in each row")
        if to_rewrite and (extra := set(names) - {*COLUMNS, ""}):
            raise InputError(
                f"saving marks here would lose the column {min(extra)}; choose another -o"
            )
        for line, cells in rows:
            row = dict(zip(names, cells, strict=False))
            name, person, pose, time, kind = (text_of(row.get(c, "").strip()) for c in COLUMNS)
            person, pose = (
                spellings.setdefault((column, normalize("NFKC", text).casefold()), text)
                for column, text in enumerate((person, pose))
            )
            if not name or not person:
                raise InputError(f"line {line} needs a recording and a person")
            name = name.replace("\\", "/")
            entry = entries.setdefault(name, Entry(person, []))
            if entry.person != person:
                raise InputError(f"line {line}: {name} was given to {entry.person} before")
            if pose or time:
                entry.marks.append(_mark(pose, number(time, line), kind.lower(), line))
            is_empty = (entry.is_empty or kind.lower() == _NONE) and not entry.marks
            entries[name] = entry._replace(is_empty=is_empty)
    return entries


def write_label_table(entries: dict[str, Entry], path: Path) -> None:
    """Write a whole table, or nothing."""

    def rows() -> Iterable[tuple[object, ...]]:
        for name, (person, marks, is_empty) in entries.items():
            yield from ((name, person, *mark) for mark in sorted(marks, key=lambda m: m.time))
            if not marks:
                yield name, person, "", "", _NONE if is_empty else ""

    write_table(path, COLUMNS, rows())


def read_labelled_folder(folder: Path, table: Path) -> list[Labelled]:
    """Read the recordings that have marks, or that are said to hold no attempt."""
    takes = []
    for name, (person, marks, is_empty) in read_label_table(table).items():
        if not (marks or is_empty):
            logging.getLogger(__name__).warning(
                "%s has no marks, and is left out; if it holds no attempt, give it the mark `none`",
                name,
            )
            continue
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{table}: {name} is outside {folder}")
        recording = read_recording(folder / name)
        marks = sorted(marks, key=lambda mark: mark.time)
        if marks and marks[-1].time > recording.times[-1] + 0.1:
            raise InputError(
                f"{table}: {name} lasts {recording.times[-1]:.1f} s, but has a mark at "
                f"{marks[-1].time:g}; times are in seconds"
            )
        takes.append(Labelled(name, person, recording, marks))
    return takes


def _names(cells: list[str]) -> list[str]:
    return [_SPELLINGS.get(name, name) for name in (cell.strip().lower() for cell in cells)]


def _mark(pose: str, time: float, kind: str, line: int) -> Mark:
    if not pose or not 0 <= time < 1e7:
        raise InputError(f"line {line} needs a pose and a time in seconds")
    if kind not in ("onset", "climax"):
        raise InputError(f"line {line}: the mark must be `onset` or `climax`")
    return Mark(pose, time, "onset" if kind == "onset" else "climax")
