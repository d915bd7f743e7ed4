"""Where frames come from. Whatever the source, it yields the same Frame."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kinecoach.errors import InputError
from kinecoach.formats import read_recording
from kinecoach.motion.recording import Frame, Recording
from kinecoach.sources.replay import played
from kinecoach.sources.simulated.scripts import learner_with_mistakes


class Source(NamedTuple):
    tracker: str
    # One session's frames, with times from 0, until they end or the given function says to stop.
    frames: Callable[[Callable[[], bool]], Iterator[Frame]]


def open_source(name: str, *, fast: bool = False) -> Source:
    """`simulated` or a recording's path; played at its own speed unless `fast`."""
    if name in ("kinect", "webcam"):
        raise InputError(f"this version cannot use a live {name}; give a recording or `simulated`")
    is_simulated = name == "simulated"
    return replaying(
        learner_with_mistakes().rounded() if is_simulated else read_recording(Path(name)), fast
    )


def replaying(recording: Recording, fast: bool = False) -> Source:
    return Source(recording.tracker, partial(played, recording, fast))
