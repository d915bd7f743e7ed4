"""Judging one repetition of any kind. Every finding traces to an angle, a size and a moment."""

from math import isfinite, sqrt
from typing import NamedTuple

import numpy as np

from kinecoach.exercises.learner import LearnerProfile
from kinecoach.exercises.mistakes import recognised
from kinecoach.exercises.reference import Asymmetry, Reference, Rest
from kinecoach.exercises.repetition import Repetition
from kinecoach.exercises.tolerances import POSES, RHYTHMS
from kinecoach.motion.angles import ANGLE_INDEX, SIDES
from kinecoach.motion.averages import mean_of
from kinecoach.motion.findings import Direction, Finding
from kinecoach.motion.skeleton import Array
from kinecoach.motion.trackers import TrackerProfile

PASSING = 75.0  # a repetition has a fault exactly if it scores less
_CLEARLY_WITHIN = 0.8  # the severity below which a fault counts as mended
_GUESSED_ON_VIDEO = ("rotation", "dorsiflexion")
# A limb that stays put in the room while the trunk leans has a new angle, through no fault of its
# own: (cause, consequence, degrees of the one for each of the other).
_CONSEQUENCES = [
    (cause, f"{side}_{consequence}", sign if is_sided else 1)
    for side, sign in zip(SIDES, (1, -1), strict=True)
    for cause, consequence, is_sided in (
        ("trunk_flexion", "hip_flexion", False),
        ("trunk_flexion", "shoulder_flexion", False),
        ("trunk_side_bend", "shoulder_abduction", True),
    )
]


class Verdict(NamedTuple):
    """On one attempt, one moment of a hold, or one cycle. The score and any cue come from it."""

    findings: list[Finding]  # the most severe for each angle that was judged, the worst first
    distance: float = 0.0  # from the reference all along the way, in which no one angle weighs much

    @property
    def faults(self) -> dict[Direction, Finding]:
        return {one.direction: one for one in reversed(self.findings) if one.severity > 1}

    @property
    def score(self) -> float:
        """From 100 down, through PASSING as the worst finding becomes a fault."""
        if not self.findings:
            return PASSING  # nothing was seen to be wrong, and nothing to be right
        worst = self.findings[0].severity
        unlike = self.distance * sqrt(sum(one.severity**2 for one in self.findings) + 0.3)
        if worst > 1:
            return PASSING / (1 + (1 - worst**-6) * unlike + (worst - 1) / 6)
        return PASSING + (100 - PASSING) * (1 - worst**20) / (1 + unlike)

    def has_passed(self, angle: str) -> bool:
        """Say whether the angle was judged, and clearly within its tolerance."""
        own = [one.severity for one in self.findings if one.angle == angle]
        return bool(own) and max(own) < _CLEARLY_WITHIN


def judge(
    repetition: Repetition, reference: Reference, learner: LearnerProfile, tracker: TrackerProfile
) -> Verdict:
    """Compare a repetition with the reference. This is a pure function."""
    points, columns = reference.checkpoints.points, reference.checkpoints.columns
    values, phases = reference.checkpoints.read(repetition)
    doubt = np.hypot(
        POSES.jitter * np.hypot(repetition.jitter[columns], reference.jitter), tracker.roughness
    )
    if reference.view is not None:
        error = tracker.error(reference.view, repetition.view)[columns]
        doubt = np.hypot(doubt, POSES.tracking * error)
    own = np.array([learner.tolerances.get(point.angle, np.nan) for point in points])
    scale = _Scale(own, learner.strictness, doubt)
    if reference.rest:
        degrees, severity = _from_rest(
            repetition, values, reference, reference.rest, learner, scale
        )
    else:
        degrees = values - reference.mean
        severity = scale.severity(degrees, reference.tolerance)
    if reference.asymmetry:
        degrees, severity = _by_side(
            values, degrees, severity, reference, reference.asymmetry, scale
        )

    worst: dict[str, Finding] = {}
    is_judged = np.zeros(len(points), dtype=np.bool_)
    for row, point, size, grade, phase in zip(
        range(len(points)),
        points,
        *map(np.ndarray.tolist, (degrees, severity, phases)),
        strict=True,
    ):
        is_guessed = tracker.roughness and point.angle.endswith(_GUESSED_ON_VIDEO)
        if (
            isfinite(size + grade)
            and not is_guessed
            and (point.angle, size > 0) not in learner.unasked
        ):
            is_judged[row] = learner.reach is None or point.role != "purpose"
            words = learner.words.get((point.angle, size > 0), "")
            turns = phase if isfinite(phase) else None
            one = Finding(point.angle, size, grade, point.moment, turns, point.role, words)
            worst[one.angle] = max(one, worst.get(one.angle, one), key=lambda f: f.severity)
    for one in [
        *recognised(repetition, reference, doubt, worst),
        *_past_limits(repetition, learner),
    ]:
        worst[one.angle] = one._replace(
            severity=max(one.severity, worst.get(one.angle, one).severity)
        )
    along = _along(repetition, reference, reference.rest, scale) if reference.rest else severity
    distance = float(np.nan_to_num(mean_of(np.log1p((2 * along[..., is_judged]) ** 2).ravel())))
    return Verdict(sorted(worst.values(), key=lambda one: -one.severity), distance)


