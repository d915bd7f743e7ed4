"""Recognising a mistake that the teacher has shown once."""

from dataclasses import dataclass

import numpy as np

from kinecoach.exercises.learner import LearnerProfile
from kinecoach.exercises.reference import Reference
from kinecoach.exercises.repetition import Repetition
from kinecoach.motion.findings import Finding
from kinecoach.motion.skeleton import Array


@dataclass(frozen=True)
class MistakeSettings:
    """Differences are measured in how much one person's repetitions vary."""

    scatter: tuple[float, float] = (1.5, 0.1)  # that is degrees plus a share of the tolerance
    jitter: float = 0.4  # and this share of the doubt about the tracking
    at_rest: float = 0.5  # the weight of the posture at rest
    slight: float = 1.0  # so much of each difference is put down to chance
    distinct: float = 2.0  # the least that is left, for a mistake to be told from doing it right
    half_way: float = 0.5  # how far toward the mistake a repetition must be,
    alike: float = 0.4  # with at least this cosine between the two differences


MISTAKES = MistakeSettings()


def pattern_of(
    reference: Reference, difference: Array, doubt: Array | float
) -> tuple[Array, Array]:
    """Return what stands out in a difference (2, C), and the degrees that are its unit."""
    tolerance = np.minimum(reference.tolerance.min(axis=0), 90)
    unit = np.hypot(MISTAKES.scatter[0] + MISTAKES.scatter[1] * tolerance, MISTAKES.jitter * doubt)
    unit = unit / np.array([[MISTAKES.at_rest], [1.0]])
    scaled = np.nan_to_num(difference / unit)
    return scaled - scaled.clip(-MISTAKES.slight, MISTAKES.slight), unit


def recognised(
    repetition: Repetition, reference: Reference, learner: LearnerProfile, doubt: Array
) -> list[Finding]:
    """Return the shown mistake that this repetition is most like, if it is like any."""
    if not (reference.mistakes and reference.rest):
        return []
    points, findings = reference.checkpoints, []
    values = np.array([repetition.angles[0, points.columns], points.read(repetition)[0]])
    difference = values - [reference.rest.path[0], reference.mean]
    for words, shown in reference.mistakes:
        shown = np.where(np.isnan(difference), np.nan, shown)
        pattern, unit = pattern_of(reference, shown, doubt)
        if np.linalg.norm(pattern) < MISTAKES.distinct:
            continue
        own = np.nan_to_num(difference / unit)
        way = np.sum(pattern * own) / np.sum(pattern * np.nan_to_num(shown / unit))
        cosine = np.sum(pattern * own) / (np.linalg.norm(pattern) * np.linalg.norm(own) + 1e-9)
        row = int(np.argmax(pattern[1] * own[1]))
        point, degrees = points.points[row], float(np.nan_to_num(difference[1, row]))
        is_asked = (point.angle, degrees > 0) not in learner.unasked
        if way > MISTAKES.half_way and cosine > MISTAKES.alike and is_asked:
            severity = min(float(way), 1.0) / MISTAKES.half_way
            finding = Finding(point.angle, degrees, severity, role="mistake", words=words)
            findings.append((cosine, finding))
    return [max(findings)[1]] if findings else []
