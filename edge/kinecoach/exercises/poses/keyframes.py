"""One repetition of a pose as a few skeletons: leaving, on the way, fullest, and back."""

from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from kinecoach.exercises.poses.settings import PEAKS
from kinecoach.exercises.repetition import Repetition
from kinecoach.motion.angles import ANGLE_NAMES, OTHER_ANGLE, joint_angles, well_tracked
from kinecoach.motion.averages import mean_of, median_of
from kinecoach.motion.skeleton import JOINT_COUNT, OPPOSITE, Array, mirrored
from kinecoach.motion.trackers import view_of

COUNT, FULLEST = 9, 4  # key frames, and the index of the fullest moment among them
_ON_THE_WAY = np.array([0.3, 0.55, 0.8])  # shares of the rise
_AT_REST = 0.25  # seconds before leaving that show the posture at rest


class KeyFrames(Struct, frozen=True):
    """Equal indices mean equal progress, so repetitions compare whatever their tempo."""

    times: np.ndarray  # (COUNT,) seconds
    joints: np.ndarray  # (COUNT, 32, 3)
    confidence: np.ndarray  # (COUNT, 32)
    jitter: np.ndarray  # (len(ANGLE_NAMES),) degrees of noise about the fullest moment
    hold: float  # seconds from entering the pose to leaving it

    def __post_init__(self) -> None:
        arrays = self.times, self.joints, self.confidence, self.jitter
        shapes = (COUNT,), (COUNT, JOINT_COUNT, 3), (COUNT, JOINT_COUNT), (len(ANGLE_NAMES),)
        if any(a.shape != b or a.dtype.kind != "f" for a, b in zip(arrays, shapes, strict=True)):
            raise ValueError("a repetition's key frames have the wrong shape")

    def mirrored(self) -> Self:
        joints, confidence = mirrored(self.joints), self.confidence[:, OPPOSITE]
        return type(self)(self.times, joints, confidence, self.jitter[OTHER_ANGLE], self.hold)

    def repetition(self, side: str = "both", upright: bool = False) -> Repetition:
        """Measure the angles. With `upright`, hips are measured against the vertical."""
        return Repetition(
            float(self.times[0]),
            float(self.times[-1]),
            joint_angles(self.joints, upright=upright),
            well_tracked(self.confidence[FULLEST]),
            side,
            FULLEST,
            self.hold,
            self.jitter,
            view_of(self.joints[0]),
        )


class Example(Struct, frozen=True):
    """A repetition that a lesson keeps, to judge against."""

    pose: str
    frames: KeyFrames
    person: int = 0  # the take that it comes from
    mistake: str = ""  # if it shows one, what to say to a learner who makes it


class Span(NamedTuple):
    """The rows at which a repetition leaves, enters the pose, peaks, leaves it, and is back."""

    start: int
    entered: int
    top: int
    left: int
    end: int
    base: float  # the progress at rest
    rise: float


def smoothed(times: Array, progress: Array) -> Array:
    """Bridge what was not seen, and take the median of five frames so that no glitch is a peak."""
    seen = np.isfinite(progress)
    if not seen.all():
        progress = np.interp(times, times[seen], progress[seen]) if seen.any() else 0 * times
    reach = 2 if len(times) > 20 * (times[-1] - times[0]) else 1
    around = (np.arange(len(times))[:, None] + np.arange(-reach, reach + 1)).clip(0, len(times) - 1)
    middle: Array = np.sort(progress[around], axis=1)[:, reach]
    return middle


def span_of(times: Array, progress: Array, top: int | None = None) -> Span:
    """Find the repetition in smoothed progress that holds one, about its highest point or `top`."""
    top = int(progress.argmax()) if top is None else top
    before, after = progress[top::-1], progress[top:]
    depth = progress[top] - min(before.min(), after.min())
    back, onward = (
        rest_in(times[top] - times[top::-1], before, depth),
        rest_in(times[top:] - times[top], after, depth),
    )
    base = float(before[back] if progress[top] - before[back] > 0.2 * depth else after[onward])
    rise = float(progress[top]) - base
    start, end = (
        int(np.argmax(side <= side[rest] + PEAKS.home / 2 * (side[0] - side[rest])))
        for side, rest in ((before, back), (after, onward))
    )
    if progress[top] - after[onward] < PEAKS.held * rise:  # still in the pose
        end = len(after) - 1
    # In a long hold the very top is a ripple, and the pose is where most of the time is spent.
    inside = progress[top - start : top + end + 1]
    level = min(progress[top], float(np.median(inside)) + 0.1 * rise)
    is_long = times[top + end] - times[top - start] > 4 * PEAKS.least_hold
    level = level if is_long and level > base + 0.7 * rise else progress[top]
    held = top - start + np.flatnonzero(inside >= level - PEAKS.held * rise)
    return Span(top - start, int(held[0]), top, int(held[-1]), top + end, base, rise)


def key_frames(
    times: Array, joints: Array, confidence: Array, progress: Array, span: Span
) -> KeyFrames:
    """Cut a repetition out of frames, given their smoothed progress."""
    start, entered, top, left, end, base, rise = span
    hold = float(times[left] - times[entered])
    fullest = np.arange(entered, left + 1)
    if hold < PEAKS.least_hold:
        fullest = fullest[progress[fullest] >= progress[top] - PEAKS.fullest * rise]
    levels = base + _ON_THE_WAY * rise
    going = start + (progress[start : top + 1, None] >= levels).argmax(axis=0)
    returning = end - (progress[top : end + 1, None][::-1] >= levels).argmax(axis=0)
    rows = np.array([start, *going, top, *returning[::-1], end])
    resting = np.arange(times.searchsorted(times[start] - _AT_REST), start + 1)
    shown, trust, moments = joints[rows], confidence[rows], times[rows]
    for index, own in ((0, resting), (FULLEST, fullest[:: 1 + len(fullest) // 30])):
        shown[index], trust[index] = median_of(joints[own]), median_of(confidence[own])
    trust[np.isnan(shown[..., 0])] = 0
    moments[FULLEST] = (times[fullest[0]] + times[fullest[-1]]) / 2
    return KeyFrames(moments, shown, trust, _jitter(joints[max(top - 6, 0) : top + 7]), hold)


def rest_in(times: Array, progress: Array, depth: float) -> int:
    """Going outward from the top, find the first valley or plateau that is most of `depth` down."""
    fall = progress[0] - np.minimum.accumulate(progress)
    # What counts as a pause depends on how briskly the middle of the way was covered.
    middle = times[fall.searchsorted(np.array([0.25, 0.75]) * min(depth, fall[-1]))]
    pause = np.clip(0.5 * np.ptp(middle), 0.12, 2 * PEAKS.settling)
    later = times.searchsorted(times + pause).clip(max=len(times) - 1)
    is_down = (fall >= min(0.7 * depth, fall[-1])) & (progress[0] - progress == fall)
    return int(np.argmax(is_down & (fall[later] - fall <= 0.02 * depth)))


def _jitter(skeletons: Array) -> Array:
    """Degrees of noise in each angle. Third differences leave out the movement itself."""
    steps = np.nan_to_num(np.diff(skeletons, axis=0, prepend=skeletons[:1] + 1))
    angles = joint_angles(skeletons[steps.any(axis=(1, 2))])  # a slow camera's frames can repeat
    jitter: Array = np.sqrt(np.nan_to_num(mean_of(np.diff(angles, 3, axis=0) ** 2)) / 20)
    return jitter
