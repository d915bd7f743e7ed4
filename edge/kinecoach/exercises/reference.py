"""What good looks like, fitted to one or more repetitions."""

from dataclasses import dataclass
from typing import NamedTuple

from kinecoach.exercises.repetition import Checkpoints
from kinecoach.motion.skeleton import Array


class Rest(NamedTuple):
    """For a movement that leaves a posture and returns: what follows from knowing that posture."""

    path: Array  # (P, C) the mean along the phase, from that posture back to it
    alone: Array  # (2, C) the tolerances of a difference that was already there at rest
    shown: Array  # (2, C) how far the teachers themselves differ, which always passes


class Asymmetry(NamedTuple):
    """For a movement whose two sides should match. All are (C,)."""

    mean: Array  # this side less the other
    tolerance: Array
    weakness: Array  # the sign of the usual fault, which settles whose fault an asymmetry is


class Mistake(NamedTuple):
    """One that the teacher has shown, as its difference from doing it right."""

    words: str
    difference: Array  # (2, C) at rest and at the checkpoints


@dataclass(frozen=True)
class Reference:
    """Degrees at C checkpoints. A pair of tolerances is for too little and for too much."""

    checkpoints: Checkpoints
    mean: Array  # (C,) NaN where the teacher was not well seen
    tolerance: Array  # (2, C) for how people differ; see tolerances.py
    rest: Rest | None = None
    asymmetry: Asymmetry | None = None
    jitter: Array | float = 0.0  # (C,) of the teacher's tracking
    view: float | None = None  # the teacher's; None if the tolerances hold the trackers' error
    mistakes: tuple[Mistake, ...] = ()
