"""Tables with a row per frame: our skeleton CSV, and the Kinect's own with `PELVIS (x)` columns."""

import logging
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import replacing
from kinecoach.formats.camera import from_camera
from kinecoach.formats.table import Row, number, table_rows
from kinecoach.motion.following import Body
from kinecoach.motion.recording import Frame, Recording
from kinecoach.motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Array

_FIELDS = {"x": 0, "y": 1, "z": 2, "confidence": 3, "c": 3}
# Column names without case, spaces or punctuation -> place in a (32, 4) array.
_PLACES = {
    f"{spelling}{field}{unit}": joint * 4 + place
    for joint, name in enumerate(JOINT_NAMES)
    for spelling in (name.replace("_", ""), "".join(reversed(name.split("_"))))
    for field, place in _FIELDS.items()
    for unit in ("", "m", "cm", "mm")
}
_SECONDS_PER = {"": 1.0, "s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "usec": 1e-6}
_CLOCKS = {name + unit: s for name in ("time", "timestamp") for unit, s in _SECONDS_PER.items()}
_BODY_COLUMN = "bodyidx"  # marks the Kinect's layout: camera frame, millimetres, microseconds


def read_joint_table(path: Path) -> Recording:
    rows = table_rows(
        path,
        lambda cells: any(_plain(cell) in _PLACES for cell in cells),
        "a column for each coordinate of a joint, such as pelvis_x",
    )
    names = [_plain(cell) for cell in next(rows)[1]]
    clock = next((name for name in names if name in _CLOCKS), None)
    if clock is None:
        raise InputError("there is no time column")
    places = [_PLACES[name] for name in names if name in _PLACES]
    _check_columns(places)
    is_kinect = _BODY_COLUMN in names
    columns = [names.index(clock), names.index(_BODY_COLUMN if is_kinect else clock)]
    columns += [column for column, name in enumerate(names) if name in _PLACES]
    values = _read_numbers(path, rows, columns)

    times = values[:, 0] * (1e-6 if is_kinect and clock == "timestamp" else _CLOCKS[clock])
    fields = np.full((len(values), JOINT_COUNT * 4), np.nan)
    fields[:, places] = values[:, 2:]
    joints, confidence = np.split(fields.reshape(-1, JOINT_COUNT, 4), [3], axis=-1)
    # The Kinect's levels are 0, 1 and 2; ours run from 0 to 1.
    confidence = confidence[..., 0] / (2 if is_kinect or (confidence > 1).any() else 1)
    confidence = np.nan_to_num(confidence, nan=1.0).clip(0, 1)
    # Exporters write zeros for what they did not see; only the pelvis can really be at the origin.
    zeros = (joints == 0).all(axis=-1)
    confidence[zeros & (zeros.sum(axis=1, keepdims=True) > 1)] = 0
    confidence[~(np.abs(joints) < 1e9).all(axis=-1)] = 0
    joints = np.where(confidence[..., None] > 0, joints, np.nan)
    if not is_kinect:
        return Recording(times, joints * _metres_per_unit(joints), confidence)
    return from_camera(
        (time, [Body(values[row, 1], joints[row], confidence[row]) for row in same_time])
        for time, same_time in groupby(range(len(times)), key=lambda row: float(times[row]))
    )


def write_skeleton_csv(recording: Recording, path: Path) -> None:
    """Write the joints that were ever seen."""
    seen = np.flatnonzero(recording.confidence.any(axis=0)).tolist()
    with replacing(path) as file:
        file.write(skeleton_header(seen).encode())
        file.writelines(skeleton_line(frame, seen).encode() for frame in recording)


def skeleton_header(joints: Sequence[int] = range(JOINT_COUNT)) -> str:
    fields = ("x", "y", "z", "confidence")
    return ",".join(["time", *(f"{JOINT_NAMES[j]}_{f}" for j in joints for f in fields)]) + "\n"


def skeleton_line(frame: Frame, joints: Sequence[int] = range(JOINT_COUNT)) -> str:
    """As fine as `Recording.rounded`."""
    cells = np.column_stack([frame.joints, frame.confidence])[list(joints)].ravel().tolist()
    layout = "%.6f" + ",%.4f,%.4f,%.4f,%.2g" * len(joints) + "\n"
    return (layout % (frame.time, *cells)).replace("nan", "")


def _plain(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def _check_columns(places: list[int]) -> None:
    for joint in sorted({place // 4 for place in places}):
        for axis, letter in enumerate("xyz"):
            count = places.count(joint * 4 + axis)
            if count != 1:
                problem = "appears twice" if count else "is missing"
                raise InputError(f"the column {JOINT_NAMES[joint]}_{letter} {problem}")


def _read_numbers(path: Path, rows: Iterator[Row], columns: list[int]) -> Array:
    """The given columns of all rows, (T, len(columns)); the first of them is the clock."""
    values = array("d")
    width = max(columns) + 1
    for line, cells in rows:
        if len(cells) < width:
            if len(values) < 2 * len(columns) or next(rows, None) is not None:
                raise InputError(f"line {line} is cut off after {len(cells)} of {width} cells")
            # A power cut ends a recording in mid-line; all that came before is good.
            logging.getLogger(__name__).warning("%s: line %d is cut off, left out", path, line)
            break
        try:
            numbers = [float(cells[column] or "nan") for column in columns]
        except ValueError:
            numbers = [number(cells[column], line) for column in columns]
        if not abs(numbers[0]) < 1e19:
            raise InputError(f"line {line} has no time")
        values.extend(numbers)
    return np.frombuffer(values).reshape(-1, len(columns))


def _metres_per_unit(joints: Array) -> float:
    """Metres, centimetres or millimetres: the long bones of any person leave no doubt."""
    ends = [j for j, name in enumerate(JOINT_NAMES) if name.startswith(("knee", "ankle", "elbow"))]
    bones = np.linalg.norm(joints[:, ends] - joints[:, [PARENTS[end] for end in ends]], axis=-1)
    if not np.isfinite(bones).any():
        return 1.0
    length = float(np.nanmedian(bones))
    for scale in (1.0, 0.01, 0.001):
        if 0.1 < length * scale < 1.0:
            return scale
    raise InputError(f"limbs are {length:.3g} long, which fits neither m, cm nor mm")
