"""What is followed through a rhythm: joint angles, and five lengths that describe a gait."""

from typing import NamedTuple

import numpy as np

from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, Goniometer, well_tracked
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array, Joint

# A limb's rotation is undefined whenever it is straight, so it makes no curve.
CHANNELS = tuple(
    name
    for name in ANGLE_NAMES
    if not name.endswith(("hip_rotation", "shoulder_rotation", "elevation"))
)
CHANNEL = {name: index for index, name in enumerate(CHANNELS)}
COLUMNS = np.array([ANGLE_INDEX[name] for name in CHANNELS])

# After the angles, in leg lengths; each pair is left, right.
ANKLES_AHEAD = slice(len(CHANNELS), len(CHANNELS) + 2)  # of the hips
ANKLE_HEIGHTS = slice(len(CHANNELS) + 2, len(CHANNELS) + 4)
HIP_HEIGHT = len(CHANNELS) + 4
ROWS = HIP_HEIGHT + 1

_LEGS = np.array([(Joint.HIP_LEFT + i, Joint.HIP_RIGHT + i) for i in range(3)])


class Sample(NamedTuple):
    """One frame, with the angles that were measured in it."""

    frame: Frame
    angles: Array  # (len(CHANNELS),) degrees, NaN where not seen


class Sampler:
    """Reads the channels of one person's frames, in order."""

    def __init__(self) -> None:
        # Against the vertical, so that a recording of the legs alone compares with any other.
        self._goniometer = Goniometer(upright=True)

    def step(self, frame: Frame) -> Sample:
        """Measure the next frame."""
        return Sample(frame, self._goniometer.step(frame.joints).take(COLUMNS))


class TimeSeries(NamedTuple):
    """Consecutive samples as arrays, with the lengths of a gait beside the angles."""

    times: Array  # (T,)
    values: Array  # (T, ROWS)
    observed: Array  # (len(CHANNELS),) the share of frames in which an angle was well tracked
    leg_length: float  # metres; NaN without legs


def series_of(samples: list[Sample]) -> TimeSeries:
    """Stack samples, and measure their gait along the heading that they have on average."""
    frames = [sample.frame for sample in samples]
    angles = np.array([sample.angles for sample in samples])
    legs = np.array([frame.joints for frame in frames])[:, _LEGS]  # time, joint, side, xyz
    lengths = np.linalg.norm(np.diff(legs, axis=1), axis=-1).sum(axis=1)
    seen = np.isfinite(lengths) & (lengths > 0)
    leg_length = float(lengths[seen].mean()) if seen.any() else np.nan
    hips, ankles = legs[:, 0].mean(axis=1), legs[:, 2]
    left = np.nansum(legs[:, 0, 0] - legs[:, 0, 1], axis=0)
    heading = np.arctan2(left[2], left[0])
    ahead = (ankles - hips[:, None]) @ (-np.sin(heading), 0.0, np.cos(heading))
    gait = np.column_stack([ahead, ankles[..., 1], hips[:, 1]]) / leg_length
    trusted = well_tracked(np.array([frame.confidence for frame in frames]))[:, COLUMNS]
    return TimeSeries(
        np.array([frame.time for frame in frames]),
        np.hstack([angles, gait]),
        (trusted & np.isfinite(angles)).mean(axis=0),
        leg_length,
    )
