"""Data sets that are kept as gzipped skeleton CSV."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from kinecoach.formats import read_recording
from kinecoach.motion.recording import Recording


def read_gzipped(path: Path) -> Recording:
    """Read a recording as the commands would read it once it is unpacked."""
    with TemporaryDirectory() as folder:
        (copy := Path(folder, path.stem)).write_bytes(gzip.decompress(path.read_bytes()))
        return read_recording(copy)
