"""Making the lesson of a rhythm."""

from collections.abc import Iterable

from kinecoach.exercises.rhythms.teaching import Demonstration, fit_rhythm
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.plan import Element, plan_of
from kinecoach.motion.trackers import roughest


def lesson_of_rhythm(name: str, demonstrations: Iterable[Demonstration]) -> Lesson:
    """Teach a repeated movement from experts' recordings, which need not be cleaned.

    The first demonstration decides what kind of rhythm it is; the rest must show the same.
    """
    rhythm, trackers = fit_rhythm(name, demonstrations)
    return Lesson(plan=plan_of(name, [Element(name)]), tracker=roughest(trackers), rhythms=[rhythm])
