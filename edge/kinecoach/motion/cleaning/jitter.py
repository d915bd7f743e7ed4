"""Jitter and one-frame jumps, judged against the frames on either side so that nothing lags."""

import numpy as np

from kinecoach.motion.cleaning.settings import GAPS, JITTER
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import JOINT_COUNT


class JitterFilter:
    """Draws each joint toward the line between its places in the frames before and after."""

    def __init__(self) -> None:
        self._before: Frame | None = None  # already smoothed
        self._current: Frame | None = None
        self._speeds_squared = np.zeros(JOINT_COUNT)

    def step(self, frame: Frame) -> list[Frame]:
        """Take the next frame, and return the one before it, smoothed."""
        before, current, self._current = self._before, self._current, frame
        if current is None:
            return []
        if before is not None and frame.time - before.time < GAPS.longest_bridge:
            current = self._smoothed(before, current, frame)
        self._before = current
        return [current]

    def finish(self) -> list[Frame]:
        """Return the last frame, which has no successor to be smoothed by."""
        current, self._before, self._current = self._current, None, None
        return [] if current is None else [current]

    def _smoothed(self, before: Frame, current: Frame, after: Frame) -> Frame:
        since, until = current.time - before.time, after.time - current.time
        span = since + until
        travel = after.joints - before.joints
        to_line = before.joints + (since / span) * travel - current.joints
        np.putmask(to_line, np.isnan(to_line), 0.0)
        travel_squared, off_squared = np.vecdot(travel, travel), np.vecdot(to_line, to_line)
        fading = self._speeds_squared * (JITTER.memory / (JITTER.memory + since))
        self._speeds_squared = np.fmax(fading, travel_squared * span**-2)
        pull = (JITTER.pull * JITTER.brisk**4) / (JITTER.brisk**4 + self._speeds_squared**2)

        confidence = current.confidence
        limit = (JITTER.jump + JITTER.acceleration * since * until / 2) ** 2
        if np.count_nonzero(off_squared > limit):
            # Out and back again. Beside a lasting step, a frame is off by half the travel at most.
            jumped = (off_squared > limit) & (off_squared > JITTER.out_and_back**2 * travel_squared)
            pull[jumped] = 1.0
            confidence = np.where(jumped, np.minimum(confidence, PREDICTED), confidence)
        return Frame(current.time, current.joints + pull[:, None] * to_line, confidence)
