"""The picture of a session that the mirror shows and the `live` topic carries."""

from typing import Literal

from msgspec import Struct

from kinecoach.events import FeedbackKind
from kinecoach.motion.figure import Figure


class ZoneView(Struct):
    """One of a task's zones as it is drawn: a sphere, in metres."""

    name: str
    center: list[float]  # in the figures' coordinates
    radius: float
    role: Literal["aim", "danger", "other"]


class Live(Struct, kw_only=True):
    """All that a screen shows of one moment in a session."""

    session: str
    t: float
    learner: Figure  # empty with nobody in view
    teacher: Figure = {}  # at the learner's size
    deviations: dict[str, float] = {}  # degrees by limb, as last judged
    cued: list[str] = []  # the limbs to work on
    cue: str = ""
    kind: FeedbackKind | None = None
    doing: str
    count: int | None = None
    goal: int | None = None
    set: str = ""  # this and `next` are sentences in the learner's language
    next: str = ""
    zones: list[ZoneView] = []
    is_recorded: bool = False
