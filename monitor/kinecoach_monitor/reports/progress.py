"""A learner's progress over weeks, in degrees as well as scores."""

import io
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import cycle, groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from kinecoach_monitor.reports.charts import COLOURS, MARKERS, drawing
from kinecoach_monitor.store.brief import MovementBrief
from kinecoach_monitor.store.history import Stream

_WEEKS, _ANGLES = 12, 4


class Point(NamedTuple):
    at: datetime
    session: Stream
    movement: MovementBrief


class Week(NamedTuple):
    monday: date
    sessions: int
    repetitions: int
    score: float
    angles: dict[str, float]
    is_new_lesson: bool  # scores before and after are against different references


def by_movement(sessions: list[Stream]) -> dict[str, list[Point]]:
    points: dict[str, list[Point]] = {}
    for session in sorted(sessions, key=lambda one: one.started):
        for name, movement in session.brief.movements.items() if session.brief else ():
            points.setdefault(name, []).append(
                Point(datetime.fromtimestamp(session.started), session, movement)
            )
    return points


def by_week(points: list[Point]) -> list[Week]:
    """The last few, the latest first, with the angles of the latest session."""
    changes, weeks = {point.session.id for point in _changes(points)}, []
    for monday, group in groupby(
        reversed(points), lambda p: p.at.date() - timedelta(p.at.weekday())
    ):
        own = list(group)
        angles = {
            angle: fmean(values)
            for angle in _followed(points)
            if (values := [p.movement.angles[angle] for p in own if angle in p.movement.angles])
        }
        count, score = sum(p.movement.count for p in own), fmean(p.movement.score for p in own)
        weeks.append(
            Week(monday, len(own), count, score, angles, any(p.session.id in changes for p in own))
        )
        if len(weeks) == _WEEKS:
            break
    return weeks


def rows(movements: dict[str, list[Point]]) -> Iterator[Sequence[object]]:
    yield (
        "session",
        "started",
        "lesson",
        "checksum",
        "movement",
        "repetitions",
        "score",
        "angle",
        "degrees",
    )
    for name, points in movements.items():
        for at, session, movement in points:
            shared = session.id, f"{at:%Y-%m-%d %H:%M}", session.title, session.checksum, name
            for angle, degrees in movement.angles.items() or [("", "")]:
                yield *shared, movement.count, movement.score, angle, degrees


def chart(points: list[Point]) -> str:
    days = [date2num(point.at) for point in points]
    with drawing(svg := io.StringIO(), 3.8) as figure:
        scores = figure.add_subplot(2, 1, 1, ylabel="score", ylim=(0, 104))
        degrees = figure.add_subplot(2, 1, 2, ylabel="degrees", sharex=scores)
        scores.plot(
            days,
            [point.movement.score for point in points],
            "o-",
            color="black",
            markersize=4,
            linewidth=1,
        )
        for angle, colour, marker in zip(_followed(points), cycle(COLOURS), cycle(MARKERS)):
            values = [point.movement.angles.get(angle, float("nan")) for point in points]
            label = angle.replace("_", " ")
            degrees.plot(
                days, values, f"{marker}-", color=colour, markersize=4, linewidth=1, label=label
            )
        for number, point in enumerate(_changes(points)):
            for axes in (scores, degrees):
                label = "lesson changed" if axes is degrees and not number else ""
                axes.axvline(date2num(point.at), color="#5b6573", linestyle="--", label=label)
        margin = max(1.0, 0.03 * (days[-1] - days[0]))
        degrees.set_xlim(days[0] - margin, days[-1] + margin)
        degrees.xaxis.set_major_locator(locator := AutoDateLocator())
        degrees.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        scores.label_outer()
        if degrees.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower left", ncols=3)
    return svg.getvalue()


def _changes(points: list[Point]) -> list[Point]:
    return [b for a, b in pairwise(points) if a.session.checksum != b.session.checksum]


def _followed(points: list[Point]) -> list[str]:
    return list(points[-1].movement.angles)[:_ANGLES]
