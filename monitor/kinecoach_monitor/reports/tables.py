"""Tidy tables: a row for each attempt, cycle or frame, and a column for each measure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import nan
from pathlib import Path

import numpy as np

from kinecoach.events import Deviation
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.motion.angles import (
    ANGLE_NAMES,
    LIMB_ANGLES,
    SIDES,
    joint_angles,
    lacks_trunk,
    well_tracked,
)
from kinecoach.motion.recording import Recording
from kinecoach.tables import write_table
from kinecoach_monitor.reports.session import Session

KINDS = ("attempts", "cycles", "angles")
Rows = Iterator[Sequence[object]]  # the header, then the rest

_WORST = ("worst_angle", "worst_degrees")
_ENDS = ("peak", "trough", "range")
_PAIRED = [name for name in LIMB_ANGLES if f"left_{name}" in CHANNELS]


def write_tables(
    sessions: list[Session], recordings: Mapping[str, Recording], paths: Mapping[str, Path]
) -> None:
    tables = attempt_rows(sessions), cycle_rows(sessions), _angle_rows(recordings)
    for kind, rows in zip(KINDS, tables, strict=True):
        write_table(paths[kind], next(rows), rows)


def attempt_rows(sessions: Iterable[Session]) -> Rows:
    yield "session", "time", "pose", "side", "hold", "score", *_WORST, *ANGLE_NAMES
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
            )


def cycle_rows(sessions: Iterable[Session]) -> Rows:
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


def _worst(deviations: list[Deviation]) -> tuple[str, float]:
    return (deviations[0].angle, deviations[0].degrees) if deviations else ("", nan)
