"""Tidy tables: a row for each attempt, cycle or frame, and a column for each measure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import nan
from pathlib import Path

import numpy as np

from kinecoach.coaching.ranges import paired, span
from kinecoach.events import Attempt, Deviation
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.motion.angles import (
    ANGLE_NAMES,
    LIMB_ANGLES,
    SIDES,
    joint_angles,
    lacks_trunk,
    well_tracked,
)
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.recording import Recording
from kinecoach.tables import write_table
from kinecoach_monitor.reports.session import Session

KINDS = ("attempts", "cycles", "angles", "ranges")
Rows = Iterator[Sequence[object]]  # the header, then the rest

_WORST = ("worst_angle", "worst_degrees")
_ENDS = ("peak", "trough", "range")
_OF_A_RANGE = ("start", "peak", "range")
_PAIRED = [name for name in LIMB_ANGLES if f"left_{name}" in CHANNELS]


def write_tables(
    sessions: list[Session], recordings: Mapping[str, Recording], paths: Mapping[str, Path]
) -> None:
    """Write each of the KINDS of table to its path."""
    tables = (
        attempt_rows(sessions),
        cycle_rows(sessions),
        _angle_rows(recordings),
        range_rows(sessions),
    )
    for kind, rows in zip(KINDS, tables, strict=True):
        write_table(paths[kind], next(rows), rows)


def attempt_rows(sessions: Sequence[Session]) -> Rows:
    """Yield a row for each attempt. The last columns are those of the angles that did the work."""
    worked = {angle for session in sessions for one in session.attempts for angle in one.ranges}
    working = [angle for angle in ANGLE_NAMES if angle in worked]
    yield (
        *("session", "time", "pose", "side", "hold", "score", *_WORST, *ANGLE_NAMES),
        *("start", "end", "mistake"),
        *(f"{angle}_{part}" for angle in working for part in (*_OF_A_RANGE, "goal")),
    )
    for session in sessions:
        for one in session.attempts:
            angles = (one.angles.get(name, nan) for name in ANGLE_NAMES)
            yield (
                session.name,
                one.t,
                one.pose,
                one.side,
                one.hold,
                one.score,
                *_worst(one.deviations),
                *angles,
                *(one.start, one.end, one.mistake),
                *(figure for angle in working for figure in _range_in(one, angle)),
            )


def range_rows(sessions: Iterable[Session]) -> Rows:
    """Yield a row for each working angle of each pose, with the figures that the page shows."""
    yield (
        *("session", "pose", "angle", "attempts", *_OF_A_RANGE, "best_peak", "best_range"),
        *(f"teacher_{part}" for part in _OF_A_RANGE),
        *("goal", "left_minus_right"),
    )
    for session in sessions:
        for name, pose in session.summary.poses.items() if session.summary else ():
            apart = {one.movement: one.left - one.right for one in session.sides(name)}
            for angle in paired(pose.ranges):
                own = pose.ranges[angle]
                typical, taught = (
                    (round(one.start), round(one.peak), span(one)) if one else (nan,) * 3
                    for one in (own.typical, own.teacher)
                )
                yield (
                    *(session.name, name, angle, own.attempts, *typical),
                    *(own.best_peak, own.best_range, *taught),
                    *(pose.goals.get(angle), apart.get(side_and_rest(angle)[1])),
                )


def cycle_rows(sessions: Iterable[Session]) -> Rows:
    """Yield a row for each cycle."""
    yield (
        *("session", "time", "rhythm", "period", "cadence", "expert", "score", *_WORST),
        *(f"{side}_foot_lift" for side in SIDES),
        *(f"{name}_symmetry" for name in _PAIRED),
        *(f"{name}_{end}" for name in CHANNELS for end in _ENDS),
    )
    for session in sessions:
        for one in session.cycles:
            measures = one.measures
            yield (
                *(
                    session.name,
                    one.t,
                    one.rhythm,
                    one.period,
                    measures.cadence,
                    one.expert,
                    one.score,
                ),
                *_worst(one.deviations),
                *(measures.foot_lift.get(side, nan) for side in SIDES),
                *(measures.symmetry.get(name, nan) for name in _PAIRED),
                *(
                    getattr(measures.angles.get(name), end, nan)
                    for name in CHANNELS
                    for end in _ENDS
                ),
            )


def _angle_rows(recordings: Mapping[str, Recording]) -> Rows:
    """An angle that is badly tracked is left empty."""
    yield "session", "time", *ANGLE_NAMES
    for name, recording in recordings.items():
        angles = joint_angles(recording.joints, upright=lacks_trunk(recording.joints))
        angles = np.where(well_tracked(recording.confidence), angles, nan).round(2)
        for time, row in zip(recording.times.tolist(), angles.tolist(), strict=True):
            yield name, time, *row


def _range_in(attempt: Attempt, angle: str) -> list[float]:
    ends = attempt.ranges.get(angle)
    return [*(getattr(ends, part, nan) for part in _OF_A_RANGE), attempt.goal.get(angle, nan)]


def _worst(deviations: list[Deviation]) -> tuple[str, float]:
    return (deviations[0].angle, deviations[0].degrees) if deviations else ("", nan)
