"""Setting up the exercises that a lesson holds. This is where a new kind is added."""

from functools import partial

from kinecoach.coaching.profile import profile_of
from kinecoach.exercises.exercise import Exercise
from kinecoach.exercises.poses.exercise import PoseExercise
from kinecoach.exercises.rhythms.exercise import RhythmExercise
from kinecoach.exercises.tasks.exercise import TaskExercise
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import Plan, asked_of
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.trackers import TrackerProfile


def exercises_of(
    lesson: Lesson, plan: Plan, prescription: Prescription, tracker: str
) -> list[Exercise]:
    """Return them in order of precedence: one that is busy mutes those after it.

    `plan` is the lesson's, with the prescription laid over it.
    """
    profile_for = partial(profile_of, lesson.plan, prescription)
    trackers, exercises = TrackerProfile(lesson.tracker, tracker), list[Exercise]()
    if lesson.task:
        exercises.append(TaskExercise(lesson.task))
    if rhythms := [rhythm for rhythm in lesson.rhythms if rhythm.name in plan.practised]:
        exercises.append(RhythmExercise(rhythms, profile_for, trackers))
    if asked := asked_of(plan, {pose.name for pose in lesson.poses}):
        taught = lesson.pose_model, lesson.poses, lesson.pose_examples
        is_coached = not prescription.measure_only
        exercises.append(PoseExercise(*taught, asked, profile_for, trackers, is_coached))
    return exercises
