"""Training episodes: a demonstration, two learners' attempts, and a distractor."""

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from tqdm import tqdm

from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, RATE, limb_features
from kinecoach.motion.skeleton import Array
from kinecoach_train.generated.performing import (
    REACHED,
    TIMES,
    Performance,
    idle,
    limbs_of,
    perform,
    wave,
)
from kinecoach_train.generated.repertoire import lookalike, random_movement
from kinecoach_train.generated.sensing import sensed
from kinecoach_train.keypose.memory import remembered
from kinecoach_train.keypose.one_shot import GLANCE_RECALL

# Of each performance these frames are kept: in the pose, near it, and far from it.
IN_POSE, NEAR, FAR = slice(0, 4), slice(4, 8), slice(8, 14)
LOOKALIKE, IDLING, WAVING = range(3)
_PART = 200

# Interpolation and the memory are both linear, so they are matrices over time.
_BETWEEN = CubicSpline(TIMES[::3], np.eye(len(TIMES[::3])))(TIMES)
_RECALL = remembered(np.eye(len(TIMES)))


class Episodes(NamedTuple):
    """Memories are flattened, and in half precision to fit in a few gigabytes."""

    demonstrations: NDArray[np.float16]  # (N, glances, memory)
    performances: NDArray[np.float16]  # (N, 3, 14, memory): two learners, then the distractor
    outlines: NDArray[np.float16]  # (N, 2, 2, 10, 3): [movement, distractor] × [base, pose]
    arms_matter: NDArray[np.bool_]  # (N,)
    distractor: NDArray[np.intp]  # (N,) LOOKALIKE, IDLING or WAVING


def generate_episodes(count: int, seed: int) -> Episodes:
    """About `count` episodes, on all cores; the result does not depend on how many there are."""
    seeds = [(seed, part) for part in range(-(-count // _PART))]
    parts = Parallel(n_jobs=-1, return_as="generator")(map(delayed(_make_part), seeds))
    for index, part in enumerate(tqdm(parts, "inventing movements", len(seeds), disable=None)):
        if index == 0:
            whole = Episodes(*(np.empty((len(seeds) * _PART, *c.shape[1:]), c.dtype) for c in part))
        for column, values in zip(map(np.asarray, whole), part, strict=True):
            column[index * _PART : (index + 1) * _PART] = values
    return whole


def _make_part(seed: tuple[int, int]) -> Episodes:
    random = np.random.default_rng(seed)
    columns = zip(*(_episode(random) for _ in range(_PART)), strict=True)
    return Episodes(*(np.array(column) for column in columns))


def _episode(random: Generator) -> tuple[object, ...]:
    movement = random_movement(random)
    other, distractor = lookalike(random, movement), random.choice(3, p=(0.6, 0.25, 0.15))
    performances = [perform(random, movement, as_teacher=role == 0) for role in range(3)]
    if distractor == LOOKALIKE:
        performances.append(perform(random, other, as_teacher=True))
    else:
        performances.append(idle(random) if distractor == IDLING else wave(random))
    outlines = np.array([movement.base, movement.pose, other.base, other.pose])
    # Posing the body is the slow part, so it is done for every third frame only.
    limbs = limbs_of(np.concatenate([*(one.angles[::3] for one in performances), outlines]))
    features = [
        limb_features(sensed(random, np.tensordot(_BETWEEN, own, 1), movement.arms_matter))
        for own in np.split(limbs[: -len(outlines)], len(performances))
    ]
    kept = [
        (_RECALL[_kept_frames(random, performance)] @ own).reshape(FAR.stop, -1)
        for own, performance in zip(features[1:], performances[1:], strict=True)
    ]
    return (
        _demonstration(random, features[0], performances[0]).astype(np.float16),
        np.array(kept, dtype=np.float16),
        limbs[-len(outlines) :].reshape(2, 2, -1, 3).astype(np.float16),
        movement.arms_matter,
        distractor,
    )


def _demonstration(random: Generator, features: Array, performance: Performance) -> Array:
    """Marks are rough, and a clip may hold no more than the one repetition, or the pose."""
    mark = random.uniform(0, min(performance.left, 1.2))
    mark += (
        np.clip(random.normal(-0.15, 0.35) * random.random(), -0.6, 0.5) * -performance.approached
    )
    times = mark + DEMONSTRATION_TIMES
    cut = random.random()
    if cut < 0.03:
        times = times.clip(0, performance.left)
    elif cut < 0.3:
        times = times.clip(performance.started, performance.returned)
    return (GLANCE_RECALL @ features[_frames(times)]).reshape(len(GLANCE_RECALL), -1)


def _kept_frames(random: Generator, performance: Performance) -> NDArray[np.intp]:
    approached, left, returned = performance.approached, performance.left, performance.returned
    leaving = left + 0.55 * (returned - left)
    times = [
        _spread(random, 0.15 * approached, left + 0.1, 4),
        _spread(random, 0.6 * approached, 0.15 * approached, 2),
        _spread(random, left + 0.1, leaving, 2),
        _spread(random, performance.started - 0.15, 0.6 * approached, 3),
        _spread(random, leaving, returned, 2),
        np.array([max(returned, performance.resumed - 0.3)]),
    ]
    return _frames(np.concatenate(times))


def _spread(random: Generator, start: float, end: float, count: int) -> Array:
    """One random time in each of `count` equal parts."""
    return start + (end - start) * (np.arange(count) + random.random(count)) / count


def _frames(times: Array) -> NDArray[np.intp]:
    return (REACHED + np.rint(times * RATE).astype(np.intp)).clip(0, len(TIMES) - 1)
