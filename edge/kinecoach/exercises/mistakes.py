"""Recognising a mistake that the teacher has shown once."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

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
    distinct: float = 0.6  # the least that is left, for a mistake to be told from doing it right
    way: float = 0.35  # how far toward the mistake a repetition must be,
    notable: float = 0.7  # the least severity of its main angle,
    alike: float = 0.3  # with at least this cosine between the two differences
    same: float = 0.8  # with this cosine of what stands out, twice as far along, any severity does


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
    repetition: Repetition, reference: Reference, doubt: Array, judged: Mapping[str, Finding]
) -> list[Finding]:
    """Return the shown mistake that this repetition is most like, if it is like any.

    `judged` are the ordinary findings, by angle. People differ from the teacher in many ways, so
    unless the likeness is plain, the mistake's main angle must be notably off in those as well.
    """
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
        plain = judged.get(point.angle)
        is_off = plain and plain.degrees * degrees > 0 and plain.severity > MISTAKES.notable
        stands_out, _ = pattern_of(reference, difference, doubt)
        same = MISTAKES.same * np.linalg.norm(pattern) * np.linalg.norm(stands_out)
        is_plain = plain and way > 2 * MISTAKES.way and np.sum(pattern * stands_out) > same
        if is_plain or (way > MISTAKES.way and cosine > MISTAKES.alike and is_off):
            severity = 1 + 1.5 * min(float(way), 1.0)
            finding = Finding(point.angle, degrees, severity, role="mistake", words=words)
            findings.append((cosine, finding))
    return [max(findings)[1]] if findings else []
