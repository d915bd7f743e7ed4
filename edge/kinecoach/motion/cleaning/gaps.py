"""Bridging the moments in which a joint, or the whole person, was not seen."""

import numpy as np

from kinecoach.motion.cleaning.settings import GAPS
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import JOINT_NAMES

# Hands and face come and go all the time, and no angle needs them, so no frame waits for them.
_AWAITED = np.array(
    [not name.startswith(("hand", "thumb", "nose", "eye", "ear")) for name in JOINT_NAMES]
)


class GapBridge:
    """When a joint vanishes, frames wait briefly; if it returns, it moves straight between."""

    def __init__(self) -> None:
        self._recent: list[Frame] = []  # the last frame passed on, then those that wait
        self._steady_pattern = b""  # which joints the last frame had, if nothing is waiting

    def step(self, frame: Frame) -> list[Frame]:
        """Take the next frame, and return those that wait for no joint any longer."""
        seen = frame.confidence > 0
        pattern = seen.tobytes()
        if pattern == self._steady_pattern or not self._recent:
            self._recent, self._steady_pattern = [frame], pattern
            return [frame]
        self._bridge_to(frame)
        self._recent.append(frame)
        done = []
        while len(self._recent) > 1:
            before, candidate = self._recent[:2]
            vanished = _AWAITED & (before.confidence > 0) & (candidate.confidence == 0)
            if vanished.any() and frame.time - before.time < GAPS.longest_bridge:
                break
            done.append(candidate)
            del self._recent[0]
        self._steady_pattern = pattern if len(self._recent) == 1 else b""
        return done

    def finish(self) -> list[Frame]:
        """Return the frames that wait, with their gaps left open."""
        waiting, self._recent, self._steady_pattern = self._recent[1:], [], b""
        return waiting

    def _bridge_to(self, end: Frame) -> None:
        open_gap = end.confidence > 0
        for index in range(len(self._recent) - 1, 0, -1):
            start = self._recent[index - 1]
            open_gap = open_gap & (self._recent[index].confidence == 0)
            bridged = open_gap & (start.confidence > 0)
            if end.time - start.time > GAPS.longest_bridge or not bridged.any():
                continue
            for inside, frame in enumerate(self._recent[index:], index):
                share = (frame.time - start.time) / (end.time - start.time)
                between = start.joints + share * (end.joints - start.joints)
                self._recent[inside] = Frame(
                    frame.time,
                    np.where(bridged[:, None], between, frame.joints),
                    np.where(bridged, PREDICTED, frame.confidence),
                )
