"""Motion capture with named points: BVH, C3D and TRC."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from kinecoach.errors import InputError
from kinecoach.formats import conventions
from kinecoach.formats.names import joints_among, plain
from kinecoach.formats.options import ReadOptions
from kinecoach.formats.table import number, table_rows
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array, Joint

_ADULT_BONE = 0.4  # metres
_POSE_JUMP = (
    0.15  # metres that the joints move, on average, from a calibration pose to the next frame
)


def read_bvh(path: Path, options: ReadOptions) -> Recording:
    """Read a BVH file.

    It names no unit. Unless m, cm or mm give an adult, the body is scaled to one.
    """
    import pybvh

    with _as_input_error("BVH"):
        motion = pybvh.read_bvh_file(path, world_up="+y", warn_on_world_up_disagreement=False)
        _restore_thorax(motion.nodes)
        names, points, step = (
            [node.name for node in motion.nodes],
            motion.node_positions(),
            motion.frame_time,
        )
    joints = _skeletons(names, points, options)
    length = conventions.bone_length(joints) or _ADULT_BONE
    fitting = (unit for unit in (1.0, 0.01, 0.001) if 0.3 < length * unit < 0.55)
    joints *= next(fitting, _ADULT_BONE / length)
    if len(joints) > 2 and np.nanmean(np.linalg.norm(joints[1] - joints[0], axis=-1)) > _POSE_JUMP:
        joints[0] = np.nan  # converters put a T-pose first
    return _recording(np.arange(len(joints)) * step, joints, options)


def _restore_thorax(nodes: Sequence[Any]) -> None:
    """The usual conversion of CMU's recordings drops the bone below the neck and both shoulders."""
    for node in nodes[1:]:
        children = getattr(node, "children", [])
        if len(children) == 3 and not any(child.offset.any() for child in children):
            for child in children:
                child.offset = node.offset


def read_c3d(path: Path, options: ReadOptions) -> Recording:
    """Read a C3D file's points. One that is cut off gives what there is, with a warning."""
    import c3d

    with path.open("rb") as file, _as_input_error("C3D"):
        reader = c3d.Reader(file)
        names, rate = (
            [str(name) for name in reader.point_labels][: reader.point_used],
            reader.point_rate,
        )
        _named(names, options)
        points = np.array([frame[1] for frame in reader.read_frames()], np.float64)
        positions = np.where(points[..., 3:4] < 0, np.nan, points[..., :3])
        times = np.arange(len(points)) / float(rate)
    if len(points) < reader.frame_count:
        logging.getLogger(__name__).warning("%s is cut off after %d frames", path, len(points))
    joints = _skeletons(names, positions, options)
    return _recording(times, joints * conventions.metres_per_unit(joints), options)


def read_trc(path: Path, options: ReadOptions) -> Recording:
    """Read a TRC file.

    It is read as a table, since TRC libraries split at any white space, which shifts markers past a
    gap.
    """
    rows = table_rows(
        path, lambda cells: [*map(plain, cells[:2])] == ["frame", "time"], "Frame# and Time"
    )
    names = [cell for cell in next(rows)[1][2:] if cell.strip()]
    _named(names, options)
    width, values = 1 + 3 * len(names), []
    for line, cells in rows:
        if cells[0].strip():  # the line of X1, Y1, Z1 has no frame
            values.append(
                np.array(
                    [number(cell, line) for cell in cells[1 : width + 1]]
                    + [np.nan] * (width + 1 - len(cells))
                )
            )
    table = np.array(values).reshape(-1, width)
    joints = _skeletons(names, table[:, 1:].reshape(len(table), len(names), 3), options)
    return _recording(table[:, 0], joints * conventions.metres_per_unit(joints), options)


def _named(names: Sequence[str], options: ReadOptions) -> dict[int, list[int]]:
    joints = joints_among(names, options.markers)
    if not {Joint.HIP_LEFT, Joint.HIP_RIGHT} <= {*joints}:
        examples = ", ".join(name.strip()[:30] for name in names[:3])
        lack = "no names for the hips" if joints else "no joint names"
        raise InputError(
            f"its markers have {lack} ({examples}, …); say which is which with --markers"
        )
    return joints


def _skeletons(names: Sequence[str], points: Array, options: ReadOptions) -> Array:
    zeros = (
        np.count_nonzero(points, axis=-1) == 0
    )  # what labs write for a hidden marker; a root may be there too
    zeros[:, 0] &= zeros.sum(axis=1) > 1
    is_seen = (np.abs(points).max(axis=-1) < 1e9) & ~zeros
    return conventions.skeletons_of(
        np.where(is_seen[..., None], points, np.nan), _named(names, options)
    )


def _recording(times: Array, joints: Array, options: ReadOptions) -> Recording:
    matrix = conventions.to_room(joints, conventions.up_axis(joints, options, may_be="z"), options)
    times = np.arange(len(times)) / options.rate if options.rate else times
    return Recording.from_joints(times, joints @ matrix.T, "mocap")


@contextmanager
def _as_input_error(kind: str) -> Iterator[None]:
    """These libraries answer a damaged file with any kind of error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, OSError):
        raise
    except Exception as error:
        raise InputError(f"not a whole {kind} file ({str(error)[:120]})") from error
