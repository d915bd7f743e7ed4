"""Weighing whether a peak of progress is an attempt at a pose. All evidence is in log-odds.

There are two witnesses. The model knows poses from their look-alikes, but expects most of the
teacher's range. Geometry only asks whether the working limbs turned the teacher's way, however
little; it is believed where few other poses could be meant.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.history import Frames
from kinecoach.exercises.poses.keyframes import Span, smoothed, span_of
from kinecoach.exercises.poses.peaks import Peak
from kinecoach.exercises.poses.settings import EVIDENCE, PEAKS, WORK
from kinecoach.motion.averages import median_of
from kinecoach.motion.directions import (
    IS_ARM,
    IS_THIGH,
    LIMB_MASS,
    degrees_between,
    limb_confidence,
    mean_direction,
    turn_along,
)
from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.skeleton import Array, floor_place

_SIDES = np.zeros((4, len(LIMB_MASS)))  # which limbs make each arm and each leg
_SIDES[:, 2:] = np.repeat(np.eye(4), 2, axis=1)


class Candidate(NamedTuple):
    """A peak, measured. Times are in seconds."""

    track: int
    frames: Frames
    progress: Array  # smoothed, over those frames
    span: Span
    start: float
    time: float  # the middle of the pose
    end: float
    upper_half: tuple[float, float]  # when it is more than half way up
    by_model: float
    by_geometry: float

    def evidence(self, choices: int) -> float:
        """Combine both witnesses, for a learner who could mean so many poses."""
        return _combined(self.by_model, self.by_geometry, choices)

    def coincides_with(self, other: "Candidate") -> bool:
        """Say whether both are accounts of one movement."""
        return any(
            one.upper_half[0] <= two.time <= one.upper_half[1]
            for one, two in ((self, other), (other, self))
        )

    def encloses(self, other: "Candidate") -> bool:
        """Say whether this is only the posture in which the other was done, from start to end."""
        return self.upper_half[0] < other.start and other.end <= self.upper_half[1]


def log_odds(distances: Array) -> Array:
    """Read the model's distances, which run from 0 to 2, as log-odds."""
    distances = distances.clip(0, 2)  # onnxruntime's sigmoid can overshoot by a rounding error
    odds: Array = np.log((2 - distances + 1e-9) / (distances + 1e-9))
    return odds


def could_count(nearest: float, choices: int) -> bool:
    """Say from the model's least distance alone whether a peak is worth measuring."""
    odds = float(log_odds(np.array(nearest)))
    by_geometry = EVIDENCE.geometry + EVIDENCE.model_in_geometry * min(odds, 0.0)
    return _combined(EVIDENCE.model + EVIDENCE.model_weight * odds, by_geometry, choices) > 0


