"""Choosing what to say: one thing at a time, only what persists, and not over and over."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf
from typing import get_args

from kinecoach.coaching.wording import Wording
from kinecoach.events import Feedback, FeedbackKind
from kinecoach.exercises.exercise import Judged, Remark
from kinecoach.motion.findings import Direction, Finding, Role
from kinecoach.motion.parts import region_of
from kinecoach.motion.skeleton import other_side


@dataclass(frozen=True)
class CueSettings:
    """When something is said. Times are in seconds."""

    persistence: int = 2  # repetitions in a row that must show a fault, or show it gone
    evidence: float = 4.5  # that their severities must add up to, so a slight fault takes longer
    gross: float = 4.0  # the severity from which missing the purpose is said at the first attempt
    pause: float = 4.0  # between any two cues
    pause_before_praise: float = 2.0
    reminder: float = 30.0  # before the same thing is said again; doubled each time
    danger_lasts: float = 2.0  # in which nothing else takes its place on the screen
    alike: float = 0.75  # the other side is named too if its fault is this share of the size


CUES = CueSettings()


@dataclass
class _Memory:
    """Of one pose or rhythm."""

    streaks: dict[Direction, tuple[int, float]] = field(default_factory=dict)  # and severities
    working_on: Direction | None = None
    is_both: bool = False
    clean_streak: int = 0  # of the fault being worked on

    @property
    def angles(self) -> list[str]:
        angle = self.working_on[0] if self.working_on else None
        return [angle, other_side(angle)][: 1 + self.is_both] if angle else []

    def persistent(self, judged: Judged) -> dict[Direction, Finding]:
        """Note a verdict, and return those of its faults that have lasted."""
        # A passed limit has had its warning.
        faults = {key: one for key, one in judged.verdict.faults.items() if one.role != "limit"}
        before = {key: self.streaks.get(key, (0, 0.0)) for key in faults}
        self.streaks = {
            key: (n + 1, sum_ + faults[key].severity) for key, (n, sum_) in before.items()
        }
        return {
            key: faults[key]
            for key, (count, evidence) in self.streaks.items()
            if (count >= CUES.persistence and (judged.is_habit or evidence >= CUES.evidence))
            or (judged.event and faults[key].role == "purpose" and evidence >= CUES.gross)
        }


class Cues:
    """Turns verdicts and remarks into feedback."""

    def __init__(self, wording: Wording, is_silent: bool = False) -> None:
        self.wording, self._is_silent = wording, is_silent
        self.corrections: Counter[str] = Counter()  # by angle
        self.latest: Feedback | None = None
        self._memories: defaultdict[str, _Memory] = defaultdict(_Memory)
        self._reminders: dict[Hashable, tuple[float, float]] = {}  # when it is due; the next wait

    def in_hand(self, movement: str) -> list[str]:
        """Return the angles that the learner was told about and has not mended."""
        memory = self._memories[movement]
        return [] if memory.clean_streak else memory.angles

    def drop(self, movement: str) -> None:
        """Let go of the fault in hand, because what is asked has changed."""
        self._memories.pop(movement, None)

    def after_repetition(self, time: float, judged: Judged) -> list[Feedback]:
        """Correct a lasting fault, the purpose before the rest, or confirm that it is mended."""
        memory, verdict = self._memories[judged.movement], judged.verdict
        lasting, faults = memory.persistent(judged), verdict.faults
        if memory.working_on:
            is_clean = all(map(verdict.has_passed, memory.angles))
            memory.clean_streak = memory.clean_streak + 1 if is_clean else 0
            is_free = self._is_free(time, CUES.pause_before_praise)
            if memory.clean_streak >= CUES.persistence and is_free:
                angle, memory.working_on = memory.working_on[0], None
                text = self.wording.about("mended", angle, memory.is_both)
                return self._say(Feedback(t=time, kind="reinforcing", text=text))
            if is_clean:
                return []

        # Stay with the fault in hand while it lasts; a learner can mend only one thing at once.
        first = min(
            (faults if judged.is_habit else lasting).values(),
            key=lambda one: (get_args(Role).index(one.role), -one.severity),
            default=None,
        )
        key = memory.working_on if memory.working_on in faults else first and first.direction
        if not key or key not in lasting or not self._is_due((judged.movement, key), time):
            return []
        fault, twin = faults[key], faults.get((other_side(key[0]), key[1]))
        is_both = bool(twin and twin is not fault and twin.degrees / fault.degrees > CUES.alike)
        memory.working_on, memory.is_both, memory.clean_streak = key, is_both, 0
        self.corrections[fault.angle] += 1
        return self._say(_about(fault, time, "corrective", self.text_for(fault, is_both), is_both))

    def text_for(self, fault: Finding, is_both: bool = False) -> str:
        """Return the teacher's own words for a fault, or else ours."""
        return fault.words or self.wording.correction(fault, is_both)

    def remark(self, time: float, remark: Remark) -> list[Feedback]:
        """Say it; if it is not urgent, only when nothing has been said too recently."""
        kind, key, side, values, is_urgent, about, text, fields, _ = remark
        if not (is_urgent or self._is_due((key, side), time)):
            return []
        if not text:
            say = self.wording
            text = say.about(key, about, False, **values) if about else say.say(key, side, **values)
        return self._say(Feedback(t=time, kind=kind, text=text, **fields))

    def alarm(self, warning: Feedback) -> list[Feedback]:
        """Give a warning now, even in a session that only measures."""
        return self._say(warning)

    def warn(self, time: float, excess: Finding) -> list[Feedback]:
        """Say at once that a prescribed limit is passed."""
        return self._say(_about(excess, time, "danger", self.wording.about("limit", excess.angle)))

    def _is_free(self, time: float, pause: float) -> bool:
        return not self._is_silent and (self.latest is None or time >= self.latest.t + pause)

    def _is_due(self, topic: Hashable, time: float) -> bool:
        due, wait = self._reminders.get(topic, (-inf, CUES.reminder))
        if time < due or not self._is_free(time, CUES.pause):
            return False
        self._reminders[topic] = time + wait, 2 * wait
        return True

    def _say(self, feedback: Feedback) -> list[Feedback]:
        if self._is_silent and feedback.kind != "danger" and not feedback.unwatched:
            return []
        before = self.latest
        is_in_danger = (
            before and before.kind == "danger" and feedback.t < before.t + CUES.danger_lasts
        )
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
        mistake="shown" if fault.role == "mistake" else None,
        strength=1.0 if kind == "danger" else round(min(0.3 * fault.severity, 0.9), 2),
    )
