"""Videos and the Kinect's .mkv recordings, which a tracker turns into skeletons."""

import logging
import sys
from pathlib import Path

import click

from kinecoach.cameras import VIDEO, CameraSettings
from kinecoach.errors import InputError
from kinecoach.formats.camera import from_camera
from kinecoach.formats.containers import declared_size
from kinecoach.formats.options import ReadOptions
from kinecoach.motion.recording import Recording


def read_video(path: Path, options: ReadOptions) -> Recording:
    """Track a video. One that is cut off is refused, unless the options ask for what is left."""
    size, declared = path.stat().st_size, declared_size(path)
    flaw = (
        f"the video is cut off after {100 * size // declared}% of its bytes"
        if size < declared
        else ""
    )
    if flaw and not options.salvage:
        raise InputError(f"{flaw}; copy it again, or keep what there is with `kinecoach convert`")
    recording, seconds = _tracked(path, options.camera)
    end = float(recording.times.max(initial=0.0))
    # A trimmed video can claim a little more than it shows, so this is only a warning.
    if not flaw and end < 0.9 * seconds - 0.5:
        flaw = f"the video should last {seconds:.1f} s, and may be damaged"
    if flaw and len(recording):
        logging.getLogger(__name__).warning("%s: %s; it ends at %.1f s", path, flaw, end)
    return recording


def _tracked(path: Path, camera: CameraSettings) -> tuple[Recording, float]:
    """Return the recording, and the seconds that the file claims to last; 0 if unknown."""
    with path.open("rb") as file:
        is_kinect = b"K4A_" in file.read(1 << 16)  # its tags come first
    if is_kinect:
        from kinecoach.cameras.process import body_frames

        try:
            seen = list(body_frames(str(path.absolute()), camera))
        except ConnectionError as error:
            raise InputError(str(error)) from error
        return from_camera((capture for _, capture in seen), seen[0][0] if seen else ""), 0.0
    from kinecoach.cameras.video import declared_seconds, watch_file

    hidden = not sys.stderr.isatty()
    with click.progressbar(length=1000, label="Tracking", file=sys.stderr, hidden=hidden) as bar:
        watched = watch_file(path, camera, lambda done: bar.update(int(1000 * done) - bar.pos))
        return from_camera(watched, VIDEO), declared_seconds(path)
