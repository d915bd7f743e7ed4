"""One go at anything, and the points at which it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES
from kinecoach.motion.findings import Role
from kinecoach.motion.skeleton import Array, other_side

# A peak is read wherever it falls, so being a little early or late is no fault. A dip is the
# trough less the mean.
Reading = Literal["fullest", "peak", "trough", "mean", "stance", "dip"]
_SIDE = np.array([int(name.startswith("right")) for name in ANGLE_NAMES])


@dataclass(frozen=True)
class Repetition:
    """From leaving to return, or one cycle of a rhythm. Times are in seconds."""

    start: float
    end: float
    angles: Array  # (P, len(ANGLE_NAMES)) degrees, at even phases from the start
    is_sure: NDArray[np.bool_]  # (len(ANGLE_NAMES),) whether an angle was really observed
    side: str = "both"  # that does the work
    fullest: int = 0  # the phase, as a row of `angles`, that an attempt is judged at
    hold: float = 0.0
    jitter: Array = field(default_factory=lambda: np.zeros(len(ANGLE_NAMES)))  # degrees
    view: float = 0.0  # see `view_of`
    stance: Array | None = None  # (2, P) for a gait: weights around each foot's mid-stance


class Checkpoint(NamedTuple):
    """An angle, and where in a repetition it is read. A key pose is read at its fullest."""

    angle: str
    reading: Reading
    moment: str = ""  # for the wording
    role: Role = "steady"
    source: str = ""  # an angle that measures it better: a raised arm's elevation


class Checkpoints:
    """A set of checkpoints, as arrays over them."""

    def __init__(self, points: Sequence[Checkpoint]) -> None:
        self.points = list(points)
        self.columns = np.array([ANGLE_INDEX[p.source or p.angle] for p in points], dtype=np.intp)
        self.is_purpose = np.array([point.role == "purpose" for point in points], dtype=np.bool_)
        self._readings = np.array([get_args(Reading).index(p.reading) for p in points], np.intp)
        rows = {point[:2]: row for row, point in enumerate(points)}
        opposite = [rows.get((other_side(angle), how), row) for (angle, how), row in rows.items()]
        self.opposite = np.array(opposite, dtype=np.intp)  # the same on the other side

    def read(self, repetition: Repetition) -> tuple[Array, Array]:
        """Return each one's degrees, NaN if unsure, and its phase in turns where it has one."""
        angles = repetition.angles.T
        count, never = angles.shape[1], np.full(len(angles), np.nan)
        stance = np.full((2, count), np.nan) if repetition.stance is None else repetition.stance
        stance, mean, trough = stance[_SIDE], angles.mean(axis=1), angles.min(axis=1)
        values = [angles[:, repetition.fullest], angles.max(axis=1), trough, mean]
        values += [np.vecdot(angles, stance), trough - mean]
        lowest = angles.argmin(axis=1)
        phases = [never, angles.argmax(axis=1), lowest, never, stance.argmax(axis=1), lowest]
        chosen = self._readings, self.columns
        read = np.where(repetition.is_sure[self.columns], np.array(values)[chosen], np.nan)
        return read, np.array(phases)[chosen] / count
