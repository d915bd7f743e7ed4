"""Reading tables of joints: our skeleton CSV, and the many that Kinect programs write."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from kinecoach.cameras import K4ABT, BodyFrame
from kinecoach.errors import InputError
from kinecoach.formats import conventions
from kinecoach.formats.camera import from_camera
from kinecoach.formats.options import ReadOptions
from kinecoach.formats.table_layouts import Block, Table
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_BLOCK = 600  # rows


def read_joint_table(path: Path, options: ReadOptions) -> Iterator[Recording]:
    """Read a table in parts, so that a long one needs little memory.

    A table in a camera's axes comes whole, since levelling needs all of it. Units and axes are
    settled on the first parts that show somebody.
    """
    table = Table(path, options)
    if not (table.has_clock or options.rate):
        raise InputError("there is no time column; give its frames a second with --rate")
    blocks, first = table.blocks(_BLOCK), []
    for block in blocks:
        first.append(block)
        if np.isfinite(_seen(block)[0][..., 0]).any(axis=1).sum() > 30:
            break
    if not first:
        return
    joints = np.concatenate([_seen(block)[0] for block in first])
    joints *= (metres := conventions.metres_per_unit(joints))
    is_kinects = table.has_bodies or table.is_packed or table.is_long
    up = conventions.up_axis(joints, options, "-y" if is_kinects else None)
    matrix = metres * conventions.to_room(joints, up, options).T
    unit = (
        1.0
        if options.rate
        else table.unit or conventions.seconds_per_tick(np.concatenate([b.clock for b in first]))
    )
    # The Kinect's confidences are 0, 1 and 2; ours run from 0 to 1.
    top = (
        2
        if (table.has_bodies and up == "-y") or any((b.fields[..., 3] > 1).any() for b in first)
        else 1
    )

    def parts() -> Iterator[tuple[Recording, Array]]:
        rows = 0
        for block in chain(first, blocks):
            joints, confidence = _seen(block)
            is_counted = options.rate and not (table.has_bodies and table.has_clock)
            times = (
                (np.arange(rows, rows + len(joints), 1.0))
                if is_counted
                else (block.clock - first[0].clock[0]) * unit
            )
            rows += len(joints)
            levels = np.nan_to_num(block.fields[..., 3] / top, nan=1.0).clip(0, 1) * confidence
            tracker = table.tracker or "unknown"
            part = Recording(times, joints, levels, tracker, block.signals, block.others)
            yield part.moved(lambda points: points @ matrix), block.bodies

    if not (up == "-y" or table.has_bodies):
        yield from (_at_rate(part, options.rate) for part, _ in parts())
        return
    captures = _body_frames(parts(), options.rate, is_level=up != "-y")
    yield from_camera(captures, table.tracker or (K4ABT if up == "-y" else "unknown"))


def _at_rate(part: Recording, rate: float | None) -> Recording:
    return replace(part, times=part.times / rate) if rate else part


def _seen(block: Block) -> tuple[Array, Array]:
    """Positions, NaN where a joint was not seen, and 1 or 0 for that."""
    joints = block.fields[..., :3]
    is_seen = (np.abs(joints) < 1e9).all(axis=-1) & ~(block.fields[..., 3] <= 0)
    # Exporters write zeros for what they did not see; only the pelvis can really be at the origin.
    zeros = (joints == 0).all(axis=-1)
    is_seen &= ~(zeros & (zeros.sum(axis=1, keepdims=True) > 1))
    return np.where(is_seen[..., None], joints, np.nan), is_seen.astype(np.float64)


def _body_frames(
    parts: Iterator[tuple[Recording, Array]], rate: float | None, is_level: bool
) -> Iterator[BodyFrame]:
    """Rows of one time are the bodies of one capture."""
    rows = (
        pair
        for part, ids in parts
        for pair in zip(part, np.nan_to_num(ids).clip(0, 1e18).tolist(), strict=True)
    )
    for count, (time, group) in enumerate(groupby(rows, lambda pair: pair[0].time)):
        bodies = {
            int(key): np.column_stack([frame.joints * (1000, -1000, -1000), frame.confidence])
            for frame, key in group
        }
        yield BodyFrame(count / rate if rate else time, bodies, (0, -1, 0) if is_level else None)
