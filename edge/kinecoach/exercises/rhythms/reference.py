"""A rhythm as a lesson stores it."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from kinecoach.exercises.rhythms.channels import ROWS
from kinecoach.exercises.rhythms.cycles import HARMONICS
from kinecoach.exercises.rhythms.tracker import Beat

SCATTER_POINTS = 20


class Take(Struct, frozen=True):
    """One expert at one pace."""

    expert: str
    cycles: Annotated[int, Meta(ge=1)]
    period: Annotated[float, Meta(gt=0, lt=60)]  # seconds
    pace: Annotated[float, Meta(gt=-100, lt=100)]  # see gait.pace; otherwise cycles a second
    mean: np.ndarray  # (ROWS, HARMONICS) complex; all takes of a rhythm share one phase
    scatter: np.ndarray  # (ROWS, SCATTER_POINTS) standard deviation of its cycles, by phase

    def __post_init__(self) -> None:
        if self.mean.shape != (ROWS, HARMONICS) or self.scatter.shape != (ROWS, SCATTER_POINTS):
            raise ValueError("an expert's cycle has the wrong shape")


class Rhythm(Struct, frozen=True):
    name: str
    is_gait: bool  # the legs alternate, as in walking and running
    takes: Annotated[list[Take], Meta(min_length=1)]
    beat: Beat  # stored as integers, so that every machine starts from the same bits
