"""Peak finding: cutting one pose's progress into goings and returns, as it comes."""

from dataclasses import dataclass
from math import inf, isnan

from kinecoach.exercises.poses.settings import PEAKS


@dataclass
class Peak:
    """A rise of progress that may turn out to be an attempt. Times are in seconds."""

    since: float  # the lowest point before it
    base: float
    top: float
    top_at: float
    bottom: float  # the lowest progress since the top
    bottom_at: float
    has_returned: bool = False
    until: float = inf  # when the learner went straight on into another pose
    was_found_there: bool = False  # the learner was in the pose when first seen

    @property
    def rise(self) -> float:
        return self.top - self.base


class PeakFinder:
    """Opens a peak when progress has risen enough, and closes it when it has clearly come back."""

    def __init__(self, degrees: float) -> None:
        """`degrees` is the teacher's range."""
        self.least_rise = min(max(PEAKS.least_rise, PEAKS.least_degrees / degrees), 0.55)
        self.peak: Peak | None = None
        self._low, self._low_at = inf, 0.0

    def step(self, time: float, elapsed: float, progress: float) -> Peak | None:
        """Return the peak that this frame ends, if any."""
        peak = self.peak
        if peak is None:
            self._low += PEAKS.forgetting * elapsed
            if progress <= self._low:
                self._low, self._low_at = progress, time
            elif progress > self._low + self.least_rise:
                self.peak = Peak(self._low_at, self._low, progress, time, progress, time)
            return None
        if isnan(progress):
            return None
        if peak.has_returned and progress > peak.bottom + 0.5 * self.least_rise:
            return self._close(peak)  # straight on into the next
        if progress > peak.top:
            peak.top = peak.bottom = progress
            peak.top_at = peak.bottom_at = time
        elif progress < peak.bottom - 0.02 * peak.rise:
            peak.bottom, peak.bottom_at = progress, time
            enough = max(PEAKS.least_fall * peak.rise, PEAKS.enough_fall)
            fall = peak.top - progress
            is_out = fall > enough and progress < PEAKS.out
            peak.has_returned = is_out or fall > PEAKS.fall * peak.rise
        is_home = peak.bottom < peak.base + PEAKS.home * peak.rise
        if peak.has_returned and (is_home or time - peak.bottom_at > PEAKS.settling):
            return self._close(peak)
        return None

    def find_there(self, time: float, progress: float) -> None:
        """Open a peak for somebody who is already in the pose."""
        self.peak = Peak(time, 0.0, progress, time, progress, time, was_found_there=True)

    def finish(self) -> Peak | None:
        """Close the open peak, if any, and forget where the learner was."""
        peak, self.peak, self._low = self.peak, None, inf
        return peak

    def _close(self, peak: Peak) -> Peak:
        self.peak, self._low, self._low_at = None, peak.bottom, peak.bottom_at
        return peak
