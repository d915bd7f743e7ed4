"""The running paper's study: how well does each representation tell who is running?"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from kinecoach.exercises.rhythms.basis import weights_for
from kinecoach.exercises.rhythms.cycles import (
    Harmonics,
    best_shift,
    curves,
    fit_cycle,
    shifted,
    waves,
)
from kinecoach.motion.skeleton import Array
from kinecoach.tables import write_table
from kinecoach_train.figures import panels
from kinecoach_train.rhythm import paper_dmp
from kinecoach_train.rhythm.runs import SHORTEST, Run

FILES = ("table1.csv", "weights_paper.csv", "weights.csv", "figure2.png")  # what `study` writes
_NEIGHBOURS = 5
_LONGEST_FOR_DTW = 3.0  # seconds; its cost grows with the square of the length
_NOISE = 0.5  # degrees; smaller differences between runs are not blown up
_STRETCH = 1.6  # periods; a longer run is cut into stretches, as its tempo drifts


def study(runs: list[Run], folder: Path) -> dict[str, list[float]]:
    """Write Table 1, Figure 2 and the weights; return the accuracies by k."""
    rate = runs[0].rate
    periods = [paper_dmp.period_of(run.signal, rate) for run in runs]
    fitted = [paper_dmp.fit_weights(r.signal, p) for r, p in zip(runs, periods, strict=True)]
    weights = np.array([paper_dmp.rotated_toward(own, fitted[0]) for own in fitted])
    cycles = _aligned([_mean_cycle(run, p) for run, p in zip(runs, periods, strict=True)])

    starts = [run.signal[: round(SHORTEST * rate)] for run in runs]
    warped = [run.signal[: round(_LONGEST_FOR_DTW * rate)] for run in runs]
    distances = {
        "Euclidean (raw)": _euclidean(np.array(starts)),
        "DTW": dtw_ndim.distance_matrix_fast(warped, parallel=False, inner_dist="euclidean"),
        "Euclidean (DMP)": _euclidean(weights),
        "ours": _euclidean(_standardised(cycles)),
    }
    runners = [run.runner for run in runs]
    accuracies = {name: _accuracies(matrix, runners) for name, matrix in distances.items()}

    folder.mkdir(parents=True, exist_ok=True)
    header = ["representation", *(f"k={k + 1}" for k in range(len(accuracies["ours"])))]
    write_table(folder / "table1.csv", header, [(name, *row) for name, row in accuracies.items()])
    _write_weights(folder / "weights_paper.csv", runs, periods, weights)
    _write_weights(folder / "weights.csv", runs, periods, np.array([*map(weights_for, cycles)]))
    _draw_figure(folder / "figure2.png", runs, starts, periods, weights, cycles)
    return accuracies


def _mean_cycle(run: Run, period: int) -> Harmonics:
    """Our representation: the cycle that the device also uses, at a period finer than a frame."""

    def fit(signal: Array, frames: float) -> Harmonics:
        return fit_cycle(np.arange(len(signal)) / frames, signal)

    def misfit(frames: float, signal: Array) -> float:
        model = (waves(np.arange(len(signal)) / frames) @ fit(signal, frames).T).real
        return float(np.sum((signal - model) ** 2))

    stretches = np.array_split(run.signal, max(int(len(run.signal) / period / _STRETCH), 1))
    bounds = 0.93 * period, 1.07 * period
    cycles = [fit(own, minimize_scalar(misfit, bounds=bounds, args=(own,)).x) for own in stretches]
    mean: Harmonics = _aligned(cycles).mean(axis=0)
    return mean


def _aligned(cycles: list[Harmonics]) -> Harmonics:
    """Each shifted continuously to the first, then to the mean of all."""
    reference, alike = cycles[0], np.ones(len(cycles[0]))
    for _ in range(2):
        aligned = np.array([shifted(own, best_shift(own, reference, alike)) for own in cycles])
        reference = aligned.mean(axis=0)
    return aligned


def _standardised(cycles: Harmonics) -> Array:
    """Curves in which each angle varies equally between runs. It uses no runner's name."""
    values = curves(cycles - cycles.mean(axis=0), 24)
    standardised: Array = values / (values.std(axis=(0, 2), keepdims=True) + _NOISE)
    return standardised


def _euclidean(rows: Array) -> Array:
    matrix: Array = cdist(flat := rows.reshape(len(rows), -1), flat)
    return matrix


def _accuracies(distances: Array, runners: list[str]) -> list[float]:
    classifiers = (
        KNeighborsClassifier(k, metric="precomputed")
        for k in range(1, min(_NEIGHBOURS + 1, len(runners)))
    )
    return [cross_val_score(c, distances, runners, cv=LeaveOneOut()).mean() for c in classifiers]


def _write_weights(path: Path, runs: list[Run], periods: list[int], weights: Array) -> None:
    header = ["run", "runner", "period", "angle", *(f"w{k}" for k in range(weights.shape[1]))]
    rows = (
        (run.name, run.runner, period / run.rate, channel, *column)
        for run, period, own in zip(runs, periods, weights, strict=True)
        for channel, column in zip(run.channels, own.T, strict=True)
    )
    write_table(path, header, rows)


def _draw_figure(
    path: Path,
    runs: list[Run],
    starts: list[Array],
    periods: list[int],
    weights: Array,
    cycles: Harmonics,
) -> None:
    period, frames = float(np.median(periods)), len(starts[0])
    runners = sorted({run.runner for run in runs})
    views: dict[str, Iterable[Array]] = {
        "as recorded": [start[:, 0] for start in starts],
        "the paper's DMP, at one tempo": [
            paper_dmp.replay(w[:, :1], period, frames) for w in weights
        ],
        "ours, aligned continuously": (cycles[:, 0] @ waves(np.arange(frames) / period).T).real,
    }
    with panels(path, len(views), (4.2, 3.4)) as axes:
        for (title, signals), plot in zip(views.items(), axes, strict=True):
            plot.set(title=title, xlabel="frame")
            plot.sharey(axes[0])
            lines = {}
            for run, signal in zip(runs, signals, strict=True):
                colour = f"C{runners.index(run.runner)}"
                (lines[run.runner],) = plot.plot(signal, color=colour, alpha=0.6, linewidth=1)
        axes[0].set_ylabel(f"{runs[0].channels[0]} (degrees)")
        if len(runners) <= 10:  # as many as there are colours
            axes[-1].legend(lines.values(), lines, title="runner", loc=(1.02, 0.4))
