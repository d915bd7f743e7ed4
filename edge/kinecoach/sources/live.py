"""A camera that is kept running: restarted when it fails, and never behind."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from math import inf

from msgspec.structs import replace

from kinecoach.cameras import K4ABT, BodyFrame, CameraSettings
from kinecoach.cameras.process import body_frames
from kinecoach.errors import InputError
from kinecoach.formats.camera import CameraToRoom
from kinecoach.motion.recording import LONGEST_GAP, Frame

_RETRY = 1.0  # seconds

_log = logging.getLogger(__name__)


class LiveCamera:
    """A source that watches a camera from a thread, and keeps only its newest capture."""

    def __init__(self, name: str, settings: CameraSettings) -> None:
        self.problem = ""
        self._name, self._settings = name, settings
        self._tracker: str | None = None
        self._newest: tuple[BodyFrame, float] | None = None  # with when its clock was at 0
        self._changed = threading.Condition()
        self._is_closed = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def tracker(self) -> str:
        """Wait for the camera to name its tracker. Raise InputError while it does not work."""
        with self._changed:
            self._changed.wait_for(lambda: self._tracker or self.problem)
        if self.problem or not self._tracker:
            raise InputError(self.problem)
        return self._tracker

    def frames(self, is_stopped: Callable[[], bool]) -> Iterator[Frame]:
        """Yield the newest frames; while the camera is away, empty ones, so a session notices."""
        room, start = CameraToRoom(self._settings.height), time.monotonic()
        taken, latest = self._newest, -1.0
        while not is_stopped():
            with self._changed:
                self._changed.wait_for(lambda: self._newest is not taken, 1.1 * LONGEST_GAP)  # noqa: B023
                newest = self._newest
            if newest and newest is not taken:
                (capture, zero), taken = newest, newest
                start = zero + capture.time if latest < 0 else start
                frame = room.frame(capture._replace(time=zero + capture.time - start))
            else:
                frame = Frame.empty(0.0 if latest < 0 else time.monotonic() - start)
            if round(frame.time, 6) > latest:
                latest = round(frame.time, 6)
                yield frame.rounded()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()

    def _supervise(self) -> None:
        while not self._is_closed.is_set():
            # The camera's clock is steadier than ours, but starts anew with each connection.
            zero = inf
            try:
                is_closed = self._is_closed.is_set
                for tracker, capture in body_frames(self._name, self._settings, is_closed):
                    if self._tracker is None:  # from now on it is this one or none
                        self._settings = replace(
                            self._settings, tracker="k4abt" if tracker == K4ABT else "blazepose"
                        )
                    zero = min(zero, time.monotonic() - capture.time)
                    with self._changed:
                        self._tracker, self._newest, self.problem = (
                            tracker,
                            (capture, zero),
                            "",
                        )
                        self._changed.notify_all()
            except (ConnectionError, InputError) as error:
                if self._tracker and str(error) != self.problem:
                    _log.warning("%s; trying again", error)
                with self._changed:
                    self.problem = str(error)
                    self._changed.notify_all()
            self._is_closed.wait(_RETRY)
