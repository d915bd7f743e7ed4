"""The edge's `FixedDmp` in floats, with no table: degrees, turns and seconds."""

import numpy as np

from kinecoach.exercises.rhythms import dmp
from kinecoach.exercises.rhythms.basis import ALPHA, BASIS_BITS, BETA, COUNT, SHARPNESS
from kinecoach.motion.skeleton import Array

_CENTRES = np.arange(COUNT) / COUNT
_ORDERS = np.arange(3 * COUNT)


def _response_series() -> np.ndarray:
    """The Fourier series of the spring's periodic response to one normalised basis function."""
    phases = np.arange(8 * COUNT) / (8 * COUNT)
    bumps = np.exp(SHARPNESS * (np.cos(2 * np.pi * (phases[:, None] - _CENTRES)) - 1))
    forcing = np.fft.rfft(bumps[:, 0] / bumps.sum(axis=1), norm="forward")[_ORDERS]
    gain = ALPHA * BETA / ((1j * _ORDERS) ** 2 + ALPHA * 1j * _ORDERS + ALPHA * BETA)
    series: np.ndarray = forcing * gain * np.where(_ORDERS, 2, 1)
    return series


_SERIES = _response_series() * np.exp(-2j * np.pi * np.outer(_CENTRES, _ORDERS))
_WITH_SLOPES = np.array([_SERIES, _SERIES * 1j * _ORDERS])


def basis_at(phase: float) -> Array:
    """Return each weight's share in the angle and in its slope per radian, shaped (2, K)."""
    values: Array = (_WITH_SLOPES @ np.exp(2j * np.pi * phase * _ORDERS)).real
    return values


class FloatDmp:
    """Does what `FixedDmp` does in floats, as the reference that it is tested against."""

    def __init__(self, template: dmp.Template, phase: float, frequency: float) -> None:
        self.weights = template.weights / 2**dmp.WEIGHT_BITS
        self.phase, self.frequency = phase, frequency
        self._emphasis = template.emphasis / 2**dmp.UNIT_BITS
        self._lead = template.lead / 2**dmp.UNIT_BITS
        self._anchor = template.anchor / 2**BASIS_BITS
        self._flatness = template.steepness / 2 ** (24 + dmp.FLATNESS_BITS)
        self._anchor_pull = 0.0

    def angles(self) -> Array:
        """Return the cycle's angles (C,) at the present phase."""
        angles: Array = basis_at(self.phase)[0] @ self.weights
        return angles

    def step(self, elapsed: float, angles: Array) -> float:
        """Take in angles (C,), which are NaN where not seen, and return the phase's advance."""
        advance = self.frequency * elapsed
        basis = basis_at(self.phase + advance)
        expected, slopes = basis @ self.weights
        seen = np.isfinite(angles)
        limit = dmp.ERROR_LIMIT / 2**dmp.ANGLE_BITS
        errors = np.where(seen, np.clip(angles - expected, -limit, limit), 0.0)
        share = min(advance, dmp.LONGEST_STEP / dmp.TURN)

        stressed = self._emphasis * slopes * seen
        radians = stressed @ errors / (stressed @ slopes + self._flatness)
        lag = min(max(float(radians) / (2 * np.pi) + self._anchor_pull, -1 / 8), 1 / 8)
        advance += dmp.PHASE_GAIN * share * lag
        self.frequency *= 1 + dmp.FREQUENCY_GAIN * share * lag
        self.frequency = min(max(self.frequency, dmp.SLOWEST / dmp.TURN), dmp.FASTEST / dmp.TURN)
        self.weights += share * COUNT / 2**dmp.LEARNING_BITS * np.outer(basis[0], errors)
        self.phase = (self.phase + advance) % 1
        return advance

    def anchor(self) -> None:
        """Keep weights and phase from sliding together unnoticed. Call this once a cycle."""
        along, across = self._anchor @ (self.weights @ self._lead)
        self._anchor_pull = across / max(along, abs(across)) / (2 * np.pi) / 2**dmp.ANCHOR_BITS
