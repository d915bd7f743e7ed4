"""Fitting a rhythm to experts' recordings: its lead signal, its cycles and its DMP."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from kinecoach.errors import InputError
from kinecoach.exercises.rhythms import gait
from kinecoach.exercises.rhythms.basis import BASIS_BITS, COUNT, Integers, weights_for
from kinecoach.exercises.rhythms.channels import (
    ANKLES_AHEAD,
    CHANNEL,
    CHANNELS,
    Sample,
    Sampler,
    series_of,
)
from kinecoach.exercises.rhythms.cycles import (
    ORDERS,
    Harmonics,
    best_shift,
    curves,
    fit_cycle,
    shifted,
)
from kinecoach.exercises.rhythms.dmp import (
    ANGLE_BITS,
    SECOND,
    TURN,
    UNIT_BITS,
    WEIGHT_BITS,
    Template,
)
from kinecoach.exercises.rhythms.rhythm import SCATTER_POINTS, Rhythm, Take
from kinecoach.exercises.rhythms.settings import TEACHING
from kinecoach.exercises.rhythms.tracker import Beat
from kinecoach.exercises.rhythms.turns import TurnFinder
from kinecoach.motion.averages import mean_of
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import Array

_ANGLES = slice(len(CHANNELS))
_HIPS = [CHANNEL["left_hip_flexion"], CHANNEL["right_hip_flexion"]]
# Trackers are least sure of these, so they say little about the phase.
_ROUGH = np.array([name.startswith("pelvis") or "ankle" in name for name in CHANNELS])


class Demonstration(NamedTuple):
    """One expert's recording of a rhythm, which need not be cleaned."""

    expert: str
    origin: str  # for messages
    recording: Recording


class _Cycles(NamedTuple):
    expert: str
    cycles: Harmonics  # (n, ROWS, HARMONICS)
    periods: Array
    paces: Array


