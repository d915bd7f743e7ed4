"""Charts as SVG. Colours are Okabe and Ito's, which colour-blind readers tell apart."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from kinecoach.events.gait import Curve, RhythmSummary
from kinecoach.motion.parts import side_and_rest
from kinecoach_monitor.reports.session import Session

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vP"

_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # users' names stay text
    "font.size": 9,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_DRAWING = threading.Lock()  # matplotlib's settings are global
_SIDES = {"left": (COLOURS[0], "-"), "right": (COLOURS[1], "--"), "": (COLOURS[6], "-")}


@contextmanager
def drawing(svg: io.StringIO, height: float, width: float = 8.0) -> Iterator[Figure]:
    """Yield a figure of so many inches, which is written to `svg` when the block ends."""
    with _DRAWING, matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})


def scores(session: Session) -> str:
    """Draw each repetition's score over time, with the moments of the corrections."""
    series: dict[str, list[tuple[float, float]]] = {}
    for attempt in session.attempts:
        series.setdefault(attempt.pose, []).append((attempt.t, attempt.score))
    for one in session.cycles:
        series.setdefault(one.rhythm, []).append((one.t, one.score))
    with drawing(svg := io.StringIO(), 2.2 + 0.18 * (len(series) // 4)) as figure:
        axes = figure.add_subplot(xlabel="seconds", ylabel="score", ylim=(0, 104))
        handles: list[Artist] = [
            axes.plot(*np.transpose(points), marker, color=colour, markersize=4)[0]
            for points, colour, marker in zip(series.values(), cycle(COLOURS), cycle(MARKERS))
        ]
        if cues := [cue.t for cue in session.cues if cue.kind != "reinforcing"]:
            handles.append(axes.vlines(cues, 0, 104, color="#8a919c", linestyle=":", linewidth=1))
        names = [name[:30] for name in (*series, "a cue")][: len(handles)]
        figure.legend(handles, names, loc="outside upper left", ncols=4)
    return svg.getvalue()


def cycle_curves(rhythm: RhythmSummary) -> str:
    """Draw the learner's mean ± SD of each angle, both sides together, over the experts' band."""
    movements = list(dict.fromkeys(side_and_rest(name)[1] for name in rhythm.curves))
    movements.sort(key=lambda name: name in rhythm.curves)  # limbs first
    rows = -(-len(movements) // 2)
    with drawing(svg := io.StringIO(), 1.6 * rows + 0.3) as figure:
        handles: dict[str, Artist] = {}
        for place, movement in enumerate(movements, 1):
            axes = figure.add_subplot(
                rows, 2, place, title=movement.replace("_", " "), xlim=(0, 100)
            )
            axes.set(ylabel="degrees", xlabel="% of the cycle" * (place > len(movements) - 2))
            for name, curve in rhythm.curves.items():
                side, rest = side_and_rest(name)
                if rest != movement:
                    continue
                colour, dashes = _SIDES[side]
                if name in rhythm.expert_curves:
                    phases, mean, sd = _closed(rhythm.expert_curves[name])
                    band = axes.fill_between(
                        phases,
                        mean - 2 * sd,
                        mean + 2 * sd,
                        color="#8a919c",
                        alpha=0.25,
                        linewidth=0,
                    )
                    handles["experts, ± 2 SD"] = band
                phases, mean, sd = _closed(curve)
                axes.fill_between(
                    phases, mean - sd, mean + sd, color=colour, alpha=0.25, linewidth=0
                )
                handles[f"{side or 'trunk'}, ± SD"] = axes.plot(phases, mean, dashes, color=colour)[
                    0
                ]
        figure.legend(handles.values(), handles, loc="outside upper left", ncols=4)
    return svg.getvalue()


def _closed(curve: Curve) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, sd = (np.array([*values, *values[:1]]) for values in (curve.mean, curve.sd))
    return np.linspace(0, 100, len(mean)), mean, sd
