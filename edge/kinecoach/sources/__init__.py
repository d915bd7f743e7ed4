"""Where frames come from. Whatever the source, it yields the same Frame."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from kinecoach.formats import ReadOptions, recording_in_parts
from kinecoach.motion.recording import Frame
from kinecoach.sources.replay import Replay
from kinecoach.sources.simulated.scripts import learner_with_mistakes, worker


class Source(Protocol):
    problem: str  # why it gives no frames at present

    def tracker(self) -> str: ...

    def frames(self, is_stopped: Callable[[], bool]) -> Iterator[Frame]:
        """One session's, with times from 0."""

    def close(self) -> None: ...


def open_source(
    name: str, options: ReadOptions, fast: bool = False, is_task: bool = False
) -> Source:
    """`kinect`, `webcam`, `simulated`, or a recording, played at its own speed unless `fast`."""
    if name in ("kinect", "webcam"):
        from kinecoach.sources.live import LiveCamera

        return LiveCamera(name, options.camera)
    if name == "simulated":
        return Replay(lambda: [(worker if is_task else learner_with_mistakes)().rounded()], fast)
    return Replay(lambda: recording_in_parts(Path(name), options), fast)
