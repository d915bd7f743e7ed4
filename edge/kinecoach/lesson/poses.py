"""Teaching key poses from one demonstration."""

from collections.abc import Sequence

import numpy as np

from kinecoach.errors import InputError
from kinecoach.keypose.excursion import SMALLEST, Excursion
from kinecoach.keypose.features import DEMONSTRATION_TIMES, STANDING_LIMBS
from kinecoach.keypose.model import shipped_model
from kinecoach.keypose.pose import Pose
from kinecoach.lesson.file import MOST_POSES, Lesson
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_NEAR_MARK = 0.2  # seconds within which the teacher must have been seen
_LONGEST_HOLD = 1.2  # seconds before the mark; more would hide how the teacher got there
_STILL = 0.5  # chord over all limbs within which a pose counts as held

_PROMINENCE = 0.6  # the chord by which a proposed pose stands out from before and after it
_REPEAT = 0.45  # poses closer than this share of their size are one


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
    mark = int(np.abs(take.times - time).argmin())
    elsewhere = take.times[:mark][_chords(limbs[:mark], limbs[mark]) > _STILL]
    held = time - elsewhere[-1] if len(elsewhere) else 0.0
    skipped = max(held - _LONGEST_HOLD, 0.0) * (DEMONSTRATION_TIMES < -0.3)
    demonstration = take.nearest(time + DEMONSTRATION_TIMES - skipped)
    if Excursion.of(limb_directions(demonstration)).size < SMALLEST:
        raise InputError(f"{name}@{time:g}: the teacher is only standing then; check the time")
    confidence = np.median(take.confidence[max(mark - 1, 0) : mark + 2], axis=0)
    return Pose(name, demonstration, confidence)


def propose_poses(take: Recording) -> list[tuple[str, float]]:
    """Names and times of the moments furthest from the teacher's own stance; repeats are merged."""
    take, limbs = _while_seen(take)
    groups: list[list[int]] = []
    if len(take):
        stance = limbs[_chords(limbs, STANDING_LIMBS).argmin()]
        sizes = _chords(limbs, stance)
        for peak in _peaks(sizes):
            if groups and _chords(limbs[peak], limbs[groups[-1][-1]]) < _REPEAT * sizes[peak]:
                groups[-1].append(peak)
            else:
                groups.append([peak])
    if not groups:
        raise InputError("no pose stands out in this recording; mark one with --pose NAME@SECONDS")
    return [
        (f"pose_{number}", float(take.times[group[len(group) // 2]]))
        for number, group in enumerate(groups, 1)
    ]


def _while_seen(take: Recording) -> tuple[Recording, Array]:
    limbs = limb_directions(take.joints)
    seen = limbs.any(axis=(1, 2))
    return take.where(np.asarray(seen)), limbs[seen]


def _chords(limbs: Array, others: Array) -> Array:
    """The distance between postures, over the limbs that both show."""
    shared = np.vecdot(limbs, limbs) * np.vecdot(others, others)
    chords: Array = np.sqrt(np.vecdot(np.sum((limbs - others) ** 2, axis=-1), shared))
    return chords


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
