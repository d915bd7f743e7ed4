"""A summary's ranges of motion, side by side, for the terminal and for reports alike."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kinecoach.events.summary import AngleRange, PoseSummary, RangeSummary
from kinecoach.motion.angles import SIDES
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.skeleton import other_side

_ALIKE = 0.75  # the teacher's smaller range over the larger, from which both sides are to match


class Sides(NamedTuple):
    """The typical range of one movement of a joint, on both sides, in whole degrees."""

    movement: str  # such as knee_flexion
    left: int
    right: int
    is_counted: bool  # on both sides

    def __str__(self) -> str:
        small, large = sorted((self.left, self.right))
        both = f"{self.movement.replace('_', ' ')}, left {self.left}° and right {self.right}°"
        both += " (not all counted)" * (not self.is_counted)
        if small == large:
            return f"{both}: no difference"
        weaker, stronger = SIDES if self.left < self.right else SIDES[::-1]
        return f"{both}: {weaker} is {large - small}° less, {small / large:.0%} of {stronger}"


def span(ends: AngleRange) -> int:
    """Return the whole degrees from start to peak, as a reader would work them out."""
    return abs(round(ends.peak) - round(ends.start))


def paired(angles: Iterable[str]) -> list[str]:
    """Keep the order of the joints' movements, and put the left of each before its right."""
    parts = {angle: side_and_rest(angle) for angle in angles}
    order = [movement for _, movement in parts.values()]
    return sorted(parts, key=lambda angle: (order.index(parts[angle][1]), parts[angle][0]))


def sides_of(poses: Mapping[str, PoseSummary], name: str) -> list[Sides]:
    """Compare a pose's sides, where the teacher does alike on both.

    The other side of a one-sided pose may have been taught as a pose of its own.
    """
    ranges = poses[name].ranges
    mirrored = {*map(other_side, ranges)}
    twins = [one.ranges for one in poses.values() if one.ranges.keys() == mirrored]
    both = (twins[0] if len(twins) == 1 else {}) | ranges
    found = []
    for movement in dict.fromkeys(side_and_rest(angle)[1] for angle in ranges):
        left, right = (both.get(f"{side}_{movement}") for side in SIDES)
        if left and right and are_alike(left, right):
            is_counted = bool(left.attempts and right.attempts)
            found.append(Sides(movement, span(left.typical), span(right.typical), is_counted))
    return found


def are_alike(left: RangeSummary, right: RangeSummary) -> bool:
    """Say whether the teacher does alike on both sides. In a lunge, a difference is no finding."""
    if left.teacher is None or right.teacher is None:
        return True
    small, large = sorted((left.teacher.range, right.teacher.range))
    ways = {one.peak > one.start for one in (left.teacher, right.teacher)}
    return small >= _ALIKE * large and len(ways) == 1


def ranges_in_words(pose: PoseSummary) -> list[str]:
    """Give a line for each working angle: its range, its best, the teacher's and the goal."""
    lines = []
    for angle in paired(pose.ranges):
        own = pose.ranges[angle]
        parts = [f"{'typically' if own.attempts else 'at most'} {_from_to(own.typical)}"]
        parts += [f"best range {own.best_range:.0f}°"] * (own.attempts > 1)
        parts += [f"teacher {_from_to(own.teacher)}"] if own.teacher else []
        parts += [f"goal {pose.goals[angle]:z.0f}°"] if angle in pose.goals else []
        lines.append(f"{angle.replace('_', ' ')}: {'; '.join(parts)}")
    return lines


def _from_to(ends: AngleRange) -> str:
    return f"{ends.start:z.0f}° to {ends.peak:z.0f}° (range {span(ends)}°)"
