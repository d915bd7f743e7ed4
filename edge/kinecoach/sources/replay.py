"""Playing recorded frames as a camera would deliver them."""

import time
from collections.abc import Callable, Iterable, Iterator

from kinecoach.motion.recording import Frame


def played(frames: Iterable[Frame], fast: bool, is_stopped: Callable[[], bool]) -> Iterator[Frame]:
    """Frame times count from 0."""
    start = time.monotonic()
    for frame in frames:
        while not (fast or is_stopped()) and (wait := start + frame.time - time.monotonic()) > 0:
            time.sleep(min(wait, 0.1))
        if is_stopped():
            return
        yield frame