class _Scale(NamedTuple):
    """Turns degrees into severities."""

    own: Array  # (C,) the coach's tolerances, or NaN
    strictness: float
    doubt: Array  # (C,) degrees that tracking could account for

    def severity(self, degrees: Array, tolerance: Array) -> Array:
        chosen = np.where(degrees > 0, tolerance[1], tolerance[0])
        chosen = np.where(np.isnan(self.own), chosen, self.own) / self.strictness
        severity: Array = np.abs(degrees) / np.hypot(chosen, self.doubt)
        return severity


def _from_rest(
    repetition: Repetition,
    values: Array,
    reference: Reference,
    rest: Rest,
    learner: LearnerProfile,
    scale: _Scale,
) -> tuple[Array, Array]:
    """People differ in build and stance, so the change from their own rest says most."""
    points, mean = reference.checkpoints, reference.mean
    if learner.reach is not None:
        mean = np.where(
            points.is_purpose, rest.path[0] + learner.reach * (mean - rest.path[0]), mean
        )
    absolute = values - mean
    at_rest = np.nan_to_num(repetition.angles[0, points.columns] - rest.path[0])
    change = absolute - at_rest
    is_odd = ~points.is_purpose & (np.fmax(np.abs(absolute), np.abs(change)) > POSES.unbelievable)
    absolute[is_odd] = change[is_odd] = np.nan
    # A working angle is right if it either gets there or moves as far. So is an elbow, which
    # people rest in many ways.
    smaller = np.clip(change, np.minimum(absolute, 0), np.maximum(absolute, 0))
    is_elbow = np.array([point.angle.endswith("elbow_flexion") for point in points.points], bool)
    off = np.where(points.is_purpose | is_elbow, smaller, change + POSES.at_rest * at_rest)

    tolerance, alone = _tolerances_for(reference, rest, np.array([absolute, at_rest]))
    _drop_consequences(reference, scale.severity(off, tolerance), off, absolute)
    accounts = [(off, tolerance), (absolute, alone)]
    if learner.early is not None:
        grown = np.clip(values - learner.early, np.minimum(absolute, 0), np.maximum(absolute, 0))
        accounts.append((grown, POSES.growth * reference.tolerance))
    severities = np.nan_to_num([scale.severity(*account) for account in accounts])
    # The plain difference is reported, unless the learner's rest hides most of a change.
    is_hidden = (severities.argmax(axis=0) == 0) & (absolute * change < 0.5 * change**2)
    return np.where(is_hidden & ~points.is_purpose, change, absolute), severities.max(axis=0)


def _tolerances_for(reference: Reference, rest: Rest, differences: Array) -> tuple[Array, Array]:
    """Whoever is much like the teacher in most angles, as the teacher is, can be held to more."""
    known = np.abs(differences[:, np.isfinite(differences[0])])
    unlike = np.interp(np.median(known) if known.size else np.inf, POSES.likeness, (0, 1))
    share = POSES.tightest + (1 - POSES.tightest) * unlike
    least = np.minimum(reference.tolerance, np.maximum(POSES.least, rest.shown))
    alone = np.where(np.isfinite(rest.alone), rest.alone, 0)
    alone -= (1 - unlike) * np.maximum(alone - np.maximum(POSES.own_alone, rest.shown), 0)
    return np.maximum(share * reference.tolerance, least), np.where(alone > 0, alone, np.inf)


def _along(repetition: Repetition, reference: Reference, rest: Rest, scale: _Scale) -> Array:
    """The difference at every phase, in the tighter tolerance of each checkpoint."""
    apart = repetition.angles[:, reference.checkpoints.columns] - rest.path
    apart = apart[1:-1] - (1 - POSES.at_rest) * np.nan_to_num(apart[0])
    return scale._replace(doubt=scale.doubt / 4).severity(
        apart, reference.tolerance.min(axis=0)[None][[0, 0]]
    )


def _drop_consequences(reference: Reference, severity: Array, *differences: Array) -> None:
    rows = {point.angle: row for row, point in enumerate(reference.checkpoints.points)}
    for cause, consequence, sign in _CONSEQUENCES:
        if cause in rows and consequence in rows and severity[rows[cause]] > 1:
            for degrees in differences:
                low, high = sorted((0.0, sign * degrees[rows[cause]]))
                degrees[rows[consequence]] -= min(max(degrees[rows[consequence]], low), high)


def _by_side(
    values: Array,
    off: Array,
    severity: Array,
    reference: Reference,
    asymmetry: Asymmetry,
    scale: _Scale,
) -> tuple[Array, Array]:
    """An asymmetry is put down to the side that is further from the reference, or the weaker."""
    opposite = reference.checkpoints.opposite
    lopsided = values - values[opposite] - asymmetry.mean
    blame = np.abs(off) / reference.tolerance[0]
    blame += RHYTHMS.benefit_of_doubt * (lopsided * asymmetry.weakness > 0)
    lopsided[~(blame > blame[opposite]) | ~np.isfinite(asymmetry.tolerance)] = 0.0
    by_side = scale.severity(lopsided, np.array([asymmetry.tolerance] * 2))
    return np.where(by_side > severity, lopsided, off), np.where(
        by_side > severity, by_side, severity
    )


def _past_limits(repetition: Repetition, learner: LearnerProfile) -> list[Finding]:
    findings = []
    for angle, (least, most) in learner.bounds.items():
        curve = repetition.angles[:, ANGLE_INDEX[angle]]
        excesses = np.nan_to_num(curve - curve.clip(least, most))
        if excess := float(excesses[np.abs(excesses).argmax()]):
            findings.append(Finding(angle, excess, 1 + abs(excess) / POSES.limit, role="limit"))
    return findings
