"""Choosing what to say: one thing at a time, only what persists, and not over and over."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf

from kinecoach.coaching import wording
from kinecoach.events import Feedback
from kinecoach.motion.faults import Verdict

_PERSISTENCE = 2  # repetitions in a row that must show a fault, or show it gone
_PAUSE = 4.0  # seconds between any two cues
_REMINDER = 12.0  # seconds before the same correction is repeated; doubled each time
_Key = tuple[str, bool]  # the angle, and whether it is too large


@dataclass
class _Memory:
    """Of one pose or rhythm."""

    streaks: Counter[_Key] = field(default_factory=Counter)
    working_on: _Key | None = None
    clean_streak: int = 0  # of the fault being worked on
    next_reminder: dict[_Key, tuple[float, float]] = field(default_factory=dict)  # time, wait


class Cues:
    def __init__(self) -> None:
        self.corrections: Counter[str] = Counter()  # by angle
        self._memories: dict[str, _Memory] = {}
        self._quiet_until = -inf

    def after_repetition(self, subject: str, time: float, verdict: Verdict) -> list[Feedback]:
        memory = self._memories.setdefault(subject, _Memory())
        present = {(fault.angle, fault.degrees > 0): fault for fault in verdict.faults}
        memory.streaks = Counter({key: memory.streaks[key] + 1 for key in present})
        if memory.working_on:
            is_clean = memory.working_on[0] in verdict.passed
            memory.clean_streak = memory.clean_streak + 1 if is_clean else 0
        if time < self._quiet_until:
            return []
        if memory.working_on and memory.clean_streak >= _PERSISTENCE:
            angle, memory.working_on = memory.working_on[0], None
            return self._say(Feedback(t=time, kind="reinforcing", text=wording.confirmation(angle)))

        # Stay with the fault in hand while it lasts; a learner can mend only one thing at once.
        worst = max(present, key=lambda key: present[key].severity, default=None)
        key = memory.working_on if memory.working_on in present else worst
        is_mending = memory.working_on and memory.clean_streak
        if key is None or is_mending or memory.streaks[key] < _PERSISTENCE:
            return []
        due, wait = memory.next_reminder.get(key, (-inf, _REMINDER))
        if time < due:
            return []
        memory.working_on, memory.clean_streak = key, 0
        memory.next_reminder[key] = time + wait, 2 * wait
        fault = present[key]
        self.corrections[fault.angle] += 1
        text, degrees = wording.correction(fault), round(fault.degrees, 1)
        return self._say(
            Feedback(t=time, kind="corrective", text=text, angle=fault.angle, degrees=degrees)
        )

    def _say(self, feedback: Feedback) -> list[Feedback]:
        self._quiet_until = feedback.t + _PAUSE
        return [feedback]
