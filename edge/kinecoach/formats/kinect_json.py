"""The JSON of Microsoft's offline_processor sample."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from kinecoach.cameras import BodyFrame
from kinecoach.errors import InputError
from kinecoach.formats.camera import from_camera
from kinecoach.formats.options import ReadOptions
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import JOINT_COUNT, PAPER_JOINTS

_Millimetres = Annotated[float, msgspec.Meta(gt=-1e6, lt=1e6)]
_Int64 = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class _Body(msgspec.Struct):
    body_id: _Int64
    joint_positions: list[tuple[_Millimetres, _Millimetres, _Millimetres]]


class _Frame(msgspec.Struct):
    timestamp_usec: _Int64
    bodies: list[_Body]


class _File(msgspec.Struct):
    frames: list[_Frame]


def read_kinect_json(path: Path, _: ReadOptions) -> Recording:
    """Read the bodies in a file, follow one of them, and level the recording by that person."""
    try:
        frames = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_File).frames
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"not the JSON of the Kinect's offline_processor: {error}") from error
    except msgspec.DecodeError as error:
        raise InputError(f"cut off or not JSON: {error}") from error
    return from_camera(
        BodyFrame(frame.timestamp_usec / 1e6, {one.body_id: _body(one) for one in frame.bodies})
        for frame in frames
    )


def _body(body: _Body) -> np.ndarray:
    count = len(body.joint_positions)
    if count not in (JOINT_COUNT, len(PAPER_JOINTS)):
        raise InputError(f"a body has {count} joints; the Kinect's has 32, or 26 in early versions")
    joints = np.full((JOINT_COUNT, 3), np.nan)
    joints[slice(None) if count == JOINT_COUNT else list(PAPER_JOINTS)] = body.joint_positions
    return np.column_stack([joints, np.isfinite(joints[:, 0])])
