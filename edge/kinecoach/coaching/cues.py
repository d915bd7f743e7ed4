"""Choosing what to say: one thing at a time, only what persists, and not over and over."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf

from kinecoach.coaching.standard import Standard, Verdict, Way
from kinecoach.coaching.wording import Wording
from kinecoach.events import Feedback, FeedbackKind
from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import region_of
from kinecoach.motion.skeleton import other_side

_PERSISTENCE = 2  # repetitions in a row that must show a fault, or show it gone
_PAUSE = 4.0  # seconds between any two cues
_PAUSE_BEFORE_PRAISE = 2.0
_REMINDER = 30.0  # seconds before the same thing is said again; doubled each time
_DANGER_LASTS = 2.0  # seconds in which nothing else takes its place on the screen
_ALIKE = 0.75  # the other side is named too if its fault is this share of the size


@dataclass
class _Memory:
    """Of one pose or rhythm."""

    streaks: Counter[Way] = field(default_factory=Counter)
    working_on: Way | None = None
    is_both: bool = False
    clean_streak: int = 0  # of the fault being worked on

    @property
    def angles(self) -> list[str]:
        angle = self.working_on[0] if self.working_on else None
        return [angle, other_side(angle)][: 1 + self.is_both] if angle else []


class Cues:
    def __init__(self, wording: Wording, is_silent: bool = False) -> None:
        self.wording, self._is_silent = wording, is_silent
        self.corrections: Counter[str] = Counter()  # by angle
        self.latest: Feedback | None = None
        self._memories: defaultdict[str, _Memory] = defaultdict(_Memory)
        self._reminders: dict[Hashable, tuple[float, float]] = {}  # when it is due; the next wait

    def in_hand(self, movement: str) -> list[str]:
        """The angles that the learner was told about and has not mended."""
        memory = self._memories[movement]
        return [] if memory.clean_streak else memory.angles

    def after_repetition(self, standard: Standard, time: float, verdict: Verdict) -> list[Feedback]:
        memory, faults = self._memories[standard.movement], verdict.faults
        memory.streaks = Counter({way: memory.streaks[way] + 1 for way in faults})
        if memory.working_on:
            is_clean = all(map(verdict.has_passed, memory.angles))
            memory.clean_streak = memory.clean_streak + 1 if is_clean else 0
            if memory.clean_streak >= _PERSISTENCE and self._is_free(time, _PAUSE_BEFORE_PRAISE):
                angle, memory.working_on = memory.working_on[0], None
                text = self.wording.about("mended", angle, memory.is_both)
                return self._say(Feedback(t=time, kind="reinforcing", text=text))
            if is_clean:
                return []

        # Stay with the fault in hand while it lasts; a learner can mend only one thing at once.
        worst = max(faults, key=lambda way: faults[way].severity, default=None)
        way = memory.working_on if memory.working_on in faults else worst
        if way is None or memory.streaks[way] < _PERSISTENCE:
            return []
        if not self._is_due((standard.movement, way), time):
            return []
        fault, twin = faults[way], faults.get((other_side(way[0]), way[1]))
        is_both = bool(twin and twin is not fault and twin.degrees / fault.degrees > _ALIKE)
        memory.working_on, memory.is_both, memory.clean_streak = way, is_both, 0
        self.corrections[fault.angle] += 1
        text = self.text_for(standard, fault, is_both)
        return self._say(_about(fault, time, "corrective", text, is_both))

    def text_for(self, standard: Standard, fault: Finding, is_both: bool = False) -> str:
        own = standard.own_words.get((fault.angle, fault.degrees > 0))
        return own or self.wording.correction(fault, is_both)

    def advise(
        self, time: float, kind: FeedbackKind, key: str, side: str = "", **values: object
    ) -> list[Feedback]:
        """Say a sentence of the table, unless it or anything else was said too recently."""
        if not self._is_due((key, side), time):
            return []
        return self._say(Feedback(t=time, kind=kind, text=self.wording.say(key, side, **values)))

    def announce(self, time: float, key: str, **values: object) -> list[Feedback]:
        """Say it now: it is true only this once."""
        return self._say(
            Feedback(t=time, kind="reinforcing", text=self.wording.say(key, "", **values))
        )

    def correct(self, time: float, text: str, mistake: str) -> list[Feedback]:
        """Of a task; the learner is about to act on it, so this does not wait either."""
        return self._say(Feedback(t=time, kind="corrective", text=text, mistake=mistake))

    def alarm(self, warning: Feedback) -> list[Feedback]:
        """Give a warning now, even in a session that only measures."""
        return self._say(warning)

    def warn(self, time: float, excess: Finding) -> list[Feedback]:
        """A prescribed limit is passed; this waits for nothing."""
        return self._say(_about(excess, time, "danger", self.wording.about("limit", excess.angle)))

    def _is_free(self, time: float, pause: float) -> bool:
        return not self._is_silent and (self.latest is None or time >= self.latest.t + pause)

    def _is_due(self, topic: Hashable, time: float) -> bool:
        due, wait = self._reminders.get(topic, (-inf, _REMINDER))
        if time < due or not self._is_free(time, _PAUSE):
            return False
        self._reminders[topic] = time + wait, 2 * wait
        return True

    def _say(self, feedback: Feedback) -> list[Feedback]:
        if self._is_silent and feedback.kind != "danger" and not feedback.unwatched:
            return []
        before = self.latest
        is_in_danger = before and before.kind == "danger" and feedback.t < before.t + _DANGER_LASTS
        self.latest = before if is_in_danger and feedback.kind != "danger" else feedback
        return [feedback]


def _about(
    fault: Finding, time: float, kind: FeedbackKind, text: str, is_both: bool = False
) -> Feedback:
    limb = region_of(fault.angle)
    return Feedback(
        t=time,
        kind=kind,
        text=text,
        angle=fault.angle,
        degrees=round(fault.degrees, 1),
        limb=f"both_{limb.partition('_')[2]}s" if is_both else limb,
        strength=1.0 if kind == "danger" else round(min(0.3 * fault.severity, 0.9), 2),
    )
