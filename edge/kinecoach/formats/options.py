"""What a user can tell a reader that the file itself does not say."""

from typing import NamedTuple

from kinecoach.cameras import CameraSettings

AXES = ("y", "z", "x", "-y", "-z", "-x")


class ReadOptions(NamedTuple):
    """How to read a recording. The defaults leave everything to the file."""

    rate: float | None = None  # frames a second, for a file with no clock
    up: str | None = None  # one of AXES; -y is a camera's frame, which is then levelled
    left_handed: bool = False
    markers: dict[str, list[str]] | None = None  # by joint: it is their midpoint
    camera: CameraSettings = CameraSettings()
    salvage: bool = False  # read what there is of a video that is cut off, with a warning
