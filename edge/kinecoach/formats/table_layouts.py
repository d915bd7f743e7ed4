"""Where a table keeps its numbers: a column for each coordinate, or a cell or line for a joint."""

import logging
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import dropwhile, islice
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinecoach.errors import InputError
from kinecoach.formats.conventions import skeletons_of
from kinecoach.formats.names import joints_among, plain
from kinecoach.formats.options import ReadOptions
from kinecoach.formats.table import Row, number, table_rows
from kinecoach.motion.recording import NO_OTHERS
from kinecoach.motion.skeleton import JOINT_COUNT, Array

SIGNAL, TRACKER = "signal:", "tracker:"  # columns of our own, with the name after the colon
OTHERS = "others:joints"  # its cell has 32 × 3 numbers for each other person, apart by spaces

_UNITS = {
    "s sec secs seconds": 1.0,
    "ms msec millis milliseconds": 1e-3,
    "us usec microseconds": 1e-6,
    "ns nsec nanoseconds": 1e-9,
}
_CLOCKS: dict[str, float | None] = dict.fromkeys(
    ("time", "timestamp", "t", "unixtime", "devicetimestamp")
)
_CLOCKS |= {
    name + unit: size
    for name in ("", *_CLOCKS)
    for units, size in _UNITS.items()
    for unit in units.split()
}
_UNIT_WORDS = {"", "m", "cm", "mm", *" ".join(_UNITS).split()}  # a row of units is passed over
_BODIES = ("bodyidx", "bodyindex", "bodyid", "body", "personid", "trackingid")
_JOINTS = ("jointname", "joint", "jointtype", "keypoint", "landmark", "marker", "bodypart", "name")
_FRAMES = ("frame", "frameid", "frameindex", "framenumber")
_FIELDS = {"x": 0, "y": 1, "z": 2, "c": 3, "conf": 3, "confidence": 3, "confidencelevel": 3}
_COLUMN = re.compile(r"(.*?)(?:pos|position)?(confidencelevel|confidence|conf|[xyzc])(?:m|cm|mm)?")
_MOST_NAMES = 1000


class Block(NamedTuple):
    """Some rows of a table, in the file's own units and axes."""

    clock: Array  # (T,) NaN if there is none
    bodies: Array  # (T,) ids; NaN if there are none
    fields: Array  # (T, 32, 4) x, y, z and confidence
    signals: dict[str, Array]
    others: list[Array]  # (N, 32, 3) for each row; empty if the table has nobody else


