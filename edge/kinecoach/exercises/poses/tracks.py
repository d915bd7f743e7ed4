"""Choosing which demonstrations, and which mirror images, a session looks for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kinecoach.exercises.poses.attempts import Track
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.settings import PEAKS


class Asked(NamedTuple):
    """What the routine asks of one pose."""

    sides: frozenset[str] = frozenset({"shown"})  # of shown, left, right and either
    hold: float = 0.0  # seconds


def watched_tracks(
    poses: Sequence[Pose], asked: Mapping[str, Asked]
) -> tuple[list[Pose], list[Track]]:
    """Return a track for each demonstration, and one for its mirror image where that differs.

    An image that is not asked for is still watched, so that the wrong side can be told so.
    """
    shown, tracks = [], []
    for pose in (one for one in poses if one.name in asked):
        sides, hold = asked[pose.name]
        excursion = Excursion.of(pose)
        images = [(pose, excursion)]
        if excursion.side != "both" or excursion.has_hidden_twin:
            images.append((image := pose.mirrored(), Excursion.of(image)))
        for one, own in images:
            is_wanted = own.side == "both" or bool({own.side, "either"} & sides)
            is_wanted |= one is pose and "shown" in sides
            shown.append(one)
            tracks.append(Track(pose.name, own, is_wanted, hold >= PEAKS.least_hold))
    return shown, tracks
