"""Watching the limits of a prescription, from unsmoothed joints and erring toward a warning."""

from dataclasses import dataclass
from math import inf, isfinite, isnan, nan

import numpy as np

from kinecoach.coaching.cues import Cues
from kinecoach.events import Feedback
from kinecoach.events.summary import LimitSummary
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.angles import ANGLE_INDEX, Goniometer, well_tracked
from kinecoach.motion.cleaning.flips import FlipRepair
from kinecoach.motion.cleaning.swaps import SwapRepair
from kinecoach.motion.findings import Finding
from kinecoach.motion.parts import side_and_rest
from kinecoach.motion.recording import LONGEST_GAP, PREDICTED, Frame
from kinecoach.motion.skeleton import other_side


@dataclass(frozen=True)
class LimitSettings:
    """When a limit counts as passed or as unwatched. Times are in seconds.

    Attributes:
        confirm_after: An angle must be past its limit for this long; one frame may be a glitch.
        margin: From this many degrees inside the limit, passing it again is a new time.
        clear_after: The same holds after this long inside it by any margin.
        repeat_after: The warning is repeated this often while the learner stays past the limit.
        together: Warnings are at least this far apart, and both sides within it share one.
        unwatched_after: That a limit cannot be watched is said once it has lasted this long.
        remind_after: That is said again no sooner than this.
    """

    confirm_after: float = 0.06
    margin: float = 5.0
    clear_after: float = 1.0
    repeat_after: float = 4.0
    together: float = 1.0
    unwatched_after: float = 0.25
    remind_after: float = 20.0


class _LimitedAngle:
    """One angle against its least and most degrees."""

    def __init__(self, name: str, least: float, most: float, settings: LimitSettings) -> None:
        self.name, self.least, self.most, self._settings = name, least, most, settings
        # A hip or a shoulder is measured against the trunk, which must be seen too.
        is_on_trunk = side_and_rest(name)[1].startswith(("hip", "shoulder"))
        self.needs = [ANGLE_INDEX[name], *[ANGLE_INDEX["trunk_flexion"]] * is_on_trunk]
        self.times, self.worst, self.seconds_past, self.seconds_unwatched = 0, 0.0, 0.0, 0.0
        self.excess = 0.0  # degrees above the most or below the least; 0 unless that is confirmed
        self.is_new = False  # it has been passed anew, and the learner has not been told
        self.unwatched_for = 0.0  # seconds in a row
        self._past_for = nan  # seconds in a row; NaN while inside the limit
        self._previous_excess = self._inside_for = 0.0
        self._is_counted = False

    def step(self, elapsed: float, degrees: float, is_observed: bool) -> None:
        """Take the angle, which is NaN if undefined, `elapsed` seconds after the one before."""
        is_gap = elapsed > LONGEST_GAP
        is_unwatched = is_gap or isnan(degrees) or not is_observed
        self.unwatched_for = self.unwatched_for + elapsed if is_unwatched else 0.0
        self.seconds_unwatched += elapsed * is_unwatched
        self.excess = 0.0
        if is_gap or (isnan(degrees) and self.unwatched_for > LONGEST_GAP):
            self._past_for, self._is_counted = nan, False
        if isnan(degrees):  # a tracker that flickers must not keep an excess from being confirmed
            return
        excess = degrees - min(max(degrees, self.least), self.most)
        if excess:
            self._note_past(elapsed, excess)
        else:
            self._note_inside(elapsed, degrees)
        self._previous_excess = excess

    def _note_past(self, elapsed: float, excess: float) -> None:
        before, confirm_after = self._past_for, self._settings.confirm_after
        self._past_for, self._inside_for = 0.0 if isnan(before) else before + elapsed, 0.0
        if self._past_for < confirm_after:
            return
        self.excess = excess
        self.seconds_past += elapsed if before >= confirm_after else self._past_for
        self.worst = max(self.worst, min(abs(excess), abs(self._previous_excess)))
        if not self._is_counted:
            self._is_counted = self.is_new = True
            self.times += 1

    def _note_inside(self, elapsed: float, degrees: float) -> None:
        margin = self._settings.margin
        self._past_for, self._inside_for = nan, self._inside_for + elapsed
        is_well_inside = self.least + margin < degrees < self.most - margin
        if is_well_inside or self._inside_for >= self._settings.clear_after:
            self._is_counted = self.is_new = False


