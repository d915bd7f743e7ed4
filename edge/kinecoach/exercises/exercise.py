"""What the coach knows of a kind of exercise. Only the coach touches cues and the routine."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from kinecoach.events import Attempt, Cycle, Event, FeedbackKind
from kinecoach.exercises.judge import Verdict
from kinecoach.exercises.learner import LearnerProfile
from kinecoach.motion.findings import Finding
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import Array

Extremes = Mapping[str, tuple[float, float]]  # the least and most degrees that a teacher shows
ProfileFor = Callable[[str, Extremes], LearnerProfile]  # by movement
Words = Callable[[Finding], str]


class Judged(NamedTuple):
    """A verdict, on which the coach may give a cue."""

    movement: str
    verdict: Verdict
    event: Attempt | Cycle | None = None  # None for a moment of a hold
    is_cued: bool = True  # False where the learner has heard of it already, as during a hold
    counts: bool = True  # toward the routine
    is_habit: bool = False  # its faults are known to have lasted


class Remark(NamedTuple):
    """Something to say that is no correction of an angle."""

    kind: FeedbackKind
    key: str  # of a sentence in coaching/phrases.toml
    side: str = ""
    values: Mapping[str, object] = {}  # for the sentence
    is_urgent: bool = False  # otherwise it waits for a pause, and is not soon said again
    about: str = ""  # the angle whose part of the body is the sentence's subject
    text: str = ""  # a coach's own words, in place of the sentence
    fields: Mapping[str, Any] = {}  # of the feedback event
    settles: str = ""  # a movement whose fault in hand this takes the place of


Outcome = Judged | Remark | Event


class Exercise:
    """One kind of exercise over one session. A kind overrides what it has to offer."""

    takes_raw_frames = False  # cleaning delays a frame, and could smooth a reach away
    movements: tuple[str, ...] = ()
    is_planted = True  # its figures are drawn with their feet in place, and not their hips

    def step(self, frame: Frame) -> list[Outcome]:
        """Take the next frame. A cleaned one always has somebody in it."""
        raise NotImplementedError

    def interrupt(self) -> list[Outcome]:
        """End what is under way, because the learner is lost, busy elsewhere, or done."""
        return []

    def finish(self, time: float) -> list[Outcome]:
        """Say what is left to say at the end of the session."""
        return []

    def expect(self, movement: str | None) -> None:
        """Note which movement the routine has next."""

    def note_pose(self, pose: str, time: float) -> None:
        """Note that the learner is in a pose of another exercise."""

    def is_busy(self, time: float) -> bool:
        """Say whether the learner is so taken up with this that they only pass through poses."""
        return False

    @property
    def in_pose(self) -> str | None:
        """The movement whose pose the learner is in, from the moment that it is reached."""
        return None

    @property
    def needed(self) -> list[tuple[str, ...]]:
        """The regions of the body that must be in view; of each group, at least one."""
        return []

    def count(self, movement: str) -> int:
        """Return the repetitions so far."""
        return 0

    def teacher(self, movement: str, side: str, time: float, learner: Array) -> Array:
        """Return the limb directions to copy; the learner's own where nothing is asked."""
        return learner

    def summary(self, time: float, words: Words) -> dict[str, Any]:
        """Return this kind's fields of the summary."""
        raise NotImplementedError
