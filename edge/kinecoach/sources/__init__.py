"""Where frames come from. Whatever the source, it yields the same Frame."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from kinecoach.formats import ReadOptions, recording_in_parts
from kinecoach.motion.recording import Frame
from kinecoach.sources.replay import Replay
from kinecoach.sources.simulated.scripts import learner_with_mistakes, worker


class Source(Protocol):
    """A camera, a replay or a simulation, from which sessions take their frames."""

    problem: str  # why it gives no frames at present

    def tracker(self) -> str:
        """Name what measures the joints, as `Recording.tracker` does."""

    def frames(self, is_stopped: Callable[[], bool]) -> Iterator[Frame]:
        """Yield one session's frames, with times from 0, until they end or `is_stopped`."""

    def close(self) -> None:
        """Release the camera, if there is one."""


def open_source(
    name: str, options: ReadOptions, fast: bool = False, is_task: bool = False
) -> Source:
    """Open `kinect`, `webcam`, `simulated` or a recording's path.

    Recordings and simulations play at their own speed unless `fast`. With `is_task`, the simulated
    learner does the built-in task.
    """
    if name in ("kinect", "webcam"):
        from kinecoach.sources.live import LiveCamera

        return LiveCamera(name, options.camera)
    if name == "simulated":
        return Replay(lambda: [(worker if is_task else learner_with_mistakes)().rounded()], fast)
    return Replay(lambda: recording_in_parts(Path(name), options), fast)
