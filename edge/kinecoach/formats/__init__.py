"""Reading recordings, with one module per file format."""

from pathlib import Path

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.formats.amc import read_amc
from kinecoach.formats.joint_table import read_joint_table
from kinecoach.formats.kinect_json import read_kinect_json
from kinecoach.motion.recording import Recording

READERS = {
    ".csv": read_joint_table,
    ".tsv": read_joint_table,
    ".txt": read_joint_table,
    ".json": read_kinect_json,
    ".amc": read_amc,
}
SLOWEST_RATE = 10  # frames a second


def read_recording(path: Path) -> Recording:
    """One person in the room's coordinates, level but not yet cleaned; time starts at 0."""
    with reading(path):
        reader = READERS.get(path.suffix.lower())
        if reader is None:
            raise InputError(f"not a kind of recording that can be read ({', '.join(READERS)})")
        recording = reader(path)
        if len(recording) < 2:
            raise InputError("it holds fewer than two frames")
        if not np.isfinite(recording.joints).any():
            raise InputError("nobody is in this recording")
        steps = np.diff(recording.times)
        if not (steps > 0).all():
            raise InputError(f"time does not advance at frame {np.argmin(steps > 0) + 2}")
        if np.median(steps) > 1.05 / SLOWEST_RATE:
            raise InputError(
                f"frames are {np.median(steps):.3g} s apart, too slow to coach from "
                f"({SLOWEST_RATE} a second are needed; milliseconds need a column named time_ms)"
            )
    return recording.rounded()
