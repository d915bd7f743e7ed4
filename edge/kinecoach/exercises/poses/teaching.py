"""Learning a key pose from the moment at which a teacher shows it."""

from typing import NamedTuple

import numpy as np

from kinecoach.errors import InputError
from kinecoach.exercises.poses.excursion import Excursion, Progress
from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, MARK
from kinecoach.exercises.poses.keyframes import KeyFrames, key_frames, smoothed, span_of
from kinecoach.exercises.poses.outing import outing_around
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.settings import MARKS, PEAKS
from kinecoach.motion.directions import limb_directions, posture_distance
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array


class Taught(NamedTuple):
    """What one mark gives: a demonstration for the model, and a repetition to judge against."""

    pose: Pose
    frames: KeyFrames


def teach_pose(take: Recording, name: str, time: float) -> Taught:
    """Learn the pose that a cleaned take shows at `time` seconds."""
    if not take.times[0] - MARKS.near <= time <= take.times[-1] + MARKS.near:
        raise InputError(f"{name}@{time:g} is outside the recording's {take.times[-1]:.1f} s")
    whole = take
    for reach in (MARKS.slowest, MARKS.longest):  # only a long hold needs the second look
        take, limbs = limbs_while_seen(whole.between(time - reach, time + reach))
        if not len(take) or np.abs(take.times - time).min() > MARKS.near:
            raise InputError(f"{name}@{time:g}: nobody is tracked at that moment")
        mark = _turning_point(take.times, limbs, time)
        moments = take.times[[*outing_around(take.times, limbs, mark)]]
        start, entered, shown, left, end = moments
        is_clear = posture_distance(limbs, limbs[mark]).max() > MARKS.clear
        if is_clear and time - reach + 1 < start and end < time + reach - 1:
            break
    confidence = np.median(take.confidence[max(mark - 1, 0) : mark + 2], axis=0)
    pose = Pose(name, take.nearest(_fitted_to_the_model(moments)), confidence, float(shown))
    excursion = Excursion.of(pose)
    if excursion.is_standing:
        raise InputError(f"{name}@{time:g}: the teacher is only standing then; check the time")
    return Taught(pose, _cut(take.between(start - 0.4, end + 0.6), excursion, entered, left))


def key_frames_of(pose: Pose) -> KeyFrames:
    """Cut the repetition out of a demonstration, for a lesson that has stored no other."""
    times, joints = pose.time + DEMONSTRATION_TIMES, pose.demonstration
    clip = Recording(times, joints, np.isfinite(joints[..., 0]) * pose.confidence)
    return _cut(clip, Excursion.of(pose), times[MARK - 3], times[MARK + 3])


def limbs_while_seen(take: Recording) -> tuple[Recording, Array]:
    """Return the frames that show a limb, and their limb directions."""
    limbs = limb_directions(take.joints)
    seen = limbs.any(axis=(1, 2))
    return take.where(np.asarray(seen)), limbs[seen]


def _cut(take: Recording, excursion: Excursion, entered: float, left: float) -> KeyFrames:
    progress = Progress([excursion]).of(limb_directions(take.joints))[:, 0]
    progress = smoothed(take.times, progress)
    is_near = (take.times >= entered - PEAKS.settling) & (take.times <= left + PEAKS.settling)
    span = span_of(take.times, progress, int(np.where(is_near, progress, -np.inf).argmax()))
    return key_frames(take.times, take.joints, take.confidence, progress, span)


def _fitted_to_the_model(moments: Array) -> Array:
    """The times of a demonstration: a long hold is cut short, and a slow movement sped up."""
    seconds = np.diff(moments)
    room = -DEMONSTRATION_TIMES[0] - 0.2, DEMONSTRATION_TIMES[-1] - 0.1
    for (move, hold), most in zip(((0, 1), (3, 2)), room, strict=True):
        if seconds[move] + seconds[hold] > most:
            seconds[hold] = min(seconds[hold], max(most - seconds[move], 0.3 * most))
            seconds[move] = most - seconds[hold]
    knots = np.cumsum([0, *seconds]) - seconds[:2].sum()
    beyond = DEMONSTRATION_TIMES - DEMONSTRATION_TIMES.clip(knots[0], knots[-1])
    times: Array = np.interp(DEMONSTRATION_TIMES, knots, moments) + beyond
    return times


def _turning_point(times: Array, limbs: Array, time: float) -> int:
    """The frame at `time`; or, in mid-movement, the nearby one where the teacher turns."""
    first, last = times.searchsorted([time - MARKS.rough, time + MARKS.rough])
    rows = np.arange(first, last)
    before, after = (
        limbs[times.searchsorted(times[rows] + shift).clip(max=len(times) - 1)]
        for shift in (-0.15, 0.15)
    )
    speeds, late = posture_distance(before, after), np.abs(times[rows] - time)
    is_slow = speeds < max(MARKS.moving, 0.45 * speeds.max())
    if is_slow[late.argmin()] or speeds[late.argmin()] > MARKS.swing or not is_slow.any():
        return int(rows[late.argmin()])
    # Between the pose and what the take begins or ends in, the pose is the likelier meaning.
    away = posture_distance(limbs[rows, None], limbs[[0, -1]]).min(axis=1)
    cost = late + 0.5 * speeds / speeds.max() - away / 200
    return int(rows[np.where(is_slow, cost, np.inf).argmin()])
