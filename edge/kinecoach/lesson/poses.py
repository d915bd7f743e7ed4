"""Teaching key poses from one demonstration."""

from collections.abc import Sequence

import numpy as np

from kinecoach.errors import InputError
from kinecoach.keypose.excursion import Excursion
from kinecoach.keypose.features import DEMONSTRATION_TIMES, STANDING_LIMBS
from kinecoach.keypose.model import shipped_model
from kinecoach.keypose.pose import Pose
from kinecoach.lesson.file import MOST_POSES, Lesson
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_NEAR_MARK = 0.2  # seconds within which the teacher must have been seen
_ROUGH_MARK = 0.7  # seconds by which a coach's time may miss the pose
_MOVING = 0.25  # chord over all limbs in 0.3 s
_SWING = 1.3  # beyond this it is a throw or a kick, whose moment is in mid-movement
_LONGEST_HOLD = 1.2  # seconds before the mark; more would hide how the teacher got there
_STILL = 0.5  # chord over all limbs within which a pose counts as held

_PROMINENCE = 0.6  # the chord by which a proposed pose stands out from before and after it
_REPEAT = 0.8  # the cosine between two ways out of the stance that lead to the same pose


def lesson_of_poses(
    name: str,
    take: Recording,
    marks: Sequence[tuple[str, float]],
    *,
    any_order: bool = False,
    either_side: bool = False,
    model: bytes | None = None,
) -> Lesson:
    """From a cleaned take, and each pose's name and time in it."""
    if len(marks) > MOST_POSES:
        raise InputError(
            f"{len(marks)} poses are more than the {MOST_POSES} that a lesson can hold"
        )
    return Lesson(
        name=name,
        tracker=take.tracker,
        poses=[teach_pose(take, *mark) for mark in sorted(marks, key=lambda mark: mark[1])],
        any_order=any_order,
        either_side=either_side,
        model=model or shipped_model(),
    )


def teach_pose(take: Recording, name: str, time: float) -> Pose:
    """The pose that a cleaned take shows at `time` seconds."""
    if not take.times[0] - _NEAR_MARK <= time <= take.times[-1] + _NEAR_MARK:
        raise InputError(f"{name}@{time:g} is outside the recording's {take.times[-1]:.1f} s")
    take, limbs = _while_seen(take)
    if not len(take) or np.abs(take.times - time).min() > _NEAR_MARK:
        raise InputError(f"{name}@{time:g}: nobody is tracked at that moment")
    mark = _turning_point(take.times, limbs, time)
    shown = float(take.times[mark])
    elsewhere = take.times[:mark][_chords(limbs[:mark], limbs[mark]) > _STILL]
    held = shown - elsewhere[-1] if len(elsewhere) else 0.0
    skipped = max(held - _LONGEST_HOLD, 0.0) * (DEMONSTRATION_TIMES < -0.3)
    demonstration = take.nearest(shown + DEMONSTRATION_TIMES - skipped)
    if Excursion.of(limb_directions(demonstration)).is_standing:
        raise InputError(f"{name}@{time:g}: the teacher is only standing then; check the time")
    confidence = np.median(take.confidence[max(mark - 1, 0) : mark + 2], axis=0)
    return Pose(name, demonstration, confidence, shown)


def propose_poses(take: Recording) -> list[tuple[str, float]]:
    """Names and times of the moments furthest from the teacher's own stance; repeats are merged."""
    take, limbs = _while_seen(take)
    groups: list[list[int]] = []
    if len(take):
        stance = limbs[_chords(limbs, STANDING_LIMBS).argmin()]
        sizes = _chords(limbs, stance)
        for peak in _peaks(sizes):
            if (
                groups
                and _cosine(limbs[peak] - stance, limbs[groups[-1]].mean(axis=0) - stance) > _REPEAT
            ):
                groups[-1].append(peak)
            else:
                groups.append([peak])
    if not groups:
        raise InputError("no pose stands out in this recording; mark one with --pose NAME@SECONDS")
    return [
        (f"pose_{number}", float(take.times[group[len(group) // 2]]))
        for number, group in enumerate(groups, 1)
    ]


def _turning_point(times: Array, limbs: Array, time: float) -> int:
    """The frame at `time`; but if the teacher is in mid-movement, the nearby one where they turn."""
    first, last = times.searchsorted([time - _ROUGH_MARK, time + _ROUGH_MARK])
    rows = np.arange(first, last)
    before, after = (
        limbs[times.searchsorted(times[rows] + shift).clip(max=len(times) - 1)]
        for shift in (-0.15, 0.15)
    )
    speeds, late = _chords(before, after), np.abs(times[rows] - time)
    is_slow = speeds < max(_MOVING, 0.45 * speeds.max())
    if is_slow[late.argmin()] or speeds[late.argmin()] > _SWING or not is_slow.any():
        return int(rows[late.argmin()])
    # Between the pose and standing, the pose is the likelier meaning.
    cost = late + 0.5 * speeds / speeds.max() - 0.25 * _chords(limbs[rows], STANDING_LIMBS)
    return int(rows[np.where(is_slow, cost, np.inf).argmin()])


def _while_seen(take: Recording) -> tuple[Recording, Array]:
    limbs = limb_directions(take.joints)
    seen = limbs.any(axis=(1, 2))
    return take.where(np.asarray(seen)), limbs[seen]


def _chords(limbs: Array, others: Array) -> Array:
    """The distance between postures, over the limbs that both show."""
    shared = np.vecdot(limbs, limbs) * np.vecdot(others, others)
    chords: Array = np.sqrt(np.vecdot(np.sum((limbs - others) ** 2, axis=-1), shared))
    return chords


def _cosine(a: Array, b: Array) -> float:
    return float(np.sum(a * b) / np.sqrt(np.sum(a * a) * np.sum(b * b)))


def _peaks(sizes: Array) -> list[int]:
    peaks, valley, peak = [], sizes[0], 0
    for index, size in enumerate(sizes):
        if size > sizes[peak]:
            peak = index
        elif sizes[peak] - valley > _PROMINENCE and size < sizes[peak] - _PROMINENCE:
            peaks.append(peak)
            valley, peak = size, index
        elif size < valley:
            valley, peak = size, index
    return [*peaks, peak] if sizes[peak] - valley > _PROMINENCE else peaks
