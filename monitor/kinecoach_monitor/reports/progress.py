"""A learner's progress over weeks, in degrees as well as scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.skeleton import other_side
from kinecoach_monitor.reports.trends import Point, followed
from kinecoach_monitor.store.brief import MovementBrief, RangeBrief
from kinecoach_monitor.store.history import Stream

_WEEKS = 12


class Reading(NamedTuple):
    """One angle over a week. Sessions of 0.1.0 give only the peak of a pose."""

    is_counted: bool  # if not, the figures are of the largest movement that was seen
    peak: float
    range: float | None
    best_range: float | None
    goal: float | None  # the latest


class Week(NamedTuple):
    """A week's sessions of one angle version. Every mean is weighted by repetitions."""

    monday: date
    sessions: int
    repetitions: int
    score: float | None
    angles: dict[str, Reading]
    behind: dict[str, float]  # by angle: the degrees by which its range is below the other side's
    is_new_lesson: bool  # scores before and after are against different references
    angle_version: int


@dataclass
class Series:
    """One movement of one lesson, through all edits of that lesson."""

    lesson: str
    points: list[Point] = field(default_factory=list)

    @property
    def name(self) -> str:
        """This is what the movement is called now."""
        return self.points[-1].name

    @property
    def title(self) -> str:
        """This names the lesson and the movement, but neither twice."""
        is_named = self.name == self.lesson or self.name.startswith(f"{self.lesson}: ")
        return self.name if is_named else f"{self.lesson}: {self.name}"

    @property
    def angles(self) -> list[str]:
        """These are the angles that the chart and the weeks show."""
        return followed(self.points)

    @property
    def weeks(self) -> list[Week]:
        """These are the last few, the latest first. A change of angle version splits a week."""
        changes = {b.session for a, b in pairwise(self.points) if a.checksum != b.checksum}
        weeks: list[Week] = []
        for (monday, version), group in groupby(reversed(self.points), _week_of):
            own = list(group)
            movements = [one.movement for one in own]
            readings = {angle: _reading(angle, movements) for angle in self.angles}
            angles = {angle: reading for angle, reading in readings.items() if reading}
            score = _mean((one.score, one.count) for one in movements)
            count, is_new = (
                sum(one.count for one in movements),
                any(p.session in changes for p in own),
            )
            weeks.append(
                Week(
                    monday,
                    len(own),
                    count,
                    score,
                    angles,
                    _behind(angles, movements),
                    is_new,
                    version,
                )
            )
            if len(weeks) == _WEEKS:
                break
        return weeks

    def likeness(self, point: Point) -> tuple[bool, bool]:
        """Say whether a point has this movement's teacher, and whether its name and joints.

        An edit keeps the teacher, even if it renames the movement. Teaching anew may keep the name.
        """
        last = self.points[-1]
        if last.session == point.session:
            return False, False
        joints = [{side_and_rest(a)[1] for a in one.movement.angles} for one in (last, point)]
        return (
            bool(_taught(last.movement) & _taught(point.movement)),
            last.name == point.name and (not all(joints) or bool(joints[0] & joints[1])),
        )


def by_movement(sessions: list[Stream]) -> list[Series]:
    """Sort the sessions' movements into series, in the order in which they were first done."""
    found: list[Series] = []
    lessons: defaultdict[str, list[Series]] = defaultdict(list)
    for session in sorted(sessions, key=lambda one: one.started):
        if not (brief := session.brief):
            continue
        at, known = datetime.fromtimestamp(session.started), lessons[session.title]
        for name, movement in brief.movements.items():
            point = Point(at, session.id, session.checksum, brief.angle_version, name, movement)
            series = max(reversed(known), key=lambda one: one.likeness(point), default=None)
            if not (series and any(series.likeness(point))):
                known.append(series := Series(session.title))
                found.append(series)
            series.points.append(point)
    return found


def last_goals(movements: list[Series]) -> dict[str, float]:
    """Return the personal goals with which each movement's latest session ended, by angle."""
    points = sorted((one.points[-1] for one in movements), key=_started)
    return {
        angle: own.goal
        for point in points
        for angle, own in point.movement.ranges.items()
        if own.goal is not None
    }


def rows(movements: list[Series]) -> Iterator[Sequence[object]]:
    """Yield a header, and a row for each angle of each movement in each session."""
    more = RangeBrief.__struct_fields__[1:]
    yield (
        *("session", "started", "lesson", "checksum", "movement", "repetitions", "score"),
        *("angle", "degrees", "angle_version", "angle_repetitions", *more),
    )
    for series in movements:
        for at, session, checksum, version, name, movement in series.points:
            shared = session, f"{at:%Y-%m-%d %H:%M}", series.lesson, checksum, name
            for angle, degrees in movement.angles.items() or [("", "")]:
                own = movement.ranges.get(angle)
                figures = (getattr(own, one, None) for one in ("count", *more))
                yield *shared, movement.count, movement.score, angle, degrees, version, *figures


def _started(point: Point) -> datetime:
    assert isinstance(point.at, datetime)
    return point.at


def _week_of(point: Point) -> tuple[date, int]:
    day = _started(point).date()
    return day - timedelta(day.weekday()), point.angle_version


def _taught(movement: MovementBrief) -> set[tuple[str, float, float | None]]:
    """To a tenth of a degree, a teacher's figures tell one demonstration from another."""
    return {
        (side_and_rest(angle)[1], own.teacher_peak, own.teacher_range)
        for angle, own in movement.ranges.items()
        if own.teacher_peak is not None
    }


def _reading(angle: str, latest_first: list[MovementBrief]) -> Reading | None:
    if not (seen := [one for one in latest_first if angle in one.angles]):
        return None
    goals = (one.ranges[angle].goal for one in seen if angle in one.ranges)
    goal = next((one for one in goals if one is not None), None)
    if not (counted := [one for one in seen if one.is_counted(angle)]):
        most = max(seen, key=lambda one: one.ranges[angle].range)
        return Reading(False, most.angles[angle], most.ranges[angle].range, None, goal)
    ranges = [one.ranges[angle] for one in counted if angle in one.ranges]
    return Reading(
        True,
        _mean((one.angles[angle], one.count_of(angle)) for one in counted) or 0.0,
        _mean((one.range, one.count) for one in ranges),
        max((one.best_range for one in ranges if one.best_range is not None), default=None),
        goal,
    )


def _behind(angles: dict[str, Reading], movements: list[MovementBrief]) -> dict[str, float]:
    """The sides may have been practised in different sessions."""
    unlike = {movement for one in movements for movement in one.unlike_sides}
    ranges = {
        angle: round(own.range, 0)
        for angle, own in angles.items()
        if own.range is not None and side_and_rest(angle)[1] not in unlike
    }
    apart = {angle: ranges.get(other_side(angle), own) - own for angle, own in ranges.items()}
    return {angle: degrees for angle, degrees in apart.items() if degrees > 0}


def _mean(weighted: Iterable[tuple[float | None, int]]) -> float | None:
    pairs = [(value, weight) for value, weight in weighted if value is not None and weight > 0]
    total = sum(weight for _, weight in pairs)
    return sum(value * weight for value, weight in pairs) / total if total else None
