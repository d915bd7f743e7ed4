"""Keeping a session's frames as skeleton CSV, off the frame loop."""

import logging
import os
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from kinecoach.errors import InputError
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.link.messages import Chunk, Opening
from kinecoach.link.uplink import Uplink
from kinecoach.motion.recording import Frame

_BATCH = 3  # frames, which is what a crash can cost
_SYNC_EVERY = 10  # batches, which is what a power cut can cost


class Recorder:
    """A recorder turns frames into lines of CSV, and writes them from a thread of its own."""

    def __init__(self, write: Callable[[str, bool], None], layout: SkeletonCsv) -> None:
        """Start the thread. `write` takes some lines, and whether they are the last."""
        self.has_failed = False
        self._write, self._layout = write, layout
        self._frames: SimpleQueue[Frame | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @classmethod
    def to_file(cls, path: Path, layout: SkeletonCsv) -> Self:
        """Return a recorder that writes a skeleton CSV file, in place of any that is there."""
        try:
            file = path.open("wb", buffering=0)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error

        batches = count()

        def write(text: str, is_last: bool) -> None:
            file.write(text.encode())
            if is_last or next(batches) % _SYNC_EVERY == 0:
                os.fsync(file.fileno())
            if is_last:
                file.close()

        return cls(write, layout)

    @classmethod
    def to_monitor(cls, uplink: Uplink, opening: Opening, layout: SkeletonCsv) -> Self:
        """Return a recorder that sends its lines to the monitor, through the journal."""
        name, numbers = opening.session, count(1)
        uplink.open(opening, Chunk(session=name, is_last=True))
        return cls(
            lambda text, is_last: uplink.send(
                Chunk(session=name, seq=next(numbers), text=text, is_last=is_last)
            ),
            layout,
        )

    def add(self, frame: Frame) -> None:
        """Queue a frame, without waiting."""
        if not self.has_failed:
            self._frames.put(frame)

    def close(self) -> None:
        """Write what is still queued, and wait until that is done."""
        self._frames.put(None)
        self._thread.join()

    def _run(self) -> None:
        lines = [self._layout.header]
        try:
            while (frame := self._frames.get()) is not None:
                lines.append(self._layout.line(frame))
                if len(lines) >= _BATCH:
                    self._write("".join(lines), False)
                    lines = []
            self._write("".join(lines), True)
        except OSError as error:
            self.has_failed = True
            logging.getLogger(__name__).warning("the recording has stopped: %s", error.strerror)
