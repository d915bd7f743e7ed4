"""How different people perform one movement, and how they pass the time between movements."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from kinecoach.exercises.poses.features import RATE
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.posing import skeletons
from kinecoach.motion.skeleton import Array
from kinecoach.sources.simulated.movements import ease, gait_angles
from kinecoach_train.generated import postures as body
from kinecoach_train.generated.postures import (
    ANGLES,
    ARM,
    ARMS,
    LEG,
    LEGS,
    REST,
    TRUNK,
    pick,
    posed,
)
from kinecoach_train.generated.repertoire import Movement, random_movement

REACHED = 4 * RATE  # the frame at which the pose is reached
TIMES = np.arange(-REACHED, 3 * RATE + 1) / RATE

# Degrees by which people who mean the same thing differ, before their own share of it.
_SPREAD = np.ones(len(ANGLES))
_SPREAD[TRUNK] = 7, 4, 9
_SPREAD[ARM[0]] = _SPREAD[ARM[1]] = 13, 13, 16, 17
_SPREAD[LEG[0]] = _SPREAD[LEG[1]] = 9, 6, 9, 13
_FREE_ARMS: list[tuple[float, list[body.Part]]] = [
    (3, []),
    (2, [body.resting_arms]),
    (4, [body.both_arms]),
    (1.5, [body.different_arms]),
]
_SEATED, _SLOW = 0.25, 0.12  # the share of performances; the first, of arm work
_FAULTY = 0.35  # the share of learners who get one angle clearly wrong
_HINGES = [limb[3] for limb in (*ARM, *LEG)]


@dataclass(frozen=True)
class Performance:
    """Repetitions of a movement; times are those of the one that reaches its pose at 0."""

    angles: Array  # (len(TIMES), len(ANGLES))
    started: float  # the wind-up
    approached: float  # the last stretch into the pose
    left: float
    returned: float
    resumed: float  # when the next repetition starts


def perform(random: Generator, movement: Movement, *, as_teacher: bool) -> Performance:
    postures = _in_own_style(random, movement, as_teacher)
    base = postures[0]
    seconds = movement.seconds * random.lognormal(0, 0.3)
    if random.random() < _SLOW:
        seconds = min(seconds * random.uniform(1.5, 2.5), 3.2)
    hold = min(movement.hold * random.lognormal(0, 0.7), 2.5) * (random.random() < 0.85)
    hold += random.exponential(0.4) * (random.random() < 0.2)
    winds_up = np.abs(postures[1] - base).max() > 25
    follows = np.abs(postures[3] - postures[2]).max() > 25
    wind_up = random.uniform(0.4, 1.0) if winds_up else seconds
    back = max(seconds, 0.5) * random.lognormal(0.1, 0.2)

    # Four eased strokes, one into each posture. Where they overlap, the body does not stop.
    durations = np.array([wind_up, seconds, seconds if follows else back, back])
    starts = np.array([-seconds, -seconds, hold, hold])
    starts[0] -= winds_up * wind_up * random.uniform(0.6, 1.3)
    if hold == 0:
        starts[2:] -= seconds * random.uniform(0.1, 0.5 if follows else 0.3)
    starts[3] += follows * seconds * random.uniform(0.6, 1.2)
    returned = starts[3] + back
    pause = random.exponential(1.2) if random.random() < 0.7 else -0.25 * min(back, wind_up)
    period = returned - starts[0] + pause

    angles = np.tile(base, (len(TIMES), 1))
    repeats = random.random(2) < 0.7
    for count in range(-4 * repeats[0], 1 + 2 * repeats[1]):
        strokes = np.roll(postures, -1, axis=0) - postures
        if count == -1 and random.random() < 0.15:  # a routine: something else came before
            other = random_movement(random).postures
            strokes = np.roll(other, -1, axis=0) - other
        extent = ease((TIMES[:, None] - starts - count * period) / durations)
        angles += extent @ strokes * (random.normal(1, 0.06) if count else 1.0)
    angles += wander(random, len(ANGLES), 0.5) * _SPREAD * random.uniform(0.05, 0.35)
    return Performance(
        angles, starts[0], -seconds, hold, returned + min(pause, 0), returned + pause
    )


def idle(random: Generator) -> Performance:
    """Standing, sitting, fidgeting, walking about or jogging, with starts and stops."""
    base = posed(random, REST, [body.resting_arms] if random.random() < 0.3 else [])
    if is_seated := random.random() < 0.15:
        base = posed(random, REST, [body.seated, body.arms_on_lap])
    angles = base + _SPREAD * random.normal(0, 0.4, len(ANGLES))
    angles = angles + wander(random, len(ANGLES), 0.7) * _SPREAD * random.uniform(0.05, 0.7)
    if not is_seated and random.random() < 0.8:
        gait, period = pick(random, [(9, ("walking", 1.1)), (1, ("running", 0.75))])
        strides = random.random() + TIMES / (period * random.lognormal(0, 0.15))
        extent = ease(TIMES - random.uniform(-7, 0)) * ease(random.uniform(0, 7) - TIMES)
        arms, legs = random.uniform(0.2, 2.2), random.uniform(0.7, 1.35)
        for name, curve in gait_angles(gait, strides).items():
            if name in ANGLES:
                column = ANGLES.index(name)
                swing = (curve - curve.mean()) * arms + curve.mean()
                angles[:, column] += extent * (swing if column in ARMS else curve * legs)
    return Performance(angles, -3.5, -2.0, 0.5, 2.5, 3.0)


def wave(random: Generator) -> Performance:
    """Raising the arms to wave, circle or beat with them, without ever settling in a pose."""
    parts = pick(random, [(3, [body.both_arms]), (1, [body.one_arm])])
    centre = posed(random, REST, parts)
    sizes, lags = random.uniform(10, 45, 4), random.uniform(0, 2 * np.pi, 4)
    phase = 2 * np.pi * random.uniform(0.8, 2.2) * TIMES[:, None] + lags
    beat = np.zeros((len(TIMES), len(ANGLES)))
    beat[:, ARM[0]] = sizes * np.sin(phase)
    if parts == [body.both_arms]:
        beat[:, ARM[1]] = sizes * np.sin(phase + np.pi * (random.random() < 0.3))
    raised = ease((TIMES + 2.7) / 0.7) * ease((2.7 - TIMES) / 0.7)
    angles = REST + raised[:, None] * (centre + beat - REST)
    angles = body.mirrored_posture(angles) if random.random() < 0.5 else angles
    return Performance(angles + _SPREAD * random.normal(0, 0.4, len(ANGLES)), -2, -1.7, 1.2, 2.7, 3)


def wander(random: Generator, channels: int, seconds: float) -> Array:
    """Smooth noise (len(TIMES), channels) of about unit size, which changes every `seconds`."""
    knots = np.arange(TIMES[0] - seconds, TIMES[-1] + 2 * seconds, seconds)
    hats = np.maximum(0, 1 - np.abs(TIMES[:, None] - knots + seconds * random.random()) / seconds)
    noise: Array = hats @ random.normal(0, 1.2, (len(knots), channels))
    return noise


def limbs_of(angles: Array) -> Array:
    """Limb directions (..., 10, 3) of the simulated body in the postures (..., len(ANGLES))."""
    angles = angles.copy()
    angles[..., _HINGES] = angles[..., _HINGES].clip(0, 155)
    for leg in LEG:
        angles[..., leg[0]] += angles[..., TRUNK[0]]
    return limb_directions(skeletons(dict(zip(ANGLES, np.moveaxis(angles, -1, 0), strict=True))))


def _in_own_style(random: Generator, movement: Movement, as_teacher: bool) -> Array:
    """The movement's four postures as one person takes them."""
    postures: Array = movement.postures
    base = postures[0].copy()
    if random.random() < 0.25:
        postures[1] = base  # no wind-up
    if random.random() < 0.3:
        postures[3] = postures[2]
    is_partial = not as_teacher and random.random() < (0.15 if movement.arms_matter else 0.3)
    depth = random.uniform(0.35, 0.85) if is_partial else random.normal(0.98, 0.09)
    postures[:] = base + depth * random.normal(1, 0.1, len(ANGLES)) * (postures - base)

    # The more a limb moves, the more people differ in it; the two sides mostly differ alike.
    looseness = random.lognormal(-0.15, 0.4)
    habits = 0.9 * random.standard_t(5, (3, len(ANGLES)))
    habits = 0.8 * (habits + body.mirrored_posture(habits)) / 2**0.5 + random.normal(
        0, 0.5, habits.shape
    )
    activity = np.zeros(len(ANGLES))
    for part in (TRUNK, *ARM, *LEG):
        activity[part] = np.clip(np.abs(postures[2, part] - REST[part]).max() / 70, 0.45, 1.0)
    own = looseness * activity * _SPREAD * habits
    postures[2:] += own[0]
    postures[1] += own[1] * (np.abs(postures[1] - base) > 0)
    postures[3] += own[2] * (np.abs(postures[3] - postures[2]) > 0)
    stance = 0.35 * _SPREAD * random.normal(0, 1, len(ANGLES))
    postures += stance

    if not as_teacher and random.random() < _FAULTY:  # a bad attempt is still an attempt
        postures[2:, random.integers(len(ANGLES))] += random.choice((-1, 1)) * random.uniform(
            20, 48
        )

    # What does no work is apt to join in: a step and a lean, or arms thrown out for balance.
    joining = [*TRUNK, *LEGS] if movement.arms_matter else [*TRUNK, *ARMS]
    if random.random() < (0.3 if movement.arms_matter else 0.5):
        postures[2:, joining] += 1.5 * (_SPREAD * random.normal(0, 1, len(ANGLES)))[joining]

    if not movement.arms_matter and random.random() < 0.55:
        arms = pick(random, _FREE_ARMS)
        postures[random.integers(2) * 2 :, ARMS] = (posed(random, REST, arms) + own[1])[ARMS]
    elif random.random() < 0.25:  # between repetitions the arms do not go all the way back
        waiting = posed(random, REST, [body.resting_arms])
        if random.random() < 0.5:
            waiting = postures[0] + random.uniform(0.1, 0.4) * (postures[2] - postures[0])
        at_base = postures[:, ARMS] == postures[0, ARMS]
        postures[:, ARMS] = np.where(at_base, waiting[ARMS], postures[:, ARMS])

    if movement.suits_a_chair and random.random() < _SEATED:
        chair = posed(random, REST, [body.seated, body.arms_on_lap])
        postures[:, LEGS] = chair[LEGS]
        postures[:, TRUNK] += chair[TRUNK]
        for arm in ARM:  # an arm that would hang rests on the lap
            hangs = np.abs(movement.postures[:, arm] - REST[arm]).max(axis=1) < 1
            postures[np.ix_(hangs & (random.random() < 0.75), arm)] = chair[arm]
    return postures
