"""A pose's faults, in figures that can be checked against its attempts."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from kinecoach.events import Attempt, Deviation, Summary
from kinecoach.events.summary import RecurringFault
from kinecoach.exercises.judge import PASSING
from kinecoach.motion.skeleton import other_side
from kinecoach_monitor.templating import degrees

_SAME = 1.5  # degrees that rounding can account for
_LISTED = 8  # attempts that a sentence names by number


class Gap(NamedTuple):
    """How far one attempt was off in one angle, and from what."""

    angle: str
    value: float  # at the fullest moment; or the difference itself, if it is `against` nothing
    asked: float
    against: str  # the teacher's, the goal of, or the limit of

    @property
    def difference(self) -> int:
        """This is in whole degrees, as a reader would work it out."""
        return round(self.value) - round(self.asked)

    def __str__(self) -> str:
        size = f"{abs(self.difference)}° {'more' if self.difference > 0 else 'less'} than"
        if not self.against:
            return f"{size} asked*"
        return f"{degrees(self.value)}, {size} {self.against} {degrees(self.asked)}"


class Fault(NamedTuple):
    """A recurring fault, with the attempts that had it by their number in the pose."""

    text: str
    times: int
    out_of: int  # attempts; on alternate sides, those in which the angle did the work
    gaps: dict[int, Gap]

    @property
    def sentences(self) -> list[str]:
        """These give the mean of each group of attempts that is against the same thing."""
        groups: defaultdict[str, dict[int, Gap]] = defaultdict(dict)
        for number, gap in self.gaps.items():
            groups[gap.against][number] = gap
        return [_in_words(group) for group in groups.values()]


def faults_of(summary: Summary, name: str, attempts: list[Attempt]) -> list[Fault]:
    """Trace each recurring fault of a pose to its attempts."""
    pose, found = summary.poses[name], []
    for fault in pose.faults:
        gaps, own = _gaps(summary, fault, attempts), pose.ranges.get(fault.angle)
        is_working = own and all(fault.angle in attempts[number - 1].ranges for number in gaps)
        out_of = max(own.attempts, fault.count) if own and is_working else pose.attempts
        found.append(Fault(fault.text, fault.count, out_of, gaps))
    return found


def gaps_by_attempt(
    summary: Summary, attempts: list[Attempt], faults: list[Fault]
) -> list[list[Gap]]:
    """List each attempt's recurring faults; for one that failed without any, its worst fault."""
    found = []
    for number, one in enumerate(attempts, 1):
        gaps = [fault.gaps[number] for fault in faults if number in fault.gaps]
        if not gaps and one.score < PASSING:
            gaps = [_gap(summary, one, worst) for worst in one.deviations[:1]]
        found.append(gaps)
    return found


def _gaps(summary: Summary, fault: RecurringFault, attempts: list[Attempt]) -> dict[int, Gap]:
    """Attempts list slight deviations too, so the fault is where they failed and it came first."""
    listed = sorted(
        (attempt.mistake != fault.text, attempt.score >= PASSING, place, attempt.score, number)
        for number, attempt in enumerate(attempts)
        for place, one in enumerate(attempt.deviations)
        if one.angle == fault.angle and (one.degrees > 0) == (fault.degrees > 0)
    )
    chosen = sorted((number, place) for _, _, place, _, number in listed[: fault.count])
    return {
        number + 1: _gap(summary, attempts[number], attempts[number].deviations[place])
        for number, place in chosen
    }


def _gap(summary: Summary, attempt: Attempt, off: Deviation) -> Gap:
    """An event does not say what a deviation is from, but only one thing gives that figure."""
    angle, deviation = off.angle, off.degrees
    pose, limit = summary.poses[attempt.pose], summary.limits.get(angle)
    ends, taught = attempt.ranges.get(angle), pose.ranges.get(angle)
    value = ends.peak if ends else attempt.angles.get(angle)
    teacher = taught.teacher.peak if ends and taught and taught.teacher else None
    bound = (limit.max if deviation > 0 else limit.min) if limit else None
    references = [
        (attempt.goal.get(angle), "the goal of"),
        (teacher, "the teacher's"),
        *((pose.teacher_angles.get(one), "the teacher's") for one in (angle, other_side(angle))),
        (bound, "the limit of"),
    ]
    if value is not None:
        for asked, against in references:
            if asked is not None and abs(value - asked - deviation) <= _SAME:
                return Gap(angle, value, asked, against)
        # A working angle is faulted only if its peak is off too, and the table shows the peak.
        asked, against = references[not attempt.goal]
        if ends and asked is not None and (value - asked) * deviation > 0:
            return Gap(angle, value, asked, against)
    return Gap(angle, deviation, 0.0, "")


def _in_words(gaps: dict[int, Gap]) -> str:
    *first, last = map(str, gaps)
    own = list(gaps.values())
    mean = own[0]._replace(value=fmean(g.value for g in own), asked=fmean(g.asked for g in own))
    which = f"attempts {', '.join(first)} and {last}" if first else f"attempt {last}"
    which = f"{len(own)} attempts" if len(own) > _LISTED else which
    return f"In {which}, {mean.angle.replace('_', ' ')} was {'on average ' * bool(first)}{mean}"