def weigh(
    frames: Frames, track: int, excursion: Excursion, peak: Peak, is_cut_off: bool
) -> Candidate:
    """Measure a peak of one track. `is_cut_off` if the session or tracking ended before it did."""
    times, progress = frames.times, smoothed(frames.times, frames.progress[:, track])
    span = span_of(times, progress, int(np.where(times >= peak.since, progress, -np.inf).argmax()))
    if peak.was_found_there and span.rise < 0.5:
        span = Span(0, 0, span.top, len(times) - 1, len(times) - 1, 0.0, peak.top)
    # Coming back to rest from the opposite movement is a rise too.
    reach = min(span.rise, span.base + span.rise + PEAKS.home / 2)
    inside = slice(span.start, span.end + 1)
    upper = span.start + np.flatnonzero(progress[inside] >= span.base + 0.5 * span.rise)
    first, last = (upper[0], upper[-1]) if len(upper) else (span.top, span.top)
    observed = median_of(limb_confidence(frames.confidence[first : last + 1])) > PREDICTED
    odds = log_odds(np.sort(frames.distances[inside, track]))
    sustained = min(int(EVIDENCE.sustained * len(odds) / max(np.ptp(times[inside]), 0.1)), 7)

    by_model = EVIDENCE.model + EVIDENCE.model_weight * float(odds[min(sustained, len(odds) // 3)])
    if excursion.is_arm_work:  # the model is lenient about where hands and elbows end up
        mass = LIMB_MASS * IS_ARM
        misses = degrees_between(frames.limbs[first : last + 1], excursion.pose) ** 2 @ mass
        by_model -= float(np.sqrt(misses.min() / mass.sum())) / EVIDENCE.arm_miss
    by_geometry = _likeness(frames.limbs, span, excursion, observed)
    by_geometry += EVIDENCE.model_in_geometry * min(float(odds[0]), 0.0)
    by_geometry -= EVIDENCE.small * max(EVIDENCE.clear_rise - reach, 0)
    if peak.was_found_there or times[last] - times[first] < EVIDENCE.briefest:
        by_geometry = min(by_geometry, 0.0)

    way = np.nan_to_num(np.hypot(*np.subtract(*floor_place(frames.joints[[span.start, span.end]]))))
    is_partial = bool(reach < EVIDENCE.partial)
    allowed = EVIDENCE.step / 2 if is_partial else EVIDENCE.step + excursion.stride
    doubt = EVIDENCE.walking * max(float(way) - allowed, 0)
    if excursion.weights @ observed < WORK.least_seen < excursion.observed:
        doubt += EVIDENCE.guessed
    is_brisk = bool(times[span.end] - times[span.start] < EVIDENCE.stride)
    by_geometry -= EVIDENCE.brisk * (is_brisk and is_partial and not excursion.is_arm_work)
    if is_cut_off and not peak.has_returned:
        doubt += EVIDENCE.cut_off * max(1 - span.rise, 0)
        by_geometry -= EVIDENCE.unreturned
        by_model = by_model if peak.was_found_there else min(by_model, by_geometry)
    hold = times[span.left] - times[span.entered]
    if reach < 0.8 * PEAKS.least_rise or (peak.was_found_there and hold < PEAKS.least_hold):
        doubt = np.inf  # a glitch, or the end of something that began unseen
    moments = times[span.start], times[span.entered] + hold / 2, times[span.end]
    evidence = by_model - doubt, by_geometry - doubt
    return Candidate(
        track, frames, progress, span, *moments, (times[first], times[last]), *evidence
    )


def _combined(by_model: float, by_geometry: float, choices: int) -> float:
    return max(
        by_model - EVIDENCE.model_per_choice * log(choices),
        by_geometry - EVIDENCE.geometry_per_choice * log(choices),
    )


def _likeness(limbs: Array, span: Span, teacher: Excursion, observed: NDArray[np.bool_]) -> float:
    """From how the limbs turned between the learner's own rest and their fullest moment."""
    rest = mean_direction(limbs[max(span.start - 4, 0) : span.start + 1])
    fullest = mean_direction(limbs[max(span.top - 2, 0) : span.top + 3])
    turn = turn_along(np.array([rest, *limbs[span.start + 1 : span.top], fullest]))
    travel, is_seen = np.linalg.norm(turn, axis=1), rest.any(axis=1) & fullest.any(axis=1)
    is_seen &= observed | (teacher.weights > 0)  # an idle limb that is only guessed has no say
    is_kin = teacher.is_arm_work == IS_ARM  # both arms; or the legs and the trunk
    masses = LIMB_MASS * is_seen * teacher.pose.any(axis=1) * [teacher.weights > 0, is_kin, ~is_kin]
    own, shown = np.sqrt(masses @ travel**2) + 1e-6, np.sqrt(masses @ teacher.travel**2) + 1e-6
    cosines = masses @ np.vecdot(turn, teacher.turn) / (own * shown)
    besides = own[2] / own[0] - shown[2] / shown[0]  # arms swing along when the legs work

    work = _SIDES * teacher.weights * is_seen
    shares = (work @ (travel / np.maximum(teacher.travel, 1)))[needed := work.sum(axis=1) > 0.25]
    shares /= work.sum(axis=1)[needed]
    evenness = shares.min() / (shares.max() + 1e-6) if len(shares) else 1.0
    # In walking and running, one thigh swings back as the other swings forward.
    working, supporting = (
        IS_THIGH & is_seen & (works == (teacher.weights > 0)) for works in (1, 0)
    )
    swing = turn[working].sum(axis=0)
    striding = (teacher.turn - turn)[supporting].sum(axis=0) @ swing / (swing @ swing + 1e-6)
    return float(
        EVIDENCE.geometry
        - EVIDENCE.striding * np.clip(striding - EVIDENCE.free_striding, 0, 1)
        + EVIDENCE.direction * ((cosines[:2].mean() if teacher.is_arm_work else cosines[1]) - 1)
        - EVIDENCE.besides * max(besides - EVIDENCE.free_besides, 0) * teacher.is_arm_work
        - EVIDENCE.uneven * max(EVIDENCE.even - evenness, 0)
    )
