"""From marks to a label for every frame: 1 in the pose, 0 not in it, −1 left open."""

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.poses.features import RATE
from kinecoach.motion.skeleton import Array
from kinecoach_train.datasets.labelled import Mark

_HELD, _MARGIN = 1.0, 1.0  # seconds; the paper's 30 frames each
_STILLNESS = 5.0  # times the mean distance between two frames
_AROUND_CLIMAX = 0.1  # seconds


def positive_span(mark: Mark, joints: Array) -> tuple[int, int]:
    """Return the first frame labelled 1 and the one after the last.

    `joints` are skeletons (T, 32, 3) at RATE. After an onset the span is as in the paper: one
    second, and then for as long as the joints stay put.
    """
    frame = min(round(mark.time * RATE), len(joints) - 1)
    if mark.kind == "climax":
        reach = round(_AROUND_CLIMAX * RATE)
        return max(frame - reach, 0), min(frame + reach + 1, len(joints))
    last = min(frame + round(_HELD * RATE), len(joints) - 1)
    steps = _distances(joints[1:], joints[:-1])
    has_moved = _distances(joints[last:], joints[last]) > _STILLNESS * steps.mean()
    return frame, last + int(has_moved.argmax()) if has_moved.any() else len(joints)


def frame_labels(marks: list[Mark], poses: list[str], joints: Array) -> NDArray[np.int8]:
    """Label each of the skeletons (T, 32, 3) at RATE for each pose, giving (T, len(poses))."""
    labels = np.zeros((len(joints), len(poses)), np.int8)
    spans = [(mark, *positive_span(mark, joints)) for mark in marks]
    for mark, start, end in spans:
        margin = round((_MARGIN - _AROUND_CLIMAX * (mark.kind == "climax")) * RATE)
        labels[max(start - margin, 0) : end + margin, poses.index(mark.pose)] = -1
    for mark, start, end in spans:
        labels[start:end, poses.index(mark.pose)] = 1
    return labels


def fullest_time(mark: Mark) -> float:
    """Return the second at which to take the pose from a marked attempt."""
    return mark.time + (_HELD / 2 if mark.kind == "onset" else 0.0)


def _distances(joints: Array, others: Array) -> Array:
    distances: Array = np.sqrt(np.nansum((joints - others) ** 2, axis=(-2, -1)))
    return distances
