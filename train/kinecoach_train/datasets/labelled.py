"""Recordings with the attempts in them marked."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from kinecoach.motion.recording import Recording

MarkKind = Literal["onset", "climax"]  # the first frame in the pose, or its fullest moment


class Mark(NamedTuple):
    pose: str
    time: float  # seconds from the recording's first row
    kind: MarkKind = "climax"


@dataclass(frozen=True)
class Labelled:
    name: str
    person: str
    recording: Recording  # as read, not cleaned
    marks: list[Mark]  # in order of time
