"""The basis of the live DMP, as a table of integers.

With τ = period / 2π and the phase φ in radians, the DMP τv' = −α(βx + v) + f, τx' = v reads
x'' + αx' + αβx = f(φ), whatever the tempo. Its forcing is f = αβ Σ Ψ_k w_k / Σ Ψ_k, with
Ψ_k = exp(h (cos(φ − 2πk/K) − 1)); the factor αβ puts the weights in degrees. The system is
linear, so on its limit cycle x(φ) = Σ w_k R(φ − 2πk/K), where R is its periodic response to one
normalised basis function. Tabulating R and R' leaves nothing to integrate, and nothing to drift.
"""

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.rhythms.cycles import HARMONICS, ORDERS, Harmonics
from kinecoach.motion.skeleton import Array

Integers = NDArray[np.int64]

ALPHA, BETA = 32.0, 8.0
# The paper's 12 narrow functions leave a ripple of 3% on a sine, which would swamp its slope.
COUNT, SHARPNESS = 16, 12.0  # K and h
TABLE_BITS = 14  # 16,384 phases
BASIS_BITS = 14  # the table is Q14

_SIZE = 1 << TABLE_BITS
_STEP = _SIZE // COUNT


def _response_spectrum() -> Harmonics:
    bumps = np.exp(SHARPNESS * (np.cos(2 * np.pi * np.arange(_SIZE) / _SIZE) - 1))
    forcing = bumps / np.tile(bumps.reshape(COUNT, _STEP).sum(axis=0), COUNT)
    n = np.arange(4 * COUNT)  # nothing is left beyond
    return np.fft.rfft(forcing)[n] * ALPHA * BETA / (ALPHA * BETA - n**2 + 1j * ALPHA * n)


_SPECTRUM = _response_spectrum()
_SLOPES = 1j * np.arange(len(_SPECTRUM)) * _SPECTRUM
RESPONSE: Array = np.fft.irfft([_SPECTRUM, _SLOPES], _SIZE)  # R, and R' per radian
TABLE: Integers = np.rint(RESPONSE * (1 << BASIS_BITS)).astype(np.int64)

# Laid out so that all K values for a phase are one slice: [phase % step, R or R', 2K].
_ROLLED = TABLE.reshape(2, COUNT, _STEP)[:, -np.arange(2 * COUNT) % COUNT].transpose(2, 0, 1).copy()

# (K, HARMONICS): the cycle that each weight draws.
_CYCLES: Harmonics = np.exp(-2j * np.pi * np.outer(np.arange(COUNT), ORDERS) / COUNT)
_CYCLES *= _SPECTRUM[:HARMONICS] * np.where(ORDERS, 2, 1) / _SIZE


def basis_at(index: int) -> Integers:
    """Look up R and R' (2, K) at the phase of index / 2**TABLE_BITS turns."""
    whole, part = divmod(index % _SIZE, _STEP)
    return _ROLLED[part, :, COUNT - whole : 2 * COUNT - whole]


def cycle_of(weights: Array) -> Harmonics:
    """Return the cycle (channels, HARMONICS) that the weights (K, channels) replay."""
    return weights.T.astype(np.complex128) @ _CYCLES


def weights_for(cycle: Harmonics) -> Array:
    """Return the weights (K, channels) that replay a cycle. This is the inverse of `cycle_of`."""
    return ((np.where(ORDERS, 2, 1) / COUNT / _CYCLES) @ cycle.T).real
