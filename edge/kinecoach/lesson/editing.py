"""New lessons from old ones."""

from collections.abc import Sequence

from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import MOST_ELEMENTS, Movement, Plan
from kinecoach.motion.trackers import roughest

_CYCLES = 10  # of a rhythm that joins a routine, until the coach says otherwise


def with_plan(lesson: Lesson, plan: Plan) -> Lesson:
    """Apply a plan whose movements are keyed by their names so far. Poses of one name merge."""
    if plan == lesson.plan:  # saving an untouched plan keeps the checksum
        return lesson
    if unknown := plan.movements.keys() - lesson.plan.movements.keys():
        raise InputError(
            f"the lesson has no movement {min(unknown)!r}; to rename one, change only its `name`"
        )
    movements = lesson.plan.movements | plan.movements
    names = {old: movement.name for old, movement in movements.items()}
    routine = [replace(one, do=names.get(one.do, one.do)) for one in plan.routine]
    renamed: dict[str, Movement] = {}
    for movement in movements.values():
        if renamed.setdefault(movement.name, movement) != movement:
            raise InputError(f"two movements named {movement.name!r} have different rules")
    return replace(
        lesson,
        plan=replace(plan, routine=routine, movements=renamed),
        poses=[replace(pose, name=names[pose.name]) for pose in lesson.poses],
        examples=[replace(one, pose=names[one.pose]) for one in lesson.examples],
        rhythms=[replace(rhythm, name=names[rhythm.name]) for rhythm in lesson.rhythms],
    )


def joined(name: str, lessons: Sequence[Lesson]) -> Lesson:
    """Put one routine after another. The first lesson's strictness holds for all."""
    if len({lesson.own_model for lesson in lessons if lesson.poses}) > 1:
        raise InputError("these lessons were taught with different models; teach them with one")
    if any(lesson.task for lesson in lessons):
        raise InputError("a task cannot be joined to another lesson")
    routine, movements = [], {}
    for lesson in lessons:
        shared, rhythms = lesson.plan.everywhere, {rhythm.name for rhythm in lesson.rhythms}
        for one in lesson.plan.routine:
            is_endless = one.do in rhythms and one.repetitions == 1
            routine.append(replace(one, repetitions=_CYCLES) if is_endless else one)
        for own in lesson.plan.movements.values():
            if own.name in movements:
                raise InputError(f"two lessons have a movement {own.name!r}; rename one first")
            movements[own.name] = Movement(
                name=own.name,
                ignore=shared.ignore + own.ignore,
                watch=shared.watch + own.watch,
                tolerances=shared.tolerances | own.tolerances,
                wording=shared.wording | own.wording,
            )
    if len(routine) > MOST_ELEMENTS:
        raise InputError(f"a routine can have at most {MOST_ELEMENTS} elements")
    trackers = {lesson.tracker for lesson in lessons}
    return Lesson(
        plan=Plan(
            name=name,
            strictness=lessons[0].plan.strictness,
            any_order=all(lesson.plan.any_order for lesson in lessons if lesson.poses),
            routine=routine,
            movements=movements,
        ),
        tracker=roughest(trackers),
        poses=[pose for lesson in lessons for pose in lesson.poses],
        examples=[one for lesson in lessons for one in lesson.examples],
        model=max(lesson.own_model for lesson in lessons),
        rhythms=[rhythm for lesson in lessons for rhythm in lesson.rhythms],
    )
