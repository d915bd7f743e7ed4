"""Reading recordings, with one module per file format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.formats.amc import read_amc
from kinecoach.formats.conventions import FASTEST_RATE, SLOWEST_RATE
from kinecoach.formats.joint_table import read_joint_table
from kinecoach.formats.kinect_json import read_kinect_json
from kinecoach.formats.mocap import read_bvh, read_c3d, read_trc
from kinecoach.formats.options import ReadOptions
from kinecoach.formats.video import read_video
from kinecoach.motion.recording import Recording

__all__ = ["READERS", "ReadOptions", "read_recording", "recording_in_parts"]

_Reader = Callable[[Path, ReadOptions], Recording | Iterable[Recording]]
# By suffix: the reader, and the largest file in megabytes.
READERS: dict[str, tuple[_Reader, int]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), (read_joint_table, 4000)),
    ".json": (read_kinect_json, 2000),
    ".amc": (read_amc, 500),
    ".bvh": (read_bvh, 500),
    ".trc": (read_trc, 1000),
    ".c3d": (read_c3d, 2000),
    **dict.fromkeys((".mp4", ".mov", ".m4v", ".avi", ".webm", ".mkv"), (read_video, 1_000_000)),
}
LONGEST = 24 * 3600  # seconds


def read_recording(path: str | Path, options: ReadOptions | None = None) -> Recording:
    """Read one person in the room's coordinates, level but not yet cleaned, with time from 0.

    The file's suffix chooses the reader. Whatever is wrong with the file raises an InputError.
    """
    return Recording.joined(list(recording_in_parts(Path(path), options)))


def recording_in_parts(path: Path, options: ReadOptions | None = None) -> Iterator[Recording]:
    """Read as `read_recording` does, in parts. The first comes only once somebody has been seen."""
    with reading(path):
        if path.suffix.lower() not in READERS:
            raise InputError(f"not a kind of recording that can be read ({', '.join(READERS)})")
        reader, megabytes = READERS[path.suffix.lower()]
        if path.stat().st_size > megabytes * 1e6:
            raise InputError(f"larger than the {megabytes} MB that such a file can be")
        with np.errstate(all="ignore"):
            found = reader(path, options or ReadOptions())
        held: list[Recording] | None = []
        start, latest, count = None, -np.inf, 0
        for part in [found] if isinstance(found, Recording) else found:
            if not len(part):
                continue
            start = float(part.times[0]) if start is None else start
            part = replace(part, times=part.times - start).rounded()
            _check_clock(np.append(latest, part.times), count)
            latest, count = part.times[-1], count + len(part)
            if held is None:
                yield part
                continue
            held.append(part)
            if part.confidence.any():
                _check_rate(Recording.joined(held))
                yield from held
                held = None
        if held is not None:
            raise InputError(
                "nobody is in this recording" if count else "it holds fewer than two frames"
            )


def _check_clock(times: np.ndarray, earlier: int) -> None:
    advances = np.diff(times) > 0
    if not advances.all():
        raise InputError(f"time does not advance at frame {earlier + np.argmin(advances) + 1}")
    if times[-1] > LONGEST:
        raise InputError("its clock runs over more than the 24 hours that a recording can last")


def _check_rate(recording: Recording) -> None:
    if len(recording) < 2:
        raise InputError("it holds fewer than two frames")
    step = np.median(np.diff(recording.times))
    if step > 1.05 / SLOWEST_RATE:
        raise InputError(
            f"frames are {step:.3g} s apart, too slow to coach from "
            f"({SLOWEST_RATE} a second are needed)"
        )
    if step < 0.95 / FASTEST_RATE:
        raise InputError(
            f"it has more than {FASTEST_RATE} frames a second; if its clock is wrong, give --rate"
        )
