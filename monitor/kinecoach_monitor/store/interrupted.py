"""Completing the summary of a session that a crash cut off.

Such a summary is the device's last checkpoint, so events can be newer. Counts, scores, angles
and ranges are taken from the events. What only the device knew, such as curves, stays as it was.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean, median, pstdev
from typing import Any

from msgspec.structs import replace

from kinecoach.events import Attempt, Cycle, Event, Feedback, Step, Summary
from kinecoach.events.gait import AngleMeasures, RhythmSummary
from kinecoach.events.summary import AngleRange, LimitSummary, PoseSummary, RangeSummary
from kinecoach.motion.skeleton import other_side


def completed(summary: Summary, events: list[Event]) -> Summary:
    """Return the summary, brought up to the session's events wherever they hold more."""
    attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
    cycles: defaultdict[str, list[Cycle]] = defaultdict(list)
    for event in events:
        if isinstance(event, Attempt):
            attempts[event.pose].append(event)
        elif isinstance(event, Cycle):
            cycles[event.rhythm].append(event)
    cues = [one for one in events if isinstance(one, Feedback) and one.angle]
    corrected = Counter(str(one.angle) for one in cues if one.kind == "corrective")
    # Warnings repeat while a limit stays passed, so they only show that it was passed at all.
    warnings = [one for one in cues if one.kind == "danger"]
    passed = Counter({str(one.angle) for one in warnings})
    steps = Counter((one.number, one.state) for one in events if isinstance(one, Step))
    return replace(
        summary,
        t=max([summary.t, *(event.t for event in events)]),
        poses={name: _pose(pose, attempts[name]) for name, pose in summary.poses.items()},
        rhythms=summary.rhythms
        | {name: _rhythm(summary.rhythms.get(name), own) for name, own in cycles.items()},
        steps=[
            replace(
                step,
                done=max(step.done, steps[number, "done"]),
                skipped=max(step.skipped, steps[number, "skipped"]),
            )
            for number, step in enumerate(summary.steps, 1)
        ],
        corrections=dict(Counter(summary.corrections) | corrected),
        limits_passed=dict(Counter(summary.limits_passed) | passed),
        limits={angle: _limit(angle, own, warnings) for angle, own in summary.limits.items()},
    )


def _limit(angle: str, limit: LimitSummary, warnings: list[Feedback]) -> LimitSummary:
    if not (excesses := [abs(one.degrees or 0.0) for one in warnings if one.angle == angle]):
        return limit
    worst = max(limit.worst_excess, *excesses)
    return replace(limit, times_passed=max(limit.times_passed, 1), worst_excess=worst)


def _pose(pose: PoseSummary, attempts: list[Attempt]) -> PoseSummary:
    if len(attempts) <= pose.attempts:
        return pose
    worked = [{a: one.angles[a] for a in one.ranges if a in one.angles} for one in attempts]
    working = dict.fromkeys(angle for one in attempts for angle in one.ranges)
    return replace(
        pose,
        attempts=len(attempts),
        # On alternate sides, an angle is given for the attempts in which it did the work.
        angles=_means([one.angles for one in attempts], 1) | _means([*worked], 1),
        moving=list(dict.fromkeys([*working, *pose.moving])),
        ranges=pose.ranges | {angle: _range(angle, pose, attempts) for angle in working},
        goals=pose.goals
        | {angle: aim for one in attempts[pose.attempts :] for angle, aim in one.goal.items()},
        **_scores(attempts),
    )


def _range(angle: str, pose: PoseSummary, attempts: list[Attempt]) -> RangeSummary:
    each = [one.ranges[angle] for one in attempts if angle in one.ranges]
    starts, peaks, sizes = zip(*((one.start, one.peak, one.range) for one in each), strict=True)
    typical = AngleRange(*(round(median(own), 1) for own in (starts, peaks, sizes)))
    known = pose.ranges.get(angle) or pose.ranges.get(other_side(angle))
    return RangeSummary(
        attempts=len(each),
        typical=typical,
        best_peak=max(peaks) if typical.peak > typical.start else min(peaks),
        best_range=max(sizes),
        teacher=known.teacher if known else None,
    )


def _rhythm(rhythm: RhythmSummary | None, cycles: list[Cycle]) -> RhythmSummary:
    if rhythm and len(cycles) <= rhythm.cycles:
        return rhythm
    periods, measures = [one.period for one in cycles], [one.measures for one in cycles]
    peaks = _means([{a: ends.peak for a, ends in one.angles.items()} for one in measures], 1)
    troughs = _means([{a: ends.trough for a, ends in one.angles.items()} for one in measures], 1)
    period, spread = fmean(periods), pstdev(periods)
    counted: dict[str, Any] = _scores(cycles) | {
        "cycles": len(cycles),
        "cadence": round(fmean(one.cadence for one in measures), 1),
        "angles": {
            angle: AngleMeasures(peak, troughs[angle], round(peak - troughs[angle], 1))
            for angle, peak in peaks.items()
        },
        "symmetry": _means([one.symmetry for one in measures], 2),
        "foot_lift": _means([one.foot_lift for one in measures], 3),
        "period": round(period, 3),
        "period_sd": round(spread, 3),
        "period_cv": round(100 * spread / period, 1) if period else 0.0,
    }
    if rhythm:
        return replace(rhythm, **counted)
    return RhythmSummary(
        went_well=[], faults=[], score_drift=0.0, drift={}, curves={}, expert_curves={}, **counted
    )


def _scores(repetitions: Iterable[Attempt | Cycle]) -> dict[str, Any]:
    scores = [one.score for one in repetitions]
    return {"mean_score": round(fmean(scores), 2), "best_score": round(max(scores), 2)}


def _means(tables: list[Mapping[str, float]], digits: int) -> dict[str, float]:
    values: defaultdict[str, list[float]] = defaultdict(list)
    for table in tables:
        for name, value in table.items():
            values[name].append(value)
    return {name: round(fmean(own), digits) for name, own in values.items()}
