"""Watching the limits of a prescription."""

from collections import Counter
from math import inf

from kinecoach.coaching.cues import Cues
from kinecoach.events import Feedback
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles, well_tracked
from kinecoach.motion.findings import Finding
from kinecoach.motion.recording import Frame

_SURE = 0.06  # seconds past a limit; a single frame may be the tracker's doing
_BACK = 5.0  # degrees inside the limit from which passing it again is a new time
_AGAIN = 4.0  # seconds between warnings while the learner stays past it
_AT_ONCE = 1.0  # seconds within which two limits, such as both knees', get one warning


class LimitWatch:
    def __init__(self, bounds: dict[str, tuple[float, float]], cues: Cues) -> None:
        self.passed: Counter[str] = Counter()  # times, by angle
        self._bounds, self._cues = bounds, cues
        self._beyond_since: dict[str, float] = {}
        self._counted: set[str] = set()
        self._warned_at = -inf

    def step(self, frame: Frame) -> list[Feedback]:
        angles, trusted = joint_angles(frame.joints), well_tracked(frame.confidence)
        excesses, wait = [], _AGAIN
        for name, (least, most) in self._bounds.items():
            degrees = float(angles[ANGLE_INDEX[name]])
            if least + _BACK < degrees < most - _BACK:
                self._counted.discard(name)
            if not (trusted[ANGLE_INDEX[name]] and (degrees < least or degrees > most)):
                self._beyond_since.pop(name, None)
            elif frame.time - self._beyond_since.setdefault(name, frame.time) >= _SURE:
                excesses.append(Finding(name, degrees - min(max(degrees, least), most), 1.0))
                if name not in self._counted:
                    self._counted.add(name)
                    self.passed[name] += 1
                    wait = _AT_ONCE
        if not excesses or frame.time < self._warned_at + wait:
            return []
        self._warned_at = frame.time
        return self._cues.warn(frame.time, max(excesses, key=lambda one: one.severity))
