"""A summary's prescription and limits in words, for the terminal and for reports alike."""

from typing import NamedTuple

import msgspec

from kinecoach.errors import InputError
from kinecoach.events import Summary
from kinecoach.lesson.prescription import Prescription

_BRIEF = 0.25  # seconds unwatched that are no more than a few lost frames


class LimitReview(NamedTuple):
    """What became of a session's limits, as sentences without a full stop."""

    passed: list[str]  # the largest excess first
    unwatched: list[str]
    kept: list[str]


def prescription_in_words(summary: Summary) -> str:
    """Return the session's prescription as one line, which is empty if there was none."""
    try:
        given = msgspec.convert(summary.prescription, Prescription)
    except (msgspec.ValidationError, InputError):  # as from a device of a later version
        return msgspec.json.encode(summary.prescription).decode()
    parts = [_limit(name, limit.min, limit.max) for name, limit in given.limits.items()]
    parts += [f"{name.replace('_', ' ')} goal from {aim:g}°" for name, aim in given.goals.items()]
    parts += [f"{given.side} side"] * bool(given.side)
    parts += [counted(given.sets, "set")] if given.sets else []
    parts += [counted(given.repetitions, "repetition")] if given.repetitions else []
    return "; ".join(parts + ["measure only"] * given.measure_only)


def limit_review(summary: Summary) -> LimitReview:
    """Sort a session's limits into those passed, those not fully watched and those kept."""
    review = LimitReview([], [], [])
    for angle, own in sorted(summary.limits.items(), key=lambda pair: -pair[1].worst_excess):
        limit = f"The limit on {angle.replace('_', ' ')}"
        if own.times_passed:
            review.passed.append(
                f"{limit} was passed {counted(own.times_passed, 'time')}, by up to "
                f"{max(own.worst_excess, 1):.0f}°, for {own.seconds_past:.1f} s in all"
            )
        if own.is_unusable:
            review.unwatched.append(f"{limit} has a bound that this angle can never pass")
        if own.seconds_unwatched >= _BRIEF:
            review.unwatched.append(
                f"{limit} could not be watched for {own.seconds_unwatched:.1f} s"
            )
        elif not (own.times_passed or own.is_unusable):
            review.kept.append(f"{limit} was kept")
    if not summary.limits:  # 0.1.0 kept only the count
        review.passed.extend(
            f"The limit on {angle.replace('_', ' ')} was passed {counted(count, 'time')}"
            for angle, count in summary.limits_passed.items()
        )
        if summary.prescription.get("limits"):
            review.unwatched.append("Whether the limits could be watched was not recorded")
    return review


def _limit(name: str, least: float | None, most: float | None) -> str:
    bounds = {"at least": least, "at most": most}
    given = (f"{words} {degrees:g}°" for words, degrees in bounds.items() if degrees is not None)
    return f"{name.replace('_', ' ')} {' and '.join(given)}"


def counted(count: int, noun: str) -> str:
    """Put a count before a noun, as in "1 time" and "2 times"."""
    return f"{count} {noun}{'s' * (count != 1)}"
