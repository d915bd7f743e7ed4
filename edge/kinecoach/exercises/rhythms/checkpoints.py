"""The points of a cycle at which it is judged: the peaks of each angle, and a gait's stance.

Peaks are read wherever they fall, so being a little early or late is no fault.
"""

from typing import Literal, NamedTuple

import numpy as np

from kinecoach.exercises.rhythms.channels import CHANNEL, CHANNELS
from kinecoach.exercises.rhythms.cycles import Harmonics, curves
from kinecoach.exercises.rhythms.gait import POINTS, stance_windows
from kinecoach.motion.angles import SIDES
from kinecoach.motion.skeleton import Array, other_side

Reading = Literal["peak", "trough", "mean", "stance", "dip"]  # a dip is the trough less the mean
_READINGS: tuple[Reading, ...] = ("peak", "trough", "mean", "stance", "dip")


class Checkpoint(NamedTuple):
    angle: str
    reading: Reading
    moment: str
    least_tolerance: float  # degrees; what a depth camera and a healthy body can both produce
    least_asymmetry: float = np.inf  # the same between the two sides
    weakness: int = 0  # the sign of the usual fault, which settles whose fault an asymmetry is


_GAIT_SIDE = (
    Checkpoint("knee_flexion", "peak", "swing", 15, 11.5, -1),
    Checkpoint("knee_flexion", "stance", "stance", 15, 14, 1),
    Checkpoint("hip_flexion", "peak", "forward", 11, 8.5, -1),
    Checkpoint("hip_flexion", "trough", "push_off", 11, 8.5, 1),
    Checkpoint("hip_abduction", "stance", "stance", 6.5, 7.5, -1),
    # Trackers place the foot differently, so only its movement about its own mean is compared.
    Checkpoint("ankle_dorsiflexion", "dip", "push_off", 22),
    Checkpoint("shoulder_flexion", "peak", "forward", 25),
    Checkpoint("shoulder_flexion", "trough", "back", 25),
    Checkpoint("shoulder_abduction", "mean", "", 20),
    Checkpoint("elbow_flexion", "mean", "", 30),
)
GAIT = (
    *(point._replace(angle=f"{side}_{point.angle}") for side in SIDES for point in _GAIT_SIDE),
    Checkpoint("trunk_flexion", "mean", "", 12),
    Checkpoint("trunk_side_bend", "mean", "", 9),
)
_LEAST = {"trunk": 12, "hip": 13, "knee": 15, "shoulder": 17, "elbow": 20}
_ENDS: tuple[Reading, ...] = ("peak", "trough")
ANY_RHYTHM = tuple(
    Checkpoint(angle, end, "turn", least)
    for angle in CHANNELS
    for part, least in _LEAST.items()
    for end in _ENDS
    if part in angle
)


class Checkpoints:
    """A set of checkpoints, as arrays over them."""

    def __init__(self, points: tuple[Checkpoint, ...]) -> None:
        self.points = points
        self.channels = np.array([CHANNEL[point.angle] for point in points])
        self._readings = np.array([_READINGS.index(point.reading) for point in points])
        self._sides = np.array([int(name.startswith("right")) for name in CHANNELS])
        keys = [point[:2] for point in points]
        self.opposite = np.array([keys.index((other_side(angle), how)) for angle, how in keys])

    def read(self, cycle: Harmonics) -> tuple[Array, Array]:
        """Each checkpoint's value in degrees, and its phase in turns (NaN for a mean)."""
        angles = curves(cycle[: len(CHANNELS)], POINTS)
        stance = stance_windows(cycle)[self._sides]
        mean, trough = angles.mean(axis=1), angles.min(axis=1)
        values = [angles.max(axis=1), trough, mean, np.sum(angles * stance, axis=1), trough - mean]
        lowest, never = angles.argmin(axis=1), np.full(len(mean), np.nan)
        phases = [angles.argmax(axis=1), lowest, never, stance.argmax(axis=1), lowest]
        chosen = self._readings, self.channels
        return np.array(values)[chosen], np.array(phases)[chosen] / POINTS
