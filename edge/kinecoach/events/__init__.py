"""What a session reports. These structs are the JSON that `run --json` and MQTT carry."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from kinecoach.events.gait import CycleMeasures, RhythmSummary
from kinecoach.events.summary import (
    AngleRange,
    LimitSummary,
    PoseSummary,
    Practice,
    StepSummary,
    TaskSummary,
)
from kinecoach.motion.findings import Finding

FeedbackKind = Literal["corrective", "reinforcing", "danger"]
StepState = Literal["started", "done", "skipped"]


class Deviation(Struct, omit_defaults=True):
    """How far one angle was from the reference."""

    angle: str
    degrees: float  # learner minus reference
    phase: float | None = None  # where in a cycle, from 0 to 1


def deviations_of(faults: Iterable[Finding]) -> list[Deviation]:
    """List faults as events do, with the worst for its tolerance first."""
    ordered = sorted(faults, key=lambda fault: -fault.severity)
    return [Deviation(fault.angle, round(fault.degrees, 1), fault.phase) for fault in ordered]


class Event(Struct, tag_field="type", tag=str.lower, kw_only=True):
    """What all events share. In JSON, `type` is the name of the class in lower case."""

    session: str = ""  # the Coach fills in `session` and `seq`
    seq: int = 0
    t: float  # seconds from the session's first frame: the moment described


class Attempt(Event, kw_only=True):
    """One repetition of a key pose, given once it is over. `t` is its fullest moment."""

    pose: str
    side: str  # left, right or both: the side that does the work
    hold: float  # seconds
    score: float  # 0 to 100
    angles: dict[str, float]
    deviations: list[Deviation]
    start: float | None = None  # when the learner left rest; only 0.1.0's events lack these two
    end: float | None = None  # and was back
    ranges: dict[str, AngleRange] = {}  # by working angle
    goal: dict[str, float] = {}  # the personal goal that it was judged against, if any
    mistake: str | None = None  # the teacher's words for a mistake that they have shown


class Cycle(Event, kw_only=True):
    """One stride, or one repetition of any rhythm, given at its end."""

    rhythm: str
    period: float  # seconds
    expert: str
    score: float
    deviations: list[Deviation]
    measures: CycleMeasures


class Feedback(Event, kw_only=True, omit_defaults=True):
    """Something to tell the learner now: a correction, encouragement or a warning."""

    kind: FeedbackKind
    text: str
    angle: str | None = None
    degrees: float | None = None
    limb: str | None = None  # for a wearable: left_arm, right_leg, both_legs, trunk, ...
    strength: float | None = None  # and how hard to vibrate, up to 1
    mistake: str | None = None  # shown; in a task wrong_hand, wrong_order, not_waiting or stuck
    zone: str | None = None  # of a danger
    unwatched: str | None = None  # the zone or the limited angle that cannot be watched


class Step(Event, kw_only=True):
    """An element of a routine, or an aim of a task, has been started, done or skipped."""

    step: str
    state: StepState
    number: int  # in the routine, from 1
    set: int


class Tracking(Event, kw_only=True, omit_defaults=True):
    """The learner has come into view, or has been lost."""

    state: Literal["tracked", "lost"]
    reason: str | None = None
    tracker: str | None = None


class LessonId(Struct):
    """Names one exact version of a lesson."""

    name: str
    checksum: str


class Summary(Event, kw_only=True):
    """The account of a whole session, which is its last event."""

    lesson: LessonId
    tracker: str
    learner: str | None
    prescription: dict[str, Any]
    untracked: float  # seconds
    poses: dict[str, PoseSummary]
    rhythms: dict[str, RhythmSummary]  # those with a whole cycle
    steps: list[StepSummary]
    corrections: dict[str, int]  # by angle
    limits_passed: dict[str, int]
    practise: list[Practice]  # at most three
    task: TaskSummary | None = None
    angle_version: int = 1  # angles of different versions do not all compare; see docs/motion.md
    interrupted: bool = False  # cut by a crash; this is its last checkpoint
    limits: dict[str, LimitSummary] = {}  # by angle


AnyEvent = Attempt | Cycle | Feedback | Step | Tracking | Summary
