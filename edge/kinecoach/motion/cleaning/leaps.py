"""Leaps: a joint that the tracker puts, for a few frames, where it cannot have got to."""

import numpy as np

from kinecoach.motion.cleaning.settings import LEAPS
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import JOINT_COUNT


class LeapGate:
    """Takes leaping joints out, for the gap bridge to fill in."""

    def __init__(self) -> None:
        self._places = np.full((JOINT_COUNT, 3), np.nan)  # where each joint was last believed
        self._believed_at = np.full(JOINT_COUNT, -np.inf)
        self._speeds = np.full(JOINT_COUNT, LEAPS.first_speed)

    def step(self, frame: Frame) -> list[Frame]:
        """Return the same frame at once, without the joints that have leapt."""
        moved = frame.joints - self._places
        distances = np.sqrt(np.vecdot(moved, moved))
        elapsed = frame.time - self._believed_at
        leaps = (
            distances > LEAPS.noise + (LEAPS.from_rest + LEAPS.speeding_up * self._speeds) * elapsed
        )
        if np.count_nonzero(leaps):
            distances[leaps] = np.nan
            frame = frame.without(leaps & (elapsed < LEAPS.believed_after))
        fading = self._speeds * (
            LEAPS.memory / (LEAPS.memory + np.minimum(elapsed, LEAPS.believed_after))
        )
        self._speeds = np.fmax(fading, (fading + distances / elapsed) / 2)
        seen = frame.confidence > 0
        np.copyto(self._places, frame.joints, where=seen[:, None])
        np.putmask(self._believed_at, seen, frame.time)
        return [frame]

    def finish(self) -> list[Frame]:
        """Return nothing, since this stage holds no frame back."""
        return []
