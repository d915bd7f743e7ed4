"""Videos and the Kinect's .mkv recordings, which a tracker turns into skeletons."""

import sys
from pathlib import Path

import click

from kinecoach.cameras import VIDEO
from kinecoach.errors import InputError
from kinecoach.formats.camera import from_camera
from kinecoach.formats.options import ReadOptions
from kinecoach.motion.recording import Recording


def read_video(path: Path, options: ReadOptions) -> Recording:
    camera = options.camera
    with path.open("rb") as file:
        is_kinect = b"K4A_" in file.read(1 << 16)  # its tags come first
    if is_kinect:
        from kinecoach.cameras.process import sights

        try:
            seen = list(sights(str(path.absolute()), camera))
        except ConnectionError as error:
            raise InputError(str(error)) from error
        return from_camera((sight for _, sight in seen), seen[0][0] if seen else "")
    from kinecoach.cameras.video import watch_file

    hidden = not sys.stderr.isatty()
    with click.progressbar(length=1000, label="Tracking", file=sys.stderr, hidden=hidden) as bar:
        return from_camera(
            watch_file(path, camera, lambda done: bar.update(int(1000 * done) - bar.pos)), VIDEO
        )
