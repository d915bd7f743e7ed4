"""Playing recorded frames as a camera would deliver them."""

import time
from collections.abc import Iterable, Iterator

from kinecoach.motion.recording import Frame


def in_real_time(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Frame times count from 0."""
    start = time.monotonic()
    for frame in frames:
        time.sleep(max(0.0, start + frame.time - time.monotonic()))
        yield frame
