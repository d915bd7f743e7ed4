"""Making the lesson of a task."""

from collections.abc import Sequence

from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.exercises.tasks.spec import Task
from kinecoach.exercises.tasks.teaching import with_zones_placed
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import Plan
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.figure import figure_in_room
from kinecoach.motion.recording import Recording


def lesson_of_task(
    task: Task,
    take: Recording | None = None,
    marks: Sequence[tuple[str, float]] = (),
    either_side: bool = False,
    model: bytes | None = None,
) -> Lesson:
    """Teach a task. A cleaned `take` is needed for poses, and for zones that have no centre."""
    for index, aim in enumerate(task.steps):
        if aim.pose and not (take and aim.pose in dict(marks)):
            raise InputError(
                f"`steps[{index}].pose`: give a demonstration, and --pose '{aim.pose}@SECONDS'"
            )
    task = with_zones_placed(task, take) if take else task
    if missing := [name for name, zone in task.zones.items() if zone.center is None]:
        raise InputError(
            f"`zones.{missing[0]}.center` is missing, and no hand rests there in a demonstration; "
            "give the centre, or the demonstration's second as `at`"
        )
    if take and marks:
        lesson = lesson_of_poses(
            task.name, take, marks, any_order=True, either_side=either_side, model=model
        )
        lesson = replace(lesson, task=task)
    else:
        plan = Plan(name=task.name, routine=[], movements={})
        lesson = Lesson(plan=plan, tracker=take.tracker if take else "none", task=task)
    return (
        replace(lesson, workplace=figure_in_room(take.while_seen().joints[0])) if take else lesson
    )
