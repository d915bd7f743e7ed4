"""Telling systemd that the device is alive."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress


def with_heartbeat(is_stopped: Callable[[], bool]) -> Callable[[], bool]:
    """Return `is_stopped` with a heartbeat added, if systemd listens for one.

    The idle loop and the frame loop both call it, so a hang in either ends the beat.
    """
    address, due = os.environ.get("NOTIFY_SOCKET"), 0.0
    if not address:
        return is_stopped
    line = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    line.setblocking(False)

    def beating() -> bool:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 1
            with suppress(OSError):
                line.sendto(b"READY=1\nWATCHDOG=1", address.replace("@", "\0", address[0] == "@"))
        return is_stopped()

    return beating