class Table:
    """An open table of joints, whose header shows its layout.

    A long table has a line for each joint, a packed one a cell for each joint, and any other a
    column for each coordinate.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._markers = path, options.markers
        wanted = "joints' names, such as pelvis_x; for markers, give --markers"
        self._rows = table_rows(path, self._is_header, wanted)
        self._header = next(self._rows)[1]
        self._rows = dropwhile(lambda row: {*map(plain, row[1])} <= _UNIT_WORDS, self._rows)
        self._names = [plain(cell.replace("µ", "u").replace("μ", "u")) for cell in self._header]
        self._clock, self._body = self._column(_CLOCKS), self._column(_BODIES)
        self.has_clock, self.has_bodies = self._clock is not None, self._body is not None
        self.unit = None if self._clock is None else _CLOCKS[self._names[self._clock]]
        self.is_long, self.is_packed = _is_long(self._names), not _coordinates(self._names)
        self.tracker = next(
            (cell[len(TRACKER) :] for cell in self._header if cell.startswith(TRACKER)), None
        )

    def blocks(self, size: int) -> Iterator[Block]:
        """Yield the rows in blocks of `size`. A long table comes as one block."""
        if self.is_long:
            yield self._long_block()
            return
        names, places = (self._header, None) if self.is_packed else self._wide_columns()
        joints = joints_among(names, self._markers)
        used = sorted({place for own in joints.values() for place in own})
        joints = {joint: [used.index(place) for place in own] for joint, own in joints.items()}
        signals = [i for i, cell in enumerate(self._header) if cell.startswith(SIGNAL)]
        columns = used if places is None else [c for c in places[used].ravel().tolist() if c >= 0]
        crowd = [i for i, cell in enumerate(self._header) if cell == OTHERS][:1]
        last = max(*columns, self._clock or 0, self._body or 0, *signals, *crowd)
        rows = self._whole_rows(last + 1)
        while chunk := list(islice(rows, size)):
            values = self._numbers(iter(chunk), signals, columns)
            others = [_people(cells[column], line) for column in crowd for line, cells in chunk]
            points = np.full((len(values), len(used), 4), np.nan)
            is_there = (
                np.array([[1, 1, 1, 0]] * len(used), bool) if places is None else places[used] >= 0
            )
            points[:, is_there] = values[:, 2 + len(signals) :]
            named = {
                self._header[c][len(SIGNAL) :]: values[:, 2 + i] for i, c in enumerate(signals)
            }
            others = others if any(map(len, others)) else []
            yield Block(values[:, 0], values[:, 1], skeletons_of(points, joints), named, others)

    def _is_header(self, cells: list[str]) -> bool:
        names = [plain(cell) for cell in cells]
        if coordinates := _coordinates(names):
            return _is_long(names) or bool(joints_among(list(coordinates), self._markers))
        return len(cells) > 5 and len(joints_among(cells, self._markers)) > 5

    def _wide_columns(self) -> tuple[list[str], np.ndarray]:
        """The points' names, and their columns (names, 4); −1 where there is none."""
        coordinates = _coordinates(self._names)
        names = list(coordinates)
        for places in joints_among(names, self._markers).values():
            for place in places:
                for axis, letter in enumerate("xyz"):
                    if (count := len(coordinates[names[place]][axis])) != 1:
                        flaw = "appears twice" if count else "is missing"
                        raise InputError(f"the column {names[place]}_{letter} {flaw}")
        return names, np.array(
            [[(own or [-1])[0] for own in fields] for fields in coordinates.values()]
        )

    def _long_block(self) -> Block:
        """A frame begins where the clock, frame number or body changes, or a joint recurs."""
        joint, frame, fields = (
            self._column(_JOINTS),
            self._column(_FRAMES),
            _coordinates(self._names)[""],
        )
        assert joint is not None
        keys = [column for column in (self._clock, self._body, frame) if column is not None]
        columns = [own[0] for own in fields if own]
        names: dict[str, int] = {}
        heads, values, key, seen = array("d"), array("d"), None, set[str]()
        for line, cells in self._whole_rows(max(joint, *keys, *columns) + 1):
            name, own = cells[joint], [cells[column] for column in keys]
            if own != key or name in seen:
                key, seen = own, set()
                heads.extend(self._head(line, cells))
            seen.add(name)
            values.extend((len(heads) // 2 - 1, names.setdefault(name, len(names))))
            values.extend(number(cells[column], line) for column in columns)
            if len(names) > _MOST_NAMES:
                raise InputError(f"it names more than {_MOST_NAMES} joints")
        joints = joints_among(list(names), self._markers)
        if names and not joints:
            raise InputError("none of its lines has a joint's name; for markers, give --markers")
        table, head = (
            np.frombuffer(values).reshape(-1, 2 + len(columns)),
            np.frombuffer(heads).reshape(-1, 2),
        )
        if len(head) * len(names) > 20 * len(table) + 10_000:
            raise InputError("its lines do not come frame by frame; sort them by time")
        points = np.full((len(head), len(names), 4), np.nan)
        points[table[:, 0].astype(int), table[:, 1].astype(int), : len(columns)] = table[:, 2:]
        return Block(head[:, 0], head[:, 1], skeletons_of(points, joints), {}, [])

    def _numbers(self, rows: Iterator[Row], signals: list[int], columns: list[int]) -> Array:
        """(T, n): the clock, the body, the signals and the coordinates."""
        values = array("d")
        for line, cells in rows:
            values.extend(
                [*self._head(line, cells), *(number(cells[column], line) for column in signals)]
            )
            if self.is_packed:
                values.extend(part for column in columns for part in _triple(cells[column], line))
                continue
            try:
                values.extend([float(cells[column] or "nan") for column in columns])
            except ValueError:
                values.extend([number(cells[column], line) for column in columns])
        return np.frombuffer(values).reshape(
            -1, 2 + len(signals) + len(columns) * (3 if self.is_packed else 1)
        )

    def _head(self, line: int, cells: list[str]) -> tuple[float, float]:
        clock = nan if self._clock is None else _time(cells[self._clock], line)
        return clock, nan if self._body is None else number(cells[self._body], line)

    def _whole_rows(self, width: int) -> Iterator[Row]:
        """A power cut ends a recording in mid-line, even in mid-number; all before that is good."""
        with self._path.open("rb") as file:
            file.seek(-1, 2)
            is_ended = file.read() in b"\r\n"
        count, (line, cells), before = 0, next(self._rows, (0, [])), [""] * width
        for following in self._rows:
            if len(cells) < width:
                raise InputError(f"line {line} is cut off after {len(cells)} of {width} cells")
            yield line, cells
            count, before, (line, cells) = count + 1, cells, following
        last = len(cells) - 1
        is_clipped = not is_ended and last == width - 1 and 2 * len(cells[last]) < len(before[last])
        is_clipped |= not is_ended and self._header[-1] == OTHERS
        if len(cells) >= width and not is_clipped:
            yield line, cells
        elif cells and count < 2:
            raise InputError(f"line {line} is cut off after {len(cells)} of {width} cells")
        elif cells:
            logging.getLogger(__name__).warning(
                "%s: line %d is cut off, left out", self._path, line
            )

    def _column(self, spellings: "dict[str, float | None] | tuple[str, ...]") -> int | None:
        return next((self._names.index(name) for name in spellings if name in self._names), None)


def _coordinates(names: list[str]) -> dict[str, list[list[int]]]:
    """By point, the columns of its x, y, z and confidence; only points with an x or a y."""
    points: dict[str, list[list[int]]] = {}
    for column, name in enumerate(names):
        if len(name) < 100 and (match := _COLUMN.fullmatch(name)):
            points.setdefault(match[1], [[], [], [], []])[_FIELDS[match[2]]].append(column)
    return {name: own for name, own in points.items() if sum(map(bool, own[:3])) > 1}


def _is_long(names: list[str]) -> bool:
    return any(name in names for name in _JOINTS) and all(_coordinates(names).get("", [[]])[:3])


def _triple(cell: str, line: int) -> list[float]:
    parts = re.split(r",\s+|\s+", cell.strip("()[] ")) if cell.strip() else [""] * 3
    if len(parts) != 3:
        raise InputError(f"line {line}: {cell[:40]!r} is not the three coordinates of a joint")
    return [number(part, line) for part in parts]


def _people(cell: str, line: int) -> Array:
    if not (parts := cell.split()):
        return NO_OTHERS
    if len(parts) % (3 * JOINT_COUNT):
        raise InputError(f"line {line}: {OTHERS} needs {3 * JOINT_COUNT} numbers for each person")
    people = np.array([number(part, line) for part in parts]).reshape(-1, JOINT_COUNT, 3)
    return np.where((np.abs(people) < 1e9).all(axis=-1, keepdims=True), people, nan)


def _time(cell: str, line: int) -> float:
    """A number, a date with its time, or a time of day."""
    if ":" in cell:
        for text in (cell.strip(), f"1970-01-01 {cell.strip()}"):
            with suppress(ValueError):
                moment = datetime.fromisoformat(text)
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if not abs(time := number(cell, line)) < 1e20:
        raise InputError(f"line {line} has no time")
    return time
