"""Making a learner's own best repetitions the reference of a lesson."""

from msgspec.structs import replace

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.events import Attempt, Cycle
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.poses import teach_pose
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Recording
from kinecoach.motion.trackers import roughest

_CYCLES = 10  # in a row


def personalised(lesson: Lesson, take: Recording, learner: str) -> tuple[Lesson, dict[str, float]]:
    """And the time of the best repetition of each movement; the others keep their teacher."""
    events = Coach(lesson, "", take.tracker).replay(take)
    attempts = sorted(
        (one for one in events if isinstance(one, Attempt)), key=lambda one: one.score
    )
    times = {attempt.pose: attempt.t for attempt in attempts}
    clean = cleaned(take)
    poses = [pose for pose in lesson.poses if pose.name not in times]
    poses += [teach_pose(clean, name, time) for name, time in times.items()]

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
        lesson, poses=poses, rhythms=rhythms, tracker=roughest({take.tracker, *kept})
    ), times
