"""One movement over several sessions, as a chart: its range, its peak and its score."""

import io
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from kinecoach.coaching.ranges import paired
from kinecoach.motion.parts import side_and_rest
from kinecoach_monitor.reports.charts import COLOURS, MARKERS, drawing
from kinecoach_monitor.store.brief import MovementBrief

_ANGLES = 6
_GREY = "#5b6573"
_NEARLY_STRAIGHT = 20.0  # degrees of knee flexion below which angle version 2 reads otherwise


class Point(NamedTuple):
    """One movement in one session."""

    at: datetime | int  # or the recording's number in a report
    session: str
    checksum: str  # of the lesson
    angle_version: int
    name: str  # of the movement, at that time
    movement: MovementBrief


def followed(points: Sequence[Point]) -> list[str]:
    """Return the angles to show: the latest session's first, and both sides of each."""
    return paired(angle for one in reversed(points) for angle in one.movement.angles)[:_ANGLES]


def chart(points: Sequence[Point]) -> str:
    """Draw the sessions in order. No line joins two figures that do not compare."""
    angles = followed(points)
    has_range = any(one.movement.ranges for one in points)
    labels = ["range, degrees"] * has_range + ["peak, degrees"] * bool(angles) + ["score"]
    with drawing(svg := io.StringIO(), 1.6 * len(labels) + 0.6) as figure:
        ratios = [3] * (len(labels) - 1) + [2]
        panels = figure.subplots(len(labels), sharex=True, squeeze=False, height_ratios=ratios)
        legend: dict[str, Artist] = {}
        for angle, colour, marker in zip(angles, COLOURS, MARKERS, strict=False):
            series = _Series(points, angle, colour, marker)
            legend[angle.replace("_", " ")[:40]] = _sample(colour, marker=marker)
            series.draw_peak(panels[-2, 0])
            if has_range:
                series.draw_range(panels[0, 0])
        for axes in panels[:-1, 0]:  # from zero, so that a degree of noise looks like no more
            low, high = min(axes.dataLim.y0, 0), max(axes.dataLim.y1, 10)
            axes.set_ylim(low - 0.05 * (high - low), high + 0.08 * (high - low))
        scores = panels[-1, 0]
        scored = [(one, one.movement.score) for one in points if one.movement.score is not None]
        _draw(scores, scored, _is_same_version, "o-", color="black")
        scores.set_ylim(0, 106)
        legend |= _symbols(points)
        for axes, label in zip(panels[:, 0], labels, strict=True):
            axes.set_ylabel(label)
            legend |= _mark_changes(axes, points)
        _lay_out_time(scores, points)
        if legend:
            figure.legend(legend.values(), legend, loc="outside lower left", ncols=3)
    return svg.getvalue()


class _Series(NamedTuple):
    """One angle, session by session."""

    points: Sequence[Point]
    angle: str
    colour: str
    marker: str

    def draw_peak(self, axes: Axes) -> None:
        peaks = [(one, one.movement.angles.get(self.angle)) for one in self.points]
        self._learner(axes, peaks, self._peaks_compare)
        self._beside(axes, "teacher_peak", ":")
        self._beside(axes, "goal", "x")

    def draw_range(self, axes: Axes) -> None:
        self._learner(axes, self._values("range"), self._ranges_compare)
        self._beside(axes, "teacher_range", ":")
        self._beside(axes, "best_range", "_")

    def _learner(
        self,
        axes: Axes,
        values: Sequence[tuple[Point, float | None]],
        compare: Callable[[Point, Point], bool],
    ) -> None:
        """A movement that was not counted may have been no try at all, so it has its own line."""
        for is_counted, own in groupby(
            values, lambda pair: pair[0].movement.is_counted(self.angle)
        ):
            if not is_counted:
                look = {"color": self.colour, "markerfacecolor": "white"}
                _draw(axes, list(own), compare, f"{self.marker}--", **look)
        counted = [pair for pair in values if pair[0].movement.is_counted(self.angle)]
        _draw(axes, counted, compare, f"{self.marker}-", color=self.colour)

    def _beside(self, axes: Axes, field: str, style: str) -> None:
        values = [pair for pair in self._values(field) if pair[1] is not None]
        if style == ":" and len({value for _, value in values}) == 1:
            axes.axhline(values[0][1] or 0, linestyle=style, color=self.colour, linewidth=1)
        else:
            _draw(axes, values, _is_same_version, style, color=self.colour, markersize=7)

    def _values(self, field: str) -> list[tuple[Point, float | None]]:
        return [(p, getattr(p.movement.ranges.get(self.angle), field, None)) for p in self.points]

    def _peaks_compare(self, a: Point, b: Point) -> bool:
        return _compare(self.angle, a, b, [one.movement.angles[self.angle] for one in (a, b)])

    def _ranges_compare(self, a: Point, b: Point) -> bool:
        starts = [one.movement.ranges[self.angle].start for one in (a, b)]
        return self._peaks_compare(a, b) and _compare(self.angle, a, b, starts)


