"""Driving a coach from a source until it ends or the user stops it."""

import signal
from collections.abc import Callable, Iterable
from types import FrameType

from kinecoach.coaching.coach import Coach
from kinecoach.events import Event
from kinecoach.motion.recording import Frame

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_session(coach: Coach, frames: Iterable[Frame], emit: Callable[[Event], None]) -> None:
    """Ctrl-C or SIGTERM ends the session between two frames, so the summary is still whole."""
    is_busy = is_stopped = False

    def stop(_signal: int, _stack: FrameType | None) -> None:
        nonlocal is_stopped
        was_stopped, is_stopped = is_stopped, True
        if not (is_busy or was_stopped):
            raise KeyboardInterrupt  # out of the wait for the next frame

    handlers = {number: signal.signal(number, stop) for number in _STOP_SIGNALS}
    try:
        for frame in frames:
            is_busy = True
            for event in coach.step(frame):
                emit(event)
            is_busy = False
            if is_stopped:
                break
        is_busy = True
    except KeyboardInterrupt:
        pass
    try:
        for event in coach.finish():
            emit(event)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
