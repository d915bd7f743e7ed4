"""A key pose as a lesson stores it: the teacher's own skeletons, which any later model can read."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES
from kinecoach.motion.skeleton import JOINT_COUNT, OPPOSITE, mirrored


class Pose(Struct, frozen=True):
    name: Annotated[str, Meta(min_length=1)]
    demonstration: np.ndarray  # (len(DEMONSTRATION_TIMES), 32, 3) around the pose
    confidence: np.ndarray  # (32,) in the pose itself
    time: float  # seconds into the teacher's recording

    def __post_init__(self) -> None:
        shapes = self.demonstration.shape, self.confidence.shape
        if shapes != ((len(DEMONSTRATION_TIMES), JOINT_COUNT, 3), (JOINT_COUNT,)):
            raise ValueError("a demonstration has the wrong shape")
        if self.demonstration.dtype.kind != "f" or self.confidence.dtype.kind != "f":
            raise ValueError("a demonstration has the wrong kind of numbers")

    def mirrored(self) -> "Pose":
        return Pose(self.name, mirrored(self.demonstration), self.confidence[OPPOSITE], self.time)
