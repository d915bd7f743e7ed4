"""One cycle as a short Fourier series, in which a shift in phase is exact and continuous.

A cycle is a complex array (..., rows, HARMONICS): row r at phase p (in turns) has the value
Re Σ_n cycle[r, n] · exp(2πi n p). A row that was not seen is NaN.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinecoach.exercises.rhythms.settings import CYCLES
from kinecoach.motion.skeleton import Array

Harmonics = NDArray[np.complex128]

HARMONICS = 7  # the mean and six more: all that a stride of some 20 frames can hold
ORDERS = np.arange(HARMONICS)
_ROUGHNESS = np.diag(np.tile(1e-6 + CYCLES.roughness * ORDERS**4, 2))  # safe across gaps
_SHIFTS = 64  # tried around the cycle, before the best is refined


def waves(phases: ArrayLike) -> Harmonics:
    """Return exp(2πi n p) for each phase p and order n, shaped (..., HARMONICS)."""
    return np.exp(2j * np.pi * np.multiply.outer(phases, ORDERS))


@cache
def _even_waves(points: int) -> Harmonics:
    return waves(np.arange(points) / points)


def fit_cycle(phases: Array, values: Array) -> Harmonics:
    """Fit a cycle to the samples (T, rows) at `phases` (T,) by least squares, ignoring NaN."""
    basis = waves(phases)
    design = np.hstack([basis.real, -basis.imag])
    seen = np.isfinite(values).T
    usable = seen.mean(axis=1) >= CYCLES.least_seen
    weighted = design.T * (seen[usable, None, :] / len(phases))
    targets = np.matvec(weighted, np.where(seen, values.T, 0.0)[usable])
    solution = np.linalg.solve(weighted @ design + _ROUGHNESS / 20, targets[..., None])[..., 0]
    cycle = np.full((len(seen), HARMONICS), np.nan, dtype=np.complex128)
    cycle[usable] = solution[:, :HARMONICS] + 1j * solution[:, HARMONICS:]
    return cycle


def curves(cycle: Harmonics, points: int) -> Array:
    """Return a cycle's values (..., rows, points) at evenly spaced phases, from 0."""
    return (cycle @ _even_waves(points).T).real


def shifted(cycle: Harmonics, turns: float) -> Harmonics:
    """Return the same cycle with what was at the phase `turns` now at 0."""
    return cycle * waves(turns)


def best_shift(cycle: Harmonics, reference: Harmonics, weights: Array) -> float:
    """Find the shift, in turns, that brings `cycle` nearest to `reference`, weighing each row."""
    products = cycle * reference.conj()
    overlap = weights @ np.where(np.isnan(products), 0, products)
    shift = float((_even_waves(_SHIFTS) @ overlap).real.argmax()) / _SHIFTS
    for _ in range(2):  # Newton's method
        terms = overlap * waves(shift)
        curvature = terms.real @ ORDERS**2
        if curvature > 0:
            step = float(terms.imag @ ORDERS / (2 * np.pi * curvature))
            shift -= min(max(step, -1 / _SHIFTS), 1 / _SHIFTS)
    return float(shift)