def fit_rhythm(name: str, demonstrations: Iterable[Demonstration]) -> tuple[Rhythm, set[str]]:
    """Fit a rhythm to demonstrations, and return it with the names of their trackers.

    The first demonstration decides what kind of rhythm it is; the rest must show the same. They are
    taken one at a time, so that only one recording need be in memory.
    """
    found: list[_Cycles] = []
    trackers = set()
    for expert, origin, recording in demonstrations:
        trackers.add(recording.tracker)
        samples = list(map(Sampler().step, cleaned(recording)))
        if not found:
            lag = max(int(recording.times.searchsorted(recording.times[0] + TEACHING.lag)), 1)
            is_gait, lead = _lead(np.array([sample.angles for sample in samples]), lag)
        cycles, periods = _cut_into_cycles(samples, lead)
        if not len(cycles):
            raise InputError(
                f"{origin}: no whole cycle of "
                + ("the first recording's movement" if found else "a repeated movement")
                + "; show at least two even repetitions"
            )
        paces = [gait.pace(*cycle) for cycle in zip(cycles, periods, strict=True) if is_gait]
        found.append(_Cycles(expert, cycles, periods, np.array(paces) if is_gait else 1 / periods))

    reference = found[0].cycles[len(found[0].cycles) // 2]
    weights = np.where(_ROUGH, TEACHING.rough_weight, 1.0)
    for _ in range(2):
        for cycle in (cycle for own in found for cycle in own.cycles):
            cycle[:] = shifted(cycle, best_shift(cycle[_ANGLES], reference[_ANGLES], weights))
        reference = mean_of(np.array([mean_of(own.cycles) for own in found]))
        reference = shifted(reference, start := _start(reference, lead, is_gait))
    takes = [_take(own._replace(cycles=shifted(own.cycles, start))) for own in _pooled(found)]
    return Rhythm(name, is_gait, takes, _beat(reference[_ANGLES], lead)), trackers


def _lead(angles: Array, lag: int) -> tuple[bool, Array]:
    """Whether the legs alternate, and the sum of angles that swings once a cycle."""
    centred = np.nan_to_num(angles - mean_of(angles))
    seen = np.isfinite(angles).mean(axis=0)
    centred[:, _ROUGH | (seen < TEACHING.least_seen * seen.max())] = 0
    covariance = centred.T @ centred / len(centred)
    changes = centred[lag:, _HIPS] - centred[:-lag, _HIPS]  # standing about has no say in these
    (left, both), (_, right) = changes.T @ changes
    is_alternating = both < -TEACHING.alternating * np.sqrt(left * right)
    if is_alternating and covariance[_HIPS, _HIPS].min() > TEACHING.least_hip_spread**2:
        lead = np.zeros(len(CHANNELS))
        lead[_HIPS] = -1, 1
        return True, lead
    lead = np.linalg.eigh(covariance).eigenvectors[:, -1]
    lead *= np.abs(lead) > TEACHING.least_share * np.abs(lead).max()
    return False, lead * np.sign(lead[np.abs(lead).argmax()]) * 2 / np.abs(lead).sum()


def _cut_into_cycles(samples: list[Sample], lead: Array) -> tuple[Harmonics, Array]:
    """The typical cycles, from turn to turn of the lead, and their periods."""
    series = series_of(samples)
    signal = series.values[:, np.flatnonzero(lead)] @ lead[lead != 0]
    seen = np.isfinite(signal)
    extent = np.ptp(np.percentile(signal[seen], TEACHING.range_percentiles)) if seen.any() else 0.0
    finder = TurnFinder(round(max(TEACHING.swing * extent, TEACHING.least_swing) * 256))
    steps = zip(np.rint(series.times[seen] * SECOND), np.rint(signal[seen] * 256), strict=True)
    turns = [three for time, value in steps if (three := finder.step(int(time), int(value)))]
    if not turns:
        return np.empty(0, np.complex128), np.empty(0)
    spans = np.array([(first.time, last.time) for first, _, last in turns]) / SECOND
    sizes = np.array([abs(first.value - middle.value) for first, middle, _ in turns])
    periods = spans[:, 1] - spans[:, 0]
    typical = np.abs(periods / np.sort(periods)[len(periods) // 2] - 1) < TEACHING.typical_period
    # Smaller cycles are those of starting or stopping.
    typical &= sizes > TEACHING.typical_size * np.median(sizes[typical])

    cycles, kept, until = [], [], -np.inf
    for start, end in spans[typical]:
        inside = slice(*series.times.searchsorted([start, end]))
        phases = (series.times[inside] - start) / (end - start)
        if start >= until and np.diff([0, *phases[seen[inside]], 1]).max() < TEACHING.longest_gap:
            cycle = fit_cycle(phases, series.values[inside])
            if abs(cycle[np.flatnonzero(lead), 1] @ lead[lead != 0]) > TEACHING.least_swing:
                cycles.append(cycle)
                kept.append(end - start)
                until = end
    return np.array(cycles), np.array(kept)


def _start(cycle: Harmonics, lead: Array, is_gait: bool) -> float:
    """A stride starts with the right foot furthest forward; another cycle, nearest to standing."""
    ahead = curves(cycle[ANKLES_AHEAD][1], 1000)
    if is_gait and np.isfinite(ahead).all():
        return float(ahead.argmax() / 1000)
    angles = np.nan_to_num(curves(cycle[_ANGLES][lead != 0], 1000))
    return float(np.sum(angles**2, axis=0).argmin() / 1000)


def _pooled(found: list[_Cycles]) -> Iterable[_Cycles]:
    ordered = sorted(found, key=lambda own: (own.expert, own.paces.mean()))
    for expert, group in groupby(ordered, key=lambda own: own.expert):
        pool, *others = group
        for own in others:
            if own.paces.mean() - pool.paces.mean() < TEACHING.same_pace * abs(pool.paces.mean()):
                joined = map(np.concatenate, zip(pool[1:], own[1:], strict=True))
                pool = _Cycles._make((expert, *joined))
            else:
                yield pool
                pool = own
        yield pool


def _take(own: _Cycles) -> Take:
    mean = mean_of(own.cycles)
    scatter = np.sqrt(mean_of(curves(own.cycles - mean, SCATTER_POINTS) ** 2))
    period, pace = float(own.periods.mean()), float(own.paces.mean())
    return Take(own.expert, len(own.cycles), period, pace, mean, scatter.astype(np.float32))


def _beat(cycle: Harmonics, lead: Array) -> Beat:
    def integers(values: Array, bits: int) -> Integers:
        return np.rint(values * (1 << bits)).astype(np.int64)

    emphasis = np.where(_ROUGH, TEACHING.rough_weight, 1.0) * np.isfinite(cycle[:, 0])
    emphasis[["shoulder" in name or "elbow" in name for name in CHANNELS]] *= TEACHING.arm_weight
    cycle, lead = np.nan_to_num(cycle), lead / max(1.0, np.abs(lead).max())
    weights = weights_for(cycle)
    fundamental = np.fft.rfft(weights @ lead)[1]
    turn = np.exp(1j * (2 * np.pi * np.arange(COUNT) / COUNT + np.angle(fundamental)))
    steepness = emphasis @ np.sum(np.abs(cycle * ORDERS) ** 2 / 2, axis=1)
    template = Template(
        integers(weights, WEIGHT_BITS),
        integers(emphasis, UNIT_BITS),
        integers(lead, UNIT_BITS),
        integers(np.array([turn.real, -turn.imag]), BASIS_BITS),
        round(steepness * (1 << UNIT_BITS + 2 * ANGLE_BITS)),
    )
    signal = curves(lead @ cycle, 1000)
    swing = max(TEACHING.swing * np.ptp(signal), TEACHING.least_swing)

    def middle(near_turn: np.ndarray) -> int:
        """Of the phases between a turn's flanks, as the turn finder times it."""
        angle = np.angle(np.exp(2j * np.pi * np.flatnonzero(near_turn) / 1000).sum())
        return round(float(angle) / (2 * np.pi) * TURN) % TURN

    peak, trough = middle(signal > signal.max() - swing), middle(signal < signal.min() + swing)
    return Beat(template, round(swing * (1 << UNIT_BITS + ANGLE_BITS)), peak, trough)
