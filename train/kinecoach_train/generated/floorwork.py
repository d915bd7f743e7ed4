"""Exercises on the floor or on a chair. Each gives its posture at rest, and its pose."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from kinecoach.motion.skeleton import Array
from kinecoach_train.generated import postures as body
from kinecoach_train.generated.postures import ARM, ARMS, LEG, LEGS, REST, TRUNK, pick, posed

_LEAN, _HIPS, _KNEES = TRUNK[0], [leg[0] for leg in LEG], [leg[3] for leg in LEG]


def _on_the_back(random: Generator, are_knees_up: bool) -> Array:
    rest = posed(random, REST, pick(random, [(2, []), (1, [body.both_arms])]))
    raised = random.uniform(30, 55) * are_knees_up
    rest[_LEAN], rest[_HIPS], rest[_KNEES] = -88, 90 + raised, 4 + 2 * raised
    return rest


def sit_up(random: Generator) -> tuple[Array, Array]:
    pose = (rest := _on_the_back(random, random.random() < 0.8)).copy()
    pose[_LEAN] += random.uniform(25, 85)
    return rest, pose


def bridge(random: Generator) -> tuple[Array, Array]:
    pose, lift = (rest := _on_the_back(random, True)).copy(), random.uniform(18, 36)
    pose[[_LEAN, *_HIPS]] -= lift
    return rest, pose


def lying_leg_raise(random: Generator) -> tuple[Array, Array]:
    pose = (rest := _on_the_back(random, False)).copy()
    pose[_HIPS[: random.integers(1, 3)]] += random.uniform(30, 90)
    pose[_KNEES[0]] += random.uniform(60, 120) * (random.random() < 0.3)
    return rest, pose


def push_up(random: Generator) -> tuple[Array, Array]:
    rest, pose, lean = REST.copy(), REST.copy(), random.uniform(55, 75)
    rest[_LEAN], rest[_HIPS], rest[ARMS] = lean, -lean, [lean, 10, 0, 5] * 2
    pose[_LEAN], pose[_HIPS] = lean + 14, -lean - 14
    pose[ARMS] = random.uniform((-20, 15, -15, 75), (20, 65, 15, 120)).tolist() * 2
    return rest, pose


def on_all_fours(random: Generator) -> tuple[Array, Array]:
    rest = REST.copy()
    rest[_LEAN], rest[LEGS], rest[ARMS] = 82, [0, 3, 0, 90] * 2, [82, 8, 0, 5] * 2
    pose = rest.copy()
    pose[LEG[0]] = random.uniform((-95, 0, 0, 0), (-50, 15, 1, 95))
    pose[ARM[1][0]] += random.uniform(60, 90) * (random.random() < 0.5)
    return rest, pose


def on_a_chair(random: Generator) -> tuple[Array, Array]:
    rest = posed(random, REST, [body.arms_on_lap])
    rest[LEGS] = np.tile(random.uniform((70, 0, 0, 70), (92, 18, 1, 105)), 2)
    pose, kind = rest.copy(), random.random()
    if kind < 0.45:  # getting up
        pose[LEGS] = REST[LEGS]
    elif kind < 0.8:
        pose[_KNEES[0]] = random.uniform(0, 25)
    else:
        pose[[_HIPS[0], _KNEES[0]]] += random.uniform(22, 40)
    return rest, pose


FLOORWORK: list[tuple[float, Callable[[Generator], tuple[Array, Array]]]] = [
    (2, sit_up),
    (1.5, bridge),
    (1.5, lying_leg_raise),
    (2, push_up),
    (1, on_all_fours),
    (3, on_a_chair),
]
