"""The Python API that docs/api.md describes. Everything else may change without notice."""

from kinecoach.coaching.coach import Coach
from kinecoach.errors import InputError
from kinecoach.events import Attempt, Cycle, Event, Feedback, Step, Summary, Tracking
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.lesson.file import Lesson, load_lesson, save_lesson
from kinecoach.lesson.poses import OtherTake, ShownMistake, lesson_of_poses, propose_poses
from kinecoach.lesson.prescription import Limit, Prescription
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.motion.angles import ANGLE_NAMES, joint_angles
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.recording import Frame, Recording
from kinecoach.motion.skeleton import JOINT_NAMES

__all__ = [
    "ANGLE_NAMES",
    "JOINT_NAMES",
    "Attempt",
    "Coach",
    "Cycle",
    "Demonstration",
    "Event",
    "Feedback",
    "Frame",
    "InputError",
    "Lesson",
    "Limit",
    "OtherTake",
    "Prescription",
    "ReadOptions",
    "Recording",
    "ShownMistake",
    "Step",
    "Summary",
    "Tracking",
    "cleaned",
    "joint_angles",
    "lesson_of_poses",
    "lesson_of_rhythm",
    "load_lesson",
    "propose_poses",
    "read_recording",
    "save_lesson",
]
