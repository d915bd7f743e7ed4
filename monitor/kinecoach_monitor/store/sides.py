"""Telling the sides apart in a summary by 0.1.0.

It averaged each angle over all attempts, so a knee that was lifted every other time read half its
height. The attempts say which side did the work, and the summary's teacher is of one side.
"""

from statistics import fmean

from msgspec.structs import replace

from kinecoach.events import Attempt, Event, Summary
from kinecoach.events.summary import PoseSummary
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.skeleton import other_side


def by_side(summary: Summary, events: list[Event]) -> Summary:
    """Return the summary, with each working angle taken from the attempts in which it worked."""
    attempts = [one for one in events if isinstance(one, Attempt) and not one.ranges]
    poses = {
        name: _pose(pose, [one for one in attempts if one.pose == name])
        for name, pose in summary.poses.items()
    }
    return replace(summary, poses=poses)


def _pose(pose: PoseSummary, attempts: list[Attempt]) -> PoseSummary:
    if len({one.side for one in attempts} - {"both"}) < 2:
        return pose
    shown = side_and_rest(next(iter(pose.moving), ""))[0] or attempts[-1].side
    sides = dict.fromkeys(pose.moving, shown)
    sides = {other_side(angle): other_side(shown) for angle in pose.moving} | sides
    angles, teacher = dict(pose.angles), dict(pose.teacher_angles)
    for angle, side in sides.items():
        if own := [
            one.angles[angle] for one in attempts if one.side == side and angle in one.angles
        ]:
            angles[angle] = round(fmean(own), 1)
        if side != shown and other_side(angle) in pose.teacher_angles:
            teacher[angle] = pose.teacher_angles[other_side(angle)]
    return replace(pose, angles=angles, teacher_angles=teacher, moving=list(sides))
