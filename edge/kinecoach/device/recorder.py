"""Keeping a session's frames as skeleton CSV, off the frame loop."""

import logging
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from kinecoach.errors import InputError
from kinecoach.formats.joint_table import skeleton_header, skeleton_line
from kinecoach.link.messages import Chunk, Opening
from kinecoach.link.uplink import Uplink
from kinecoach.motion.recording import Frame

_BATCH = 3  # frames, which is what a crash can cost


class Recorder:
    def __init__(self, write: Callable[[str, bool], None]) -> None:
        """`write` takes some lines, and whether they are the last."""
        self.has_failed = False
        self._write = write
        self._frames: SimpleQueue[Frame | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @classmethod
    def to_file(cls, path: Path) -> Self:
        try:
            file = path.open("wb", buffering=0)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error

        def write(text: str, is_last: bool) -> None:
            file.write(text.encode())
            if is_last:
                file.close()

        return cls(write)

    @classmethod
    def to_monitor(cls, uplink: Uplink, opening: Opening) -> Self:
        name, numbers = opening.session, count(1)
        uplink.open(opening, Chunk(session=name, is_last=True))
        return cls(
            lambda text, is_last: uplink.send(
                Chunk(session=name, seq=next(numbers), text=text, is_last=is_last)
            )
        )

    def add(self, frame: Frame) -> None:
        if not self.has_failed:
            self._frames.put(frame)

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()

    def _run(self) -> None:
        lines = [skeleton_header()]
        try:
            while (frame := self._frames.get()) is not None:
                lines.append(skeleton_line(frame))
                if len(lines) >= _BATCH:
                    self._write("".join(lines), False)
                    lines = []
            self._write("".join(lines), True)
        except OSError as error:
            self.has_failed = True
            logging.getLogger(__name__).warning("the recording has stopped: %s", error.strerror)
