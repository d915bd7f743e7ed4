"""A lesson in a few words and figures."""

import numpy as np

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.reference import PoseStandard
from kinecoach.exercises.poses.settings import PEAKS
from kinecoach.exercises.rhythms.postures import postures_of
from kinecoach.lesson.file import Lesson
from kinecoach.motion.angles import ANGLE_INDEX
from kinecoach.motion.figure import Figure, figure_of, middle_of, moved
from kinecoach.motion.parts import joint_of, region_of


def standards_of(lesson: Lesson) -> dict[str, PoseStandard]:
    """Return what each pose asks for, on the side on which it was first shown."""
    firsts, examples = {pose.name: pose for pose in reversed(lesson.poses)}, lesson.pose_examples
    return {
        name: PoseStandard(
            [one for one in examples if one.pose == name],
            Excursion.of(pose),
            frozenset(
                lesson.plan.angles_to("watch", name) | lesson.plan.tolerances_of(name).keys()
            ),
        )
        for name, pose in firsts.items()
    }


def watched_in_words(lesson: Lesson) -> dict[str, list[str]]:
    """Say for each pose what will be watched, a line for each role."""
    lines = {}
    for name, standard in standards_of(lesson).items():
        ignored, reference = lesson.plan.angles_to("ignore", name), standard.reference
        known = zip(reference.checkpoints.points, np.isfinite(reference.mean), strict=True)
        points = [point for point, is_seen in known if is_seen and point.angle not in ignored]
        working = {joint_of(point.angle) for point in standard.working}
        purpose = [
            "{} from {:.0f}° to {:.0f}°".format(
                point.angle,
                *standard.angles[[0, FULLEST], ANGLE_INDEX[point.source or point.angle]],
            )
            for point in standard.working
            if point in points
        ]
        steady, free = (
            dict.fromkeys(
                _part(p.angle, working) if role == "steady" else region_of(p.angle)
                for p in points
                if p.role == role
            )
            for role in ("steady", "free")
        )
        parts = {"works": purpose, "stays steady": steady, "is free, unless far off": free}
        lines[name] = [
            f"{role}: {', '.join(own)}".replace("_", " ") for role, own in parts.items() if own
        ]
        lines[name] += [f"knows the mistake: {words}" for words, _ in reference.mistakes]
    return lines


def _part(angle: str, working: set[str]) -> str:
    return f"{joint_of(angle)} alignment" if joint_of(angle) in working else joint_of(angle)


def figures_of(lesson: Lesson) -> dict[str, Figure]:
    """Return a figure of each movement. A pose's is the mean that learners are judged against."""
    limbs = {name: standard.limbs for name, standard in standards_of(lesson).items()}
    for rhythm in lesson.rhythms:  # a gait at its longest step; anything else half way through
        limbs[rhythm.name] = postures_of(rhythm.takes[0].mean, 2)[int(not rhythm.is_gait)]
    return {name: figure_of(limbs[name]) for name in lesson.plan.practised}


def captions_of(lesson: Lesson) -> dict[str, str]:
    """Say for each movement what it was taught from."""
    captions = {
        one.name: one.name + f" at {one.time:.2f} s" * bool(one.time)
        for one in reversed(lesson.poses)
    }
    for name in captions:
        people = [one.person for one in lesson.examples if one.pose == name and not one.mistake]
        if len(people) > 1:
            takes = f" in {len({*people})} takes" * (len({*people}) > 1)
            captions[name] += f", from {len(people)} repetitions{takes}"
    for rhythm in lesson.rhythms:
        experts = ", ".join(dict.fromkeys(take.expert for take in rhythm.takes))
        cycles = sum(take.cycles for take in rhythm.takes)
        period = sum(take.cycles * take.period for take in rhythm.takes) / cycles
        count = f"{cycles} cycle{'s' * (cycles > 1)}"
        captions[rhythm.name] = f"{rhythm.name}: {count} of about {period:.2f} s, by {experts}"
    return {name: captions[name] for name in lesson.plan.practised}


def workplace_of(lesson: Lesson) -> tuple[Figure, dict[str, tuple[list[float], float]]]:
    """Return the teacher and the zones of a task, about their middle."""
    zones = lesson.task.zones if lesson.task else {}
    origin = middle_of([zone.center for zone in zones.values() if zone.center])
    placed = {
        name: ((np.array(zone.center) - origin).tolist(), zone.radius)
        for name, zone in zones.items()
    }
    return moved(lesson.workplace, origin), placed


def routine_of(lesson: Lesson) -> str:
    """Put the routine, or the task, into one line."""
    if task := lesson.task:
        zones = "".join(f"; {name} is at {zone.center}" for name, zone in task.zones.items())
        return f"Task: {', '.join(aim.name for aim in task.steps)}{zones}"
    plan = lesson.plan
    elements = [
        one.do
        + f" ×{one.repetitions}" * (one.repetitions > 1)
        + f" held {one.hold:g} s" * (one.hold >= PEAKS.least_hold)
        + f" ({one.side} side)" * (one.side != "shown")
        for one in plan.routine
    ]
    return f"{'In any order' if plan.any_order else 'Routine'}: {', '.join(elements)}"
