"""Left/right swaps: from the side, the tracker may give each leg or arm the other's place."""

from math import dist, inf, isnan

import numpy as np

from kinecoach.motion.cleaning.settings import SWAPS
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import OPPOSITE, Joint

_Points = list[list[float]]  # left and right knee, then left and right ankle; or the same for arms


class _Pair:
    """The two legs or the two arms, from the middle joint down."""

    def __init__(self, middle: Joint, last: Joint) -> None:
        chain = np.arange(middle, last + 1)
        self.joints = np.concatenate([chain, OPPOSITE[chain]])
        self._watched = np.array([middle, OPPOSITE[middle], middle + 1, OPPOSITE[middle + 1]])
        self._past: list[tuple[float, _Points]] = []
        self._agreed_at = -inf

    def is_swapped(self, frame: Frame) -> bool:
        points = frame.joints.take(self._watched, axis=0).tolist()
        if isnan(points[0][0] + points[1][0] + points[2][0] + points[3][0]):
            return False
        if self._past and (
            frame.time - self._past[-1][0] > SWAPS.continuous
            or frame.time - self._agreed_at > SWAPS.longest_swap
        ):
            self._past = []
        swapped = len(self._past) == 2 and self._fits_better_exchanged(frame.time, points)
        if not swapped:
            self._agreed_at = frame.time
        self._past = [*self._past[-1:], (frame.time, _exchanged(points) if swapped else points)]
        return swapped

    def _fits_better_exchanged(self, time: float, points: _Points) -> bool:
        (earlier_time, earlier), (last_time, last) = self._past
        elapsed = time - last_time
        limit = len(points) * (SWAPS.surprise + SWAPS.acceleration * elapsed**2)
        if sum(map(dist, points, last)) < limit:
            return False
        ahead = min(elapsed / (last_time - earlier_time), SWAPS.furthest_ahead)
        expected = (np.multiply(last, 1 + ahead) - np.multiply(earlier, ahead)).tolist()
        exchanged = sum(map(dist, _exchanged(points), expected))
        return sum(map(dist, points, expected)) > max(limit, SWAPS.better * exchanged)


def _exchanged(points: _Points) -> _Points:
    return [points[1], points[0], points[3], points[2]]


class SwapRepair:
    """Exchanges a pair of limbs when each is far nearer to where the other was heading."""

    def __init__(self) -> None:
        self._pairs = (
            _Pair(Joint.KNEE_LEFT, Joint.FOOT_LEFT),
            _Pair(Joint.ELBOW_LEFT, Joint.THUMB_LEFT),
        )

    def step(self, frame: Frame) -> list[Frame]:
        """Return the same frame at once, with any swapped limbs put back."""
        for pair in self._pairs:
            if pair.is_swapped(frame):
                joints, confidence = frame.joints.copy(), frame.confidence.copy()
                joints[pair.joints] = joints[OPPOSITE[pair.joints]]
                confidence[pair.joints] = np.minimum(confidence[OPPOSITE[pair.joints]], PREDICTED)
                frame = Frame(frame.time, joints, confidence)
        return [frame]

    def finish(self) -> list[Frame]:
        """Return nothing, since this stage holds no frame back."""
        return []
