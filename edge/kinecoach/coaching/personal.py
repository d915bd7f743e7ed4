"""Making a learner's own best repetitions the reference of a lesson."""

from msgspec.structs import replace

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.events import Attempt, Cycle
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach.motion.trackers import roughest

_CYCLES, _ATTEMPTS = 10, 5  # the first, in a row


def personalised(lesson: Lesson, take: Recording, learner: str) -> tuple[Lesson, dict[str, float]]:
    """Return the lesson, and the time of each movement's best go; others keep their teacher.

    Of each pose, the better half of the learner's attempts becomes the reference, however small.
    """
    events = Coach(lesson, "", take.tracker, prescription=Prescription(measure_only=True)).replay(
        take
    )
    attempts = sorted((one for one in events if isinstance(one, Attempt)), key=lambda a: -a.score)
    times = {attempt.pose: attempt.t for attempt in reversed(attempts)}
    poses = [pose for pose in lesson.poses if pose.name not in times]
    examples = [one for one in lesson.examples if one.pose not in times]
    marks = []
    for name in times:
        own = [one for one in attempts if one.pose == name]
        marks += [(name, one.t) for one in own[: (len(own) + 1) // 2][:_ATTEMPTS]]
    if marks:
        taught = lesson_of_poses("own", cleaned(take), marks)
        poses, examples = poses + taught.poses, examples + taught.examples

    rhythms = []
    for rhythm in lesson.rhythms:
        cycles = [one for one in events if isinstance(one, Cycle) and one.rhythm == rhythm.name]
        if len(cycles) < 3:
            rhythms.append(rhythm)
            continue
        runs = [
            cycles[first : first + _CYCLES] for first in range(max(len(cycles) - _CYCLES, 0) + 1)
        ]
        best = max(runs, key=lambda run: sum(cycle.score for cycle in run))
        times[rhythm.name] = start = best[0].t - best[0].period
        shown = Demonstration(learner, rhythm.name, take.between(start, best[-1].t))
        rhythms += lesson_of_rhythm(rhythm.name, [shown]).rhythms
    if not times:
        raise InputError("none of the lesson's movements was noticed in this recording")
    kept = {lesson.tracker} if len(times) < len(lesson.plan.movements) else set()
    return replace(
        lesson,
        poses=poses,
        examples=examples,
        rhythms=rhythms,
        tracker=roughest({take.tracker, *kept}),
    ), times
