"""Making one prescription of two, without giving up a limit."""

from contextlib import suppress

from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.lesson.prescription import Limit, Prescription


def merged(first: Prescription | None, second: Prescription | None) -> Prescription | None:
    """Return `first`, with what it leaves unset from `second` and the stricter of their limits.

    A bound of `second` is left out only where it would leave an angle no room at all.
    """
    if first is None or second is None:
        return first or second
    result = replace(
        first,
        side=first.side or second.side,
        sets=first.sets or second.sets,
        repetitions=first.repetitions or second.repetitions,
        # Where two names cover one angle, the later holds.
        goals={n: aim for n, aim in second.goals.items() if n not in first.goals} | first.goals,
    )
    for name, limit in second.limits.items():
        for end, tighter in (("max", min), ("min", max)):
            own = result.limits.get(name, Limit())
            if bounds := [
                one for one in (getattr(own, end), getattr(limit, end)) if one is not None
            ]:
                limits = result.limits | {name: replace(own, **{end: tighter(bounds)})}
                with suppress(InputError):
                    # Unlike `replace`, the constructor checks the limits in every msgspec.
                    Prescription(limits=limits)
                    result = replace(result, limits=limits)
    return result
