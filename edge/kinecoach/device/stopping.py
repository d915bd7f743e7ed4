"""Ending a session between two frames, so that its summary is still whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Flag:
    """Unlike an Event a flag has no lock, so a signal handler can set it. Call it to read it."""

    def __init__(self) -> None:
        self._is_set = False

    def set(self, *_: object) -> None:
        """Set the flag for good."""
        self._is_set = True

    def __call__(self) -> bool:
        """Say whether the flag has been set."""
        return self._is_set


@contextmanager
def stop_signals() -> Iterator[Flag]:
    """Yield a flag that is set by Ctrl-C, by SIGTERM, and when the terminal hangs up."""
    flag, numbers = Flag(), [signal.SIGINT, signal.SIGTERM]
    # Under nohup the user has asked to go on without the terminal.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    handlers = {number: signal.signal(number, flag.set) for number in numbers}
    try:
        yield flag
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
