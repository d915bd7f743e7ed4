"""Ending a session between two frames, so that its summary is still whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Flag:
    """Unlike an Event it has no lock, so a signal handler can set it."""

    def __init__(self) -> None:
        self._is_set = False

    def set(self, *_: object) -> None:
        self._is_set = True

    def __call__(self) -> bool:
        return self._is_set


@contextmanager
def stop_signals() -> Iterator[Flag]:
    """Ctrl-C and SIGTERM set the flag."""
    flag = Flag()
    handlers = {
        number: signal.signal(number, flag.set) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield flag
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