class LimitWatch:
    """Warns when a limit is passed, and says when one cannot be watched."""

    def __init__(
        self, prescription: Prescription, cues: Cues, settings: LimitSettings | None = None
    ) -> None:
        self._cues, self._settings = cues, settings or LimitSettings()
        self._angles = [
            _LimitedAngle(name, least, most, self._settings)
            for name, (least, most) in prescription.bounds().items()
        ]
        self._unusable = prescription.unusable_angles()
        # These two only put left and right back; they neither smooth nor hold a frame back.
        self._flips, self._swaps = FlipRepair(is_prompt=True), SwapRepair()
        self._goniometer = Goniometer()
        self._time: float | None = None
        self._warned_at = -inf
        self._warned_of = ""
        self._said_at: dict[str, float] = {}  # by sentence
        self._has_left = True  # that nobody is in view needs no saying, or has been said

    def step(self, frame: Frame) -> list[Feedback]:
        """Take every frame as it came, those with nobody in them too."""
        if not self._angles:
            return []
        time, is_first = frame.time, self._time is None
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        frame = self._sides_repaired(frame)
        degrees, is_observed = self._goniometer.step(frame.joints), well_tracked(frame.confidence)
        for angle in self._angles:
            own = float(degrees[ANGLE_INDEX[angle.name]])
            angle.step(elapsed, own, bool(is_observed[angle.needs].all()))
        said = self._notices(time, "limit_unusable", self._unusable) if is_first else []
        is_anybody_seen = bool(frame.confidence.any())
        return said + (self._warning(time) or self._unwatched(time, is_anybody_seen))

    def summary(self) -> dict[str, LimitSummary]:
        """Sum up each limited angle so far."""
        return {
            angle.name: LimitSummary(
                min=angle.least if isfinite(angle.least) else None,
                max=angle.most if isfinite(angle.most) else None,
                times_passed=angle.times,
                worst_excess=round(angle.worst, 1),
                seconds_past=round(angle.seconds_past, 2),
                seconds_unwatched=round(angle.seconds_unwatched, 2),
                is_unusable=angle.name in self._unusable,
            )
            for angle in self._angles
        }

    def _sides_repaired(self, frame: Frame) -> Frame:
        (repaired,) = (
            one for turned in self._flips.step(frame) for one in self._swaps.step(turned)
        )
        if repaired.confidence.any():
            return repaired
        # A frame that the repair rejects is still a guess at the angles.
        return frame._replace(confidence=np.minimum(frame.confidence, PREDICTED))

    def _warning(self, time: float) -> list[Feedback]:
        settings, since = self._settings, time - self._warned_at
        past = [angle for angle in self._angles if angle.excess]
        if since < settings.together:
            for angle in past:
                angle.is_new &= other_side(angle.name) != self._warned_of
            return []
        due = [one for one in past if one.is_new] or past * (since >= settings.repeat_after)
        if not due:
            return []
        worst = max(due, key=lambda angle: abs(angle.excess))
        worst.is_new, self._warned_at, self._warned_of = False, time, worst.name
        return self._cues.warn(time, Finding(worst.name, worst.excess, 1.0))

    def _unwatched(self, time: float, is_anybody_seen: bool) -> list[Feedback]:
        settings = self._settings
        names = [
            angle.name
            for angle in self._angles
            if angle.unwatched_for >= settings.unwatched_after and not angle.excess
        ]
        self._has_left &= not is_anybody_seen
        if not names or self._has_left or time - self._warned_at < settings.together:
            return []
        if is_anybody_seen:
            return self._notices(time, "limit_unwatched", names)
        self._has_left = True
        return self._notices(time, "limit_unseen", names)

    def _notices(self, time: float, key: str, names: list[str]) -> list[Feedback]:
        """Say a sentence about these angles, once for each way in which it comes out."""
        said = []
        for name in names:
            is_both = other_side(name) != name and other_side(name) in names
            text = self._cues.wording.about(key, name, is_both)
            if time - self._said_at.get(text, -inf) >= self._settings.remind_after:
                self._said_at[text] = time
                notice = Feedback(t=time, kind="corrective", text=text, unwatched=name)
                said += self._cues.alarm(notice)
        return said
