"""Random postures within human limits. A posture is a vector of ANGLES, in degrees.

Hip flexion is against the vertical here, so that the legs stay put when the trunk bends.
"""

from collections.abc import Callable, Sequence
from math import cos, radians, sin
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from kinecoach.motion.angles import ANGLE_NAMES, SIDES
from kinecoach.motion.skeleton import Array, other_side
from kinecoach.sources.simulated.movements import STANDING

T = TypeVar("T")
Part = Callable[[Generator, Array], None]  # poses some of the body, in place; the left side leads

ANGLES = [n for n in ANGLE_NAMES if not n.endswith(("elevation", "dorsiflexion", "obliquity"))]


def _columns(prefix: str, *names: str) -> list[int]:
    return [ANGLES.index(f"{prefix}_{name}") for name in names]


TRUNK = _columns("trunk", "flexion", "side_bend", "rotation")
ARM = [
    _columns(side, "shoulder_flexion", "shoulder_abduction", "shoulder_rotation", "elbow_flexion")
    for side in SIDES
]
LEG = [
    _columns(side, "hip_flexion", "hip_abduction", "hip_rotation", "knee_flexion") for side in SIDES
]
ARMS, LEGS = ARM[0] + ARM[1], LEG[0] + LEG[1]
REST = np.array([STANDING.get(name, 0.0) for name in ANGLES])

_OTHER_SIDE = [ANGLES.index(other_side(name)) for name in ANGLES]
_MIRROR_SIGN = np.where(np.isin(np.arange(len(ANGLES)), TRUNK[1:]), -1.0, 1.0)


def mirrored_posture(posture: Array) -> Array:
    return posture[..., _OTHER_SIDE] * _MIRROR_SIGN


def pick(random: Generator, options: Sequence[tuple[float, T]]) -> T:
    """One of the options, each given with its weight."""
    bounds = np.cumsum([weight for weight, _ in options])
    return options[int(bounds.searchsorted(random.random() * bounds[-1]))][1]


def posed(random: Generator, posture: Array, parts: Sequence[Part]) -> Array:
    posture = posture.copy()
    for part in parts:
        part(random, posture)
    return posture


def _arm(random: Generator) -> list[float]:
    uniform = random.uniform
    if random.random() < 0.45:
        elevation, rotation, elbow = uniform(50, 175), uniform(-60, 60), uniform(0, 35)
        plane = pick(random, [(2, 5), (1, 45), (2, 90), (2, uniform(-20, 135)), (0.5, -85)])
        plane += random.normal(0, 10)
        if plane < -40:  # behind the back
            elevation = uniform(40, 75)
    else:
        elevation, plane, elbow = uniform(5, 150), uniform(-10, 120), uniform(50, 150)
        rotation = uniform(-90, 100 * cos(radians(plane)) + 10)
    return [elevation * sin(radians(plane)), elevation * cos(radians(plane)), rotation, elbow]


def one_arm(random: Generator, posture: Array) -> None:
    posture[ARM[0]] = _arm(random)


def both_arms(random: Generator, posture: Array) -> None:
    posture[ARMS] = _arm(random) * 2


def different_arms(random: Generator, posture: Array) -> None:
    posture[ARMS] = _arm(random) + _arm(random)


def resting_arms(random: Generator, posture: Array) -> None:
    """As people wait: hands clasped, on the hips, folded, at the ready, or behind the back."""
    options = [(15, 5, -60, 50), (-20, 35, -65, 90), (25, 10, -75, 110), (5, 12, -20, 75)]
    options.append((-25, 8, -80, 45))
    posture[ARMS] = np.tile(options[random.integers(len(options))], 2) + random.normal(0, 8, 8)


def squat(random: Generator, posture: Array) -> None:
    knee, apart = random.uniform(55, 135), random.uniform(0, 30)
    posture[LEGS] = [knee * random.uniform(0.5, 0.95), apart, apart / 2, knee] * 2
    posture[TRUNK[0]] = random.uniform(0, 55)


def lunge(random: Generator, posture: Array) -> None:
    uniform = random.uniform
    if random.random() < 0.6:
        posture[LEG[0]] = uniform(35, 90), uniform(-5, 10), 0, uniform(45, 110)
        posture[LEG[1]] = uniform(-40, 20), uniform(-5, 10), 0, uniform(10, 110)
    else:
        posture[LEG[0]] = uniform(35, 80), uniform(5, 35), uniform(0, 20), uniform(50, 110)
        posture[LEG[1]] = uniform(0, 20), uniform(20, 50), 0, uniform(0, 25)
    posture[TRUNK[0]] = uniform(0, 35)


def one_leg(random: Generator, posture: Array) -> None:
    uniform, apart = random.uniform, random.normal(4, 8)
    lifts = [
        (3, (uniform(45, 110), apart, 0.0, uniform(50, 125))),  # knee up
        (3, (uniform(35, 100), apart, 0.0, uniform(0, 35))),  # kick
        (1, (apart, uniform(28, 70), 0.0, uniform(0, 20))),  # to the side
        (1, (uniform(-55, -25), apart, 0.0, uniform(0, 50))),  # behind
        (1, (uniform(-15, 20), apart, 0.0, uniform(70, 135))),  # heel up
        (1, (uniform(10, 70), uniform(20, 60), uniform(-20, 60), uniform(40, 130))),  # knee out
    ]
    posture[LEG[0]] = pick(random, lifts)


def seated(random: Generator, posture: Array) -> None:
    """On a chair or in a wheelchair, whose legs a tracker sees anywhere from bent to hanging."""
    hip, apart = random.uniform(45, 100), random.uniform(-5, 25)
    posture[LEGS] = [hip, apart, 0, hip + random.normal(0, 20)] * 2 + random.normal(0, 8, 8)
    posture[TRUNK[0]] += random.normal(-4, 9)


def arms_on_lap(random: Generator, posture: Array) -> None:
    """Or on armrests."""
    arm = random.uniform((-15, 5, -45, 35), (30, 35, 15, 95))
    posture[ARMS] = np.tile(arm, 2) + random.normal(0, 7, 8)


def bent_trunk(random: Generator, posture: Array) -> None:
    column, least, most = pick(random, [(3, (0, 30, 95)), (2, (1, 22, 50)), (1, (2, 35, 75))])
    posture[TRUNK[column]] = random.uniform(least, most)


def lying(random: Generator, posture: Array) -> None:
    """On the back, or face down on the hands."""
    lean = pick(random, [(1, -85), (1, 75)])
    posture[[TRUNK[0], LEG[0][0], LEG[1][0]]] = lean, -lean, -lean
    posture[[ARM[0][0], ARM[1][0]]] = max(lean, 0)
