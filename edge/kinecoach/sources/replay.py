"""Playing recorded frames as a camera would deliver them."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from kinecoach.motion.recording import Frame, Recording


class Replay:
    """A source that plays a recording, at its own speed unless `fast`."""

    problem = ""

    def __init__(self, parts: Callable[[], Iterable[Recording]], fast: bool = False) -> None:
        """The first part is read now, so that a file's faults show before a session begins."""
        self._parts, self._fast = parts, fast
        rest = iter(parts())
        self._first = next(rest)
        self._rest: Iterator[Recording] | None = rest

    def tracker(self) -> str:
        return self._first.tracker

    def frames(self, is_stopped: Callable[[], bool]) -> Iterator[Frame]:
        """Yield the frames from the start, each when it is due."""
        rest, self._rest = self._rest, None
        parts = chain([self._first], rest) if rest else iter(self._parts())
        upcoming = next(parts)
        start = time.monotonic()
        for frame in chain(upcoming, chain.from_iterable(parts)):
            while (
                not (self._fast or is_stopped())
                and (wait := start + frame.time - time.monotonic()) > 0
            ):
                time.sleep(min(wait, 0.1))
            if is_stopped():
                return
            yield frame

    def close(self) -> None:
        pass
