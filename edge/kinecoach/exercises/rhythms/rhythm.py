"""A rhythm as a lesson stores it."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from kinecoach.exercises.rhythms.channels import ANKLE_HEIGHTS, CHANNEL, ROWS
from kinecoach.exercises.rhythms.cycles import HARMONICS, curves
from kinecoach.exercises.rhythms.tracker import Beat
from kinecoach.motion.angles import PLUMB_SHANK, SIDES
from kinecoach.motion.skeleton import FOOT_SLOPE

SCATTER_POINTS = 20
_LEG = "hip_flexion", "knee_flexion", "ankle_dorsiflexion"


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
    """All experts' takes of one repeated movement."""

    name: str
    is_gait: bool  # the legs alternate, as in walking and running
    takes: Annotated[list[Take], Meta(min_length=1)]
    beat: Beat  # stored as integers, so that every machine starts from the same bits


def with_ankles_zeroed(rhythm: Rhythm) -> Rhythm:
    """Move the ankles of a format 1 lesson, which had the tracker's own zero, to today's.

    As in standing, an ankle is 0 where its shank is plumb and its foot is the lower one.
    """
    takes = []
    for take in rhythm.takes:
        mean, values = take.mean.copy(), curves(take.mean, 100)
        heights = values[ANKLE_HEIGHTS]
        for side, is_down in zip(SIDES, heights <= heights[::-1] + 0.03, strict=True):
            hip, knee, ankle = (CHANNEL[f"{side}_{name}"] for name in _LEG)
            is_flat = is_down & (np.abs(values[hip] - values[knee]) < PLUMB_SHANK)
            mean[ankle, 0] -= np.median(values[ankle, is_flat]) if is_flat.any() else -FOOT_SLOPE
        takes.append(replace(take, mean=mean))
    return replace(rhythm, takes=takes)
