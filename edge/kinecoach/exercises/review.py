"""Looking back over a session. Only sums are kept, so memory does not grow with its length."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kinecoach.events.summary import Practice, RecurringFault, Review
from kinecoach.exercises.exercise import Words
from kinecoach.exercises.judge import Verdict
from kinecoach.motion.findings import Finding
from kinecoach.motion.skeleton import other_side


@dataclass(frozen=True)
class ReviewSettings:
    """What is worth saying about a session."""

    recurs: float = 0.25  # the share of repetitions that makes a fault a recurring one,
    least_recurrences: int = 2  # if they are at least so many
    went_well: float = 0.9  # the share of repetitions without a fault that earns an angle praise
    least_for_drift: int = 5  # repetitions from which a drift is looked for
    clear_slope: float = 2.0  # standard errors that its slope must exceed
    least_drift: float = 5.0  # degrees from which an angle's drift is reported
    most_to_practise: int = 3  # faults


REVIEW = ReviewSettings()


class _Trend:
    """A straight line through values over time."""

    def __init__(self) -> None:
        self.count, self.total = 0, 0.0
        self._first = self._last = self._times = self._squares = self._products = 0.0
        self._value_squares = 0.0

    def add(self, time: float, value: float) -> None:
        self._first = self._first if self.count else time
        self._last = since = time - self._first
        self.count += 1
        self.total += value
        self._times += since
        self._squares += since * since
        self._products += since * value
        self._value_squares += value * value

    @property
    def change(self) -> float:
        """From the first time to the last; 0 unless the slope is twice its standard error."""
        if self.count < REVIEW.least_for_drift or not self._last:
            return 0.0
        spread = self._squares - self._times**2 / self.count
        slope = (self._products - self._times * self.total / self.count) / spread
        explained = slope**2 * spread
        rest = self._value_squares - self.total**2 / self.count - explained
        is_clear = explained > REVIEW.clear_slope**2 * rest / (self.count - 2)
        return slope * self._last if is_clear else 0.0


class Tally:
    """Sums up the verdicts on one pose or rhythm."""

    def __init__(self) -> None:
        self._scores, self.best = _Trend(), 0.0
        self._angles: defaultdict[tuple[str, str], _Trend] = defaultdict(_Trend)  # and moment
        self._judged: Counter[str] = Counter()
        self._faults: dict[tuple[str, bool, str, str], tuple[int, Finding]] = {}  # count and sums

    @property
    def count(self) -> int:
        """The number of repetitions so far."""
        return self._scores.count

    def add(self, time: float, verdict: Verdict, score: float) -> None:
        """Add the verdict and the score of a repetition at `time` seconds."""
        self._scores.add(time, score)
        self.best = max(self.best, score)
        for one in verdict.findings:
            self._judged[one.angle] += 1
            if one.role not in ("limit", "mistake"):
                self._angles[one.angle, one.moment].add(time, one.degrees)
        for one in verdict.faults.values():
            key = *one.direction, one.moment, one.words
            count, total = self._faults.get(key, (0, one._replace(degrees=0.0, severity=0.0)))
            degrees, severity = total.degrees + one.degrees, total.severity + one.severity
            self._faults[key] = count + 1, one._replace(degrees=degrees, severity=severity)

    def review(self, moving: Iterable[str], words: Words) -> dict[str, Any]:
        """Return the fields of a Review. Only the `moving` angles are praised."""
        faulty: Counter[str] = Counter()
        recurring = []
        for count, total in self._faults.values():
            faulty[total.angle] += count
            if count >= max(REVIEW.least_recurrences, REVIEW.recurs * self._judged[total.angle]):
                recurring.append(
                    RecurringFault(
                        angle=total.angle,
                        degrees=round(total.degrees / count, 1),
                        moment=total.moment * (total.phase is not None),
                        count=count,
                        weight=round(total.severity / self.count, 2),
                        text=words(total),
                    )
                )
        changes = sorted(
            ((t.change, a) for (a, _), t in self._angles.items()), key=lambda c: abs(c[0])
        )
        return {
            "mean_score": round(self._scores.total / self.count, 2) if self.count else None,
            "best_score": round(self.best, 2) if self.count else None,
            "went_well": [
                angle
                for angle in moving
                if self._judged[angle]
                and faulty[angle] <= (1 - REVIEW.went_well) * self._judged[angle]
            ],
            "faults": sorted(recurring, key=lambda fault: -fault.weight),
            "score_drift": round(self._scores.change, 1),
            "drift": {
                angle: round(change, 1)
                for change, angle in changes
                if abs(change) >= REVIEW.least_drift
            },
        }


def to_practise(reviews: Mapping[str, Review]) -> list[Practice]:
    """Choose the weightiest recurring faults. One that both sides share counts once."""
    ranked = [(fault, name) for name, review in reviews.items() for fault in review.faults]
    chosen: dict[tuple[str, str, bool], Practice] = {}
    for fault, name in sorted(ranked, key=lambda pair: -pair[0].weight):
        key = name, min(fault.angle, other_side(fault.angle)), fault.degrees > 0
        chosen.setdefault(key, Practice(name, fault.angle, fault.degrees, fault.text))
    return list(chosen.values())[: REVIEW.most_to_practise]
