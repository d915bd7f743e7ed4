"""What bodies and depth cameras do to limb directions."""

import numpy as np
from numpy.random import Generator

from kinecoach.motion.directions import LIMBS
from kinecoach.motion.rotations import about, from_vector
from kinecoach.motion.skeleton import Array
from kinecoach_train.generated.performing import TIMES, wander

_NAMES = list(LIMBS)
ARM_LIMBS = [index for index, name in enumerate(_NAMES) if name.endswith("arm")]
LEG_LIMBS = [index for index, name in enumerate(_NAMES) if name.endswith(("thigh", "shank"))]
BODY_LIMBS = [index for index in range(len(LIMBS)) if index not in ARM_LIMBS]


def sensed(random: Generator, limbs: Array, arms_matter: bool) -> Array:
    """Directions (len(TIMES), 10, 3) as a tracker might report them; zero where not seen."""
    limbs = limbs.copy()
    # With the hand in the same place, one person's elbow is further out than another's.
    swivel = random.normal(0, 16) + random.normal(0, 7, 2)
    for arm, degrees in zip((ARM_LIMBS[:2], ARM_LIMBS[2:]), swivel * (1, -1), strict=True):
        reach = limbs[:, arm].sum(axis=1, keepdims=True)
        axis = reach / np.linalg.norm(reach, axis=-1, keepdims=True)
        radial = limbs[:, arm] - reach / 2
        angle = np.radians(degrees)
        limbs[:, arm] = reach / 2 + np.cos(angle) * radial + np.sin(angle) * np.cross(axis, radial)

    roughness = random.lognormal(-0.2, 0.6)
    limbs += random.normal(0, 0.06, (len(LIMBS), 3))  # trackers put the joints differently
    limbs += roughness * 0.03 * wander(random, 3 * len(LIMBS), 0.25).reshape(limbs.shape)
    limbs += roughness * 0.015 * random.standard_normal(limbs.shape)
    for _ in range(random.poisson(1.5 * roughness)):  # a limb is briefly guessed wrongly
        limbs[_moment(random), random.integers(2, len(LIMBS))] += random.normal(0, 0.45, 3)

    if random.random() < 0.25:  # an arm behind the body, or holding something, is mostly a guess
        arm = [ARM_LIMBS[:2], ARM_LIMBS[2:], ARM_LIMBS][random.integers(3)]
        if not arms_matter or np.ptp(limbs[:, arm], axis=0).max() < 0.7:
            guesses = wander(random, 3 * len(arm), 0.3).reshape(-1, len(arm), 3)
            limbs[:, arm] += 0.18 * guesses + random.normal(0, 0.25, (len(arm), 3))

    if random.random() < (0.15 if arms_matter else 0.3):  # legs that hide each other, or a chair
        limbs[:, LEG_LIMBS] += 0.1 * wander(random, 12, 0.2).reshape(-1, 4, 3)
        limbs[:, LEG_LIMBS] += random.normal(0, 0.1, (4, 3))

    heading = 6 * random.standard_t(4) + roughness * 4 * wander(random, 1, 0.5)[:, 0]
    limbs = limbs @ (about("y", heading) @ from_vector(random.normal(0, (5, 0, 2))))
    limbs /= np.linalg.norm(limbs, axis=-1, keepdims=True)

    for _ in range(random.poisson(0.3)):
        limbs[_moment(random), random.integers(len(LIMBS))] = 0
    if random.random() < 0.12:  # the limbs that do no work are out of the picture
        upper_body = [index for index in range(len(LIMBS)) if index not in LEG_LIMBS]
        groups = [LEG_LIMBS, LEG_LIMBS[1::2], [0, *LEG_LIMBS]]
        groups = groups if arms_matter else [ARM_LIMBS, ARM_LIMBS[:2], ARM_LIMBS[2:], upper_body]
        hidden = groups[random.integers(len(groups))]
        if np.ptp(limbs[:, LEG_LIMBS], axis=0).max() > 0.7 or hidden is not upper_body:
            limbs[:, hidden] = 0
    if random.random() < 0.08:  # from the side, the far limbs come and go; the near ones show it
        side = random.integers(2)
        for pair in (ARM_LIMBS, LEG_LIMBS):
            far, near = (pair[:2], pair[2:]) if side else (pair[2:], pair[:2])
            if np.ptp(limbs[:, far], axis=0).max() < np.ptp(limbs[:, near], axis=0).max() + 0.3:
                is_hidden = wander(random, 1, 0.6)[:, 0] > random.uniform(-2, 1)
                limbs[np.ix_(np.flatnonzero(is_hidden), np.array(far))] = 0
    return limbs


def _moment(random: Generator) -> slice:
    start = random.integers(len(TIMES))
    return slice(start, start + random.integers(2, 20))
