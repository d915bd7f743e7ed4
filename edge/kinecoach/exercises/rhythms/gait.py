"""What a cycle of walking or running shows besides its angles."""

import numpy as np

from kinecoach.exercises.rhythms.channels import ANKLE_HEIGHTS, ANKLES_AHEAD, CHANNEL, HIP_HEIGHT
from kinecoach.exercises.rhythms.cycles import ORDERS, Harmonics, curves
from kinecoach.exercises.rhythms.settings import GAIT
from kinecoach.motion.skeleton import Array

POINTS = 100  # a cycle is read in per cent


def pace(cycle: Harmonics, period: float) -> float:
    """Estimate the ground speed in m/s, scaled to an adult's legs; a treadmill's counts as well.

    It is how fast the feet move back under the hips in the middle of stance. A fault in the swing
    hardly changes that, so it cannot pass itself off as a slower pace.
    """
    speeds = curves(cycle[ANKLES_AHEAD] * (-2j * np.pi * ORDERS / period), POINTS) * GAIT.leg
    each_leg = np.sum(speeds * stance_windows(cycle), axis=1)
    seen = each_leg[np.isfinite(each_leg)]
    return float(seen.mean()) if len(seen) else GAIT.stride / period


def stance_middles(cycle: Harmonics) -> Array:
    """Find the phases (left, right) at which each foot passes under the hips on its way back."""
    ahead = curves(cycle[ANKLES_AHEAD], POINTS)
    front = ahead.argmax(axis=1)
    onward = np.take_along_axis(ahead, (front[:, None] + np.arange(POINTS)) % POINTS, axis=1)
    middles: Array = (front + (onward < -GAIT.behind).argmax(axis=1)) / POINTS % 1
    return middles


def stance_windows(cycle: Harmonics) -> Array:
    """Return weights (2, POINTS) that average over the middle of each foot's stance."""
    return window(stance_middles(cycle))


def window(phases: Array) -> Array:
    """Return weights (..., POINTS) that average over about a seventh of a cycle at each phase."""
    offsets = np.arange(POINTS) / POINTS - phases[..., None]
    bell = np.exp(GAIT.sharpness * np.cos(2 * np.pi * offsets))
    weights: Array = bell / bell.sum(axis=-1, keepdims=True)
    return weights


def bounce(cycle: Harmonics) -> float:
    """Measure, in leg lengths, how much the hips rise as the legs part.

    It is above 0 for running, where the hips are highest with the legs apart, and below 0 for
    walking.
    """
    spread = cycle[CHANNEL["right_hip_flexion"], 1] - cycle[CHANNEL["left_hip_flexion"], 1]
    return float((cycle[HIP_HEIGHT, 2] * np.exp(-2j * np.angle(spread))).real)


def foot_lifts(cycle: Harmonics) -> Array:
    """Return how far each ankle (left, right) rises, in leg lengths."""
    lifts: Array = np.ptp(curves(cycle[ANKLE_HEIGHTS], POINTS), axis=1)
    return lifts
