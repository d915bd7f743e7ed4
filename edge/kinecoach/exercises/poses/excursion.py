"""Which limbs do a pose's work, and how far along they are: plain geometry, nothing learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, MARK, STANDING_LIMBS
from kinecoach.exercises.poses.outing import outing_around
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.settings import WORK
from kinecoach.motion.directions import (
    IS_ARM,
    IS_THIGH,
    LIMB_MASS,
    LIMBS,
    OTHER_LIMB,
    limb_confidence,
    limb_directions,
    mean_direction,
    mirrored_limbs,
    posture_distance,
    turn_along,
)
from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.skeleton import Array, Joint, floor_place

_BOARD = np.array([name.endswith(("trunk", "thigh", "shank")) for name in LIMBS])


@dataclass(frozen=True)
class Excursion:
    """The teacher's way from rest into a pose. Postures are limb directions (10, 3)."""

    start: Array
    pose: Array
    turn: Array  # (10, 3) the axis about which each limb turns, times its degrees
    weights: Array  # (10,) each limb's share of the work; 0 for those that only go along
    stride: float  # metres that the teacher's hips go across the floor
    observed: float  # the share of the work that the teacher's tracker really saw
    has_hidden_twin: bool  # the other side's counterpart of a working limb was not seen
    is_standing: bool  # the teacher does nothing

    @classmethod
    def of(cls, shown: Pose) -> Self:
        limbs = limb_directions(shown.demonstration)
        pose = mean_direction(limbs[MARK - 1 : MARK + 2])
        away = posture_distance(limbs, pose)
        rest = MARK
        is_held = away.max() < WORK.least_shown
        if is_held:
            way = np.array([STANDING_LIMBS * pose.any(axis=1, keepdims=True), pose])
        else:
            start, *_, end = outing_around(DEMONSTRATION_TIMES, limbs, MARK)
            # A clip may begin in the pose, and then the way back must serve.
            comes = away[start] > 0.5 * away[end]
            rest = start if comes else end
            way = limbs[start:MARK] if comes else limbs[end:MARK:-1]
            way = np.array([mean_direction(way[:3]), *way[3:], pose])
        travel = np.linalg.norm(turn := turn_along(way), axis=1)
        is_guessed = limb_confidence(shown.confidence) <= PREDICTED
        heights = shown.demonstration[[rest, MARK], Joint.HIP_LEFT, 1]
        sinks = bool(np.ptp(heights) > WORK.sinking and way[0, 0, 1] > 0.7)
        trust = np.where(is_guessed, WORK.guessed, 1.0) * _smoothness(limbs, travel)
        weights = _work(turn, trust, sinks)
        has_hidden_twin = bool((is_guessed[OTHER_LIMB] & ~is_guessed) @ weights > 0.5)
        hips = floor_place(shown.demonstration)
        stride = float(np.nan_to_num(np.linalg.norm(hips[-1] - hips[0])))
        is_standing = is_held and posture_distance(pose, STANDING_LIMBS) < WORK.stance
        return cls(
            way[0],
            pose,
            turn,
            weights,
            stride,
            float(weights @ ~is_guessed),
            has_hidden_twin,
            bool(is_standing),
        )

    @cached_property
    def travel(self) -> Array:
        """The degrees (10,) by which each limb moves."""
        travel: Array = np.linalg.norm(self.turn, axis=1)
        return travel

    @cached_property
    def size(self) -> float:
        """The degrees by which the working limbs move."""
        return max(float(self.weights @ self.travel), 1.0)

    @cached_property
    def is_arm_work(self) -> bool:
        return bool(self.weights[IS_ARM].any())

    @cached_property
    def side(self) -> str:
        """left or right, whichever leads; both, if the mirror image is much the same movement."""
        stroke = (self.pose - self.start) * (self.travel > 0)[:, None]
        image = mirrored_limbs(stroke)
        mass = LIMB_MASS * (self.is_arm_work == IS_ARM)
        mass *= mirrored_limbs(self.pose).any(axis=1) * self.pose.any(axis=1)
        unlike = mass @ np.vecdot(stroke - image, stroke - image)
        if unlike <= WORK.lopsided**2 * (mass @ np.vecdot(stroke, stroke)):
            return "both"
        # In a lunge the leading leg is the one whose thigh moves; a bend or twist goes to its side.
        work = (np.vecdot(stroke, stroke) * (mass > 0)) @ (0, 0, 3, 1, -3, -1, 3, 1, -3, -1)
        lean = 0 if self.is_arm_work else stroke[0, 0] - stroke[1, 2]
        return "left" if work + lean > 0 else "right"

    @cached_property
    def ends(self) -> Array:
        """Two postures (2, 10, 3) on the limbs' arcs: before the start, and past the pose."""
        axes = self.turn / np.maximum(self.travel, 1e-9)[:, None]
        spare = np.maximum(175 - self.travel, 0)[:, None]
        before, past = np.minimum(0.25 * spare, WORK.before), np.minimum(0.75 * spare, WORK.past)
        ends = np.array(
            [
                posture * np.cos(np.radians(by)) + np.cross(axes, posture) * np.sin(np.radians(by))
                for posture, by in ((self.start, -before), (self.pose, past))
            ]
        )
        unit: Array = ends / np.maximum(np.linalg.norm(ends, axis=-1, keepdims=True), 1e-9)
        return unit


