"""The integer DMP against its float reference, on a simulated runner."""

import numpy as np

from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.cycles import waves
from kinecoach.exercises.rhythms.dmp import ANGLE_BITS, SECOND, TURN, FixedDmp, quantised
from kinecoach.lesson.file import load_lesson
from kinecoach_train.rhythm.float_dmp import FloatDmp


def largest_differences(minutes):
    """For each minute, in degrees, between the angles that the two reconstruct on any frame.

    The runner has one expert's mean cycle, a wandering tempo, noise, lost angles and uneven frames.
    """
    rhythm, random = load_lesson("running").rhythms[0], np.random.default_rng(0)
    cycle = rhythm.takes[4].mean[: len(CHANNELS)]
    fixed = FixedDmp(rhythm.beat.template, 0, round(1.35 * TURN))
    exact = FloatDmp(rhythm.beat.template, 0.0, 1.35)
    time, advanced, largest = 0.0, 0, []
    for _ in range(minutes):
        steps = random.integers(30_000, 36_667, 1800) * random.choice([1, 2], 1800, p=[0.98, 0.02])
        times = time + np.cumsum(steps) / SECOND
        time, worst = times[-1], 0.0
        frames = (waves(1.35 * times + 2 * np.sin(times / 15)) @ cycle.T).real
        frames += random.normal(0, 2.5, frames.shape)
        frames[random.random(frames.shape) < 0.02] = np.nan
        for step, angles in zip(steps.tolist(), frames, strict=True):
            advanced += fixed.step(step, *quantised(angles))
            exact.step(step / SECOND, angles)
            if advanced >= TURN:
                advanced -= TURN
                fixed.anchor()
                exact.anchor()
            worst = max(worst, np.abs(fixed.angles() / 2**ANGLE_BITS - exact.angles()).max())
        largest.append(worst)
    return largest
