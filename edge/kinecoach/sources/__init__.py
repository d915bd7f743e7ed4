"""Where frames come from. Whatever the source, it yields the same Frame."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kinecoach.errors import InputError
from kinecoach.formats import read_recording
from kinecoach.motion.recording import Frame
from kinecoach.sources.replay import in_real_time
from kinecoach.sources.simulated.scripts import learner_with_mistakes


class Source(NamedTuple):
    tracker: str
    frames: Iterable[Frame]


def open_source(name: str, *, fast: bool) -> Source:
    """`simulated` or a recording's path; played at its own speed unless `fast`."""
    if name in ("kinect", "webcam"):
        raise InputError(f"this version cannot use a live {name}; give a recording or `simulated`")
    recording = learner_with_mistakes() if name == "simulated" else read_recording(Path(name))
    return Source(recording.tracker, recording if fast else in_real_time(recording))