class Progress:
    """How far somebody is along each of several excursions: 0 at rest, and 1 in the pose.

    A limb's progress is its angle from one end of its arc less its angle from the other. That grows
    evenly along the arc, half as fast across it, and not at all in the opposite direction.
    """

    def __init__(self, excursions: Sequence[Excursion]) -> None:
        self._ends = np.array([one.ends for one in excursions]).swapaxes(0, 1) * (1 - 1e-9)
        self._weights = np.array([one.weights for one in excursions])
        start, pose = (
            self._along(np.array([getattr(one, end) for one in excursions]))
            for end in ("start", "pose")
        )
        self._scales = self._weights / np.maximum(pose - start, 0.02)
        self._offsets = start * self._scales

    def of(self, limbs: Array) -> Array:
        """(..., excursions) for postures (..., 10, 3); NaN if the working limbs are not seen."""
        limbs = limbs[..., None, :, :]
        seen = np.vecdot(limbs, limbs)  # 1 or 0
        done = np.vecdot(self._along(limbs) * self._scales - self._offsets, seen)
        possible = np.vecdot(self._weights, seen)
        progress: Array = done / np.where(possible > WORK.least_seen, possible, np.nan)
        return progress

    def _along(self, limbs: Array) -> Array:
        along: Array = np.arccos(np.vecdot(limbs, self._ends[0])) - np.arccos(
            np.vecdot(limbs, self._ends[1])
        )
        return along


def _smoothness(limbs: Array, travel: Array) -> Array:
    """From 1 down (10,). A limb that gets there in jumps is being guessed, not moved."""
    seen = np.vecdot(limbs, limbs) > 0
    jerks = np.linalg.norm(np.diff(limbs, 2, axis=0), axis=2) * (seen[2:] & seen[1:-1] & seen[:-2])
    roughness = np.degrees(jerks.sum(axis=0)) / np.maximum(travel, 1.0) + 0.5
    smoothness: Array = np.minimum(WORK.rough * roughness.min() / roughness, 1.0) ** 2
    return smoothness


def _work(turn: Array, trust: Array, sinks: bool) -> Array:
    """Where the legs or the trunk really bend, the arms only go along; otherwise the reverse."""
    work = LIMB_MASS * trust * np.vecdot(turn, turn)
    # In a push-up the body tilts as one board, and that is the arms' doing.
    bent = turn - np.average(turn[_BOARD], axis=0, weights=LIMB_MASS[_BOARD])
    bends = np.sqrt(trust * np.minimum(np.vecdot(turn, turn), 2 * np.vecdot(bent, bent)))
    is_body_work = (
        sinks
        or LIMB_MASS[~IS_ARM] @ bends[~IS_ARM] ** 2 > work[IS_ARM].sum()
        or bends[IS_THIGH].max() > WORK.thigh
        or np.sqrt(work[0] / LIMB_MASS[0]) > WORK.trunk
    )
    work *= is_body_work != IS_ARM
    work *= work > WORK.minor * work.max()
    weights: Array = work / max(work.sum(), 1e-9)
    return weights
