"""One number for the form of an attempt."""

import math

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.poses.attempts import Sighting
from kinecoach.exercises.poses.excursion import Excursion

# By limb. The trunk varies least between people who do a movement well, and a learner who
# struggles compensates with it first.
_WEIGHTS = np.array([5.0, 2.0, 1.0, 1.0, 1.0, 1.0, 1.3, 1.2, 1.3, 1.2])
_OWN_BUILD = 0.9  # of the difference in starting posture is put down to build and tracker,
_LARGEST_BUILD = 1.0  # up to this chord a limb
_FAULT, _GROSS = 0.05, 1.5  # the chord added for each tolerance of the worst angle, up to so many
_HALF = 0.3  # the error that scores 50


def form_score(
    teacher: Excursion,
    attempt: Sighting,
    counted: NDArray[np.bool_],
    strictness: float,
    worst: float,
) -> float:
    """From 100 down, by how differently the `counted` limbs (10,) have moved into the pose.

    `worst` is the severity of the worst angle, so that a named fault always costs.
    """
    build = (attempt.origin - teacher.start) * attempt.origin.any(axis=1, keepdims=True)
    size = np.linalg.norm(build, axis=1, keepdims=True)
    build *= _OWN_BUILD * _LARGEST_BUILD / np.maximum(size, _LARGEST_BUILD)
    chords = np.linalg.norm(attempt.limbs - build - teacher.pose, axis=1)
    chords /= 1 + 0.5 * np.linalg.norm(teacher.stroke, axis=1)  # large movements vary more
    weights = _WEIGHTS * counted * attempt.limbs.any(axis=1) * teacher.pose.any(axis=1)
    error = strictness * float(weights @ chords) / max(float(weights.sum()), 1e-9)
    return 100 / (1 + math.pow((error + _FAULT * min(worst, _GROSS)) / _HALF, 1.5))
