"""A rhythmic DMP that follows a learner, frame by frame, in integer arithmetic alone.

Each step predicts the angles from the weights at the advanced phase. The part of the error that
lies along the curves' slopes corrects phase and frequency; the rest corrects the weights.
`kinecoach_train.rhythm.float_dmp` is the same in floats, and easier to read.

Every right shift and division rounds half up. Qn means n binary places.

    quantity        format              saturates at
    angles          Q8 degrees          ±256°         2^16
    weights         Q16 degrees         ±1024°        2^26
    errors          Q8 degrees          ±32°          2^13
    basis, slope    Q14, per radian     sums of magnitudes below 2^15 and 2^17
    emphasis        Q8                  0 to 1        2^8
    lead            Q8                  ±1            2^8
    phase           Q32 turns           wraps
    frequency       Q32 turns a second  1/10 to 4 Hz
    time step       microseconds        1 s

So with at most 32 channels no int64 can overflow: basis × weights < 2^43; slopes in Q8 < 2^21;
Σ emphasis × slope² < 2^55; basis × gain × error < 2^45; lead × weights × anchor < 2^58.
Scalars are Python's integers, which cannot overflow; all are kept below 2^35.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kinecoach.exercises.rhythms.basis import BASIS_BITS, COUNT, TABLE_BITS, Integers, basis_at
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.motion.skeleton import Array

ANGLE_BITS, WEIGHT_BITS, UNIT_BITS, PHASE_BITS = 8, 16, 8, 32
TURN = 1 << PHASE_BITS
SECOND = 1_000_000
ANGLE_LIMIT, WEIGHT_LIMIT, ERROR_LIMIT = 256 << ANGLE_BITS, 1024 << WEIGHT_BITS, 32 << ANGLE_BITS
SLOWEST, FASTEST = TURN // 10, 4 * TURN
_RADIAN = 683_565_276  # in Q32 turns

# Gains are per turn of phase, so that they mean the same at any frame rate and tempo.
PHASE_GAIN, FREQUENCY_GAIN = 12, 8
LONGEST_STEP = TURN // 16  # gains grow no further with the step than this
LEARNING_BITS = 1  # the weights take up half of a steady error in each turn
ANCHOR_BITS = 4  # and the phase a sixteenth of its offset from the lesson's
FLATNESS_BITS = 2  # a quarter of the mean squared slope is added, so that flat spots cause no leap


class Template(Struct, frozen=True):
    """What a lesson tells the DMP. Arrays run over K basis functions and C channels."""

    weights: np.ndarray  # (K, C) Q16: the experts' mean cycle
    emphasis: np.ndarray  # (C,) Q8: how far each angle is trusted to tell the phase
    lead: np.ndarray  # (C,) Q8: the sum of angles that swings exactly once a cycle
    anchor: np.ndarray  # (2, K) Q14: the lead's fundamental in `weights`, and its slope
    steepness: int  # the mean of Σ emphasis × slope², in Q24

    def __post_init__(self) -> None:
        """The bounds above hold for any lesson file, since it cannot load otherwise."""
        for values, shape, least, most in (
            (self.weights, (COUNT, len(CHANNELS)), -WEIGHT_LIMIT, WEIGHT_LIMIT),
            (self.emphasis, (len(CHANNELS),), 0, 1 << UNIT_BITS),
            (self.lead, (len(CHANNELS),), -1 << UNIT_BITS, 1 << UNIT_BITS),
            (self.anchor, (2, COUNT), -1 << BASIS_BITS, 1 << BASIS_BITS),
            (np.array(self.steepness), (), 0, 1 << 55),
        ):
            if values.dtype != np.int64 or values.shape != shape:
                raise ValueError("a rhythm's template has the wrong shape")
            if values.min() < least or values.max() > most:
                raise ValueError("a rhythm's template is out of range")


def quantised(angles: Array) -> tuple[Integers, NDArray[np.bool_]]:
    """Convert degrees to Q8, and say which of them were seen. Floats end here."""
    scaled = np.rint(angles * (1 << ANGLE_BITS))
    return np.fmin(np.fmax(scaled, -ANGLE_LIMIT), ANGLE_LIMIT).astype(np.int64), angles == angles


def divided(numerator: int, denominator: int) -> int:
    """Divide by a positive integer, rounding half up."""
    return (2 * numerator + denominator) // (2 * denominator)


def _shifted(values: Integers, bits: int) -> Integers:
    return (values + (1 << bits - 1)) >> bits


def _saturated(values: Integers, limit: int) -> Integers:
    return np.minimum(np.maximum(values, -limit), limit)


class FixedDmp:
    """One learner's DMP. Its phase is in Q32 turns, and its frequency in Q32 turns a second."""

    def __init__(self, template: Template, phase: int, frequency: int) -> None:
        self.weights = template.weights.copy()
        self.phase = phase % TURN
        self.frequency = min(max(frequency, SLOWEST), FASTEST)
        self.errors = np.zeros_like(template.lead)  # Q8: the last frame's angles less the cycle's
        self._template = template
        self._anchor_pull = 0  # Q32 turns

    def angles(self) -> Integers:
        """Return the cycle's angles (C,) at the present phase, in Q8 degrees."""
        angles: Integers = self._predict(self._basis(self.phase))[0]
        return angles

    def step(
        self, elapsed: int, angles: Integers, seen: NDArray[np.bool_], steer: bool = True
    ) -> int:
        """Take in one frame, and return by how many Q32 turns the phase advanced.

        `elapsed` is in microseconds, and `angles` and `seen` are as `quantised` gives them. Without
        `steer` only the weights learn, and phase and frequency are not corrected.
        """
        advance = divided(self.frequency * min(max(elapsed, 0), SECOND), SECOND)
        basis = self._basis(self.phase + advance)
        expected, slopes = self._predict(basis)
        self.errors = errors = _saturated(angles - expected, ERROR_LIMIT) * seen
        share = min(advance, LONGEST_STEP)
        if steer:
            lag = self._lag(errors, slopes * seen)
            advance += divided(lag * share * PHASE_GAIN, TURN)
            change = divided(self.frequency * lag * share * FREQUENCY_GAIN, TURN * TURN)
            self.frequency = min(max(self.frequency + change, SLOWEST), FASTEST)

        gain = divided(share * COUNT, TURN >> (16 - LEARNING_BITS))  # Q16
        learned = (basis[0] * gain)[:, None] * errors
        learned = _shifted(learned, BASIS_BITS + 16 + ANGLE_BITS - WEIGHT_BITS)
        self.weights = _saturated(self.weights + learned, WEIGHT_LIMIT)
        self.phase = (self.phase + advance) % TURN
        return advance

    def anchor(self) -> None:
        """Keep weights and phase from sliding together unnoticed. Call this once a cycle."""
        along, across = (self._template.anchor @ (self.weights @ self._template.lead)).tolist()
        offset = divided(across * _RADIAN, max(along, abs(across), 1))
        self._anchor_pull = divided(offset, 1 << ANCHOR_BITS)

    def _lag(self, errors: Integers, slopes: Integers) -> int:
        """By how many Q32 turns the learner is ahead of the phase: a Gauss-Newton step."""
        stressed = slopes * self._template.emphasis
        steepness = int(stressed @ slopes) + (self._template.steepness >> FLATNESS_BITS) + 1
        lag = divided(int(stressed @ errors) * _RADIAN, steepness) + self._anchor_pull
        return min(max(lag, -TURN // 8), TURN // 8)

    def _predict(self, basis: Integers) -> Integers:
        return _shifted(basis @ self.weights, BASIS_BITS + WEIGHT_BITS - ANGLE_BITS)

    @staticmethod
    def _basis(phase: int) -> Integers:
        return basis_at(divided(phase, 1 << PHASE_BITS - TABLE_BITS))
