"""What key-pose models are fed: one vector per frame, on an even clock."""

from collections.abc import Callable

import numpy as np

from kinecoach.motion.directions import LIMBS, limb_directions, paper_angles
from kinecoach.motion.skeleton import Array

RATE = 30  # model steps a second, whatever the sensor's rate
MARK = 2 * RATE  # a demonstration runs from 2 s before the pose, at this index,
DEMONSTRATION_TIMES = np.arange(-MARK, 1.5 * RATE + 1) / RATE  # to 1.5 s after it

STANDING_LIMBS = np.array(
    [(0.0, 1.0, 0.0), (1.0, 0.0, 0.0)] + [(0.0, -1.0, 0.0)] * (len(LIMBS) - 2)
)
_UNSEEN = np.column_stack([STANDING_LIMBS, np.ones(len(LIMBS))])


def limb_features(limbs: Array) -> Array:
    """(..., 40) from directions (..., 10, 3): for each limb x, y, z, and 1 if it is not seen.

    An unseen limb reads as it would in standing, so it neither makes a pose nor spoils one.
    """
    features = np.zeros((*limbs.shape[:-1], 4))
    features[..., :3] = limbs
    np.copyto(features, _UNSEEN, where=np.vecdot(limbs, limbs)[..., None] == 0)
    return features.reshape(*limbs.shape[:-2], -1)


# By the name in a model's metadata. Each takes skeletons (..., 32, 3) and their limb directions.
FEATURES: dict[str, Callable[[Array, Array], Array]] = {
    "limbs": lambda joints, limbs: limb_features(limbs),
    "paper": lambda joints, limbs: paper_angles(joints).reshape(*joints.shape[:-2], -1),
}


def features_of(kind: str, joints: Array) -> Array:
    return FEATURES[kind](joints, limb_directions(joints))