def _is_same_version(a: Point, b: Point) -> bool:
    return a.angle_version == b.angle_version


def _compare(angle: str, a: Point, b: Point, readings: list[float]) -> bool:
    """Whether these readings of an angle mean the same in both sessions."""
    if {a.angle_version, b.angle_version} != {1, 2}:  # of a later version, nothing is known
        return _is_same_version(a, b)
    movement = side_and_rest(angle)[1]
    if movement == "knee_flexion":
        return min(readings) >= _NEARLY_STRAIGHT
    # Version 1 could read an arm overhead as any angle, so no reading of it is safe.
    return movement not in ("shoulder_flexion", "shoulder_abduction", "ankle_dorsiflexion")


def _draw(
    axes: Axes,
    values: Sequence[tuple[Point, float | None]],
    compare: Callable[[Point, Point], bool],
    style: str,
    **look: str | float,
) -> None:
    runs: list[list[tuple[Point, float]]] = []
    for point, value in values:
        if value is not None:
            if not (runs and compare(runs[-1][-1][0], point)):
                runs.append([])
            runs[-1].append((point, value))
    for run in runs:
        (line,) = axes.plot([_place(one) for one, _ in run], [value for _, value in run], style)
        line.set(**{"markersize": 4, "linewidth": 1} | look)


def _symbols(points: Sequence[Point]) -> dict[str, Artist]:
    ranges = [own for one in points for own in one.movement.ranges.values()]
    used = {
        "best": (any(own.best_range is not None for own in ranges), "_", ""),
        "teacher": (any(own.teacher_peak is not None for own in ranges), "", ":"),
        "goal": (any(own.goal is not None for own in ranges), "x", ""),
        "not counted: the largest movement": (not all(own.count for own in ranges), "o", "--"),
    }
    return {
        label: _sample(_GREY, marker=marker, linestyle=dashes, markerfacecolor="white")
        for label, (is_used, marker, dashes) in used.items()
        if is_used
    }


def _sample(colour: str, **look: str) -> Line2D:
    line = Line2D([], [], color=colour, markersize=5, linewidth=1)
    line.set(**look)
    return line


def _mark_changes(axes: Axes, points: Sequence[Point]) -> dict[str, Artist]:
    marks: dict[str, Artist] = {}
    for a, b in pairwise(points):
        between = (_place(a) + _place(b)) / 2
        if not _is_same_version(a, b):
            marks["angles and scores redefined"] = axes.axvline(between, color=_GREY, linewidth=2)
        elif a.checksum != b.checksum:
            marks["lesson changed"] = axes.axvline(between, color=_GREY, linestyle="-.", lw=0.8)
    return marks


def _lay_out_time(axes: Axes, points: Sequence[Point]) -> None:
    first, last = _place(points[0]), _place(points[-1])
    if isinstance(points[0].at, int):
        axes.set(xlabel="recording", xlim=(first - 0.5, last + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return
    margin = max(0.04 * (last - first), 0.002) if len(points) > 1 else 1.0  # days
    axes.set_xlim(first - margin, last + margin)
    axes.xaxis.set_major_locator(locator := AutoDateLocator())
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _place(point: Point) -> float:
    return point.at if isinstance(point.at, int) else float(date2num(point.at))
