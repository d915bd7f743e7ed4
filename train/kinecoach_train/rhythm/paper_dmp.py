"""The rhythmic DMP of Paaßen and Kravčík, "Teaching psychomotor skills using machine learning for
error detection", as the paper has it. Time is in frames; signals are (T, channels).

    τ v' = −α (β x + v) + f,   τ x' = v,   f = Σ Ψ_k w_k / Σ Ψ_k,
    Ψ_k = exp(h (cos(2π t / τ − c_k) − 1)),   c_k = 2π k / K,   τ = the period.
"""

import numpy as np
from scipy.signal import lsim

from kinecoach.exercises.rhythms.basis import ALPHA, BETA
from kinecoach.motion.skeleton import Array

COUNT = 12  # K
SHARPNESS = np.log(0.1) / (np.cos(2 * np.pi / COUNT) - 1)  # h

_RUNNING = 0.5, 130 / 120  # seconds a stride
_SLOWEST = 2.2


def shift_errors(signal: Array, shifts: range) -> Array:
    """Return the mean squared difference between the signal and itself so many frames later."""
    return np.array([np.mean((signal[shift:] - signal[:-shift]) ** 2) for shift in shifts])


def period_of(signal: Array, rate: float) -> int:
    """Find the shift with the least error among a runner's periods, or among slower ones too."""
    shortest = round(_RUNNING[0] * rate)
    shifts = range(shortest, min(round(_SLOWEST * rate) + 1, len(signal)))
    errors = shift_errors(signal, shifts)
    running = errors[: round(_RUNNING[1] * rate) + 1 - shortest]
    fits_running = len(running) == len(errors) or 0 < running.argmin() < len(running) - 1
    return shifts[(running if fits_running else errors).argmin()]


def basis(phases: Array) -> Array:
    """Return Ψ_k / Σ Ψ_k, shaped (T, K), at phases in turns."""
    bumps = np.exp(
        SHARPNESS * (np.cos(2 * np.pi * (phases[:, None] - np.arange(COUNT) / COUNT)) - 1)
    )
    normalised: Array = bumps / bumps.sum(axis=1, keepdims=True)
    return normalised


def fit_weights(signal: Array, period: float) -> Array:
    """Fit the weights (K, channels) by linear regression on the force that the signal needs."""
    velocity = period * np.gradient(signal, axis=0)
    force = period * np.gradient(velocity, axis=0) + ALPHA * (BETA * signal + velocity)
    weights: Array = np.linalg.lstsq(basis(np.arange(len(signal)) / period), force)[0]
    return weights


def rotated_toward(weights: Array, reference: Array) -> Array:
    """Shift the weights cyclically, by whole basis functions, to lie nearest to the reference."""
    rotations = [np.roll(weights, steps, axis=0) for steps in range(COUNT)]
    return min(rotations, key=lambda rotated: float(np.sum((rotated - reference) ** 2)))


def replay(weights: Array, period: float, frames: int) -> Array:
    """Replay the movement at any period and for any length, once the spring has settled into it."""
    fine, settling = 4, 2 * int(np.ceil(period))
    times = np.arange(-settling * fine, frames * fine) / fine
    spring = [1.0], [period**2, ALPHA * period, ALPHA * BETA]  # x = f / (τ²s² + ατs + αβ)
    forces = basis(times / period) @ weights
    signals = [lsim(spring, force, times - times[0])[1] for force in forces.T]
    return np.array(signals).T[settling * fine :: fine]
