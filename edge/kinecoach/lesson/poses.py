"""Teaching key poses from one demonstration."""

from collections.abc import Sequence

import numpy as np

from kinecoach.errors import InputError
from kinecoach.exercises.poses.attempts import HELD
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, MARK, STANDING_LIMBS
from kinecoach.exercises.poses.model import shipped_model
from kinecoach.exercises.poses.pose import Pose
from kinecoach.lesson.file import MOST_POSES, Lesson
from kinecoach.lesson.plan import Element, Side, plan_of
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_NEAR_MARK = 0.2  # seconds within which the teacher must have been seen
_ROUGH_MARK = 0.7  # seconds by which a coach's time may miss the pose
_MOVING = 0.25  # chord over all limbs in 0.3 s
_SWING = 1.3  # beyond this it is a throw or a kick, whose moment is in mid-movement
_LONGEST_HOLD = 1.2  # seconds before the mark; more would hide how the teacher got there
_STILL = 0.5  # chord over all limbs within which a pose counts as held
_LONGEST = 30.0  # seconds looked at on either side of a mark
_MOST_DEMONSTRATIONS = 4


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
    poses = [teach_pose(take, *mark) for mark in sorted(marks, key=lambda mark: mark[1])]
    side: Side = "either" if either_side else "shown"
    shown = [Element(pose.name, hold=_hold(take, pose), side=side) for pose in poses]
    return Lesson(
        plan=plan_of(name, shown, any_order=any_order),
        tracker=take.tracker,
        poses=_most_typical(poses),
        model=model or shipped_model(),
    )


def mark_in(text: str) -> tuple[str, float]:
    name, _, seconds = text.strip().rpartition("@")
    try:
        if name.strip():
            return name.strip(), float(seconds.replace(",", ".").removesuffix("s"))
    except ValueError:
        pass
    raise InputError(f"the pose {text.strip()!r}: give a name and a time, as in squat@3.2")


def teach_pose(take: Recording, name: str, time: float) -> Pose:
    """The pose that a cleaned take shows at `time` seconds."""
    if not take.times[0] - _NEAR_MARK <= time <= take.times[-1] + _NEAR_MARK:
        raise InputError(f"{name}@{time:g} is outside the recording's {take.times[-1]:.1f} s")
    take, limbs = limbs_while_seen(take.between(time - _LONGEST, time + _LONGEST))
    if not len(take) or np.abs(take.times - time).min() > _NEAR_MARK:
        raise InputError(f"{name}@{time:g}: nobody is tracked at that moment")
    mark = _turning_point(take.times, limbs, time)
    shown = float(take.times[mark])
    elsewhere = take.times[:mark][chords(limbs[:mark], limbs[mark]) > _STILL]
    held = shown - elsewhere[-1] if len(elsewhere) else 0.0
    skipped = max(held - _LONGEST_HOLD, 0.0) * (DEMONSTRATION_TIMES < -0.3)
    demonstration = take.nearest(shown + DEMONSTRATION_TIMES - skipped)
    if Excursion.of(limb_directions(demonstration)).is_standing:
        raise InputError(f"{name}@{time:g}: the teacher is only standing then; check the time")
    confidence = np.median(take.confidence[max(mark - 1, 0) : mark + 2], axis=0)
    return Pose(name, demonstration, confidence, shown)


def _hold(take: Recording, pose: Pose) -> float:
    """Seconds, measured as an attempt's are."""
    take, limbs = limbs_while_seen(take.between(pose.time - _LONGEST, pose.time + _LONGEST))
    is_out = ~(Excursion.of(limb_directions(pose.demonstration)).progress(limbs) > 1 - HELD)
    before, after = (
        take.times[is_out & (take.times < pose.time)],
        take.times[is_out & (take.times > pose.time)],
    )
    return round(float(after.min(initial=take.times[-1]) - before.max(initial=take.times[0])), 1)


def _most_typical(poses: list[Pose]) -> list[Pose]:
    """Every demonstration costs time on each frame, so of many of one pose only a few are kept."""
    kept = []
    for name in dict.fromkeys(pose.name for pose in poses):
        own = [pose for pose in poses if pose.name == name]
        limbs = limb_directions(np.array([pose.demonstration[MARK] for pose in own]))
        oddness = chords(limbs[:, None], limbs).sum(axis=1)
        kept += [own[index] for index in oddness.argsort()[:_MOST_DEMONSTRATIONS]]
    return kept


def _turning_point(times: Array, limbs: Array, time: float) -> int:
    """The frame at `time`; or, in mid-movement, the nearby one where the teacher turns."""
    first, last = times.searchsorted([time - _ROUGH_MARK, time + _ROUGH_MARK])
    rows = np.arange(first, last)
    before, after = (
        limbs[times.searchsorted(times[rows] + shift).clip(max=len(times) - 1)]
        for shift in (-0.15, 0.15)
    )
    speeds, late = chords(before, after), np.abs(times[rows] - time)
    is_slow = speeds < max(_MOVING, 0.45 * speeds.max())
    if is_slow[late.argmin()] or speeds[late.argmin()] > _SWING or not is_slow.any():
        return int(rows[late.argmin()])
    # Between the pose and standing, the pose is the likelier meaning.
    cost = late + 0.5 * speeds / speeds.max() - 0.25 * chords(limbs[rows], STANDING_LIMBS)
    return int(rows[np.where(is_slow, cost, np.inf).argmin()])


def limbs_while_seen(take: Recording) -> tuple[Recording, Array]:
    limbs = limb_directions(take.joints)
    seen = limbs.any(axis=(1, 2))
    return take.where(np.asarray(seen)), limbs[seen]


def chords(limbs: Array, others: Array) -> Array:
    """The distance between postures, over the limbs that both show."""
    shared = np.vecdot(limbs, limbs) * np.vecdot(others, others)
    chords: Array = np.sqrt(np.vecdot(np.sum((limbs - others) ** 2, axis=-1), shared))
    return chords
