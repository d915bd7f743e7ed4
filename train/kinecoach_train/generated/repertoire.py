"""Random movements: what a teacher might show."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from kinecoach.motion.skeleton import Array
from kinecoach_train.generated import postures as body
from kinecoach_train.generated.floorwork import FLOORWORK, push_up
from kinecoach_train.generated.postures import ARM, REST, Part, mirrored_posture, pick, posed

_FLOORWORK = 0.1  # the share of movements
_Choices = list[tuple[float, list[Part]]]
_ARM_WORK: _Choices = [(20, [body.one_arm]), (26, [body.both_arms]), (7, [body.different_arms])]
_BODY_WORK: _Choices = [
    (weight * share, [part, *arms])
    for weight, part in (
        (11, body.squat),
        (9, body.lunge),
        (16, body.one_leg),
        (7, body.bent_trunk),
    )
    for share, arms in ((0.55, []), (0.35, [body.both_arms]), (0.1, [body.different_arms]))
]
_BASES: _Choices = [(80, []), (6, [body.resting_arms]), (3, [body.squat]), (2, [body.lying])]


@dataclass(frozen=True)
class Movement:
    """From `base` by way of `wind_up` into `pose`, then by way of `follow_through` back again."""

    base: Array
    wind_up: Array
    pose: Array
    follow_through: Array
    seconds: float  # into the pose
    hold: float
    arms_matter: bool  # False where the legs or the trunk do the work and the arms just go along

    @property
    def postures(self) -> Array:
        return np.stack([self.base, self.wind_up, self.pose, self.follow_through])

    @property
    def suits_a_chair(self) -> bool:
        return self.arms_matter and np.abs(self.base - REST)[body.TRUNK].max() < 20

    def mirrored(self) -> "Movement":
        base, wind_up, pose, follow_through = mirrored_posture(self.postures)
        return replace(self, base=base, wind_up=wind_up, pose=pose, follow_through=follow_through)


def random_movement(random: Generator) -> Movement:
    if random.random() < _FLOORWORK:
        base, pose = (exercise := pick(random, FLOORWORK))(random)
        seconds, hold = random.uniform(0.6, 1.6), random.lognormal(-0.9, 0.9)
        movement = Movement(base, base, pose, pose, seconds, hold, exercise is push_up)
        return movement.mirrored() if random.random() < 0.5 else movement
    arms_matter = random.random() < 0.58
    parts = pick(random, _ARM_WORK if arms_matter else _BODY_WORK)
    base = posed(random, REST, pick(random, _BASES))
    if random.random() < (
        0.2 if arms_matter else 0.3
    ):  # the arms start raised, or hold something throughout
        base = posed(random, base, parts if arms_matter else pick(random, _ARM_WORK))
    pose = posed(random, base, parts)
    if arms_matter and random.random() < 0.08:  # only the forearms move
        base = pose.copy()
        forearms = [column for arm in ARM for column in arm[2:]]
        base[forearms] = posed(random, pose, parts)[forearms]
    elif random.random() < 0.12:  # stays part of the way in, as in a split squat
        base = base + random.uniform(0.15, 0.5) * (pose - base)
    if random.random() < 0.05:
        base, pose = pose, base  # such as getting up from a chair
    wind_up, follow_through = base, pose
    is_swing = random.random() < (0.3 if arms_matter or parts[0] is body.one_leg else 0.05)
    if random.random() < (0.8 if is_swing else 0.1):
        wind_up = _partly(random, base, posed(random, base, parts), 0.5 if arms_matter else 0.1)
    if random.random() < (0.5 if is_swing else 0.05):
        follow_through = _partly(random, pose, posed(random, base, parts), 0.2)
    seconds = random.uniform(0.25, 0.7) if is_swing else random.uniform(0.5, 1.5)
    hold = 0.0 if is_swing or random.random() < 0.3 else random.lognormal(-0.7, 0.8)
    movement = Movement(base, wind_up, pose, follow_through, seconds, hold, arms_matter)
    return movement.mirrored() if random.random() < 0.5 else movement


def lookalike(random: Generator, movement: Movement) -> Movement:
    """Another movement that shares much with this one, which a lesson must tell apart from it."""
    kind = random.random()
    if kind < 0.15:
        return movement.mirrored()
    if kind < 0.4:  # passes through the pose on the way to another
        parts = pick(random, _ARM_WORK if movement.arms_matter else _BODY_WORK)
        beyond = posed(random, movement.pose, parts)
        return replace(movement, wind_up=movement.pose, pose=beyond, follow_through=beyond)
    pose = movement.pose.copy()
    if not movement.arms_matter:
        pose = _partly(random, pose, posed(random, pose, pick(random, _BODY_WORK)[:1]), 0.6)
    elif kind < 0.6:  # one arm joins in, or stays out
        side = random.integers(2)
        pose[ARM[side]] = pose[ARM[1 - side]]
    else:
        moving = np.abs(pose - movement.base) > 0
        other = _partly(random, pose, posed(random, pose, [body.both_arms]), 0.5)
        pose = np.where(moving, other, pose)
    return replace(movement, pose=pose, follow_through=pose)


def _partly(random: Generator, start: Array, end: Array, least: float) -> Array:
    return start + random.uniform(least, 1.0) * (end - start)
