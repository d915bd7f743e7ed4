"""A lesson in a few words and figures."""

import numpy as np

from kinecoach.exercises.poses.features import MARK
from kinecoach.exercises.rhythms.postures import postures_of
from kinecoach.lesson.file import Lesson
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.figure import Figure, figure_of, middle_of, moved


def figures_of(lesson: Lesson) -> dict[str, Figure]:
    limbs = {one.name: limb_directions(one.demonstration[MARK]) for one in reversed(lesson.poses)}
    for rhythm in lesson.rhythms:  # a gait at its longest step; anything else half way through
        limbs[rhythm.name] = postures_of(rhythm.takes[0].mean, 2)[int(not rhythm.is_gait)]
    return {name: figure_of(limbs[name]) for name in lesson.plan.practised}


def captions_of(lesson: Lesson) -> dict[str, str]:
    captions = {one.name: f"{one.name} at {one.time:.2f} s" for one in reversed(lesson.poses)}
    for rhythm in lesson.rhythms:
        experts = ", ".join(dict.fromkeys(take.expert for take in rhythm.takes))
        cycles = sum(take.cycles for take in rhythm.takes)
        period = sum(take.cycles * take.period for take in rhythm.takes) / cycles
        count = f"{cycles} cycle{'s' * (cycles > 1)}"
        captions[rhythm.name] = f"{rhythm.name}: {count} of about {period:.2f} s, by {experts}"
    return {name: captions[name] for name in lesson.plan.practised}


def workplace_of(lesson: Lesson) -> tuple[Figure, dict[str, tuple[list[float], float]]]:
    """The teacher and the zones of a task, about their middle."""
    zones = lesson.task.zones if lesson.task else {}
    origin = middle_of([zone.center for zone in zones.values() if zone.center])
    placed = {
        name: ((np.array(zone.center) - origin).tolist(), zone.radius)
        for name, zone in zones.items()
    }
    return moved(lesson.workplace, origin), placed


def routine_of(lesson: Lesson) -> str:
    if task := lesson.task:
        zones = "".join(f"; {name} is at {zone.center}" for name, zone in task.zones.items())
        return f"Task: {', '.join(aim.name for aim in task.steps)}{zones}"
    plan = lesson.plan
    elements = [
        one.do
        + f" ×{one.repetitions}" * (one.repetitions > 1)
        + f" held {one.hold:g} s" * (one.hold >= 1.5)
        + f" ({one.side} side)" * (one.side != "shown")
        for one in plan.routine
    ]
    return f"{'In any order' if plan.any_order else 'Routine'}: {', '.join(elements)}"
