"""The integer DMP: against floats, against the differential equation, and at its limits."""

from hashlib import sha256

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from harness.fixed_point import largest_differences
from kinecoach.exercises.rhythms import basis, cycles, dmp
from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.dmp import FixedDmp, Template, quantised
from kinecoach.exercises.rhythms.tracker import StrideTracker
from kinecoach.lesson.file import load_lesson

SIZE = len(CHANNELS)


def test_it_stays_within_a_tenth_of_a_degree_of_the_float_reference():
    assert max(largest_differences(minutes=3)) < 0.1


def test_the_table_is_the_limit_cycle_of_the_differential_equation():
    weights = np.random.default_rng(0).normal(0, 30, basis.COUNT)

    def motion(phase, state):
        centres = 2 * np.pi * np.arange(basis.COUNT) / basis.COUNT
        bumps = np.exp(basis.SHARPNESS * (np.cos(phase - centres) - 1))
        force = basis.ALPHA * basis.BETA * bumps @ weights / bumps.sum()
        return state[1], force - basis.ALPHA * (basis.BETA * state[0] + state[1])

    indices = np.arange(0, 1 << basis.TABLE_BITS, 331)
    phases = 2 * np.pi * indices / (1 << basis.TABLE_BITS)
    solved = solve_ivp(motion, (-3, 7), (0, 0), t_eval=phases, rtol=1e-8).y
    tabulated = np.array([basis.basis_at(i) @ weights for i in indices]).T / (1 << basis.BASIS_BITS)
    np.testing.assert_allclose(tabulated, solved, atol=0.02)


def test_no_entry_of_the_table_depends_on_how_a_machine_rounds():
    scaled = basis.RESPONSE * (1 << basis.BASIS_BITS)
    assert np.abs(scaled % 1 - 0.5).min() > 1e-7  # floats differ by some 1e-11 here
    assert sha256(basis.TABLE.astype("<i8").tobytes()).hexdigest()[:16] == "cf2602edbff860fc"


def test_the_same_integers_give_the_same_bits():
    """The input is made of integers alone, so this checksum holds on every machine."""
    weights = np.zeros((basis.COUNT, SIZE), np.int64)
    weights[:, 0] = (np.abs(np.arange(16) - 8) - 4) * 10 << 16
    anchor = np.array([weights[:, 0], np.roll(weights[:, 0], -4)]) >> 8
    template = Template(
        weights, np.full(SIZE, 256), np.eye(SIZE, dtype=np.int64)[0] << 8, anchor, 1 << 33
    )
    model, digest = FixedDmp(template, 0, dmp.TURN), sha256()
    for frame in range(3000):
        angles = (np.abs((frame * 37 + np.arange(SIZE) * 90) % 1000 - 500) - 250) * 41
        model.step(33_000 + frame * 7919 % 900, angles, np.arange(SIZE) != frame % 30)
        if frame % 27 == 0:
            model.anchor()
        digest.update(repr((model.phase, model.frequency, model.weights.tolist())).encode())
    assert digest.hexdigest()[:16] == "bd3c1ca3033be77c"


def test_the_bounds_that_rule_out_overflow():
    sums = np.abs(basis.TABLE).reshape(2, basis.COUNT, -1).sum(axis=1).max(axis=1).tolist()
    assert sums[0] < 2**15
    assert sums[1] < 2**17
    assert SIZE <= 32
    slope = sums[1] * dmp.WEIGHT_LIMIT >> 22
    gain = dmp.LONGEST_STEP * basis.COUNT >> 16
    largest = [
        sums[1] * dmp.WEIGHT_LIMIT,
        SIZE * 256 * slope**2,
        sums[0] * gain * dmp.ERROR_LIMIT,
        basis.COUNT * 2**14 * SIZE * 256 * dmp.WEIGHT_LIMIT,
    ]
    assert max(largest) < 2**62


extreme = st.sampled_from([np.nan, np.inf, -np.inf, 1e300, -1e300, 0.0, 255.9, -256.0])
frames = st.tuples(
    st.integers(-(10**12), 10**12) | st.integers(0, 10**5), st.tuples(extreme, extreme)
)


@given(st.integers(0, 2**32), st.lists(frames, min_size=1, max_size=30))
def test_no_input_overflows(seed, steps):
    """Python's integers cannot overflow, so the same steps on them must give the same bits."""
    signs = np.random.default_rng(seed).choice([-1, 1], (basis.COUNT, SIZE))
    template = Template(
        signs * dmp.WEIGHT_LIMIT, np.full(SIZE, 256), signs[0] * 256, signs.T[:2] << 14, 0
    )
    fixed, unbounded = (FixedDmp(template, seed, seed << 2) for _ in range(2))
    unbounded.weights = unbounded.weights.astype(object)
    for elapsed, values in steps:
        angles, seen = quantised(np.resize(values, SIZE))
        for model in (fixed, unbounded):
            model.step(elapsed, angles, seen)
            model.anchor()
        assert (fixed.phase, fixed.frequency) == (unbounded.phase, unbounded.frequency)
        assert fixed.weights.tolist() == unbounded.weights.tolist()
        assert fixed.weights.dtype == np.int64
        assert np.abs(fixed.weights).max() <= dmp.WEIGHT_LIMIT
        assert dmp.SLOWEST <= fixed.frequency <= dmp.FASTEST


@given(st.integers(0, 2**32), st.sampled_from([1.0, 30.0, 1e4]))
def test_noise_gives_the_tracker_only_ordered_whole_numbers(seed, size):
    random, tracker = (
        np.random.default_rng(seed),
        StrideTracker(load_lesson("running").rhythms[0].beat),
    )
    times = np.cumsum(random.integers(0, 70_000, 200)).tolist()
    strides = [s for t in times for s in tracker.step(t, *quantised(random.normal(0, size, SIZE)))]
    assert all(type(s.start) is type(s.end) is int and s.start < s.end for s in strides)
    assert size > 1 or not strides


@given(st.floats(0, 1), st.integers(0, 2**32))
def test_cycles_are_fitted_aligned_and_turned_into_weights(shift, seed):
    random = np.random.default_rng(seed)
    cycle = random.normal(0, 20, (3, cycles.HARMONICS, 2)) @ (1, 1j) / (1 + cycles.ORDERS) ** 2
    cycle[:, 0] = cycle[:, 0].real
    phases = (np.arange(40) + random.random(40)) / 40
    fitted = cycles.fit_cycle(phases, (cycles.waves(phases + shift) @ cycle.T).real)
    found = cycles.best_shift(fitted, cycle, np.ones(3))
    assert np.exp(2j * np.pi * (found + shift)) == pytest.approx(1, abs=2e-3)
    np.testing.assert_allclose(cycles.shifted(fitted, found), cycle, atol=0.05)
    np.testing.assert_allclose(basis.cycle_of(basis.weights_for(cycle)), cycle, atol=1e-9)
