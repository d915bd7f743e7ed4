"""Leaps: a joint that the tracker puts, for a few frames, where it cannot have got to."""

import numpy as np

from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import JOINT_COUNT

_NOISE = 0.07  # metres that any joint may seem to move
_FROM_REST = 2.0  # metres a second that it may reach at once,
_SPEEDING_UP = 1.3  # plus this many times its recent speed
_MEMORY = 0.25  # seconds over which that speed is forgotten
_BELIEVED_AFTER = 0.15  # seconds; less than the longest bridge, which then ramps a lasting step


class LeapGate:
    """Takes leaping joints out, for the gap bridge to fill in."""

    def __init__(self) -> None:
        self._places = np.full((JOINT_COUNT, 3), np.nan)  # where each joint was last believed
        self._believed_at = np.full(JOINT_COUNT, -np.inf)
        self._speeds = np.full(JOINT_COUNT, 5.0)  # a recording can start in full flight

    def step(self, frame: Frame) -> list[Frame]:
        moved = frame.joints - self._places
        distances = np.sqrt(np.vecdot(moved, moved))
        elapsed = frame.time - self._believed_at
        leaps = distances > _NOISE + (_FROM_REST + _SPEEDING_UP * self._speeds) * elapsed
        if np.count_nonzero(leaps):
            distances[leaps] = np.nan
            frame = frame.without(leaps & (elapsed < _BELIEVED_AFTER))
        fading = self._speeds * (_MEMORY / (_MEMORY + np.minimum(elapsed, _BELIEVED_AFTER)))
        self._speeds = np.fmax(fading, (fading + distances / elapsed) / 2)
        seen = frame.confidence > 0
        np.copyto(self._places, frame.joints, where=seen[:, None])
        np.putmask(self._believed_at, seen, frame.time)
        return [frame]

    def finish(self) -> list[Frame]:
        return []
