"""One person's skeleton over time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, compress, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kinecoach.motion.skeleton import JOINT_COUNT, Array

# Confidence runs from 0 (not seen) to 1 (observed). The Kinect's "hidden but predicted" is 0.5.
PREDICTED = 0.5
LONGEST_GAP = 0.5  # seconds without the learner after which tracking counts as lost
NO_OTHERS: Array = np.empty((0, JOINT_COUNT, 3))


class Frame(NamedTuple):
    """One moment, as every source yields it. With nobody in view, all joints are NaN."""

    time: float  # seconds, rising, not necessarily evenly
    joints: Array  # (32, 3) metres in the room: right-handed, y up; NaN where not seen
    confidence: Array  # (32,) from 0 to 1, and 0 exactly where a joint is NaN
    signals: dict[str, float] | None = None  # what a robot has said since the frame before
    others: Array = NO_OTHERS  # (N, 32, 3) the joints of everybody else in view

    @classmethod
    def empty(cls, time: float) -> Self:
        """Make a frame with nobody in view."""
        return cls(time, np.full((JOINT_COUNT, 3), np.nan), np.zeros(JOINT_COUNT))

    def rounded(self) -> "Frame":
        """Round as finely as a skeleton CSV does, so that a saved copy replays exactly."""
        time, confidence = round(self.time, 6), _rounded_up(self.confidence)
        return Frame(time, self.joints.round(4), confidence, self.signals, self.others.round(4))

    def without(self, unseen: slice | NDArray[np.bool_]) -> "Frame":
        """Return the frame with these joints not seen, and without its signals and other people."""
        joints, confidence = self.joints.copy(), self.confidence.copy()
        joints[unseen], confidence[unseen] = np.nan, 0.0
        return Frame(self.time, joints, confidence)


@dataclass(frozen=True)
class Recording:
    """Frames stacked along a first axis. Iterating gives them back."""

    times: Array  # (T,) seconds from the first row of the file
    joints: Array  # (T, 32, 3)
    confidence: Array  # (T, 32)
    tracker: str = "unknown"  # what measured the joints: azure-kinect, mocap, simulated, ...
    signals: dict[str, Array] = field(default_factory=dict)  # (T,) each; NaN where none came
    others: list[Array] = field(default_factory=list)  # each frame's; empty if nobody else came

    @classmethod
    def from_joints(cls, times: Array, joints: Array, tracker: str = "unknown") -> Self:
        """Make a recording from data without confidences, where a present joint is observed."""
        return cls(times, joints, np.where(np.isfinite(joints).all(axis=-1), 1.0, 0.0), tracker)

    @classmethod
    def from_frames(cls, frames: Iterable[Frame], tracker: str = "unknown") -> Self:
        """Stack frames into a recording. Their signals are not kept."""
        rows = list(frames)
        return cls(
            np.array([row.time for row in rows]),
            np.array([row.joints for row in rows]).reshape(-1, JOINT_COUNT, 3),
            np.array([row.confidence for row in rows]).reshape(-1, JOINT_COUNT),
            tracker,
            others=[row.others for row in rows] if any(len(row.others) for row in rows) else [],
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Join consecutive parts of one recording, with their times unchanged."""
        first = parts[0]
        if len(parts) == 1:
            return first
        arrays = (
            np.concatenate([getattr(one, name) for one in parts])
            for name in ("times", "joints", "confidence")
        )
        times, joints, confidence = arrays
        signals = {
            name: np.concatenate([one.signals[name] for one in parts]) for name in first.signals
        }
        others: list[Array] = []
        if any(one.others for one in parts):
            others = [own for one in parts for own in one.others or [NO_OTHERS] * len(one)]
        return cls(times, joints, confidence, first.tracker, signals, others)

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Frame]:
        said: list[dict[str, float] | None] = [None] * len(self)
        for name, values in self.signals.items():
            for row in np.flatnonzero(np.isfinite(values)).tolist():
                said[row] = (said[row] or {}) | {name: float(values[row])}
        others = chain(self.others, repeat(NO_OTHERS))
        return map(Frame, self.times.tolist(), self.joints, self.confidence, said, others)

    def rounded(self) -> Self:
        """Round every frame as `Frame.rounded` does."""
        times, confidence = self.times.round(6), _rounded_up(self.confidence)
        return replace(self, times=times, confidence=confidence).moved(lambda one: one.round(4))

    def moved(self, move: Callable[[Array], Array]) -> Self:
        """Apply a function of positions (..., 3) to the learner and to everybody else."""
        return replace(self, joints=move(self.joints), others=[move(own) for own in self.others])

    def between(self, start: float, end: float) -> Self:
        """Keep the frames from `start` to `end` seconds, with their times unchanged."""
        return self.where((self.times >= start) & (self.times <= end))

    def while_seen(self) -> Self:
        """Keep the frames in which the learner is seen."""
        return self.where(np.asarray(self.confidence.any(axis=1)))

    def where(self, kept: NDArray[np.bool_]) -> Self:
        """Keep the frames for which `kept` (T,) is true."""
        signals = {name: values[kept] for name, values in self.signals.items()}
        times, joints, confidence = self.times[kept], self.joints[kept], self.confidence[kept]
        others = list(compress(self.others, kept))
        return type(self)(times, joints, confidence, self.tracker, signals, others)

    def nearest(self, times: Array) -> Array:
        """Return the skeletons (len(times), 32, 3) closest to these times, held at either end."""
        rows = np.interp(times, self.times, np.arange(len(self)))
        return self.joints[np.rint(rows).astype(np.intp)]


def _rounded_up(confidence: Array) -> Array:
    """To hundredths; only what was 0 stays 0."""
    return np.where(confidence > 0, np.maximum(confidence.round(2), 0.01), 0.0)
