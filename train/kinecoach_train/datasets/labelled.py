"""Recordings with the attempts in them marked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from kinecoach.errors import InputError
from kinecoach.formats import READERS
from kinecoach.motion.recording import Recording

LABELS = "labels.csv"
_NOT_RECORDINGS = {LABELS, "strides.json", "readme.txt"}

MarkKind = Literal["onset", "climax"]  # the first frame in the pose, or its fullest moment


class Mark(NamedTuple):
    """One attempt at a pose, marked at one moment."""

    pose: str
    time: float  # seconds from the recording's first row
    kind: MarkKind = "climax"


@dataclass(frozen=True)
class Labelled:
    """One person's recording, with its marks."""

    name: str
    person: str
    recording: Recording  # as read, not cleaned
    marks: list[Mark]  # in order of time


def recordings_in(folder: Path) -> list[Path]:
    """List the readable files in a folder and its subfolders, one level down."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    files = sorted(folder.glob("*")) + sorted(folder.glob("*/*"))
    readable = [path for path in files if path.suffix.lower() in READERS]
    return [p for p in readable if p.name.lower() not in _NOT_RECORDINGS and p.name[0] != "."]


def person_of(path: Path) -> str:
    """Name the person in a relative path: the subfolder, or else the name up to an underscore."""
    return path.parent.name or path.stem.partition("_")[0] or path.stem
